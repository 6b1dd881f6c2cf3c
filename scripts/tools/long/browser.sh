# shellcheck shell=bash disable=SC2154
# Opens the published report, and one of fresh runs, in headless Chromium.
# Screenshots and a PDF of each go to build/browser.
install_missing chromium
folder=$root/build/browser
sweepcheck=$root/build/bin/sweepcheck
rm -rf "$folder"
mkdir -p "$folder"
cd "$folder" || exit

{
    "$sweepcheck" run barrier reclaim --variants 4 --footprint -c refgc -c refgc-nongen -c libgc \
        -c refgc-faulty:fault=drop-barrier --out cases || (($? == 1))
    "$sweepcheck" fuzz --time 1 -c refgc --out search
    "$sweepcheck" bench gcbench barrier-old-to-young --quick --runs 3 --heap-curve \
        -c refgc -c libgc --out times
    "$sweepcheck" experiment -c refgc -c libgc --out experiments
} >log
# Under a name without the fault option, the faulty collector's violations land in the matrix.
cp -r cases renamed
sed -i 's/"refgc-faulty:fault=drop-barrier"/"<b>broken<\/b>"/' renamed/results.json
"$sweepcheck" report cases renamed search times experiments --planted 'refgc-faulty:*' --out .
/usr/bin/python3 "$root/harness/tests/browser/check_page.py" report.html fresh
/usr/bin/python3 "$root/harness/tests/browser/check_page.py" \
    "${SWEEPCHECK_RESULTS:-$root/results}/report.html" published
