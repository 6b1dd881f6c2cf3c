#!/usr/bin/env python3
"""Runs the cases against every fault of refgc-faulty, and writes which cases catch which.

Exits 1 if a fault escapes, or if a case that could fail catches none.
"""
import argparse
import json
import re
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from common import thread_faults

ROOT = Path(__file__).resolve().parents[2]
NAMED_CASES = 3
FAULTS_AT_ONCE = 4
COSTLY_RULES = ("memory.bounded", "external.bounded", "memory.returned")
# Results also hold the harness's checks of the adapter, which are not cases.
ADAPTER_CHECKS = ("doctor/", "control/")

Entry = dict[str, Any]


def list_faults(sweepcheck: Path) -> dict[str, str]:
    lines = subprocess.run([sweepcheck, "list", "faults"], check=True, text=True,
                           capture_output=True).stdout.splitlines()
    return {name: description.strip() for name, _, description in
            (line.partition(" ") for line in lines)}


def run_cases(sweepcheck: Path, collector: str, *patterns: str) -> list[Entry]:
    with tempfile.TemporaryDirectory() as folder:
        done = subprocess.run([sweepcheck, "run", "-c", collector, "--no-shrink", "--out", folder,
                               "--timeout=5", *patterns], text=True, capture_output=True)
        if done.returncode not in (0, 1):
            sys.exit(f"{collector}: {done.stderr.strip()}")
        cases: list[Entry] = json.loads((Path(folder) / "results.json").read_text())["cases"]
        return [entry for entry in cases if not entry["case"].startswith(ADAPTER_CHECKS)]


def group_of(entry: Entry) -> str:
    if entry["case"].startswith("threads/"):
        return "threads"
    return "memory" if entry["rule"] in COSTLY_RULES else "others"


def find_catchers(sweepcheck: Path, fault: str, passed: list[Entry]) -> list[str]:
    """Tries the likeliest group of cases, and the others only if it misses the fault."""
    failed: list[str] = []
    for group in ["threads"] * (fault in thread_faults()) + ["others", "memory"]:
        if not failed:
            cases = [entry["case"] for entry in passed if group_of(entry) == group]
            entries = run_cases(sweepcheck, f"refgc-faulty:fault={fault}", *cases)
            failed = [entry["case"] for entry in entries if entry["outcome"] == "fail"]
    print(f"{fault}: {len(failed)}", flush=True)
    return failed


def read_catchers(page: Path, fault: str) -> list[str]:
    return re.findall(rf"^\| `(\S+/\S+)` \|.*`{fault}`", page.read_text(), re.M)


def listing(names: list[str], most: int) -> str:
    return ", ".join(f"`{name}`" for name in names[:most]) or "none"


def render(faults: dict[str, str], catchers: dict[str, list[str]], caught: dict[str, list[str]],
           controls: list[str], skipped: list[str]) -> str:
    lines = [
        "# Which cases catch which faults", "",
        "`refgc-faulty:fault=NAME` is refgc with one deliberate mistake. The cases catch "
        f"{sum(map(bool, catchers.values()))} of its {len(faults)} faults,",
        "which they were written for. That shows that each case can fail. It does not estimate the",
        "share of unknown bugs that they would find; [mutants](mutants.md) come closer.",
        "[The manual](../docs/faults.md) says how faults are planted.", "",
        "`scripts/tools/fault_matrix.py` writes this page from a default run of the cases on each",
        "fault; those that judge RSS run only on the faults that no other case catches, and the",
        "`threads` family only on the faults about threads.", "",
        "## By fault", "",
        f"Up to {NAMED_CASES} cases are named, those that catch the fewest other faults first.", "",
        "| Fault | Mistake | Cases | Among them |", "|---|---|--:|---|"]
    for fault, cases in catchers.items():
        sharpest = sorted(cases, key=lambda case: len(caught[case]))
        lines.append(f"| `{fault}` | {faults[fault]} | {len(cases)} | "
                     f"{listing(sharpest, NAMED_CASES)} |")
    lines += ["", "## By case", "", "Every fault that each case catches, the rarest first.", "",
              "| Case | Faults |", "|---|---|"]
    for case, its_faults in caught.items():
        if case not in controls:
            rarest = sorted(its_faults, key=lambda fault: len(catchers[fault]))
            lines.append(f"| `{case}` | {listing(rarest, len(rarest))} |")
    lines += ["", "## Cases outside the matrix", "",
              "These show the program's own mistakes, to prove that the harness sees them: "
              f"{listing(controls, len(controls))}.", "",
              "These need a collector that moves objects. Those that "
              "[a small copying one](../harness/tests/mocks/copying.c) can run are tested against "
              "its faults; the rest have no planted fault: "
              f"{listing(skipped, len(skipped))}.", ""]
    return "\n".join(lines)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sweepcheck", type=Path, default=ROOT / "build/bin/sweepcheck")
    parser.add_argument("--out", type=Path, default=ROOT / "results/faults.md")
    parser.add_argument("only", nargs="*", metavar="FAULT",
                        help="run only these, and take the others from the page")
    arguments = parser.parse_args()
    if not arguments.sweepcheck.exists():
        parser.error(f"there is no {arguments.sweepcheck}: run scripts/run first")

    sound = run_cases(arguments.sweepcheck, "refgc-faulty")
    if wrong := [entry["case"] for entry in sound if entry["outcome"] not in ("pass", "skip")]:
        sys.exit(f"with no fault selected, these do not pass: {' '.join(wrong)}")
    faults = list_faults(arguments.sweepcheck)
    passed = [entry for entry in sound if entry["outcome"] == "pass"]
    with ThreadPoolExecutor(FAULTS_AT_ONCE) as pool:
        catchers = dict(zip(faults, pool.map(
            lambda fault: find_catchers(arguments.sweepcheck, fault, passed)
            if fault in (arguments.only or faults) else read_catchers(arguments.out, fault),
            faults)))
    caught = {entry["case"]: [fault for fault in faults if entry["case"] in catchers[fault]]
              for entry in passed}
    controls = [entry["case"] for entry in passed
                if entry["expected_losses"] and not caught[entry["case"]]]
    skipped = [entry["case"] for entry in sound if entry["outcome"] == "skip"]
    arguments.out.write_text(render(faults, catchers, caught, controls, skipped))

    escaped = [fault for fault in faults if not catchers[fault]]
    idle = [case for case in caught if not caught[case] and case not in controls]
    print(f"faults that escaped: {' '.join(escaped) or 'none'}")
    print(f"cases that caught nothing: {' '.join(idle) or 'none'}")
    return 1 if escaped or idle else 0


if __name__ == "__main__":
    sys.exit(main())
