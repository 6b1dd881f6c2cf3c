# shellcheck shell=bash disable=SC2154
# gcc and clang, at -O0 and -O2, build without warnings and give the same verdicts.
install_missing clang jq

first=
for compiler in gcc clang; do
    for level in O2 O0; do
        folder=$root/build-$compiler-$level
        echo "-- $compiler -$level"
        build "$folder" -DCMAKE_C_COMPILER=$compiler -DCMAKE_BUILD_TYPE=None \
            -DCMAKE_C_FLAGS=-$level -DSWEEPCHECK_WERROR=ON -DBUILD_TESTING=ON
        "$folder/bin/sweepcheck" run --out "$folder/results" | tail -n 40
        jq -r '.cases[] | "\(.collector) \(.case) \(.outcome)"' "$folder/results/results.json" \
            >"$folder/verdicts"
        diff "${first:=$folder/verdicts}" "$folder/verdicts" ||
            fail "$compiler -$level gives other verdicts than gcc -O2"
    done
done
