# shellcheck shell=bash disable=SC2154
# Fuzzes each collector for ten minutes.
"$root/scripts/tools/soak.py"
