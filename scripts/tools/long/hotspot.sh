# shellcheck shell=bash disable=SC2154
# HotSpot's five collectors pass on Debian's JDK and on a current one, and broken barriers do not.
command -v micromamba >/dev/null || fail "this check needs micromamba on PATH"
install_missing jq openjdk-17-jdk-headless clang-tidy
folder=$root/build-hotspot
prefix=${SWEEPCHECK_CONDA_PREFIXES:-$folder/prefixes}/hotspot
[[ -d $prefix/conda-meta ]] ||
    micromamba create -y -q -p "$prefix" --override-channels -c conda-forge openjdk=25

# lost_by BUILD OPTIONS PATTERN... prints the paths that a run blames. The run has to fail.
lost_by() {
    local status=0
    "$1/bin/sweepcheck" run -c "$1/hotspot-sabotaged:$2" --no-shrink --out "$1/sabotage-$2" \
        "${@:3}" >"$1/sabotage-$2.txt" --verbose || status=$?
    ((status == 1)) || fail "with $2, run exited with $status"
    jq -r '.cases[].violations[].signature' "$1/sabotage-$2/results.json" |
        grep -o 'path=[^ ]*' | cut -d= -f2 | sort -u
}

check_sabotage() {
    local built=$1 tier path lost
    for tier in c1 c2; do
        lost=$(lost_by "$built" "gc=serial,sabotage=$tier-cards" compiled)
        if grep -v "\.$tier\$" <<<"$lost"; then
            fail "those paths were blamed for the card marks of $tier"
        fi
        # A path is caught only if its store was inlined. A copy's barrier is in a shared stub.
        for path in aastore fill handle-{set,cas,swap,volatile} unsafe-{put,cas,swap} list-add \
            putfield-first putstatic new-object-gap same-field element-loop; do
            grep -qx "$path.$tier" <<<"$lost" || fail "$path.$tier passed without its card mark"
        done
    done
    lost=$(lost_by "$built" gc=g1,sabotage=deletion compiled incremental)
    for path in jni same-field.{interpreter,c1,c2}; do
        grep -q "^ *deletion .* via $path " "$built/sabotage-gc=g1,sabotage=deletion.txt" ||
            fail "no report names $path as the deleting store"
    done
}

for jdk in debian conda; do
    built=$folder/$jdk
    # With this, javac's warnings are errors too.
    build "$built" -DSWEEPCHECK_ADAPTERS=hotspot -DSWEEPCHECK_WERROR=ON \
        -DSWEEPCHECK_HOTSPOT_PREFIX="$([[ $jdk == debian ]] || echo "$prefix")"
    for gc in serial parallel g1 shenandoah z; do
        "$built/bin/sweepcheck" doctor -c "hotspot:gc=$gc" --out "$built/doctor-$gc" | grep -v '^ok'
        "$built/bin/sweepcheck" run -c "hotspot:gc=$gc" --out "$built/results-$gc"
    done
    [[ $(uname -m) != x86_64 ]] || check_sabotage "$built"
done
clang-tidy --quiet -p "$folder/debian" "$root"/harness/adapters/hotspot/{.,sabotage}/*.c
