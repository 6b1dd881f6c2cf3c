"""Merges runs, one at a time, so that memory follows the result and not the number of files."""
import contextlib
import re
import shlex
from collections import Counter
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any, Sequence, cast, get_args

from . import Refusal
from .gaps import Gaps
from .loading import load, results_file
from .migration import stale_in_old_shards
from .results import (Results, benchmark_outcome, case_verdict, command_of, grouped, identity,
                      judged_in, search_name, settings_of, unexpected, work_name)
from .schema import Benchmark, Case, Collector, Control, Machine, Run, Search, Source, Violation
from .shards import Shards, work_of

# One failure fails, however many other runs pass.
SEVERITY = ("skip", "pass", "inconclusive", "known", "fail")
HARDWARE = ("cpu", "cores", "architecture")
SEARCH_TOTALS = {"programs", "conclusive", "expected_losses", "failed_programs", "operations",
                 "collections", "cpu_s", "wall_s"}


def merge_violations(violations: list[Violation]) -> list[Violation]:
    """One for each signature: that with the shortest trace."""
    merged = []
    groups = grouped(violations, lambda each: (each.get("known", False), identity(each)))
    for _, group in sorted(groups.items()):
        best = min(group, key=lambda each: (each.get("operations", 0), each.get("trace", "")))
        best["count"] = sum(each.get("count", 1) for each in group)
        merged.append(best)
    return merged


def merge_cases(one: Case, other: Case) -> Case:
    outcomes = Counter(one.get("outcomes") or [one["outcome"]])
    outcomes.update(other.get("outcomes") or [other["outcome"]])
    worst = max(one, other, key=lambda case: (SEVERITY.index(case_verdict(case)),
                                              len(unexpected(case)) > 0, case.get("variants", 0)))
    worst["outcomes"] = outcomes
    if worst["violations"]:  # or the other's known ones would excuse its failure
        worst["violations"] = merge_violations(one["violations"] + other["violations"])
    return worst


def merge_searches(one: Search, other: Search) -> Search:
    for total in SEARCH_TOTALS & one.keys():
        cast(Any, one)[total] += other.get(total, 0)
    coverages = (line for each in (one, other) for line in each.get("coverage", "").splitlines())
    one["coverage"] = "\n".join(dict.fromkeys(coverages))
    if one.get("seed") != other.get("seed"):
        one.pop("seed", None)
    if "reason" in other:
        one["reason"] = other["reason"]
    one["violations"] = merge_violations(one["violations"] + other["violations"])
    return one


def merge_benchmarks(one: Benchmark, other: Benchmark) -> Benchmark:
    if {benchmark_outcome(one), benchmark_outcome(other)} != {"pass"}:
        return max(one, other, key=lambda each: SEVERITY.index(benchmark_outcome(each)))
    one["samples"] += other["samples"]
    merged = {**other, **one}
    for of_one_run in ("summary", "ratios"):
        merged.pop(of_one_run, None)
    return cast(Benchmark, merged)


def shows_a_failure(run: Run) -> bool:
    return (any(map(unexpected, judged_in(run)))
            or any(case_verdict(each) == "fail" for each in run.get("cases", []))
            or any(benchmark_outcome(each) == "fail" for each in run.get("benchmarks", []))
            or any(each["outcome"] == "fail" for each in run.get("experiments", []))
            or any(not each.get("known") for audit in run.get("audits", [])
                   for each in audit["findings"])
            or bool(run.get("stale") or run.get("untested") or run.get("displaced")))


def matches(collector: str, pattern: str) -> bool:
    return collector == pattern or fnmatchcase(collector, pattern)


def check_patterns(patterns: Sequence[str], results: Results) -> None:
    for pattern in patterns:
        if not any(matches(name, pattern) for name in results.versions):
            raise Refusal(f"--planted '{pattern}' matches no collector of these results")


class Merger:
    def __init__(self, planted: Sequence[str]) -> None:
        self.results = Results()
        self.planted = planted
        self.measured_on: dict[tuple[str, str], tuple[Path, Machine]] = {}
        self.shards = Shards()
        self.gaps: dict[str | Path, Gaps] = {}

    def is_planted(self, collector: str) -> bool:
        return any(matches(collector, pattern) for pattern in self.planted)

    def has_caught_its_faults(self, run: Run) -> bool:
        """A run on planted faults alone has done its job by then, though --fail-fast stopped it."""
        names = {each["collector"] for each in run.get("collectors", [])}
        return bool(names) and "error" not in run and all(map(self.is_planted, names)) \
            and names <= {each["collector"] for each in judged_in(run) if unexpected(each)}

    def add(self, path: Path, run: Run) -> None:
        if self.has_caught_its_faults(run):
            run["complete"], run["untested"] = True, []
        self.add_source(path, run)
        for search in run.get("searches", []):
            search.setdefault("search", run.get("command", "search"))
        self.gaps.setdefault(work_of(run) if "shard" in run else path, Gaps()).add(run)
        self.add_collectors(run)
        self.add_verdicts(path.parent, run)
        for benchmark in run.get("benchmarks", []):
            self.add_benchmark(path, run.get("machine", {}), benchmark)
        for entry in run.get("experiments", []):
            key = entry["collector"], entry["experiment"], entry["variant"]
            self.results.experiments[key] = max(entry, self.results.experiments.get(key, entry),
                                                key=lambda each: SEVERITY.index(each["outcome"]))
        self.results.audits += run.get("audits", [])
        self.results.stale.update((each["message"], each) for each in run.get("stale", []))
        self.results.untested.update((each["message"], each) for each in run.get("untested", []))
        for each in run.get("displaced", []):
            kept = Path(each.setdefault("folder", str(path.parent)), each.get("file", ""))
            self.results.displaced[f"{command_of(each)} failed earlier, and its results are in "
                                   f"{kept}: {each['message']}"] = each

    def add_source(self, path: Path, run: Run) -> None:
        source = cast(Source, {key: value for key, value in run.items()
                               if key in Source.__annotations__})
        status = run.get("exit_status", 0)
        if status and not (status == 1 and shows_a_failure(run)):
            source.setdefault("error", f"it exited with status {status}")
            source["complete"] = False
        sources = run.get("sources", [])
        # A merged file speaks through its sources, unless it says something worse than they do.
        if not sources or "error" in source or (
                not run["complete"] and all(each.get("complete", True) for each in sources)):
            sources.append(source)
        self.results.sources += sources
        if "shard" in run:
            # One that stopped at a violation has a verdict to give all the same.
            self.shards.add(path, run, run["complete"] or any(map(unexpected, judged_in(run))))

    def add_collector(self, collector: Collector) -> str:
        """Under a name that is taken, another version or environment is a collector of its own."""
        results, name = self.results, collector["collector"]
        version, environment = collector.get("version", ""), collector.get("environment", {})
        parts = [version] if results.versions.get(name, version) != version else []
        if results.environments.get(name, environment) != environment:
            parts.append(settings_of(environment) or "nothing set")
        if parts:
            name = f"{name} ({', '.join(parts)})"
        results.versions[name], results.environments[name] = version, environment
        if tiers := collector.get("tiers"):
            results.tiers[name] = tiers
        if footprint := collector.get("footprint"):
            results.footprints[name] = footprint
        controls = results.controls.setdefault(name, {})
        for control, state in collector.get("controls", {}).items():
            controls[control] = max(state, controls.get(control, state),
                                    key=get_args(Control).index)
        return name

    def add_collectors(self, run: Run) -> None:
        names = {each["collector"]: self.add_collector(each) for each in run.get("collectors", [])}
        for section in ("cases", "searches", "benchmarks", "experiments"):
            for entry in cast(Any, run).get(section, []):
                entry["collector"] = names.setdefault(entry["collector"], entry["collector"])
                self.results.versions.setdefault(entry["collector"], "")
        self.results.planted.update(name for given, name in names.items() if self.is_planted(given))

    def add_verdicts(self, folder: Path, run: Run) -> None:
        cases, searches = self.results.cases, self.results.searches
        for case in run.get("cases", []):
            self.note_traces(folder, case["violations"])
            key = case["collector"], case["case"]
            cases[key] = merge_cases(cases[key], case) if key in cases else case
        for search in run.get("searches", []):
            self.note_traces(folder, search["violations"])
            if "coverage" in search:
                search["coverage"] = re.sub(r"^shard \d+/\d+ of ", "", search["coverage"])
            elif not run["complete"]:
                search["reason"] = "it was cut short"
            key = search["collector"], search_name(search)
            searches[key] = merge_searches(searches[key], search) if key in searches else search

    def note_traces(self, folder: Path, violations: list[Violation]) -> None:
        """A results file may come from anyone, so it gets to name only traces in its folder."""
        for name in {each.get("trace", "") for each in violations} - self.results.traces.keys():
            if not name.endswith(".trace") or name.startswith("/") or ".." in name.split("/"):
                continue
            trace = folder / name
            if trace.is_file() and trace.resolve().is_relative_to(folder.resolve()):
                self.results.traces[name] = trace

    def add_benchmark(self, path: Path, machine: Machine, benchmark: Benchmark) -> None:
        if benchmark_outcome(benchmark) != "pass":
            benchmark["samples"] = []
        key, benchmarks = (benchmark["collector"], work_name(benchmark)), self.results.benchmarks
        first_path, first = self.measured_on.setdefault(key, (path, machine))
        if any(first.get(part) != machine.get(part) for part in HARDWARE):
            raise Refusal(f"{first_path} and {path} measured {key[1]} on {key[0]} on different "
                          "machines, so their samples cannot be pooled")
        benchmarks[key] = merge_benchmarks(benchmarks[key], benchmark) if key in benchmarks \
            else benchmark


def make_portable(results: Results) -> None:
    """Makes each replay command work from a folder that holds copies of the traces."""
    for violation in (each for entry in results.judged for each in entry["violations"]):
        if violation.get("trace") in results.traces:
            with contextlib.suppress(ValueError):  # not a shell's words
                options = shlex.split(violation.get("replay", ""))[2:-1]
                violation["replay"] = shlex.join(["sweepcheck", "replay", *options,
                                                  violation["trace"]])


def merge(folders: Sequence[Path], planted: Sequence[str] = ()) -> Results:
    """`planted` has the patterns of the collectors on which a violation is the right outcome."""
    merger = Merger(planted)
    for path in {path.resolve(): path for path in map(results_file, folders)}.values():
        merger.add(path, load(path))
    results = merger.results
    merger.shards.check(results.errors)
    for message in (message for gaps in merger.gaps.values() for message in gaps.messages()):
        results.untested.setdefault(message, {"message": message})
    for shards in merger.shards.of_each_run():
        results.stale.update((each["message"], each) for each in stale_in_old_shards(shards))
    rank = {collector: place for place, collector in enumerate(results.versions)}
    results.cases = dict(sorted(results.cases.items(),
                                key=lambda item: (rank[item[0][0]], item[0][1])))
    return results
