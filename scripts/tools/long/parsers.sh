# shellcheck shell=bash disable=SC2154
# Fuzzes each parser for 30 s: those in C with libFuzzer under ASan and UBSan, and the reader of
# results, which is in Python, with edits that keep to its schema.
install_missing clang libclang-rt-dev
seconds=${FUZZ_SECONDS:-30}
folder=$root/build-fuzz
mkdir -p "$folder/corpus"
{
    cmake -S "$root" -B "$folder" -DCMAKE_C_COMPILER=clang -DCMAKE_C_FLAGS=-fsanitize=fuzzer-no-link \
        -DBUILD_TESTING=ON -DSWEEPCHECK_SANITIZE=ON -DSWEEPCHECK_ADAPTERS=refgc &&
        cmake --build "$folder" -j "$(nproc)" --target fuzz-parsers
} >"$folder/build.log" 2>&1 || fail "the build failed; see $folder/build.log"

cd "$folder/corpus" || exit
../harness/tests/fuzz-parsers
for parser in */; do
    parser=${parser%/}
    PARSER=$parser ../harness/tests/fuzz-parsers -max_total_time="$seconds" -max_len=10000 \
        -timeout=20 -artifact_prefix="../$parser-" "$parser" >"../$parser.log" 2>&1 ||
        fail "$parser: $(tail -n 40 "../$parser.log")"
    echo "$parser: $(tail -n 1 "../$parser.log")"
done

cd "$root/harness/tests/command" || exit
FUZZ_SECONDS=$seconds /usr/bin/python3 -B -m unittest test_fuzzed_results
