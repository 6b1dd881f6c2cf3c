# shellcheck shell=bash
# Shared by the shell scripts: installing what is missing, and building.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
may_install=true

# shellcheck disable=SC2034
run_packages=(gcc libc6-dev make cmake pkg-config libjansson-dev libgc-dev libpcl1-dev ruby
    ruby-dev liblua5.4-dev libmruby-dev ocaml-nox libmonosgen-2.0-dev libmono-2.0-dev
    libmono-corlib4.5-dll uthash-dev libdw-dev)
# shellcheck disable=SC2034
report_packages=(python3 python3-matplotlib python3-jinja2)

fail() {
    echo "${0##*/}: $*" >&2
    exit 2
}

install_missing() {
    local package missing=() as_root=()
    if ! $may_install; then
        return
    fi
    if ! command -v dpkg-query >/dev/null; then
        echo "There is no dpkg here, so nothing is installed. On Debian this needs: $*" >&2
        return
    fi
    for package; do
        [[ $(dpkg-query -W -f '${Status}' "$package" 2>/dev/null) == *"ok installed"* ]] ||
            missing+=("$package")
    done
    if ((${#missing[@]} == 0)); then
        return
    fi
    echo "Installing ${missing[*]} (--no-install turns this off)" >&2
    ((EUID == 0)) || as_root=(sudo)
    "${as_root[@]}" apt-get update -qq >&2 || echo "apt-get update failed; trying anyway" >&2
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null ||
        fail "could not install ${missing[*]}"
}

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
