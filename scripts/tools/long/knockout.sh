# shellcheck shell=bash disable=SC2154,SC2317
# Each barrier call in a collector's source is caught when it is knocked out, or is explained.
# An adapter takes part by having knockout/recipe.sh, which uses the functions below, and
# knockout/explained.txt. SWEEPCHECK_KNOCKOUT may name one adapter.
install_missing dpkg-dev debian-archive-keyring

# fetch PACKAGE RELEASE unpacks a source package of Debian's, and enters it. It uses the mirror that
# this machine installs from, and leaves apt's own settings and lists alone.
fetch() {
    local apt=$folder/apt mirror
    # shellcheck disable=SC2016
    mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | sed -n 1p)
    [[ $mirror ]] || fail "apt knows no mirror of Debian; run apt-get update"
    mkdir -p "$apt/lists/partial" "$apt/downloads"
    echo "deb-src [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror $2 main" \
        >"$apt/sources.list"
    local options=(-qq -o "Dir::Etc::SourceList=$apt/sources.list" -o Dir::Etc::SourceParts=-
        -o "Dir::State::Lists=$apt/lists" -o "Dir::Cache=$apt" -o APT::Get::List-Cleanup=false)
    rm -rf "$apt"/downloads/* "${folder:?}/$2"
    apt-get "${options[@]}" update
    (cd "$apt/downloads" && apt-get "${options[@]}" source --download-only "$1" &&
        dpkg-source -q -x ./*.dsc "$folder/$2")
    cd "$folder/$2" || exit
}

# build_worker PREFIX builds the adapter against that collector, as $worker in the folder $tree.
build_worker() {
    build "$tree" -DSWEEPCHECK_ADAPTERS="$name" "-DSWEEPCHECK_${name^^}_PREFIX=$1"
}

# knock_out OPTION... FILE...
knock_out() {
    "$sweepcheck" knockout --explained "$recipes/explained.txt" --out "$folder/results" "$@"
}

for recipe in "$root"/harness/adapters/${SWEEPCHECK_KNOCKOUT:-*}/knockout/recipe.sh; do
    recipes=${recipe%/*}
    name=$(basename "${recipes%/*}")
    folder=$root/build-knockout/$name
    tree=$folder/build
    sweepcheck=$tree/bin/sweepcheck
    # shellcheck disable=SC2034
    worker=$tree/libexec/sweepcheck/$name
    echo "-- $name"
    # shellcheck source=/dev/null
    (source "$recipe")
done
