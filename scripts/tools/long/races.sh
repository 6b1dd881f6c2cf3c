# shellcheck shell=bash disable=SC2154
# refgc's threads under TSan, with each barrier, and with and without the checks of its invariants.
# Then the invariants that the thread faults break, and the harness's own threads, on refgc.
folder=$root/build-races
programs=(refgc{,-card,-field,-nongen}{,-checked}-threads-stress)

cmake -S "$root/reference" -B "$folder" -DBUILD_TESTING=ON -DCMAKE_C_FLAGS=-fsanitize=thread \
    >/dev/null
cmake --build "$folder" -j "$(nproc)" --target "${programs[@]}" >/dev/null
for program in "${programs[@]}"; do
    "$folder/tests/$program" 20
done

cd "$root/harness/tests/command" || exit
SWEEPCHECK_LONG=1 SWEEPCHECK_BUILD=$root/build /usr/bin/python3 -B -m unittest -v test_faults

# TSan's record of calls cannot follow a case or a coroutine from stack to stack, so it keeps none.
folder=$root/build-races-harness
build "$folder" -DSWEEPCHECK_ADAPTERS=refgc -DCMAKE_C_COMPILER=gcc \
    -DCMAKE_C_FLAGS="-O1 -fsanitize=thread --param=tsan-instrument-func-entry-exit=0"
export TSAN_OPTIONS=halt_on_error=1
"$folder/bin/sweepcheck" run -c refgc -c refgc-field threads --variants 16 --out "$folder/run"
for level in turns free; do
    "$folder/bin/sweepcheck" fuzz -c refgc --threads "$level" --time 10 --out "$folder/$level"
done
