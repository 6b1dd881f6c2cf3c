# shellcheck shell=bash disable=SC2154
# Sets up each adapter that comes on request, runs its own tests, and checks its port's answers.
names=() ports=() tests=(test_ports.Bundled)
for name in $(adapters); do
    is_on_request "$name" || continue
    names+=("$name")
    [[ ! -d $root/harness/adapters/$name/benchmarks ]] || ports+=("$name")
    [[ ! -e $root/harness/tests/command/test_$name.py ]] || tests+=("test_$name")
done
permission=()
$may_install || permission=(--no-install)
"$root/scripts/run" "${permission[@]}" list collectors "${names[@]/#/--collector=}"
cd "$root/harness/tests/command" || exit
SWEEPCHECK_BUILD=$root/build SWEEPCHECK_PORTS=${ports[*]} python3 -B -m unittest -v "${tests[@]}"
