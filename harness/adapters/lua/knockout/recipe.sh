# shellcheck shell=bash disable=SC2154
# For scripts/tools/long/knockout.sh: the knock-outs in Lua 5.4.4, and then the suite on other builds.
library=(make -s -C src -f "$recipes/library.mk")
modes=(-c "$worker" -c "$worker:mode=incremental")

build_both() {
    echo '#define DEB_HOST_MULTIARCH ""' >src/lua5.4-deb-multiarch.h # Debian's rules write this
    "${library[@]}" -B "$@"
    build_worker "$PWD"
}

check_whole() {
    "$sweepcheck" run "${modes[@]}" --variants 32 --out "$folder/run" | tail -n 1
    if grep 'not found' "$folder/run/results.json"; then
        fail "the adapter left out a feature"
    fi
}

fetch lua5.4 bookworm
build_both
knock_out "${modes[@]}" --call luaC_barrier,luaC_barrierback,luaC_objbarrier \
    --build "${library[*]@Q}" src/*.[ch]

# Wider values, a stricter alignment, and Lua's own checks of how its API is used.
fetch lua5.4 trixie
build_both
check_whole
sed -i -e 's/^\(#define LUA_FLOAT_DEFAULT\).*/\1 LUA_FLOAT_LONGDOUBLE/' \
    -e 's/^\(#define LUA_EXTRASPACE\).*/\1 24/' src/luaconf.h
build_both CFLAGS="-O1 -DLUA_USE_APICHECK"
check_whole
