#!/usr/bin/env python3
"""Fuzzes each collector on one core, sharing its time among its modes and variants.

A violation that is not known fails the soak, and so does a supervisor whose memory grows. Workers
cannot grow, since each runs one batch of programs.
"""
import os
import re
import subprocess
import sys
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from common import ANY_VERDICT, command_in, parser_with_build, results_in, sweepcheck

ALLOWED_GROWTH_MIB = 16


def family_of(collector: str) -> str:
    return re.split("[-:]", collector)[0]


def own_memory_mib(pid: int) -> float:
    """Without what it shares with its workers. 0 once it has ended."""
    found = re.search(r"RssAnon:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())
    return int(found[1]) / 1024 if found else 0


def soak(build: Path, collector: str, seconds: float) -> bool:
    out = build / "soak" / collector
    samples = []
    with open(f"{out}.log", "w") as log, subprocess.Popen(
            [command_in(build), "fuzz", "-c", collector, "-j1", "--time", f"{seconds:.0f}",
             "--out", out], stdout=log, stderr=log) as process:
        while process.poll() is None:
            samples.append(own_memory_mib(process.pid))
            time.sleep(0.25)
    if process.returncode not in ANY_VERDICT:
        print(f"{collector}: exit status {process.returncode}; see {out}.log", flush=True)
        return False
    # A trace that is being shrunk is held for a moment, so each part's least is what stays.
    part = len(samples) // 10 + 1
    early, late = min(samples[part:2 * part]), min(samples[-2 * part:-part])
    [search] = results_in(out)["searches"]
    known = Counter(violation["known"] for violation in search["violations"])
    print(f"| `{collector}` | {search['seed']} | {search['cpu_s']:.0f} | {search['programs']:,} | "
          f"{known[True]} | {known[False]} | {early:.1f}, {late:.1f} |", flush=True)
    return process.returncode == 0 and late < early + ALLOWED_GROWTH_MIB


def main() -> None:
    parser = parser_with_build(__doc__)
    parser.add_argument("--seconds", type=float, default=600)
    parser.add_argument("-c", "--collector", action="append", default=[])
    arguments = parser.parse_args()
    out = arguments.build / "soak"
    first = sweepcheck(arguments.build, "fuzz", "--programs", 1,
                       *(f"-c{name}" for name in arguments.collector), out=out,
                       statuses=ANY_VERDICT)
    collectors = [entry["collector"] for entry in first["collectors"]]
    sizes = Counter(map(family_of, collectors))
    collectors.sort(key=lambda name: sizes[family_of(name)])
    print("| Collector | Seed | CPU seconds | Programs | Known | Not known | MiB early, late |")
    print("|---|--:|--:|--:|--:|--:|--:|", flush=True)
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        passed = list(pool.map(lambda name: soak(
            arguments.build, name, arguments.seconds / sizes[family_of(name)]), collectors))
    sys.exit(0 if all(passed) else f"the soak failed; its results are in {out}")


if __name__ == "__main__":
    main()
