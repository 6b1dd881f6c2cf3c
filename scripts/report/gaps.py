"""Finds the runs that left something unjudged, whether or not their own files say so."""
from dataclasses import dataclass, field
from typing import Iterator

from .audits import Audited
from .results import (benchmark_outcome, command_of, has_concluded, judged_in, mentions,
                      search_name, unexpected)
from .schema import Run, Source


def is_named(collector: str, source: Source) -> bool:
    """Whether -c chose it. A file that does not record its command's words is taken to say so."""
    if "arguments" not in source:
        return True
    words = source["arguments"]
    return any(word in (f"-c{collector}", f"--collector={collector}")
               or word == collector and before in ("-c", "--collector")
               for before, word in zip(["", *words], words))


def judged_collectors(run: Run) -> set[str]:
    return {*(each["collector"] for each in run.get("cases", [])
              if each["outcome"] in ("pass", "fail")),
            *(each["collector"] for each in run.get("searches", [])
              if has_concluded(each) or each["violations"]),
            *(each["collector"] for each in run.get("benchmarks", [])
              if benchmark_outcome(each) != "skip"),
            *(each["collector"] for each in run.get("experiments", [])
              if each["outcome"] != "skip")}


@dataclass
class Gaps:
    """Of one command, with all its shards. What another command judged does not fill them."""
    command: str = ""
    is_complete: bool = True
    has_audited: bool = False
    named: dict[str, None] = field(default_factory=dict)
    judged: set[str] = field(default_factory=set)
    searches: dict[tuple[str, str], bool] = field(default_factory=dict)  # whether each concluded
    unjudged: list[list[str]] = field(default_factory=list)  # as each shard lists them
    told: list[str] = field(default_factory=list)

    def add(self, run: Run) -> None:
        self.command = command_of(run)
        self.is_complete &= run["complete"]
        self.judged |= judged_collectors(run)
        self.has_audited |= bool(Audited.by(run.get("audits", [])).used)
        self.told += [each["message"] for each in run.get("untested", [])]
        names = [each["collector"] for each in judged_in(run)]
        # One of several collectors may well lack what a benchmark needs.
        if not (run.get("benchmarks") or run.get("experiments")):
            names += [each["collector"] for each in run.get("collectors", [])]
        self.named.update((name, None) for name in dict.fromkeys(names)
                          if any(is_named(name, each) for each in run.get("sources") or [run]))
        for search in run.get("searches", []):
            key = search["collector"], search_name(search)
            self.searches[key] = (self.searches.get(key, False) or has_concluded(search)
                                  or bool(unexpected(search)))
        if "shard" in run:
            self.unjudged.append(run["shard"].get("unjudged", []))

    def is_told(self, collector: str) -> bool:
        return any(mentions(message, collector) for message in self.told)

    def messages(self) -> Iterator[str]:
        if not self.is_complete:
            return  # which fails the check by itself
        first, *others = self.unjudged or [[]]
        idle = [name for name in first if all(name in other for other in others)]
        idle += [name for name in self.named if name not in self.judged and not self.is_told(name)]
        found = [f"nothing was judged on {name}" for name in idle]
        found += [f"no program of {search} was conclusive on {name}"
                  for (name, search), has_verdict in self.searches.items()
                  if not has_verdict and name not in idle and not self.is_told(name)]
        yield from found
        if not (self.judged or self.has_audited or found or self.told):
            yield f"nothing was judged by {self.command}"
