# shellcheck shell=bash disable=SC2154
# Getting Debian's packages. common.sh sources this.

may_install=true
has_updated=false

is_installed() {
    [[ $(dpkg-query -W -f '${Status}' "$1" 2>/dev/null) == *"ok installed"* ]]
}

as_root() {
    if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

# find_missing PACKAGE... fills the caller's `missing` with those to get, and readies apt for them.
find_missing() {
    local package
    missing=()
    if ! $may_install || (($# == 0)); then
        return
    fi
    if ! command -v dpkg-query >/dev/null; then
        echo "There is no dpkg here, so nothing is installed. On Debian this needs: $*" >&2
        return
    fi
    for package; do
        is_installed "$package" || [[ " ${missing[*]} " == *" $package "* ]] ||
            missing+=("$package")
    done
    if ((${#missing[@]})) && ! $has_updated; then
        echo "Looking for ${missing[*]} (--no-install turns this off)" >&2
        as_root apt-get update -qq >&2 || echo "apt-get update failed; trying anyway" >&2
        has_updated=true
    fi
}

install_packages() {
    echo "Installing $*" >&2
    as_root env DEBIAN_FRONTEND=noninteractive \
        apt-get install -y -qq --no-install-recommends --no-remove "$@" >/dev/null ||
        fail "could not install $*"
}

install_missing() {
    local missing
    find_missing "$@"
    ((${#missing[@]} == 0)) || install_packages "${missing[@]}"
}

simulate_install() {
    LC_ALL=C apt-get --simulate install --no-install-recommends "$@" 2>/dev/null
}

# describe FIELD PACKAGE... prints "PACKAGE VALUE" for each one that has the field.
describe() {
    LC_ALL=C apt-cache show --no-all-versions "${@:2}" |
        awk -v field="$1:" '$1 == "Package:" { name = $2 } $1 == field { $1 = name; print }'
}

# Prints what installing these would do to a package that is already here, or nothing.
harm_of_installing() {
    local plan added other
    if ! plan=$(simulate_install "$@"); then
        echo "apt cannot install it beside what is here"
        return
    fi
    # An upgrade is "Inst NAME [OLD VERSION] (...)".
    if awk '$1 == "Remv" || $1 == "Purg" { verb = "remove" }
            $1 == "Inst" && $3 ~ /^\[/ { verb = "upgrade" }
            verb { print "apt would " verb " " $2; exit } END { exit !verb }' <<<"$plan"; then
        return
    fi
    # A package may also take over another's files. If only an old version's, apt upgrades that.
    mapfile -t added < <(awk '$1 == "Inst" { print $2 }' <<<"$plan")
    while read -r other; do
        if is_installed "$other"; then
            echo "it would replace files of $other"
            return
        fi
    done < <(describe Replaces "${added[@]}" | cut -d ' ' -f 2- | tr , '\n' | grep -v '(')
}

# Installs those that are missing, or fails if that would change a package that is already here.
install_harmlessly() {
    local missing harm
    find_missing "$@"
    if ((${#missing[@]})); then
        harm=$(harm_of_installing "${missing[@]}")
        [[ -z $harm ]] || fail "this needs ${missing[*]}, but $harm. Install it yourself."
        install_packages "${missing[@]}"
    fi
}

# Prints NAME=VERSION for these and what they depend on, less what is installed. The packages that
# are built from one source often need each other's files at one version, so those come together.
packages_to_unpack() {
    local plan all package name source
    local -A source_of is_wanted
    plan=$(simulate_install -o Dir::State::status=/dev/null -o Dir::Cache::pkgcache= "$@") || return
    mapfile -t all < <(awk '$1 == "Inst" { print $2 "=" substr($3, 2) }' <<<"$plan")
    while read -r name source _; do
        source_of[$name]=$source
    done < <(describe Source "${all[@]}")
    for name in "${all[@]%%=*}"; do
        is_installed "$name" || is_wanted[${source_of[$name]-$name}]=true
    done
    for package in "${all[@]}"; do
        name=${package%%=*}
        [[ -z ${is_wanted[${source_of[$name]-$name}]-} ]] || echo "$package"
    done
}

# unpack FOLDER PACKAGE... needs no privileges. FOLDER appears only once it is whole.
unpack() {
    local folder=$1 partial=$1.partial list packages file target
    shift
    list=$(packages_to_unpack "$@") || fail "apt does not know how to get $*"
    mapfile -t packages <<<"$list"
    rm -rf "$partial"
    mkdir -p "$partial/downloads"
    # Otherwise apt, as root, warns that its own user cannot write here.
    (cd "$partial/downloads" &&
        apt-get download -qq -o "APT::Sandbox::User=$(id -un)" "${packages[@]}" >&2) ||
        fail "could not download ${packages[*]}"
    for file in "$partial"/downloads/*.deb; do
        dpkg-deb --extract "$file" "$partial" || fail "could not unpack $file"
    done
    rm -r "$partial/downloads"
    while IFS= read -r -d '' file; do
        target=$partial$(readlink "$file")
        [[ ! -e $target && ! -L $target ]] ||
            ln -sfn "$(realpath -ms --relative-to "${file%/*}" "$target")" "$file"
    done < <(find "$partial" -type l -lname '/*' -print0)
    rm -rf "$folder"
    mv "$partial" "$folder"
}

# install_or_unpack FOLDER PACKAGE... never removes, replaces or upgrades a package.
install_or_unpack() {
    local folder=$1 missing harm
    shift
    find_missing "$@"
    if ((${#missing[@]} == 0)); then
        return
    fi
    harm=$(harm_of_installing "${missing[@]}")
    [[ -n $harm ]] || as_root true 2>/dev/null || harm="installing needs root"
    if [[ -z $harm ]]; then
        install_packages "${missing[@]}"
    else
        echo "Unpacking ${missing[*]} into $folder, since $harm" >&2
        unpack "$folder" "${missing[@]}"
    fi
}
