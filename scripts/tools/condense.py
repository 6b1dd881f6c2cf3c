#!/usr/bin/env python3
"""Makes merged results fit to publish as results/, in place.

Each known defect gets its explanation, a short trace if there is one, and a command that repeats it
from the top of a checkout. Bulk that no page shows goes, and so does the checkout's path.
"""
import json
import os
import re
import shlex
import tempfile
from pathlib import Path
from typing import Any, Iterator

from common import ANY_VERDICT, ROOT, parser_with_build, results_in, sweepcheck

LONGEST_SHORT, LONGEST_KEPT = 70, 500  # operations of a trace
WITNESS = "witness.trace"
MOST_ROWS = 60
WITH_TIMELINES = ("gcbench", "spike")
CASE_KEYS = ("collector", "case", "outcome", "reason", "variants", "conclusive", "violations")
SCRIPTS = Path("harness/audit/ruby/defects")


def entries_for(collector: str, reason: str) -> Iterator[tuple[Path | None, str]]:
    """The program and the witness of each bundled entry that gives this reason."""
    folder = Path("harness/adapters", collector.partition(":")[0])
    listing = ROOT / folder / "known-failures.txt"
    program = None
    for line in listing.read_text().splitlines() if listing.exists() else []:
        if line.startswith("#"):
            named = re.match(r"# (defects/\w+\.\w+)", line)
            program = folder / named[1] if named else None
        elif line.endswith(f" -- {reason}"):
            witness = re.search(r'witness="([^"]*)"', line)
            yield program, witness[1] if witness else ""


def explain(violation: Any, program: Path) -> None:
    """A defect's program begins with a comment on the cause."""
    comment = re.match(r"/\*.*?\*/|\(\*.*?\*\)|((#|//)[^\n]*\n)+", (ROOT / program).read_text(),
                       re.S)
    violation["program"] = str(program)
    if comment:
        text = re.sub(r"(?m)^\s*(/\*|\(\*|\*(?![/)])|#|//)|\*[/)]$", "", comment[0])
        # Later paragraphs say how to run the program.
        violation["explanation"] = " ".join(re.split(r"\n *\n", text)[0].split())


def without_witness(text: str) -> str:
    """The witness's file is a scratch one, whose lines a reader cannot look up."""
    return re.sub(rf"(, at | +# | +\(){re.escape(WITNESS)}:\d+\)?", "", text)


class Traces:
    def __init__(self, build: Path, folder: Path) -> None:
        self.build, self.folder = build, folder
        self.of_witnesses: dict[tuple[str, str], Any] = {}

    def find(self, words: list[str], like: dict[str, str], witness: str = "") -> Any:
        """Runs a command, and keeps the trace of its violation that has these values."""
        with tempfile.TemporaryDirectory() as scratch:
            out = Path(scratch, "out")
            Path(scratch, WITNESS).write_text(
                "\n".join(["sweepcheck-trace 1", *witness.split("; "), ""]))
            run = sweepcheck(self.build, *words, out=out, statuses=(*ANY_VERDICT, 2),
                             under=("env", "-C", scratch))
            for found in (each for case in run["cases"] for each in case["violations"]):
                if all(found.get(key) == like[key] for key in like) \
                        and found["operations"] <= LONGEST_KEPT:
                    (self.folder / found["trace"]).write_text(
                        without_witness((out / found["trace"]).read_text()))
                    return json.loads(without_witness(json.dumps(found)))
        return None

    def of_witness(self, collector: str, reason: str) -> Any:
        if (collector, reason) not in self.of_witnesses:
            found = (self.find(["replay", "-c", collector, WITNESS], {"known_reason": reason}, each)
                     for _, each in entries_for(collector, reason) if each)
            self.of_witnesses[collector, reason] = next(filter(None, found), None)
        return self.of_witnesses[collector, reason]

    def of_case(self, entry: Any, violation: Any) -> Any:
        """What an entry without a witness excuses is not shrunk, so the case runs with no list."""
        return self.find(["run", "-c", entry["collector"], entry["case"], "--known-failures",
                          os.devnull], {"signature": violation["signature"]})

    def shorten(self, entry: Any, violation: Any) -> list[str]:
        """Returns the words that repeat it. A witness is surer than a search's trace, which may
        have shrunk until it needs a stale word on the stack to pass a bound."""
        collector = entry["collector"]
        if violation["operations"] > LONGEST_SHORT or "case" not in entry:
            if short := self.of_witness(collector, violation.get("known_reason", "")):
                take_story(violation, {**short, "found_in": "the witness of its entry"})
            elif "case" in entry:
                del violation["trace"]
                if short := self.of_case(entry, violation):
                    take_story(violation, short)
                return ["run", "-c", collector, entry["case"]]
        return ["replay", "-c", collector, f"results/{violation['trace']}"]


def take_story(violation: Any, other: Any) -> None:
    kept = {key: violation[key] for key in ("count", "known", "known_reason") if key in violation}
    violation.clear()
    violation.update(other, **kept)


def condense_violations(run: Any, traces: Traces) -> None:
    kept = set()
    for entry in run["cases"] + run["searches"]:
        for violation in entry["violations"]:
            violation["replay"] = shlex.join(["scripts/run", *traces.shorten(entry, violation)])
            kept.add(traces.folder / violation.get("trace", ""))
            for program, _ in entries_for(entry["collector"], violation.get("known_reason", "")):
                if program:
                    explain(violation, program)
    for trace in set(traces.folder.glob("traces/*")) - kept:
        trace.unlink()
    for finding in (each for audit in run.get("audits", []) for each in audit["findings"]):
        if (ROOT / (script := SCRIPTS / finding.get("known_reason", ""))).is_file():
            explain(finding, script)
            finding["replay"] = f"ruby {script}"


def condense_cases(run: Any) -> None:
    """A case's summary and rule are given once."""
    described = set()
    for place, case in enumerate(run["cases"]):
        keys = CASE_KEYS + (() if case["case"] in described else ("summary", "rule"))
        run["cases"][place] = {key: value for key, value in case.items() if key in keys}
        described.add(case["case"])


def thinned(table: dict[str, list[float]]) -> dict[str, list[float]]:
    """Keeps both ends, and of each stretch between them the row with the highest RSS."""
    rows = len(next(iter(table.values()), []))
    if rows <= MOST_ROWS:
        return table
    height, step = table.get("rss_bytes", [0.0] * rows), -(-rows // MOST_ROWS)
    kept = sorted({0, rows - 1, *(max(range(start, min(start + step, rows)), key=height.__getitem__)
                                  for start in range(0, rows, step))})
    return {name: [column[row] for row in kept] for name, column in table.items()}


def condense_measures(run: Any) -> None:
    for entry in run["benchmarks"]:
        timeline = entry.pop("timeline", None)
        if timeline and entry["workload"] in WITH_TIMELINES:
            entry["timeline"] = {name: thinned(table) for name, table in timeline.items()}
    for entry in run["experiments"]:
        if "checkpoints" in entry:
            entry["checkpoints"] = thinned(entry["checkpoints"])


def as_text(run: Any) -> str:
    """An entry to a line, with five significant digits."""
    def line(value: Any) -> str:
        rounded = json.loads(json.dumps(value), parse_float=lambda x: float(f"{float(x):.5g}"))
        return json.dumps(rounded, separators=(",", ":"), ensure_ascii=False)
    members = (f'"{key}": ' + ("[\n" + ",\n".join(map(line, value)) + "]"
                               if isinstance(value, list) else line(value))
               for key, value in run.items())
    return "{\n" + ",\n".join(members) + "\n}\n"


def main() -> None:
    parser = parser_with_build(__doc__)
    parser.add_argument("folder", type=Path, help="what `report --format json` wrote")
    parser.add_argument("--commit", required=True, help="the commit that was measured")
    arguments = parser.parse_args()
    run = results_in(arguments.folder)
    for source in run, *run["sources"]:
        source["commit"] = arguments.commit
    condense_violations(run, Traces(arguments.build, arguments.folder))
    condense_cases(run)
    condense_measures(run)
    text = as_text(run).replace(str(arguments.build), "build").replace(f"{ROOT}/", "")
    (arguments.folder / "results.json").write_text(text, encoding="utf-8")


if __name__ == "__main__":
    main()
