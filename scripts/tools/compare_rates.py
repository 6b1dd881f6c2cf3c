#!/usr/bin/env python3
"""Measures how often `sweepcheck compare` raises a false alarm, and how often it sees a 20% rise.

It benchmarks one worker under two names, again and again. A comparison of two such sets of samples
should find nothing. With one measure of one workload multiplied by 1.2, it should find that, or at
least call it undecided. With --simulate the samples are drawn from models of noise instead.
"""
import argparse
import copy
import itertools
import math
import random
import sys
import tempfile
import time
from collections import Counter
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Iterator

from common import BUILD, sweepcheck

sys.path.append(str(Path(__file__).resolve().parents[1]))
from report import estimates  # noqa: E402
from report.comparison import MEASURES, Settings, compare  # noqa: E402
from report.merging import merge  # noqa: E402
from report.results import Results  # noqa: E402
from report.units import TITLES  # noqa: E402

WORKLOADS = ("gcbench:size=15", "binary-trees:size=14", "churn:size=300000",
             "lru-cache:size=200000")
MOST_FALSE_ALARMS, LEAST_CAUGHT = 1 / 20, 19 / 20
FORMS = {"two runs": False, "one run": True}  # whether each is interleaved

Trial = tuple[Results, Results, Settings]


@dataclass(frozen=True)
class Noise:
    """Standard deviations of the logarithm of a time."""
    sample: float
    round: float = 0  # shared by the two collectors of a round
    run: float = 0
    is_run_shared: bool = False  # by all workloads
    is_skewed: bool = False  # exponential, and one sample in ten is disturbed
    workloads: int = 4

    def of_sample(self, chance: random.Random) -> float:
        if not self.is_skewed:
            return chance.gauss(0, self.sample)
        return self.sample * chance.expovariate(1) * (5 if chance.random() < 0.1 else 1)


MODELS = {
    "quiet": Noise(0.02),
    "noisy": Noise(0.15),
    "noisy, 1 workload": Noise(0.15, workloads=1),
    "skewed": Noise(0.1, is_skewed=True),
    "drift 5%, shared": Noise(0.02, 0.03, 0.05, is_run_shared=True, is_skewed=True),
    "drift 5%, apart": Noise(0.02, 0.03, 0.05, is_skewed=True),
    "drift 10%, shared": Noise(0.02, 0.03, 0.1, is_run_shared=True, is_skewed=True),
}


def simulated_run(noise: Noise, runs: int, chance: random.Random) -> Results:
    results = Results(versions={"a": "", "b": ""})
    shared = chance.gauss(0, noise.run)
    for work in map("w{}".format, range(noise.workloads)):
        level = shared if noise.is_run_shared else chance.gauss(0, noise.run)
        rounds = [level + chance.gauss(0, noise.round) for _ in range(runs)]
        for name in results.versions:
            results.benchmarks[name, work] = {"collector": name, "workload": work, "samples": [
                {"cpu_s": math.exp(each + noise.of_sample(chance)),
                 "peak_rss_bytes": 1e7 * math.exp(chance.gauss(0, 0.005))} for each in rounds]}
    return results


def simulated_trials(noise: Noise, runs: int, is_interleaved: bool, count: int,
                     seed: int) -> Iterator[Trial]:
    chance = random.Random(f"{seed} {noise} {runs} {is_interleaved}")
    for _ in range(count):
        old = simulated_run(noise, runs, chance)
        new = old if is_interleaved else simulated_run(noise, runs, chance)
        yield old, new, Settings(pair=("a", "b"), is_interleaved=is_interleaved)


def take_runs(arguments: argparse.Namespace, folder: Path) -> None:
    build, collector = arguments.build.resolve(), arguments.collector
    deadline = time.monotonic() + arguments.seconds
    for index in itertools.takewhile(lambda _: time.monotonic() < deadline, itertools.count()):
        sweepcheck(build, "bench", "--quick", *arguments.workloads, "--runs", max(arguments.runs),
                   "-c", collector, "-c", build / "libexec/sweepcheck" / collector,
                   out=folder / f"{index:06}")


def real_runs(arguments: argparse.Namespace) -> list[Results]:
    with tempfile.TemporaryDirectory() as scratch:
        folder = arguments.samples or Path(scratch)
        if not any(folder.glob("*/results.json")):
            take_runs(arguments, folder)
        return [merge([file]) for file in sorted(folder.glob("*/results.json"))]


def cut(results: Results, runs: int) -> Results:
    shorter = copy.deepcopy(results)
    for entry in shorter.benchmarks.values():
        entry.pop("timeline", None)
        del entry["samples"][runs:]
    return shorter


def trials(taken: list[Results], is_interleaved: bool) -> Iterator[Trial]:
    """Separate runs are paired half the whole time apart, so that the machine can drift."""
    half = len(taken) // 2
    for old, new in zip(taken, taken if is_interleaved else taken[half:] + taken[:half]):
        for pair in itertools.permutations(old.versions):
            yield old, new, Settings(pair=pair, is_interleaved=is_interleaved)


def fates(trial: Trial, measure: str, rise: float, most: int | None) -> Iterator[str]:
    """What becomes of a rise in each workload, or in the first `most`."""
    old, new, settings = trial
    keys = [key for key, entry in new.benchmarks.items()
            if key[0] == settings.pair[1] and entry["samples"]]
    for key in keys[:most]:
        entry = new.benchmarks[key].copy()
        entry["samples"] = [{**sample, measure: sample[measure] * rise}
                            for sample in entry["samples"]]
        found = compare(old, replace(new, benchmarks={**new.benchmarks, key: entry}), settings)
        yield next((fate for fate, lines in (("caught", found.regressions),
                                             ("undecided", found.undecided))
                    if any(line.startswith(f"{key[1]}: {TITLES[measure]}") for line in lines)),
                   "missed")


def meets_targets(title: str, chosen: list[Trial], rise: float, most: int | None = None) -> bool:
    found = [compare(*trial) for trial in chosen]
    alarms = sum(bool(each.regressions) for each in found) / len(found)
    unsure = sum(bool(each.undecided) for each in found) / len(found)
    times, sizes = ({fate: total / counts.total() for fate, total in counts.items()} for counts in (
        Counter(fate for trial in chosen for fate in fates(trial, measure, rise, most))
        for measure in MEASURES))
    shares = (alarms, unsure, times.get("caught", 0), times.get("undecided", 0),
              sizes.get("caught", 0))
    print(f"{title:40}{len(found):7}", *(f"{share:10.1%}" for share in shares), flush=True)
    return alarms <= MOST_FALSE_ALARMS and min(shares[2], shares[4]) >= LEAST_CAUGHT


def print_header() -> None:
    print(f"{'':47}{'with no change':>22}{'with a slowdown':>22}{'RSS rise':>11}")
    print(f"{'':41}trials", *(f"{word:>10}" for word in
                              ("alarm", "undecided", "caught", "undecided", "caught")))


def simulate(arguments: argparse.Namespace) -> None:
    print_header()
    for (name, noise), runs, form in itertools.product(MODELS.items(), arguments.runs, FORMS):
        chosen = simulated_trials(noise, runs, FORMS[form], arguments.simulate, arguments.seed)
        meets_targets(f"{name}; {form}, --runs {runs}", list(chosen), arguments.rise, most=1)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, nargs="?", default=BUILD)
    parser.add_argument("--collector", default="refgc")
    parser.add_argument("--workloads", nargs="+", default=WORKLOADS)
    parser.add_argument("--runs", type=int, nargs="+", default=[5, 10],
                        help="the numbers of samples to try")
    parser.add_argument("--seconds", type=float, default=140)
    parser.add_argument("--rise", type=float, default=1.2, help="the factor to catch")
    parser.add_argument("--samples", type=Path, metavar="DIR",
                        help="keep the runs here, or use those that it already has")
    parser.add_argument("--simulate", type=int, metavar="TRIALS",
                        help="only print the rates under each model of noise")
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    estimates.prefix = arguments.build
    if arguments.simulate:
        simulate(arguments)
        return 0
    taken = real_runs(arguments)
    if len(taken) < 2:
        parser.error("that is too little time for two runs")
    workloads = {work for (_, work), entry in taken[0].benchmarks.items() if entry["samples"]}
    print(f"{len(taken)} runs of {len(workloads)} workloads on {next(iter(taken[0].versions))}")
    print_header()
    status = 0
    for runs in arguments.runs:
        shorter = [cut(results, runs) for results in taken]
        for form, is_interleaved in FORMS.items():
            chosen = list(trials(shorter, is_interleaved))
            status |= not meets_targets(f"{form}, --runs {runs}", chosen, arguments.rise)
    return status


if __name__ == "__main__":
    sys.exit(main())
