# shellcheck shell=bash disable=SC2154
# The libFuzzer recipe of docs/searching.md, on the starter collector with its barrier taken out.
install_missing clang libclang-rt-dev
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
cmake --install "$root/build" --prefix "$folder/prefix" >/dev/null
PATH=$folder/prefix/bin:$PATH
PKG_CONFIG_PATH=$(dirname "$(find "$folder/prefix" -name sweepcheck.pc)")
export PKG_CONFIG_PATH
sweepcheck init "$folder/toy" >/dev/null
cd "$folder/toy" || exit
sed -i '/^ *toy_write_barrier(/d' adapter.c
mkdir corpus

recipe=$(sed -n '/^clang /,/^\.\/worker/p' "$root/docs/searching.md")
if bash -ec "$recipe" >fuzzer.log 2>&1; then
    fail "libFuzzer found nothing"
fi
grep -q '^premature-sweep' fuzzer.log || fail "$(tail fuzzer.log)"
sweepcheck fuzz -c ./worker --input crash-* --out found && fail "the input did not repeat"
sweepcheck replay found/traces/premature-sweep-*.trace >/dev/null && fail "the trace did not repeat"
echo "libFuzzer's find became a trace"
