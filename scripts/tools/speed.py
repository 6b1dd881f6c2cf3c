#!/usr/bin/env python3
"""Times sweepcheck itself with hyperfine, and prints the page that is kept as results/speed.md.

Most jobs are run at two sizes. It exits 1 if a cost grows faster than its job, or if isolated cases
are too slow. It needs the refgc and lua adapters, GNU time and Criterion.
"""
import json
import os
import shlex
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Callable, Iterator, Sequence

import speed_traces as traces
from common import ROOT, command_in, parser_with_build, results_in, run, sweepcheck

FAULTY = "refgc-faulty:fault=drop-barrier"
FORMATS = ("html", "markdown", "csv", "junit", "benchmark", "json")
# Ten times the job falls out of the caches, so it may cost over ten times as much. A quadratic
# would cost a hundred.
MOST_TIME_GROWTH, MOST_MEMORY_GROWTH = 25, 12
TRIVIAL_CASES, LEAST_RATE, LEAST_LEAD = 3000, 1000, 10
CRITERION_TESTS = 300

GROWTH_HEAD = """
## Growth

A job with a size runs at that size and at ten times it. CPU is user and system time over all
processes, as the mean of up to ten runs. MiB is the peak RSS of the largest process. Growth is the
ratio of the two CPU times: a linear cost gives 10, and a quadratic one 100.

| Job | Size | CPU (s) | MiB | Ten times: CPU (s) | MiB | Growth |
|---|--:|--:|--:|--:|--:|--:|"""
ISOLATION_HEAD = f"""
## Isolated cases

sweepcheck replays {TRIVIAL_CASES:,} two-line traces and Criterion runs {CRITERION_TESTS} empty
tests, each in a process of its own. Rates are by the clock.

| Isolated trivial cases | A second, `-j 1` | `-j 2` | CPU for each (ms) |
|---|--:|--:|--:|"""

Words = Sequence[object]


@dataclass
class Job:
    title: str
    arguments: Callable[[int], Words]  # also writes the input of that size
    size: int = 0  # the larger; 0 for a job that has none
    status: int = 0
    has_random_peak: bool = False


@dataclass
class Cost:
    wall_s: float
    cpu_s: float
    peak_mib: float

    def __str__(self) -> str:
        return f"{self.cpu_s:.3f} | {self.peak_mib:.0f}"


def hyperfine(command: Words, status: int, runs: int) -> Cost:
    # hyperfine 1.15 reports no memory, so GNU time gives that of the largest process.
    words = ["time", "--quiet", "--format=%M", "--output=peak", *map(str, command)]
    run("hyperfine", "--shell=none", "--style=none", "--ignore-failure", f"--runs={runs}",
        "--prepare=rm -rf out case.c", "--export-json=times.json", shlex.join(words))
    result = json.loads(Path("times.json").read_text())["results"][0]
    if set(result["exit_codes"]) != {status}:
        sys.exit(f"{shlex.join(words[4:])[:300]} exited with {result['exit_codes']}, not {status}")
    return Cost(result["mean"], result["user"] + result["system"],
                int(Path("peak").read_text()) / 1024)


def measure(command: Words, status: int = 0) -> Cost:
    """The first run warms up and sets the number of the rest; a long one stands by itself."""
    first = hyperfine(command, status, 1)
    runs = min(10, int(1 / first.wall_s))
    return hyperfine(command, status, runs) if runs > 1 else first


def write_trace(lines: traces.Lines, name: str = "job.trace") -> str:
    with open(name, "w") as file:
        file.write("sweepcheck-trace 1\n")
        file.writelines(line + "\n" for line in lines)
    return name


def replay(shape: traces.Shape, *options: str, on: str = "refgc") -> Callable[[int], Words]:
    return lambda size: ["replay", "-c", on, "--out=out", "--memory-limit=8G", *options,
                         write_trace(shape(size))]


def trace_folder(count: int, operations: str) -> Path:
    folder = Path(tempfile.mkdtemp(dir="."))
    for index in range(count):
        write_trace(iter([f"new r9 plain {index}", operations]), f"{folder}/{index}.trace")
    return folder


def known_failures(count: int) -> Words:
    Path("known").write_text("".join(f'crash witness="new r0 plain {index}; major" -- a reason\n'
                                     for index in range(count)))
    return ["replay", "-c", FAULTY, "--out=out", "--known-failures=known",
            trace_folder(count // 100, traces.LOSS)]


def copies_of_published(count: int) -> list[Path]:
    """Runs of the whole suite, each with the published results' cases."""
    published = results_in(ROOT / "results")
    cases = [case for case in published["cases"] if "fault=" not in case["collector"]]
    text = json.dumps({"format": 1, "collectors": published["collectors"], "cases": cases})
    files = [Path(f"run-{index}.json") for index in range(count)]
    for file in files:
        file.write_text(text)
    return files


def published_times(count: int) -> Path:
    """The published results, with every collector there `count` times under other names."""
    published = results_in(ROOT / "results")
    for section in ("collectors", "cases", "searches", "benchmarks", "experiments"):
        published[section] = [{**entry, "collector": "+" * copy + entry["collector"]}
                              for copy in range(count) for entry in published[section]]
    Path("wide.json").write_text(json.dumps(published))
    return Path("wide.json")


def fixed(*words: object) -> Callable[[int], Words]:
    return lambda _: words


def command_jobs() -> Iterator[Job]:
    refgc = ("-c", "refgc", "--out=out")
    for words in ("list collectors", "list cases", "list offers", "doctor -c refgc", "init out"):
        yield Job(f"`{words}`", fixed(*words.split()))
    yield Job("`run -c refgc`", fixed("run", *refgc))
    yield Job("`run`: variants of one case", lambda size: [
        "run", *refgc, "hidden-behind-the-marker", f"--variants={size}"], 5000)
    yield Job("`fuzz`: programs", lambda size: ["fuzz", *refgc, "--seed=1", f"--programs={size}"],
              10000, has_random_peak=True)
    for words in ("exhaust --depth 6", "exhaust --depth 7", "experiment --quick"):
        yield Job(f"`{words}`", fixed(*words.split(), *refgc))
    yield Job("`bench --quick`: runs", lambda size: [
        "bench", *refgc, "--quick", "binary-trees:size=10", f"--runs={size}"], 50)


def trace_jobs() -> Iterator[Job]:
    yield Job("`replay`: lines, each told", replay(traces.churn), 10 ** 6)
    yield Job("`replay -q --as-case`: lines", replay(traces.churn, "-q", "--as-case=case.c"),
              10 ** 6)
    for option in ("--draw=heap.dot", "--shrink"):
        yield Job(f"`replay -q {option.partition('=')[0]}`: lines before a loss",
                  replay(traces.churn_then_loss, "-q", option, on=FAULTY), 10 ** 6, status=1)
    yield Job("`replay`: traces that each fail", lambda size: [
        "replay", "-c", FAULTY, "--out=out", trace_folder(size, traces.LOSS)], 3000, status=1)
    yield Job("`replay`: known failures", known_failures, 10 ** 4, status=1)
    for title, shape, size in (
            ("objects in a live list", traces.deep_list, 10 ** 7),
            ("programs in one trace", traces.programs, 10 ** 5),
            ("appends to one holder", traces.appends, 10 ** 5),
            ("raw stores, each announced", traces.barriers_apart, 10 ** 5),
            ("ephemerons in a chain", traces.ephemeron_chain, 10 ** 5),
            ("finalizers that revive", traces.finalizers, 10 ** 5),
            ("live objects, a weak load of each", traces.weak_loads, 10 ** 5),
            ("the same in a list", traces.weak_loads_from_a_list, 10 ** 5),
            ("live objects, a revival for each", traces.revivals, 10 ** 5)):
        yield Job(f"`replay -q`: {title}", replay(shape, "-q"), size)
    for title, shape in (("", traces.minors), (", with finalizers", traces.finalizers_in_minors)):
        yield Job(f"`replay -q -c lua`: live objects, a minor for ten{title}",
                  replay(traces.for_lua(shape), "-q", on="lua"), 10 ** 5)
    # Lua's adapter has a free hook, and refgc's polls.
    yield Job("`replay -q -c refgc`: live objects, a minor for ten", replay(traces.minors, "-q"),
              10 ** 5)


def report_jobs() -> Iterator[Job]:
    def of_published(name: str) -> Callable[[int], Words]:
        return lambda size: ["report", "--out=out", f"--format={name}", published_times(size)]

    for name in FORMATS:
        yield Job(f"`report -f {name}`: times the published results", of_published(name), 10)
    yield Job("`report -f all`: merged runs of the suite", lambda size: [
        "report", "--out=out", "--format=all", *copies_of_published(size)], 100)
    yield Job("`compare`: times the published results",
              lambda size: ["compare", *[published_times(size)] * 2], 10)


def grows_in_step(program: Path, job: Job) -> bool:
    small = measure([program, *job.arguments(job.size // 10)], job.status)
    if not job.size:
        print(f"| {job.title} | | {small} | | | |", flush=True)
        return True
    large = measure([program, *job.arguments(job.size)], job.status)
    growth = large.cpu_s / small.cpu_s
    is_in_step = growth <= MOST_TIME_GROWTH and (
        job.has_random_peak or large.peak_mib <= MOST_MEMORY_GROWTH * small.peak_mib)
    print(f"| {job.title} | {job.size // 10:,} | {small} | {large} | "
          f"{growth:.1f}{'' if is_in_step else ' (too steep)'} |", flush=True)
    return is_in_step


def criterion_program() -> str:
    source = "#include <criterion/criterion.h>\n" + "".join(
        f"Test(trivial, number_{index}) {{ cr_assert(1); }}\n" for index in range(CRITERION_TESTS))
    subprocess.run(["cc", "-O2", "-xc", "-", "-lcriterion", "-o", "trivial"], input=source,
                   text=True, check=True)
    return "./trivial"


def isolates_quickly(program: Path) -> bool:
    ours: Words = [program, "replay", "-c", "refgc", "--out=out",
                   trace_folder(TRIVIAL_CASES, "major")]
    theirs: Words = [criterion_program()]
    rates = {}
    print(ISOLATION_HEAD)
    for name, command, count in (("sweepcheck", ours, TRIVIAL_CASES),
                                 ("Criterion", theirs, CRITERION_TESTS)):
        costs = [hyperfine([*command, f"-j{jobs}"], 0, 2) for jobs in (1, 2)]
        rates[name] = [count / cost.wall_s for cost in costs]
        print("| {} | {:,.0f} | {:,.0f} | {:.2f} |".format(
            name, *rates[name], 1000 * costs[1].cpu_s / count), flush=True)
    least = max(LEAST_RATE, LEAST_LEAD * rates["Criterion"][0])
    if rates["sweepcheck"][1] < least:
        print(f"fewer than {least:,.0f} isolated cases a second with -j 2", file=sys.stderr)
    return rates["sweepcheck"][1] >= least


def print_title(build: Path) -> None:
    machine = sweepcheck(build, "fuzz", "-c", "refgc", "--programs", 1)["machine"]
    print("# The speed of sweepcheck itself\n\n`scripts/tools/speed.py` measured this on "
          f"{machine['cpu']} ({machine['cores']} cores).")


def main() -> int:
    parser = parser_with_build(__doc__)
    parser.add_argument("words", nargs="*", metavar="WORD",
                        help="run only the rows that contain one of these, or 'isolated'")
    arguments = parser.parse_args()
    program, words = command_in(arguments.build), arguments.words or [""]
    jobs = [job for job in (*command_jobs(), *trace_jobs(), *report_jobs())
            if any(word in job.title for word in words)]
    has_isolation = any(word in "isolated" for word in words)
    if not jobs and not has_isolation:
        parser.error("no row contains any of those words")
    print_title(arguments.build)
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        if jobs:
            print(GROWTH_HEAD)
        verdicts = [grows_in_step(program, job) for job in jobs]
        if has_isolation:
            verdicts.append(isolates_quickly(program))
    return 0 if all(verdicts) else 1


if __name__ == "__main__":
    sys.exit(main())
