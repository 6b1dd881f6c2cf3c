# shellcheck shell=bash disable=SC2154
# clang-tidy with its analyzer at full depth, which is too slow for every run.
"$root/scripts/tools/tidy.py" "$root/build" --deep
