# shellcheck shell=bash disable=SC2154
# refgc and the corpus on aarch64, under qemu-user. The supervisor stays native: each worker is a
# script that starts the emulator. refgc's unit tests would need Criterion built for aarch64.
install_missing gcc-aarch64-linux-gnu libc6-dev-arm64-cross qemu-user
folder=$root/build-aarch64
# qemu keeps a record for each page that is reserved. With less address space, refgc reserves less.
emulator="qemu-aarch64 -R 16G -L /usr/aarch64-linux-gnu"
names=(refgc refgc-card refgc-field refgc-nongen)

cmake -S "$root" -B "$folder" -DCMAKE_SYSTEM_NAME=Linux -DCMAKE_SYSTEM_PROCESSOR=aarch64 \
    -DCMAKE_C_COMPILER=aarch64-linux-gnu-gcc -DSWEEPCHECK_WERROR=ON -DSWEEPCHECK_ADAPTERS=refgc \
    -DSWEEPCHECK_PCL=OFF >/dev/null
cmake --build "$folder" -j "$(nproc)" --target refgc-example "${names[@]/#/worker-}" >/dev/null
$emulator "$folder/reference/refgc-example"

mkdir -p "$folder/emulated"
cd "$folder/emulated" || exit
for name in "${names[@]}"; do
    printf '#!/usr/bin/env bash\nexec %s %q "$@"\n' "$emulator" "$folder/libexec/sweepcheck/$name" \
        >"$name"
    chmod +x "$name"
done
sweepcheck=$root/build/bin/sweepcheck
"$sweepcheck" doctor -c ./refgc --timeout 100 | grep -v '^ok'
# All but threads-leave-nothing, since qemu itself keeps memory for each thread that has ended.
"$sweepcheck" run -c ./refgc --timeout 100 '[!t]*/*' 'threads/[!t]*' 'threads/t[!h]*' 'threads/thread-*'
# The others differ only in their barrier.
"$sweepcheck" run -c ./refgc-card -c ./refgc-field -c ./refgc-nongen barrier weak --variants 32
