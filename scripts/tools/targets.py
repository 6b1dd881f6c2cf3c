#!/usr/bin/env python3
"""Measures refgc against its speed targets, and the harness against programs without it.

Prints a Markdown table. Every figure is a ratio of two things measured side by side. A miss is
reported, and does not change the exit status. Needs libgc and valgrind.
"""
import argparse
import json
import math
import os
import re
import statistics
import subprocess
import tempfile
from pathlib import Path
from typing import Any, Iterator, NamedTuple

SPEEDUPS = {"gcbench": 3, "binary-trees": 4, "churn": 2}
MIB = 1 << 20
# callgrind counts a `rep stosb` once for each byte, which would pad a total with refgc's zeroing.
NO_REP = ":".join(f"glibc.cpu.x86_rep_{name}_threshold={1 << 30}" for name in ("stosb", "movsb"))


class Row(NamedTuple):
    subject: str
    measured: str
    target: str = ""
    is_met: bool | None = None

    def markdown(self) -> str:
        verdict = {None: "", True: "met", False: "**missed**"}[self.is_met]
        return f"| {self.subject} | {self.measured} | {self.target} | {verdict} |"


def run(*command: str | Path, **environment: str) -> str:
    try:
        done = subprocess.run(command, text=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
                              env=os.environ | environment, check=False)
    except OSError as error:
        raise SystemExit(f"targets.py: cannot run {command[0]}: {error.strerror}") from error
    if done.returncode != 0:
        raise SystemExit(f"targets.py: {command[0]} failed:\n{done.stdout}")
    return done.stdout


def number_after(label: str, text: str) -> float:
    found = re.search(re.escape(label) + r"\s*([\d.]+)", text)
    if not found:
        raise SystemExit(f"targets.py: there is no figure after '{label}' in:\n{text}")
    return float(found[1])


def bench(build: Path, workload: str, runs: int, *collectors: str) -> list[dict[str, Any]]:
    with tempfile.TemporaryDirectory() as out:
        run(build / "bin/sweepcheck", "bench", workload, f"--runs={runs}", f"--out={out}",
            *(f"--collector={collector}" for collector in collectors))
        return list(json.loads(Path(out, "results.json").read_text())["benchmarks"])


def describe_ratios(entry: dict[str, Any]) -> str:
    cpu, rss = entry["ratios"]["cpu_s"], entry["ratios"]["peak_rss_bytes"]["mean"]
    return (f"{cpu['mean']:.2f}x as fast ({cpu['low']:.2f} to {cpu['high']:.2f}), "
            f"in {1 / rss:.2f} of the RSS")


def speed(build: Path, runs: int) -> Iterator[Row]:
    best_ratios = []
    for workload, speedup in SPEEDUPS.items():
        rss = bench(build, workload, 1, "refgc")[0]["summary"]["peak_rss_bytes"]["mean"]
        tuned = f"libgc:interior=off,allocation=inline,heap-mib={math.ceil(rss / MIB)}"
        _, stock, best = bench(build, workload, runs, "refgc", "libgc", tuned)
        ratios = stock["ratios"]
        yield Row(f"`{workload}`, against stock libgc", describe_ratios(stock),
                  f"{speedup}x, in no more RSS",
                  ratios["cpu_s"]["mean"] >= speedup and ratios["peak_rss_bytes"]["mean"] >= 1)
        yield Row(f"`{workload}`, against `{tuned}`", describe_ratios(best))
        best_ratios.append(best["ratios"]["cpu_s"]["mean"])
    mean = statistics.geometric_mean(best_ratios)
    yield Row("Geometric mean, against libgc at its best", f"{mean:.2f}x as fast", "2x", mean >= 2)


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
              f"{cost / rest:.1%} ({cost / 1e6:.1f} M on {rest / 1e6:.0f} M)", "3%",
              cost / rest <= 0.03)


def pauses(build: Path) -> Iterator[Row]:
    programs = build / "reference/benchmarks"
    share = number_after("pauses for", run(programs / "refgc-longest-pause"))
    yield Row("Longest pause with 256 MiB live and a 2 ms goal, over libgc's", f"{share:.3f}",
              "0.2", share <= 0.2)
    growth = number_after("paired ratio", run(programs / "refgc-minor-cost"))
    yield Row("Cost of a minor, over ten times as much old heap", f"{growth:.2f}x", "1.2x",
              growth <= 1.2)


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
                  f"{means[0]:.2f} of the CPU time, {means[1]:.2f} of the RSS", "within 10%",
                  all(abs(mean - 1) <= 0.1 for mean in means))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=Path(__file__).resolve().parents[2] / "build")
    parser.add_argument("--runs", type=int, default=7, help="pairs of each (7)")
    parser.add_argument("--only", choices=("speed", "barrier", "pauses", "harness"),
                        help="measure one part")
    options = parser.parse_args()
    if options.runs < 2:
        parser.error("--runs must be at least 2")
    print("| Measure | Result | Target | |\n|---|---|---|---|")
    parts = {"speed": speed(options.build, options.runs), "barrier": barrier(options.build),
             "pauses": pauses(options.build), "harness": harness(options.build, options.runs)}
    for name in [options.only] if options.only else parts:
        for row in parts[name]:
            print(row.markdown(), flush=True)


if __name__ == "__main__":
    main()
