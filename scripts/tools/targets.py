#!/usr/bin/env python3
"""Measures the published figures that no command of sweepcheck gives, as a Markdown table.

Every figure is a ratio of two things measured side by side. Needs libgc and valgrind.
"""
import json
import math
import re
import statistics
from pathlib import Path
from typing import Any, Iterator, NamedTuple

from common import parser_with_build, run, sweepcheck

MIB = 1 << 20
# callgrind counts a `rep stosb` once for each byte, which would pad a total with refgc's zeroing.
NO_REP = ":".join(f"glibc.cpu.x86_rep_{name}_threshold={1 << 30}" for name in ("stosb", "movsb"))


class Row(NamedTuple):
    subject: str
    measured: str


def number_after(label: str, text: str) -> float:
    found = re.search(re.escape(label) + r"\s*([\d.]+)", text)
    if not found:
        raise SystemExit(f"targets.py: there is no figure after '{label}' in:\n{text}")
    return float(found[1])


def bench(build: Path, workload: str, runs: int, *collectors: str) -> Any:
    """The entry of the last collector."""
    return sweepcheck(build, "bench", workload, "--runs", runs,
                      *(f"-c{collector}" for collector in collectors))["benchmarks"][-1]


def speed(build: Path, runs: int) -> Iterator[Row]:
    """libgc at its best, with a heap as large as refgc's peak RSS."""
    means = []
    for workload in ("gcbench", "binary-trees", "churn"):
        rss = bench(build, workload, 1, "refgc")["summary"]["peak_rss_bytes"]["mean"]
        tuned = f"libgc:interior=off,allocation=inline,heap-mib={math.ceil(rss / MIB)}"
        ratios = bench(build, workload, runs, "refgc", tuned)["ratios"]
        cpu = ratios["cpu_s"]
        yield Row(f"`{workload}`, `{tuned}` over refgc",
                  f"{cpu['mean']:.2f}× ({cpu['low']:.2f} to {cpu['high']:.2f}) the CPU time, "
                  f"{ratios['peak_rss_bytes']['mean']:.2f}× the RSS")
        means.append(cpu["mean"])
    yield Row("The geometric mean of those CPU times", f"{statistics.geometric_mean(means):.2f}×")


def instructions(worker: Path, *flags: str) -> float:
    return number_after("Collected :", run(
        "valgrind", "--tool=callgrind", "--callgrind-out-file=/dev/null", *flags,
        worker, "--bench", "gcbench", GLIBC_TUNABLES=NO_REP))


def barrier(build: Path) -> Iterator[Row]:
    """Whole runs cannot be compared, since refgc-nongen marks more. All collecting happens in the
    allocator's slow path, and outside that the two differ by the barrier alone."""
    refgc, nongen = (build / "libexec/sweepcheck" / name for name in ("refgc", "refgc-nongen"))
    outside = ("--toggle-collect=refgc_alloc_*_slow", "--collect-atstart=yes")
    cost = instructions(refgc, *outside) - instructions(nongen, *outside)
    rest = instructions(refgc) - cost
    yield Row("Instructions that the default barrier adds to `gcbench`",
              f"{cost / rest:.1%} ({cost / 1e6:.1f} M on {rest / 1e6:.0f} M)")


def pauses(build: Path) -> Iterator[Row]:
    programs = build / "reference/benchmarks"
    share = number_after("pauses for", run(programs / "refgc-longest-pause"))
    yield Row("Longest pause with 256 MiB live and a 2 ms goal, over libgc's", f"{share:.3f}×")
    growth = number_after("paired ratio", run(programs / "refgc-minor-cost"))
    yield Row("Cost of a minor, over ten times as much old heap", f"{growth:.2f}×")


def harness(build: Path, runs: int) -> Iterator[Row]:
    for workload in ("gcbench", "binary-trees"):
        cpu_ratios, rss_ratios = [], []
        for _ in range(runs):
            cpu, rss = run(build / f"harness/adapters/libgc/direct-{workload}").split()
            sample = json.loads(run(build / "libexec/sweepcheck/libgc", "--bench", workload))
            cpu_ratios.append(sample["sample"]["cpu_s"] / float(cpu))
            rss_ratios.append(sample["sample"]["peak_rss_bytes"] / float(rss))
        means = [statistics.geometric_mean(ratios) for ratios in (cpu_ratios, rss_ratios)]
        yield Row(f"`{workload}` on libgc, through the adapter over written directly",
                  f"{means[0]:.2f}× the CPU time, {means[1]:.2f}× the RSS")


def main() -> None:
    parser = parser_with_build(__doc__)
    parser.add_argument("--runs", type=int, default=7, help="pairs of each (7)")
    parser.add_argument("--only", choices=("speed", "barrier", "pauses", "harness"),
                        help="measure one part")
    options = parser.parse_args()
    if options.runs < 2:
        parser.error("--runs must be at least 2")
    print("| Measure | Result |\n|---|---|")
    parts = {"speed": speed(options.build, options.runs), "barrier": barrier(options.build),
             "pauses": pauses(options.build), "harness": harness(options.build, options.runs)}
    for name in [options.only] if options.only else parts:
        for row in parts[name]:
            print(f"| {row.subject} | {row.measured} |", flush=True)


if __name__ == "__main__":
    main()
