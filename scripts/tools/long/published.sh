# shellcheck shell=bash disable=SC2154
# Every repeat command in results/ shows its defect again.
"$root/scripts/run" list offers -c hotspot -c v8 -c go >/dev/null
mapfile -t packages < <("$root/scripts/tools/audit_sweep.py" --packages)
install_missing "${packages[@]}"
cd "$root/harness/tests/command" || exit
SWEEPCHECK_LONG=1 SWEEPCHECK_BUILD=$root/build /usr/bin/python3 -B -m unittest -v test_published
