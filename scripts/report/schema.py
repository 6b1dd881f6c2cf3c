"""The parts of results.json that reports read. `loading` checks each file against these types.

Each record is two classes: what it must have, and what it may have. Other keys pass through.
"""
from typing import Literal, TypedDict, get_args

FORMAT = 1
Compared = Literal["cpu_s", "wall_s", "peak_rss_bytes"]  # the measures that have ratios
COMPARED: tuple[Compared, ...] = get_args(Compared)

Columns = dict[str, list[float]]  # a table: equally long arrays
Sample = dict[str, float]
Machine = dict[str, str | float]


class StoryLine(TypedDict):
    label: str
    text: str


class Shrinking(TypedDict, total=False):
    minimal: bool


class _Violation(TypedDict):
    kind: str
    message: str


class Violation(_Violation, total=False):
    signature: str  # what tells one bug from another; every loaded violation has one
    shape: str
    slot: str
    path: str
    rule: str
    story: list[StoryLine]
    found_in: str
    trace: str
    replay: str
    operations: int
    count: int
    known: bool
    known_reason: str
    entry: str  # the line that would list an audit's finding as known
    policy: bool  # a missed bound on RSS, and no broken object
    shrinking: Shrinking
    program: str  # a file that shows the defect without sweepcheck
    explanation: str


class _Judged(TypedDict):
    collector: str
    violations: list[Violation]


class _Case(_Judged):
    case: str
    outcome: Literal["pass", "fail", "skip", "inconclusive"]


class Case(_Case, total=False):
    variants: int
    reason: str
    summary: str
    expected_losses: int
    cpu_s: float
    outcomes: dict[str, int]  # how many merged runs had each


class _Search(_Judged):
    operations: int
    collections: int
    cpu_s: float


class Search(_Search, total=False):
    search: str
    programs: int
    conclusive: int
    expected_losses: int
    failed_programs: int
    wall_s: float
    depth: int
    seed: str
    coverage: str  # after merging, a line for each that differs
    reason: str  # why it is no pass though it found nothing


class _Estimate(TypedDict):
    mean: float


class Estimate(_Estimate, total=False):
    median: float
    low: float
    high: float


class _HeapPoint(TypedDict):
    multiple: float
    limit_bytes: float


class HeapPoint(_HeapPoint, total=False):
    samples: list[Sample]
    lower_bound_overhead: Estimate


class HeapCurve(TypedDict, total=False):
    minimum_bytes: float
    points: list[HeapPoint]
    reason: str


class Hyperfine(TypedDict, total=False):
    times_s: list[float]


class _Ratios(TypedDict):
    baseline: str


class Ratios(_Ratios, total=False):
    cpu_s: Estimate
    wall_s: Estimate
    peak_rss_bytes: Estimate


class _Measured(TypedDict):
    collector: str


class _Overall(_Measured):
    baseline: str
    workloads: list[str]


class Overall(_Overall, total=False):
    cpu_s: Estimate
    wall_s: Estimate
    peak_rss_bytes: Estimate


class _Benchmark(_Measured):
    workload: str
    samples: list[Sample]


class Benchmark(_Benchmark, total=False):
    size: int
    threads: int
    description: str
    is_probe: bool
    outcome: Literal["pass", "fail", "skip"]
    reason: str
    through: str
    language: str
    bridge: str
    ratios: Ratios
    timeline: dict[str, Columns]
    hyperfine: Hyperfine
    instructions: dict[str, str | float]  # counts, or a `reason`
    heap_curve: HeapCurve
    fixed_heap_curve: HeapCurve


class _Experiment(_Measured):
    experiment: str
    variant: str
    outcome: Literal["pass", "fail", "skip"]


class Experiment(_Experiment, total=False):
    reason: str
    bridge: str
    remembered_after_protected: int
    remembered_after_unprotected: int
    minors: Columns
    finding: str
    detail: str
    objects: int
    lost: int
    peak_rss_bytes: float
    collections: int
    checkpoints: Columns


class Finding(Violation, total=False):
    """Of an audit. A suspicion has the same keys."""
    extension: str
    type: str
    offset: str
    stored_by: str


class Runtime(TypedDict):
    name: str
    version: str


class _Extension(TypedDict):
    name: str
    methods_defined: int
    methods_called: int


class Extension(_Extension, total=False):
    uncalled: list[str]


class NativeType(TypedDict):
    extension: str
    type: str
    protected: bool
    objects: int


class _Audit(TypedDict):
    findings: list[Finding]


class Audit(_Audit, total=False):
    command: str
    suite: str  # in a published run, its package and its counts of tests
    runtimes: list[Runtime]
    extensions: list[Extension]
    types: list[NativeType]
    suspicions: list[Finding]


Control = Literal["not offered", "seen", "unseen"]


class Footprint(TypedDict, total=False):
    objects: int
    garbage_bytes: float
    empty_rss_bytes: float
    object_bytes: float
    steady_rss_bytes: float
    emptied_rss_bytes: float
    returned: float


class Collector(_Measured, total=False):
    version: str
    build: str
    environment: dict[str, str]
    controls: dict[str, Control]
    tiers: list[str]
    footprint: Footprint


class _Problem(TypedDict):
    message: str


class Problem(_Problem, total=False):
    collector: str
    line: int


class Displaced(_Problem, total=False):
    """An earlier command that failed in the same folder."""
    file: str
    arguments: list[str]
    folder: str  # added by merging


class _Shard(TypedDict):
    index: int
    count: int


class Shard(_Shard, total=False):
    work: str
    unshown: list[Problem]  # in older files only
    unjudged: list[str]


class Source(TypedDict, total=False):
    """Where and when one run was made."""
    version: str
    commit: str
    command: str
    started: str
    arguments: list[str]
    complete: bool
    exit_status: int
    error: str
    machine: Machine


class Run(Source, total=False):
    shard: Shard
    sources: list[Source]  # of a file that is itself merged
    collectors: list[Collector]
    cases: list[Case]
    searches: list[Search]
    benchmarks: list[Benchmark]
    experiments: list[Experiment]
    audits: list[Audit]
    stale: list[Problem]
    untested: list[Problem]
    displaced: list[Displaced]
