#!/usr/bin/env bash
# Usage: sabotage.sh WORKER SABOTAGE FOLDER
# Writes FOLDER/worker, which runs WORKER on a copy of its libnode in which one function of a
# compiler returns at once. The list below says which. It is for x86-64, and for testing the tests.
set -euo pipefail
worker=$(realpath "$1") sabotage=$2 folder=$(realpath -m "$3")

fail() {
    echo "sabotage.sh: $*" >&2
    exit 2
}

case $sabotage in
turbofan) # V8 10 finds no store that needs a barrier; later ones emit none
    functions='compiler::MemoryLowering::ComputeWriteBarrierKind\(.*\)$'
    functions+='|OutOfLineRecordWrite::Generate\(\)$' ;;
maglev) functions='^void [a-z0-9:]*MaglevAssembler::CheckAndEmitDeferredWriteBarrier<.*\)$' ;;
sparkplug) functions='::MacroAssembler::RecordWriteField\(.*\)$' ;;
*) fail "'$sabotage' is none of turbofan, maglev and sparkplug" ;;
esac

library=$(ldd "$worker" | sed -n 's/^\s*libnode[^ ]* => \(.*\) (0x.*/\1/p')
mkdir -p "$folder"
cp "$library" "$folder/libsabotaged.so"
addresses=$({ nm -C "$library" 2>/dev/null; nm -DC "$library"; } |
    awk -v wanted="${functions//\\/\\\\}" '$2 ~ /[tTW]/ && substr($0, 20) ~ wanted { print $1 }' |
    sort -u)
[[ $addresses ]] || fail "$library names no function for '$sabotage'"
read -r offset start < <(readelf -lW "$library" | awk '/LOAD.* R E / { print $2, $3 }')
for address in $addresses; do
    printf '\x31\xc0\xc3' | # xor eax, eax; ret
        dd of="$folder/libsabotaged.so" bs=1 seek=$((0x$address - start + offset)) \
            conv=notrunc status=none
done

printf '#!/usr/bin/env bash\nLD_LIBRARY_PATH=%q LD_PRELOAD=libsabotaged.so exec %q "$@"\n' \
    "$folder:${library%/*}" "$worker" >"$folder/worker"
chmod +x "$folder/worker"
