# shellcheck shell=bash disable=SC2154
# Each way of getting sweepcheck runs the suite outside the checkout.
install_missing dpkg-dev file git
command -v rustc >/dev/null || install_missing rustc
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch" || exit

# The suite on refgc and on the starter built against that prefix; a family on every other worker.
check_prefix() {
    local sweepcheck=$1/bin/sweepcheck project=$scratch/starter-$2
    echo "-- $2"
    "$sweepcheck" --version
    test -s "$1/share/man/man1/sweepcheck.1"
    "$sweepcheck" run -c refgc --variants 16 | tail -n 4
    "$sweepcheck" run moving --variants 2 --out moving | tail -n 4
    "$sweepcheck" report moving
    "$sweepcheck" init "$project" >/dev/null
    cmake -S "$project" -B "$project/build" -DCMAKE_PREFIX_PATH="$1" >/dev/null
    cmake --build "$project/build" >/dev/null
    "$sweepcheck" run -c "$project/build/worker" | tail -n 1
}

cmake --install "$root/build" --prefix installed >/dev/null
mv installed moved
check_prefix "$scratch/moved" installation

cpack --config "$root/build/CPackConfig.cmake" -B packages >cpack.log || fail "$(cat cpack.log)"
mkdir tarball
tar -xf packages/*.tar.gz -C tarball --strip-components 1
dpkg-deb --extract packages/*.deb deb
dpkg-deb --field packages/*.deb Depends | tee depends
grep -q libjansson depends
if grep -rlE 'libpcl[0-9]* \(|libpcl\.so|co_create' depends tarball/{bin,lib*} deb/usr/{bin,lib*}; then
    fail "a package has PCL in it"
fi
check_prefix "$scratch/tarball" tarball
check_prefix "$scratch/deb/usr" deb

echo "-- FetchContent"
# A repository of its own has the files as they are now, committed or not.
mkdir repository
git -C "$root" ls-files -z -co --exclude-standard | tar -C "$root" --null -T - -c | tar -x -C repository
git -C repository init -q -b main
git -C repository add -A
git -C repository -c user.name=test -c user.email=test@localhost commit -qm snapshot
moved/bin/sweepcheck init fetching >/dev/null
sed -n '/^include(FetchContent)/,/^FetchContent_MakeAvailable/p' "$root/docs/install.md" >fetch.cmake
sed -i -e '/^find_package/{r fetch.cmake' -e 'd}' fetching/CMakeLists.txt
cmake -S fetching -B fetching/build -DSWEEPCHECK_URL="file://$scratch/repository" >/dev/null
cmake --build fetching/build -j "$(nproc)" >/dev/null
run_ctest fetching/build | grep 'tests passed'
cmake --install fetching/build --prefix unwanted >/dev/null
[[ ! -e unwanted ]] || fail "FetchContent added files to the project's installation"

echo "-- Rust"
cp "$root/harness/tests/outside/adapter.rs" .
PKG_CONFIG_PATH=$scratch/tarball/lib/pkgconfig bash -ec "$(grep '^rustc ' "$root/docs/adapters.md")"
tarball/bin/sweepcheck doctor -c ./worker | tail -n 1
tarball/bin/sweepcheck run -c ./worker | tail -n 4
