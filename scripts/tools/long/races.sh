# shellcheck shell=bash disable=SC2154
# refgc's threads under TSan, with each barrier, and with and without the checks of its invariants.
folder=$root/build-races
programs=(refgc{,-card,-field,-nongen}{,-checked}-threads-stress)

cmake -S "$root/reference" -B "$folder" -DBUILD_TESTING=ON -DCMAKE_C_FLAGS=-fsanitize=thread \
    >/dev/null
cmake --build "$folder" -j "$(nproc)" --target "${programs[@]}" >/dev/null
for program in "${programs[@]}"; do
    "$folder/tests/$program" 20
done
