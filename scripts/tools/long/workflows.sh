# shellcheck shell=bash disable=SC2154
# actionlint accepts the GitHub workflows of the starter and of docs/ci.md. Then the starter's steps
# run on a clone of the last commit.
command -v micromamba >/dev/null || fail "this check needs micromamba on PATH"
prefix=${SWEEPCHECK_CONDA_PREFIXES:-$root/build-conda/prefixes}/actionlint
[[ -d $prefix/conda-meta ]] ||
    micromamba create -y -q -p "$prefix" --override-channels -c conda-forge actionlint=1.7

folder=$root/build/workflows
rm -rf "$folder"
mkdir -p "$folder"
cd "$folder" || exit

# Each block of YAML becomes a file that is named after the line of its fence.
awk '/^```/ { file = $0 == "```yaml" ? "ci.md-" NR ".yml" : ""; next } file { print >file }' \
    "$root/docs/ci.md"
mapfile -t examples < <(grep -l '^jobs:' ci.md-*.yml)
((${#examples[@]})) || fail "found no GitHub workflow in docs/ci.md"

# Pull requests from forks get no repository variables, so none is allowed.
echo 'config-variables: []' >actionlint.yaml
"$prefix/bin/actionlint" -config-file actionlint.yaml "${examples[@]}" \
    "$root"/harness/starter/.github/workflows/*.yml

cd "$root/harness/tests/command" || exit
SWEEPCHECK_LONG=1 SWEEPCHECK_BUILD=$root/build /usr/bin/python3 -B -m unittest -v test_starter.Workflow
