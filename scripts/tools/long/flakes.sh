# shellcheck shell=bash disable=SC2154
# Runs the suite 200 times on a busy machine. No verdict may change.
"$root/scripts/tools/flakes.py"
