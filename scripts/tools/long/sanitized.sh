# shellcheck shell=bash disable=SC2154
# The tests that are too slow under ASan and UBSan for every run.
run_sanitized -E "$quick_when_sanitized"
