#!/usr/bin/env python3
"""Runs the suite again and again on a busy machine, and lists each verdict that changes.

Several runs go at once, each with a worker for every core, so no run ever has a core to itself.
"""
import argparse
import shutil
import sys
import time
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from common import ANY_VERDICT, parser_with_build, sweepcheck

Verdicts = dict[str, str]


def verdict_of(case: Any) -> str:
    kinds = {("known " if violation["known"] else "") + violation["kind"]
             for violation in case["violations"]}
    return " ".join([case["outcome"], *sorted(kinds)])


def run_suite(arguments: argparse.Namespace, out: Path) -> Verdicts:
    results = sweepcheck(arguments.build, "run", *arguments.words, out=out, statuses=ANY_VERDICT)
    return {"the exit status": str(results["exit_status"]),
            **{f"{case['case']} on {case['collector']}": verdict_of(case)
               for case in results["cases"]}}


def parse_arguments() -> argparse.Namespace:
    parser = parser_with_build(__doc__)
    parser.add_argument("--runs", type=int, default=200)
    parser.add_argument("--at-once", type=int, default=2)
    parser.add_argument("words", nargs="*", help="after --, arguments of `sweepcheck run`")
    return parser.parse_args()


def main() -> None:
    arguments = parse_arguments()
    if Path("/proc/sys/kernel/randomize_va_space").read_text().strip() != "2":
        sys.exit("address randomisation is not fully on")
    kept = arguments.build / "flakes"
    shutil.rmtree(kept, ignore_errors=True)
    folders = [kept / str(number + 1) for number in range(arguments.runs)]
    seen: defaultdict[str, Counter[str]] = defaultdict(Counter)
    began = time.monotonic()
    with ThreadPoolExecutor(arguments.at_once) as pool:
        for out, verdicts in zip(folders, pool.map(lambda f: run_suite(arguments, f), folders)):
            news = [f"{subject}: {verdict}" for subject, verdict in verdicts.items()
                    if verdict not in seen[subject]]
            for subject, verdict in verdicts.items():
                seen[subject][verdict] += 1
            if not news:
                shutil.rmtree(out)
            told = f"kept in {out}" if out == folders[0] else "; ".join(news) or "the same"
            print(f"run {out.name}: {told}", flush=True)
    changed = {subject: counts for subject, counts in seen.items()
               if list(counts.values()) != [arguments.runs]}
    for subject, counts in changed.items():
        print(f"{subject}: {dict(counts)}")
    print(f"{len(changed)} of {len(seen)} verdicts changed in {arguments.runs} runs, which took "
          f"{(time.monotonic() - began) / 60:.0f} minutes")
    sys.exit(bool(changed))


if __name__ == "__main__":
    main()
