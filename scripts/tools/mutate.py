#!/usr/bin/env python3
"""Mutates all of refgc, runs the cases on each mutant, and writes results/mutants.md.

Outcomes are kept in the work folder, so a second run tries only the mutants that have none.
Exits 1 if a survivor has no class in reference/tests/surviving-mutants.txt.
"""
import argparse
import hashlib
import json
import platform
import queue
import re
import resource
import shutil
import subprocess
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor, as_completed
from pathlib import Path
from typing import Any, Iterator, NamedTuple

ROOT = Path(__file__).resolve().parents[2]
REFERENCE = ROOT / "reference"
SURVIVORS = REFERENCE / "tests/surviving-mutants.txt"
TABLE, PAGE, README = ROOT / "results/mutants.md", ROOT / "docs/mutants.md", ROOT / "README.md"
README_FIGURES = r"(\d+%) of ([\d,]+) mechanical \[mutants\]\(docs/mutants.md\) of refgc, or (\d+%)"

# A barrier's own files, by their stem, and the worker that has them. All workers have the rest.
BARRIER_WORKERS = {"object": "refgc", "watched": "refgc", "card": "refgc-card",
                   "field": "refgc-field", "none": "refgc-nongen"}
# What the quick cases run on, after the default settings, for code that all workers have.
OTHER_SETTINGS = ("refgc:promote=1", "refgc-card:promote=3", "refgc-field:promote=1",
                  "refgc-nongen")
COSTLY_RULES = ("memory.bounded", "external.bounded", "memory.returned")
COSTLY_OPERATIONS = 60000
# A whole quick case takes milliseconds, so a second in one call is a hang.
QUICK_TIMEOUT = ("--timeout", "1")
# For each process. It is above sweepcheck's own timeout, so that a hang is seen as one.
CPU_SECONDS = 15
FUZZ = ("--seed", "1", "--programs", "2048", "--time", "2")
# Neither the cases nor the fuzzer keep the same holders remembered through this many minors.
LONG_LIFE = "\n".join([
    "sweepcheck-trace 1", "new r0 plain 2", "new r1 large 2048", "new r2 foreign 2", "minor 3",
    *["new r3 plain", "store r0 0 r3 via store", "store r1 0 r3 via store",
      "store r2 0 r3 via barrier-after", "minor"] * 200, ""])

# refgc's tests of its checks on misuse, and the counters that it keeps only to report them.
HARMLESS_TESTS = re.compile(r"_is_named$|_are_refused$|^statistics_")
HARMLESS_ASSERTIONS = re.compile(r"stats\(\)\.(marked_objects|remembered_slots|scanned_stacks)")
# Criterion does not escape the quotes in its JSON.
TEST_RESULT = re.compile(r'"name": "(\w+)",\s+"assertions": \d+,\s+"status": "(\w+)"(.*?)^ +\}',
                         re.S | re.M)

SWAPS = {" && ": " || ", " || ": " && ", " < ": " <= ", " <= ": " < ", " > ": " >= ", " >= ": " > "}
FUNCTION = re.compile(r"(\w+)\((?:[^(){};]|\([^()]*\))*\)\n\{\n(.*?)^\}", re.S | re.M)
STATEMENT = re.compile(
    r"^ +(?=((?:return|continue|break);|(?:[*(+]|\w+(?:[-.(\[+]| [|&^+-]?= ))"
    r'(?:[^;{}"]|"[^"]*"|(?<=\))\{[^;{}]*\})*;))', re.M)
SAVED_REGISTER = re.compile(r'PUSH\("(%\w+)"\)')
# A release build has no assertion and never calls the checker, so they are not mutated.
CHECKER = ("src/check/", "src/invariants.h")
CHECKS_AND_COMMENTS = re.compile(r"/\*.*?\*/|^ +(?:REQUIRE\(|if \(is_checking\(heap\)\))[^;]*;\n",
                                 re.S | re.M)

CAUGHT, SAME_CODE, NO_BUILD = "caught", "same code", "does not compile"
NO_VERDICT, UNTESTED, SURVIVED = "no-verdict", "untested", "survived"
EXPOSED, UNREAD, READ_CLASSES = "exposed", "unread", ("missed", "cost", "equivalent")
COLUMNS = (NO_VERDICT, UNTESTED, EXPOSED, *READ_CLASSES)

Edit = tuple[int, int, str, str]  # a range of the text, its replacement, and what that does
Record = dict[str, Any]


class Mutant(NamedTuple):
    name: str
    file: str
    text: str

    @property
    def digest(self) -> str:
        return hashlib.sha256(self.text.encode()).hexdigest()[:16]


class Label(NamedTuple):
    kind: str
    reason: str


# ---- Making mutants ----

def source_files(machine: str = platform.machine()) -> list[str]:
    """All of refgc that this machine compiles, less the checker."""
    paths = [path for folder in ("include", "src") for path in (REFERENCE / folder).rglob("*.[ch]")
             if not (path.match("platform/*.c") and path.stem != machine)]
    files = (str(path.relative_to(REFERENCE)) for path in paths)
    return sorted(file for file in files if not file.startswith(CHECKER))


def closing_bracket(text: str, opening: int) -> int:
    depth = 0
    for position in range(opening, len(text)):
        depth += {"(": 1, ")": -1}.get(text[position], 0)
        if depth == 0:
            return position
    raise ValueError("unbalanced brackets")


def edits(body: str) -> Iterator[Edit]:
    for statement in STATEMENT.finditer(body):
        before = body[:statement.start()].rstrip()
        is_bracketed = before.count("(") > before.count(")")
        if before[-1:] in ("", ";", "{", "}", ")", "e") and not is_bracketed:
            yield *statement.span(1), ";", f"drop {statement[1]}"
    for test in re.finditer(r"\b(?:if|while) \(", body):
        end = closing_bracket(body, test.end() - 1)
        condition = body[test.end():end]
        yield test.end(), end, f"!({condition})", f"flip {condition}"
    for old, new in SWAPS.items():
        for operator in re.finditer(re.escape(old.rstrip()) + r"\s", body):
            left = re.split(r"[ \n]", body[:operator.start()])[-1]
            yield *operator.span(), new, f"{left}{old}becomes{new.rstrip()}"


def zeroed_results(body: str) -> Iterator[Edit]:
    """For a function that only computes a value, and so has no other mutant."""
    for result in re.finditer(r"\breturn ([^;]+);", body):
        yield *result.span(1), f"(__typeof__((void)0, {result[1]})){{0}}", "return zero"


def release_code(path: Path) -> str:
    return CHECKS_AND_COMMENTS.sub("", path.read_text())


def mutants_of(file: str) -> Iterator[Mutant]:
    source = release_code(REFERENCE / file)
    for function in FUNCTION.finditer(source):
        seen: Counter[str] = Counter()
        base, body = function.start(2), function[2]
        for start, end, replacement, words in list(edits(body)) or zeroed_results(body):
            name = " ".join(f"{Path(file).name} {function[1]}: {words}".split())
            seen[name] += 1
            yield Mutant(name + (f" ({seen[name]})" if seen[name] > 1 else ""), file,
                         source[:base + start] + replacement + source[base + end:])
    for push in SAVED_REGISTER.finditer(source):
        yield Mutant(f"{Path(file).name} ENTRY: do not save {push[1]}", file,
                     source[:push.start(1)] + "$0" + source[push.end(1):])


# ---- Judging them ----

def worker_of(file: str) -> str:
    path = Path(file)
    return BARRIER_WORKERS[path.stem] if path.parent.name == "barrier" else "refgc"


def settings_for(file: str) -> tuple[str, ...]:
    """What `-c` is given for the file's mutants, the default first."""
    worker = worker_of(file)
    if Path(file).parent.name != "barrier":
        return worker, *OTHER_SETTINGS
    if worker == "refgc-nongen":
        return (worker,)
    return worker, f"{worker}:promote=1", f"{worker}:promote=3"


def limited(*command: str | Path) -> subprocess.CompletedProcess[str]:
    return subprocess.run(["prlimit", f"--cpu={CPU_SECONDS}:{CPU_SECONDS + 5}", "--core=0",
                           *command], capture_output=True, text=True, errors="replace")


class Bench:
    """A copy of the tree with its own harness, in which one mutant is built at a time."""

    def __init__(self, folder: Path) -> None:
        self.source, self.build = folder / "source", folder / "build"
        self.quick: list[str] = []
        self.costly: list[str] = []
        self.mutated: str | None = None
        shutil.rmtree(folder, ignore_errors=True)
        shutil.copytree(ROOT, self.source, ignore=shutil.ignore_patterns(
            "build", "build-*", ".git", "results", "sweepcheck-out"))
        self.originals = {file: release_code(self.source / "reference" / file)
                          for file in source_files()}
        subprocess.run(["cmake", "-S", self.source, "-B", self.build, "-G", "Ninja",
                        "-DSWEEPCHECK_ADAPTERS=refgc", "-DBUILD_TESTING=ON",
                        "-DCMAKE_SUPPRESS_REGENERATION=ON", "-DCMAKE_BUILD_TYPE=None",
                        "-DCMAKE_C_FLAGS=-O2 -DNDEBUG"], check=True, stdout=subprocess.DEVNULL)
        for file, text in self.originals.items():
            (self.source / "reference" / file).write_text(text)
        self.unmutated = {worker: self.digest(worker) for worker in set(BARRIER_WORKERS.values())}
        if not self.make("sweepcheck") or None in self.unmutated.values():
            sys.exit(f"{self.build} does not build without a mutation")

    def make(self, target: str) -> bool:
        return subprocess.run(["ninja", "-C", self.build, "-j1", target],
                              capture_output=True).returncode == 0

    def digest(self, worker: str) -> str | None:
        if not self.make(f"worker-{worker}"):
            return None
        return hashlib.sha256((self.build / "libexec/sweepcheck" / worker).read_bytes()).hexdigest()

    def sweepcheck(self, command: str, setting: str, *arguments: str) -> tuple[int, list[Record]]:
        """The exit status, and the cases or searches of the results."""
        out = self.build / "out"
        shutil.rmtree(out, ignore_errors=True)
        if not self.make(f"worker-{setting.partition(':')[0]}"):
            return 2, []
        done = limited(self.build / "bin/sweepcheck", command, "--fail-fast", "--no-shrink", "-j1",
                       "--out", out, "-c", setting, *arguments)
        saved = out / "results.json"
        results = json.loads(saved.read_text()) if saved.exists() else {}
        return done.returncode, results.get("cases", []) + results.get("searches", [])

    def verdict(self, command: str, setting: str, *arguments: str) -> tuple[str, str]:
        """Only a reported violation is a catch, and not the crash that our own CPU limit causes."""
        status, entries = self.sweepcheck(command, setting, *arguments)
        for entry in entries:
            for violation in entry.get("violations", []):
                if re.search("XCPU|CPU time limit", json.dumps(violation)):
                    return NO_VERDICT, f"a worker takes over {CPU_SECONDS} s"
                return CAUGHT, f"{violation['kind']} in {entry.get('case', command)}"
        if status not in (0, 1):
            return NO_VERDICT, "the worker cannot start or go on"
        if status == 0:
            return SURVIVED, ""
        return UNTESTED, "the run fails with no violation"

    def sort_cases(self) -> tuple[list[str], list[str]]:
        """Checks that refgc passes all that its mutants get, and finds the quick and costly cases.
        A costly control can only show the program's own mistake, so it is in neither."""
        status, cases = self.sweepcheck("run", "refgc")
        for case in cases:
            if case["rule"] not in COSTLY_RULES and case["operations"] < COSTLY_OPERATIONS:
                self.quick.append(case["case"])
            elif not (case["rule"] in COSTLY_RULES and case["expected_losses"]):
                self.costly.append(case["case"])
        for file in {settings_for(file): file for file in self.originals}.values():
            if status != 0 or self.run_cases(file)[0] != SURVIVED or self.probe(file):
                sys.exit(f"{worker_of(file)} does not pass without a mutation")
        return self.quick, self.costly

    def run_cases(self, file: str) -> tuple[str, str, str]:
        """The outcome, the setting that gave it, and how."""
        default, *others = settings_for(file)
        quick = (*QUICK_TIMEOUT, *self.quick)
        untested = None
        for setting, arguments in ((default, quick), (default, self.costly),
                                   *((other, quick) for other in others)):
            outcome, how = self.verdict("run", setting, *arguments)
            if outcome == UNTESTED:
                untested = untested or setting
            elif outcome != SURVIVED:
                return outcome, setting, how
        if untested:  # part of a family can be inconclusive where the whole is not
            outcome, how = self.verdict("run", untested)
            return outcome, untested, how
        return SURVIVED, "", ""

    def failed_test(self, library: str) -> str:
        """The first of refgc's own tests to fail, other than on statistics or misuse."""
        if not self.make(f"{library}-tests"):
            return "its tests do not build"
        saved = self.build / "tests.json"
        saved.unlink(missing_ok=True)
        limited(self.build / f"reference/tests/{library}-tests", "--jobs=1", f"--json={saved}")
        tests = TEST_RESULT.findall(saved.read_text(errors="replace") if saved.exists() else "")
        for name, status, messages in tests:
            if status not in ("PASSED", "SKIPPED") and not self.is_harmless(name, messages):
                return f"fails refgc's test {name}"
        return "" if tests else "refgc's tests do not finish"

    def is_harmless(self, test: str, messages: str) -> bool:
        """A crash or a timeout names no line, and is never harmless."""
        place = re.search(r"(\w+\.c):(\d+):", messages)
        if not place:
            return False
        lines = (self.source / "reference/tests" / place[1]).read_text().splitlines()
        return bool(HARMLESS_TESTS.search(test)
                    or HARMLESS_ASSERTIONS.search(lines[int(place[2]) - 1]))

    def probe(self, file: str) -> str:
        """What shows, without the cases, that a survivor is a bug."""
        worker = worker_of(file)
        return self.long_life(worker) or self.fuzz(worker) or self.failed_test(worker)

    def long_life(self, setting: str) -> str:
        trace = self.build / "long-life.trace"
        trace.write_text(LONG_LIFE)
        outcome, how = self.verdict("replay", setting, "--quiet", *QUICK_TIMEOUT, str(trace))
        return how.replace(str(trace), "200 minors") if outcome == CAUGHT else ""

    def fuzz(self, setting: str) -> str:
        outcome, how = self.verdict("fuzz", setting, *FUZZ)
        return how if outcome == CAUGHT else ""

    def judge(self, mutant: Mutant, earlier: Record) -> Record:
        if self.mutated and self.mutated != mutant.file:
            (self.source / "reference" / self.mutated).write_text(self.originals[self.mutated])
        self.mutated = mutant.file
        (self.source / "reference" / mutant.file).write_text(mutant.text)
        record = {"digest": mutant.digest}
        worker = worker_of(mutant.file)
        digest = self.digest(worker)
        if digest is None or digest == self.unmutated[worker]:
            return record | {"outcome": NO_BUILD if digest is None else SAME_CODE}
        outcome, setting, how = self.run_cases(mutant.file)
        if outcome == SURVIVED:
            was_probed = earlier.get("outcome") == SURVIVED
            how = earlier["how"] if was_probed else self.probe(mutant.file)
        return record | {"outcome": outcome, "setting": setting, "how": how}


def measure(pending: list[Mutant], records: dict[str, Record], log: Path, jobs: int) -> None:
    benches: queue.Queue[Bench] = queue.Queue()
    commit = subprocess.run(["git", "-C", ROOT, "describe", "--always", "--dirty"],
                            capture_output=True, text=True).stdout.strip() or "unknown"

    def judge(mutant: Mutant) -> Record:
        bench = benches.get()
        try:
            return bench.judge(mutant, records.get(mutant.name, {})) | {"commit": commit}
        finally:
            benches.put(bench)

    pool = ThreadPoolExecutor(jobs)
    try:
        made = list(pool.map(Bench, (log.parent / str(index) for index in range(jobs))))
        cases = made[0].sort_cases()
        for bench in made:
            bench.quick, bench.costly = cases
            benches.put(bench)
        tasks = {pool.submit(judge, mutant): mutant.name for mutant in pending}
        for done, task in enumerate(as_completed(tasks), 1):
            record = records[tasks[task]] = task.result()
            log.with_suffix(".new").write_text(json.dumps(records, indent=0))
            log.with_suffix(".new").replace(log)
            used = resource.getrusage(resource.RUSAGE_CHILDREN)
            print(f"{done}/{len(pending)}, {(used.ru_utime + used.ru_stime) / 60:.2f} CPU min, "
                  f"{record['outcome']}: {tasks[task]}", file=sys.stderr)
    finally:
        pool.shutdown(cancel_futures=True)


# ---- Publishing ----

def read_survivors() -> dict[str, Label]:
    """Lines of "CLASS | MUTANT | REASON"."""
    rows = [line.split(" | ") for line in SURVIVORS.read_text().splitlines()
            if line and not line.startswith("#")]
    return {" | ".join(row[1:-1]): Label(row[0], row[-1]) for row in rows}


def label_of(record: Record, listed: Label | None) -> Label:
    """What was measured outranks what was read. A class with no reading behind it is not kept."""
    if record["outcome"] != SURVIVED:
        return Label(record["outcome"], record.get("how", ""))
    if record["how"]:
        return Label(EXPOSED, record["how"])
    return listed if listed and listed.kind in READ_CLASSES else Label(UNREAD, "counts as missed")


def shares(counts: Counter[str]) -> tuple[int, int]:
    """How many mutants compile to different code, and how many of those are not harmless."""
    differing = sum(counts.values()) - counts[SAME_CODE] - counts[NO_BUILD]
    return differing, differing - counts["cost"] - counts["equivalent"]


def results_section(total: Counter[str], commits: list[str]) -> str:
    differing, harmful = shares(total)
    caught = total[CAUGHT]
    return "\n".join([
        "## Results", "",
        f"The cases catch **{caught / differing:.1%}** of the mutants that compile to different "
        f"code: {caught} of {differing}.",
        f"Without those that are model-labelled as harmless, they catch "
        f"**{caught / harmful:.1%}**: {caught} of {harmful}.", "",
        f"This was measured on refgc, the cases and the harness as of commit {', '.join(commits)}.",
        "Later changes to them are not measured.", "", ""])


def table_page(by_file: dict[str, Counter[str]], beyond_default: int, commits: list[str]) -> str:
    total: Counter[str] = sum(by_file.values(), Counter())

    def row(title: str, counts: Counter[str]) -> str:
        mutants = shares(counts)[0]
        share = f"{counts[CAUGHT] / mutants:.0%}" if mutants else ""
        cells = [title, mutants, counts[CAUGHT], share, *(counts[kind] for kind in COLUMNS)]
        return f"| {' | '.join(map(str, cells))} |"

    return "\n".join([
        "# Mutants by file", "",
        f"`scripts/tools/mutate.py` measured this on the tree as of commit {', '.join(commits)}.",
        "[The manual](../docs/mutants.md) gives the method and explains the columns.", "",
        f"Of the catches, {beyond_default} need a promotion age or a barrier other than the "
        "default.",
        f"The table leaves out {total[SAME_CODE]} mutants whose code is the same, and "
        f"{total[NO_BUILD]} that do not compile.", "",
        f"| File | Mutants | Caught | Share | {' | '.join(f'`{kind}`' for kind in COLUMNS)} |",
        "|---" + "|--:" * (3 + len(COLUMNS)) + "|",
        *(row(f"`{file}`", counts) for file, counts in by_file.items()), row("All", total), ""])


def rewrite(path: Path, pattern: str, text: str) -> None:
    rewritten, places = re.subn(pattern, lambda _: text, path.read_text(), flags=re.S | re.M)
    if places != 1:
        sys.exit(f"{path} must have one place that matches {pattern}")
    path.write_text(rewritten)


def publish(mutants: list[Mutant], records: dict[str, Record]) -> bool:
    """Rewrites the list of survivors, the table, and the figures in the manual and the README."""
    listed = read_survivors()
    lines = [line for line in SURVIVORS.read_text().splitlines() if line.startswith("#")]
    by_file: dict[str, Counter[str]] = {}
    beyond_default = 0
    for mutant in mutants:
        record = records[mutant.name]
        kind, reason = label_of(record, listed.get(mutant.name))
        by_file.setdefault(mutant.file, Counter())["missed" if kind == UNREAD else kind] += 1
        beyond_default += kind == CAUGHT and record["setting"] != worker_of(mutant.file)
        if kind not in (CAUGHT, SAME_CODE, NO_BUILD):
            lines.append(f"{kind} | {mutant.name} | {reason}")
    SURVIVORS.write_text("\n".join([*lines, ""]))
    total: Counter[str] = sum(by_file.values(), Counter())
    commits = sorted({record.get("commit", "unknown") for record in records.values()})
    TABLE.write_text(table_page(by_file, beyond_default, commits))
    section = results_section(total, commits)
    rewrite(PAGE, r"^## Results\n.*?(?=^## )", section)
    differing, harmful = shares(total)
    rewrite(README, README_FIGURES, f"{total[CAUGHT] / differing:.0%} of {differing:,} mechanical "
            f"[mutants](docs/mutants.md) of refgc, or {total[CAUGHT] / harmful:.0%}")
    unread = [line for line in lines if line.startswith(UNREAD)]
    print(section + "\n".join(unread))
    return not unread


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--work", type=Path, default=ROOT / "build-mutants",
                        help="where the outcomes and the builds are kept (build-mutants)")
    parser.add_argument("-j", type=int, default=2, help="mutants at a time (2)")
    parser.add_argument("--retry", action="store_true",
                        help="run the cases again on every mutant that they did not catch")
    arguments = parser.parse_args()
    if arguments.j < 1:
        parser.error("-j must be at least 1")
    mutants = [mutant for file in source_files() for mutant in mutants_of(file)]
    log = arguments.work.resolve() / "outcomes.json"
    kept: dict[str, Record] = json.loads(log.read_text()) if log.exists() else {}
    records = {mutant.name: kept[mutant.name] for mutant in mutants
               if kept.get(mutant.name, {}).get("digest") == mutant.digest}
    again = (SURVIVED, UNTESTED, NO_VERDICT) if arguments.retry else ()
    pending = [mutant for mutant in mutants
               if mutant.name not in records or records[mutant.name]["outcome"] in again]
    if pending:
        measure(pending, records, log, arguments.j)
    return 0 if publish(mutants, records) else 1


if __name__ == "__main__":
    sys.exit(main())
