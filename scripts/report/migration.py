"""Reads results that an earlier sweepcheck wrote. Nothing here applies to those of this one."""
from typing import Iterator, Sequence

from .results import judged_in
from .schema import Problem, Run, Shard, Violation

POLICY_RULES = ("memory.bounded", "external.bounded", "memory.returned")
PROBES = ("barrier-", "unprotected", "coroutines", "external-images", "floating-garbage")


def old_signature(violation: Violation) -> str:
    parts = [f"{key}={violation.get(key)}" for key in ("shape", "slot", "path") if key in violation]
    return " ".join([violation["kind"], *parts])


def migrate(run: Run) -> Run:
    """Fills in the keys that older files lack."""
    for violation in (each for entry in judged_in(run) for each in entry["violations"]):
        if "signature" not in violation:
            violation["signature"] = old_signature(violation)
        if violation["kind"] == "memory-bound" and violation.get("rule") in POLICY_RULES:
            violation.setdefault("policy", True)
    for benchmark in run.get("benchmarks", []):
        if "description" not in benchmark and benchmark["workload"].startswith(PROBES):
            benchmark["is_probe"] = True
        for sample in benchmark["samples"]:
            if "store_ns" in sample and "raw_store_ns" in sample:
                sample.setdefault("barrier_ns", sample["store_ns"] - sample["raw_store_ns"])
    return run


def stale_in_old_shards(shards: Sequence[Shard]) -> Iterator[Problem]:
    """Each shard of a run used to list the known failures that it had not shown, in `unshown`.

    Those that all of them list are stale. The path of their file may differ between shards."""
    first, *others = ({(each.get("collector"), each.get("line")): each
                       for each in shard.get("unshown", [])} for shard in shards)
    return (first[key] for key in first if all(key in other for other in others))
