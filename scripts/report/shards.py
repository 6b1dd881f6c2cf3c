"""Checks that the shards given make up whole runs."""
from pathlib import Path
from typing import Sequence

from . import Refusal
from .results import settings_of
from .schema import Run, Shard

MOST_NAMED = 8


def name_of(shard: Shard) -> str:
    return f"shard {shard['index']}/{shard['count']}"


def work_of(run: Run) -> str:
    """The same for all shards of one run. The order of the collectors decides who does what."""
    collectors = (f"-c {each['collector']} {each.get('version', '')}".strip()
                  for each in run.get("collectors", []))
    return " ".join(["sweepcheck", run.get("version", ""), run.get("command", "run"), *collectors,
                     run["shard"].get("work", "")]).strip()


class Shards:
    def __init__(self) -> None:
        self.runs: dict[str, dict[int, tuple[Path, Shard]]] = {}
        self.environments: dict[tuple[str, str], tuple[Path, dict[str, str]]] = {}
        self.builds: dict[tuple[str, str], tuple[Path, str]] = {}

    def add(self, path: Path, run: Run, has_verdict: bool) -> None:
        shard = run["shard"]
        if not 1 <= shard["index"] <= shard["count"]:
            raise Refusal(f"{path}: there can be no {name_of(shard)}")
        if "error" in run:
            raise Refusal(f"{path}: {name_of(shard)} ended in an error: {run['error']}")
        if not has_verdict:
            raise Refusal(f"{path}: {name_of(shard)} stopped early; run it again")
        found = self.runs.setdefault(work_of(run), {})
        other_path, other = next(iter(found.values()), (path, shard))
        if other["count"] != shard["count"]:
            raise Refusal(f"{path} is {name_of(shard)}, but {other_path} is {name_of(other)} of "
                          "the same work")
        if shard["index"] in found:
            raise Refusal(f"{found[shard['index']][0]} and {path} are both {name_of(shard)}")
        found[shard["index"]] = path, shard
        self.check_environments(path, run)
        self.check_builds(path, run)

    def check_builds(self, path: Path, run: Run) -> None:
        for collector in run.get("collectors", []):
            name, own = collector["collector"], collector.get("build", "")
            first_path, first = self.builds.setdefault((work_of(run), name), (path, own))
            if own != first:
                raise Refusal(f"{first_path} and {path} are shards that ran different builds of "
                              f"{name}; give every shard the same worker")

    def check_environments(self, path: Path, run: Run) -> None:
        for collector in run.get("collectors", []):
            name, own = collector["collector"], collector.get("environment", {})
            first_path, first = self.environments.setdefault((work_of(run), name), (path, own))
            if own != first:
                raise Refusal(f"{first_path} and {path} are shards that ran {name} in different "
                              f"environments: {settings_of(first) or 'nothing set'}, and "
                              f"{settings_of(own) or 'nothing set'}")

    def check(self, errors: Sequence[str]) -> None:
        """A shard of other work shows as two runs that each lack one, so both are told.

        One that failed at its start may not say which shard it is, so `errors` are told too."""
        gaps = []
        for work, found in self.runs.items():
            path, shard = next(iter(found.values()))
            total = shard["count"]
            candidates = range(1, min(total, len(found) + MOST_NAMED) + 1)
            if missing := [f"{index}/{total}" for index in candidates if index not in found]:
                more = " and more" if len(candidates) < total else ""
                gaps.append(f"{path} is one shard of '{work}', but shard "
                            f"{', '.join(missing)}{more} is missing")
        if gaps:
            raise Refusal("; ".join([*gaps[:2], *errors]))

    def of_each_run(self) -> list[list[Shard]]:
        return [[shard for _, shard in found.values()] for found in self.runs.values()]
