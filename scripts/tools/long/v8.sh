# shellcheck shell=bash disable=SC2154
# The V8 adapter passes on Debian's build and on a current one, and catches a compiler that has
# lost its barriers, in that tier alone.
command -v micromamba >/dev/null || fail "this check needs micromamba on PATH"
install_missing jq binutils
adapter=$root/harness/adapters/v8
folder=$root/build-v8
prefix=${SWEEPCHECK_CONDA_PREFIXES:-$folder/prefixes}/v8

# sabotage BUILD TIER
sabotage() {
    local out=$folder/sabotage status=0
    rm -rf "$out"
    "$adapter/sabotage.sh" "$1/libexec/sweepcheck/v8" "$2" "$out"
    "$1/bin/sweepcheck" run -c "$out/worker" --no-shrink --out "$out/results" \
        barrier incremental compiled >"$out/report" || status=$?
    echo "Without the barriers of $2:"
    grep -E '^(version|barrier|incremental|compiled) ' "$out/report"
    ((status == 1)) || fail "run exited $status without the barriers of $2"
    [[ $(grep -o '(tier [a-z]*)' "$out/report" | sort -u) == "(tier $2)" ]] ||
        fail "$out/report does not name the tier $2 alone"
}

# check BUILD TIER...
check() {
    local build=$1 tier
    "$build/bin/sweepcheck" doctor -c v8 --out "$folder/doctor" | grep -v '^ok'
    "$build/bin/sweepcheck" run -c v8 --out "$folder/results-${build##*/}"
    jq -e '.collectors[0].controls | .["old-to-young"] == "seen" and .insertion == "seen"' \
        "$folder/results-${build##*/}/results.json" >/dev/null || fail "a control lost nothing"
    if [[ $(uname -m) == x86_64 ]]; then
        for tier in "${@:2}"; do
            sabotage "$build" "$tier"
        done
    fi
}

permission=()
$may_install || permission=(--no-install)
"$root/scripts/run" "${permission[@]}" list collectors --collector=v8
check "$root/build" turbofan sparkplug
clang-tidy --quiet -p "$root/build" "$adapter"/*.cc

[[ -d $prefix/conda-meta ]] ||
    micromamba create -y -q -p "$prefix" --override-channels -c conda-forge nodejs=26
build "$folder" -DSWEEPCHECK_ADAPTERS=v8 -DSWEEPCHECK_V8_PREFIX="$prefix" -DSWEEPCHECK_WERROR=ON
check "$folder" turbofan maglev
