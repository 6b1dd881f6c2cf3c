# shellcheck shell=bash disable=SC2154
# The adapters pass on other builds of their collectors, and results record those versions.
command -v micromamba >/dev/null || fail "this check needs micromamba on PATH"
install_missing jq
folder=$root/build-conda
prefixes=${SWEEPCHECK_CONDA_PREFIXES:-$folder/prefixes}
declare -A packages=([libgc]=bdw-gc=8.2.12 [lua]=lua=5.5 [ocaml]=ocaml=5.3 [ruby]=ruby=4.0)

settings=()
for name in "${!packages[@]}"; do
    prefix=$prefixes/${packages[$name]%=*}
    [[ -d $prefix/conda-meta ]] ||
        micromamba create -y -q -p "$prefix" --override-channels -c conda-forge "${packages[$name]}"
    settings+=("-DSWEEPCHECK_${name^^}_PREFIX=$prefix")
done
build "$folder" -DSWEEPCHECK_ADAPTERS="$(IFS=';' && echo "${!packages[*]}")" "${settings[@]}"

"$folder/bin/sweepcheck" doctor --out "$folder/doctor" | grep -v '^ok'
"$folder/bin/sweepcheck" run --out "$folder/results"
for name in "${!packages[@]}"; do
    version=$(jq -r --arg name "$name" '.collectors[] | select(.collector == $name).version' \
        "$folder/results/results.json")
    [[ $version. == "${packages[$name]#*=}"[.\ ]* ]] ||
        fail "the results record $name '$version', but ${packages[$name]} was installed"
done
