# shellcheck shell=bash disable=SC2154
# The benchmarks in each runtime's own language give the right answers. It sets the runtimes up.
names=()
for name in $(adapters); do
    if is_on_request "$name" && [[ -d $root/harness/adapters/$name/benchmarks ]]; then
        names+=("$name")
    fi
done
permission=()
$may_install || permission=(--no-install)
"$root/scripts/run" "${permission[@]}" list collectors "${names[@]/#/--collector=}"
cd "$root/harness/tests/command" || exit
SWEEPCHECK_BUILD=$root/build SWEEPCHECK_PORTS=${names[*]} python3 -B -m unittest -v test_ports.Bundled
