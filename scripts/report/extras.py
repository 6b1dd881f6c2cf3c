"""Optional keys of results.json that say more of a collector, a violation or a run."""
from typing import TypedDict

from .schema import Collector, Finding, Source


class Footprint(TypedDict, total=False):
    objects: int
    garbage_bytes: float
    empty_rss_bytes: float
    object_bytes: float
    steady_rss_bytes: float
    emptied_rss_bytes: float
    returned: float


class Shrinking(TypedDict, total=False):
    minimal: bool


class Described(Collector, total=False):
    tiers: list[str]
    footprint: Footprint


class Explained(Finding, total=False):
    shrinking: Shrinking
    program: str  # a file that shows the defect without sweepcheck
    explanation: str
    stored_by: str


class Dated(Source, total=False):
    commit: str


class _Judged(TypedDict, total=False):
    violations: list[Explained]
    findings: list[Explained]
    suspicions: list[Explained]


class Extras(Dated, total=False):
    sources: list[Dated]
    collectors: list[Described]
    cases: list[_Judged]
    searches: list[_Judged]
    audits: list[_Judged]
