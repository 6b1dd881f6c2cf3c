# shellcheck shell=bash disable=SC2154
# The tests that are too slow under ASan and UBSan for every run.
run_sanitized -R "$slow_when_sanitized"
