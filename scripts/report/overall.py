"""Each collector against the first: on one workload, and across them all."""
import math
from typing import Callable, Iterator

from .estimates import Mean, across
from .results import Results, column, grouped, work_name
from .schema import COMPARED, Benchmark, Estimate, Overall


def baseline_of(results: Results) -> str:
    """The first collector that has a figure. Empty if none has."""
    measured = (entry["collector"] for entry in results.benchmarks.values() if entry["samples"])
    return next(iter(results.in_order(measured)), "")


def is_paired(entry: Benchmark, baseline: Benchmark) -> bool:
    """Whether their samples come from the same rounds. Pooling drops an entry's `ratios`."""
    return ("ratios" in entry and entry["ratios"]["baseline"] == baseline["collector"]
            and len(entry["samples"]) == len(baseline["samples"]))


def log_ratio(entry: Benchmark, baseline: Benchmark, measure: str) -> Mean | None:
    ours, theirs = (column(each["samples"], measure) for each in (entry, baseline))
    if not (ours and theirs and min(ours + theirs) > 0):
        return None
    ours, theirs = list(map(math.log, ours)), list(map(math.log, theirs))
    if is_paired(entry, baseline):
        return Mean.of([one - other for one, other in zip(ours, theirs)])
    return Mean.of(ours).minus(Mean.of(theirs))


def ratio_of(entry: Benchmark, baseline: Benchmark, measure: str) -> Estimate | None:
    mean = log_ratio(entry, baseline, measure)
    return across([mean]) if mean else None


def is_program(entry: Benchmark) -> bool:
    """A probe's time is not a program's, and that of a bridge is mostly its calls'."""
    return bool(entry["samples"]) and not entry.get("is_probe") and "bridge" not in entry


def pairs(results: Results) -> Iterator[tuple[Benchmark, Benchmark]]:
    """The entries that count, each with the baseline's for the same work."""
    name = baseline_of(results)
    for (collector, work), entry in results.benchmarks.items():
        baseline = results.benchmarks.get((name, work))
        if collector != name and baseline and is_program(baseline) and is_program(entry):
            yield entry, baseline


def overall(results: Results,
            counts: Callable[[Benchmark], bool] = lambda _: True) -> list[Overall]:
    """As `bench` writes it, but of merged results."""
    found = grouped((pair for pair in pairs(results) if counts(pair[0])),
                    lambda pair: pair[0]["collector"])
    records = []
    for name in results.in_order(found):
        record: Overall = {"collector": name, "baseline": found[name][0][1]["collector"],
                           "workloads": [work_name(entry) for entry, _ in found[name]]}
        for measure in COMPARED:
            means = [log_ratio(*pair, measure) for pair in found[name]]
            if all(means):
                record[measure] = across(list(filter(None, means)))
        records.append(record)
    return records
