# shellcheck shell=bash disable=SC2154
# Every repeat command in results/ shows its defect again, on each collector that is built.
cd "$root/harness/tests/command" || exit
SWEEPCHECK_LONG=1 SWEEPCHECK_BUILD=$root/build /usr/bin/python3 -B -m unittest -v test_published
