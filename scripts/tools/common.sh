# shellcheck shell=bash
# Shared by the shell scripts: installing what is missing, and building.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
# shellcheck source=scripts/tools/packages.sh
source "$root/scripts/tools/packages.sh"

# shellcheck disable=SC2034
report_packages=(python3 python3-jinja2)

fail() {
    echo "${0##*/}: $*" >&2
    exit 2
}

# The names of the adapters that have a needs.txt, which cmake/adapters.cmake describes.
adapters() {
    local file
    for file in "$root"/harness/adapters/*/needs.txt; do
        basename "${file%/*}"
    done
}

# needs NAME KIND prints the packages of that kind, one a line.
needs() {
    [[ $1 == */* || ! -f $root/harness/adapters/$1/needs.txt ]] ||
        awk -v kind="$2" '$1 == kind { for (i = 2; i <= NF; i++) print $i }' \
            "$root/harness/adapters/$1/needs.txt"
}

is_on_request() {
    [[ $1 != */* ]] && grep -qsx on-request "$root/harness/adapters/$1/needs.txt"
}

# usual_packages [NAME...] prints what a plain build needs, less the runtimes of those named.
# shellcheck disable=SC2120
usual_packages() {
    local name
    printf '%s\n' gcc libc6-dev make cmake pkg-config libjansson-dev libdw-dev libpcl1-dev
    for name in $(adapters); do
        if ! is_on_request "$name"; then
            needs "$name" tools
            [[ " $* " == *" $name "* ]] || needs "$name" runtime
        fi
    done
}
# shellcheck disable=SC2034,SC2119
mapfile -t run_packages < <(usual_packages)

# build FOLDER [CMAKE_OPTION...] is silent unless it fails.
build() {
    local folder=$1
    shift
    mkdir -p "$folder"
    [[ -e $folder/CMakeCache.txt ]] || echo "Building in $folder" >&2
    if ! { cmake -S "$root" -B "$folder" "$@" && cmake --build "$folder" -j "$(nproc)"; } \
        >"$folder/build.log" 2>&1; then
        tail -n 60 "$folder/build.log" >&2
        fail "the build failed; all of its output is in $folder/build.log"
    fi
}

# build_with FOLDER "NAME..." [CMAKE_OPTION...] also builds these of the adapters that come on
# request. The folder then keeps them up to date, unless they fail, which would stop later builds.
build_with() {
    local folder=$1 setting=SWEEPCHECK_EXTRA_ADAPTERS name after
    after=$(sed -n "s/^$setting:[A-Z]*=//p" "$folder/CMakeCache.txt" 2>/dev/null || true)
    for name in $2; do
        [[ ";$after;" == *";$name;"* ]] || after+=${after:+;}$name
        [[ -e $folder/libexec/sweepcheck/$name || ! -e $folder/CMakeCache.txt ]] ||
            echo "Configuring the $name worker" >&2
    done
    if ! (build "$folder" "-D$setting=$after" "${@:3}"); then
        for name in $2; do
            after=$(tr ';' '\n' <<<"$after" | { grep -vxF "$name" || true; } | paste -sd ';')
        done
        [[ -z $2 ]] || cmake -S "$root" -B "$folder" "-D$setting=$after" >/dev/null 2>&1 || true
        exit 2
    fi
}
