# shellcheck shell=bash disable=SC2154
# The commands of the README and the docs, with the slow ones and the real scripts/run.
cd "$root/harness/tests/command" || exit
SWEEPCHECK_LONG=1 SWEEPCHECK_BUILD=$root/build /usr/bin/python3 -B -m unittest -v test_docs
