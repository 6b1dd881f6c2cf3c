"""Merged results, and the questions that every format asks of them."""
import re
import shlex
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path
from typing import Callable, Hashable, Iterable, Iterator, Sequence, TypeVar, cast

from .schema import (Audit, Benchmark, Case, Control, Displaced, Experiment, Footprint, Machine,
                     Problem, Run, Sample, Search, Source, Violation)

OVER_A_BOUND = "over a bound"

Item = TypeVar("Item")
Name = TypeVar("Name", bound=Hashable)


@dataclass
class Results:
    sources: list[Source] = field(default_factory=list)
    versions: dict[str, str] = field(default_factory=dict)  # of every collector, in order
    environments: dict[str, dict[str, str]] = field(default_factory=dict)
    controls: dict[str, dict[str, Control]] = field(default_factory=dict)
    tiers: dict[str, list[str]] = field(default_factory=dict)
    footprints: dict[str, Footprint] = field(default_factory=dict)
    planted: set[str] = field(default_factory=set)  # the collectors that --planted names
    cases: dict[tuple[str, str], Case] = field(default_factory=dict)
    searches: dict[tuple[str, str], Search] = field(default_factory=dict)
    benchmarks: dict[tuple[str, str], Benchmark] = field(default_factory=dict)
    experiments: dict[tuple[str, str, str], Experiment] = field(default_factory=dict)
    audits: list[Audit] = field(default_factory=list)
    stale: dict[str, Problem] = field(default_factory=dict)
    untested: dict[str, Problem] = field(default_factory=dict)
    displaced: dict[str, Displaced] = field(default_factory=dict)
    traces: dict[str, Path] = field(default_factory=dict)

    def in_order(self, collectors: Iterable[str]) -> list[str]:
        wanted = set(collectors)
        return [collector for collector in self.versions if collector in wanted]

    def repeat_command(self, entry: Case | Search, violation: Violation) -> str:
        """Where the trace has gone, one that runs its case again; a search has none."""
        if "trace" not in violation or violation["trace"] in self.traces:
            return violation.get("replay", "")
        name = str(entry.get("case", ".trace"))
        return "" if name.endswith(".trace") else shlex.join(
            ["sweepcheck", "run", "-c", entry["collector"], name])

    @property
    def is_complete(self) -> bool:
        return all(source.get("complete", True) for source in self.sources)

    @property
    def judged(self) -> list[Case | Search]:
        return [*self.cases.values(), *self.searches.values()]

    @property
    def faults(self) -> dict[str, list[Case | Search]]:
        """What ran on each collector with a planted fault."""
        groups = grouped(self.judged, lambda entry: entry["collector"])
        return {name: groups.get(name, []) for name in self.in_order(self.planted)}

    @property
    def errors(self) -> list[str]:
        return list(dict.fromkeys(f"{command_of(source)} ended in an error: {source['error']}"
                                  for source in self.sources if "error" in source))

    def problems(self) -> Iterator[tuple[str, str]]:
        """What fails the check and belongs to no one entry: its kind, and a message."""
        yield from (("error", message) for message in self.errors)
        if any(not each.get("complete", True) and "error" not in each for each in self.sources):
            yield "incomplete", "a run stopped early"
        for kind, messages in (("displaced", list(self.displaced)), ("stale", list(self.stale)),
                               ("untested", list(self.untested))):
            yield from ((kind, message) for message in messages)


def grouped(items: Iterable[Item], key: Callable[[Item], Name]) -> dict[Name, list[Item]]:
    groups = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return dict(groups)


def command_of(run: Source | Displaced) -> str:
    words = shlex.join(run.get("arguments", [])) or run.get("command")
    return f"'{words}'" if words else "a command"


def mentions(message: str, collector: str) -> bool:
    """Not as a part of a longer name, such as that of the same collector with options."""
    return bool(re.search(rf"(?<![^\s']){re.escape(collector)}(?=[:,;.']?(\s|$))", message))


def judged_in(run: Run) -> list[Case | Search]:
    return [*run.get("cases", []), *run.get("searches", [])]


def settings_of(environment: dict[str, str]) -> str:
    return " ".join(f"{name}={shlex.quote(value)}" for name, value in sorted(environment.items()))


def is_policy(violation: Violation) -> bool:
    return violation.get("policy", False)


def identity(violation: Violation) -> str:
    """The signature alone does not tell a missed bound from a refused allocation."""
    return violation["signature"] + (f" ({OVER_A_BOUND})" if is_policy(violation) else "")


def unexpected(entry: Case | Search) -> list[Violation]:
    return [violation for violation in entry["violations"] if not violation.get("known")]


def decisive(entry: Case | Search) -> list[Violation]:
    """The violations that give the entry its verdict, defects first."""
    return sorted(unexpected(entry) or entry["violations"], key=is_policy)


def is_over_a_bound(entry: Case | Search) -> bool:
    """Whether it failed on matters of policy alone."""
    return bool(entry["violations"]) and is_policy(decisive(entry)[0])


def is_caught(entries: Iterable[Case | Search]) -> bool:
    """A known defect of the collector is not the fault that was planted in it."""
    return any(map(unexpected, entries))


def has_concluded(search: Search) -> bool:
    return search["operations"] > 0 and search.get("conclusive", 1) > 0


def conclusive_share(search: Search) -> str:
    programs, conclusive = search.get("programs", 0), search.get("conclusive")
    if conclusive is None or programs <= 0:
        return ""
    # Only none reads as 0%, and only all as 100%.
    share = conclusive / programs
    return f"{min(max(share, 0.001), 0.999) if 0 < share < 1 else share:.1%}"


def search_verdict(search: Search) -> str:
    if not search["violations"]:
        return "pass" if has_concluded(search) and "reason" not in search else "inconclusive"
    return "fail" if unexpected(search) else "known"


def reason_of(entry: Case | Search) -> str:
    """Why one without a violation is no pass."""
    is_idle = "case" not in entry and not has_concluded(cast(Search, entry))
    return entry.get("reason", "no program was conclusive" if is_idle else "")


def case_verdict(case: Case) -> str:
    """The outcome, except that a failure made only of listed violations is `known`."""
    is_known = case["outcome"] == "fail" and case["violations"] and not unexpected(case)
    return "known" if is_known else case["outcome"]


def way_of(entry: Benchmark) -> str:
    """How it was driven, as the terminal shows it. Empty if the results do not say."""
    through, detail = entry.get("through", ""), entry.get("bridge") or entry.get("language")
    return f"{through} ({detail})" if detail else through


def benchmark_outcome(benchmark: Benchmark) -> str:
    outcome = benchmark.get("outcome", "pass")
    return "skip" if outcome == "pass" and not benchmark["samples"] else outcome


def search_name(search: Search) -> str:
    name = search.get("search", "search")
    return f"{name} --depth {search['depth']}" if "depth" in search else name


def work_name(benchmark: Benchmark) -> str:
    """As `bench` takes it."""
    given = {"size": benchmark.get("size"), "threads": benchmark.get("threads")}
    options = ",".join(f"{key}={value}" for key, value in given.items() if value is not None)
    return benchmark["workload"] + (f":{options}" if options else "")


def column(samples: Sequence[Sample], measure: str) -> list[float]:
    """Empty unless every sample has the measure."""
    values = [sample[measure] for sample in samples if measure in sample]
    return values if len(values) == len(samples) else []


def machine_facts(machine: Machine) -> dict[str, str]:
    """The memory that a kernel reports moves a little from boot to boot, so it is rounded."""
    facts = {key: str(value) for key, value in machine.items() if key != "memory_bytes"}
    if not isinstance(memory := machine.get("memory_bytes", ""), str):
        facts["memory"] = f"{memory / 2 ** 30:.0f} GiB"
    return facts


def story_of(violation: Violation) -> list[tuple[str, str]]:
    """Labelled lines. One without a label goes on from the line before."""
    lines = [(line["label"], line["text"]) for line in violation.get("story", [])]
    more = (("rule", violation.get("rule")), ("found in", violation.get("found_in")),
            ("known because", violation.get("known_reason")),
            ("repeat with", violation.get("replay")), ("to list it", violation.get("entry")))
    return lines + [(label, text) for label, text in more if text]
