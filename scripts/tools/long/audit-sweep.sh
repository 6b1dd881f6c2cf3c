# shellcheck shell=bash disable=SC2154
# The audit changes no result of the tests of Debian 12's Ruby extensions, and each of its findings
# there has a script that fails without it.
sweep=$root/scripts/tools/audit_sweep.py
mapfile -t packages < <("$sweep" --packages)
install_missing "${packages[@]}"

defects=$root/harness/audit/ruby/defects
mapfile -t scripts < <(sed -n 's/^[^#].* -- //p' "$defects/confirmed.txt" | sort -u)
for name in "${scripts[@]}"; do
    timeout 60 ruby "$defects/$name" control || fail "the control of $name fails"
    status=0
    # The subshell keeps the shell's own word of a crash out of the output.
    (timeout 60 ruby "$defects/$name" || exit) &>/dev/null || status=$?
    ((status != 0 && status != 124)) || fail "$name shows no defect"
done
"$sweep" --build "$root/build"
