# shellcheck shell=bash disable=SC2154
# On Ruby 4.0 too, the audit proves each mistake of its test extension and none in the right twins.
command -v micromamba >/dev/null || fail "this check needs micromamba on PATH"
prefix=${SWEEPCHECK_CONDA_PREFIXES:-$root/build-conda/prefixes}/ruby
[[ -d $prefix/conda-meta ]] ||
    micromamba create -y -q -p "$prefix" --override-channels -c conda-forge ruby=4.0
[[ $("$prefix/bin/ruby" -e 'print RUBY_VERSION') == 4.0.* ]] || fail "$prefix has no Ruby 4.0"

folder=$root/build-audit
mkdir -p "$folder"
cmake -S "$root" -B "$folder" -DSWEEPCHECK_ADAPTERS=ruby >"$folder/build.log"
cmake --build "$folder" -j "$(nproc)" --target sweepcheck audit-ruby >>"$folder/build.log"

cd "$root/harness/tests/command" || fail "there are no tests"
SWEEPCHECK_BUILD=$folder SWEEPCHECK_AUDITED_RUBY=$prefix/bin/ruby \
    /usr/bin/python3 -B -m unittest test_audit_ruby
