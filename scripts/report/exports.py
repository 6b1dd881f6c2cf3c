"""Formats for other programs: CSV, JUnit XML, github-action-benchmark and merged results."""
import csv
import io
import json
from typing import Any, Iterator, Mapping, Sequence
from xml.etree import ElementTree

from .audits import Audited, verdict_of
from .conformance import family_of
from .document import Facts
from .estimates import Mean
from .results import (OVER_A_BOUND, Results, benchmark_outcome, case_verdict, column, decisive,
                      identity, is_caught, is_over_a_bound, is_policy, reason_of, search_name,
                      search_verdict, settings_of, story_of, way_of, work_name)
from .schema import FORMAT, Case, Search, Violation
from .units import number, unit_of

Row = Mapping[str, object]
TRACKED = ("cpu_s", "wall_s", "peak_rss_bytes", "pause_max_s", "safepoint_max_s", "store_ns")


def csv_cell(value: object) -> object:
    """A spreadsheet would run text that starts like a formula."""
    is_formula = isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{value}" if is_formula else value


def csv_text(rows: Sequence[Row]) -> str:
    """Every plain value gets a column, whether or not `schema` knows of it."""
    columns = list({key: None for row in rows for key, value in row.items()
                    if isinstance(value, (str, int, float))})
    output = io.StringIO()
    writer = csv.writer(output)
    writer.writerow(map(csv_cell, columns))
    writer.writerows([csv_cell(row.get(key)) for key in columns] for row in rows)
    return output.getvalue()


def collector_rows(results: Results) -> list[Row]:
    """Only if some collector has more to tell than its version."""
    if not any((*results.environments.values(), *results.controls.values())):
        return []
    return [{"collector": name, "version": version,
             "environment": settings_of(results.environments.get(name, {})),
             **{f"control {key}": state for key, state in results.controls.get(name, {}).items()}}
            for name, version in results.versions.items()]


def csv_files(results: Results) -> Iterator[tuple[str, str]]:
    """The text is empty for a table without rows."""
    places: list[tuple[tuple[str, str], Case | Search]] = [*results.cases.items(),
                                                           *results.searches.items()]
    audited = Audited.by(results.audits)
    tables: dict[str, Sequence[Row]] = {
        "cases": [{**case, "known": case_verdict(case) == "known",
                   "policy": is_over_a_bound(case)}
                  for case in results.cases.values()],
        "searches": [{**search, "violations": len(search["violations"]),
                      "verdict": search_verdict(search), "policy": is_over_a_bound(search)}
                     for search in results.searches.values()],
        "violations": [{"collector": collector, "seen_in": place, **violation,
                        "policy": is_policy(violation)}
                       for (collector, place), entry in places
                       for violation in entry["violations"]],
        "benchmarks": [{**entry, "sample": index + 1 if sample else None, **sample}
                       for entry in results.benchmarks.values()
                       for index, sample in enumerate(entry["samples"] or [{}])],
        "experiments": list(results.experiments.values()),
        "findings": list(audited.findings.values()),
        "suspicions": list(audited.suspicions.values()),
        "extensions": list(audited.extensions.values()),
        "types": audited.types,
        "collectors": collector_rows(results),
        "problems": [{"kind": kind, "message": message} for kind, message in results.problems()],
    }
    return ((f"{name}.csv", csv_text(rows) if rows else "") for name, rows in tables.items())


def type_of(violation: Violation) -> str:
    return "over-a-bound" if is_policy(violation) else violation["kind"]


class JUnit:
    """A suite for each collector. Readers tell tests apart by `classname` and `name` alone."""

    def __init__(self) -> None:
        self.root = ElementTree.Element("testsuites", name="sweepcheck")
        self.suites: dict[str, ElementTree.Element] = {}

    def add(self, suite: str, group: str, name: str, *, seconds: float = 0, tag: str = "",
            message: str = "", violations: Sequence[Violation] = ()) -> None:
        if suite not in self.suites:
            self.suites[suite] = ElementTree.SubElement(self.root, "testsuite", name=suite)
        test = ElementTree.SubElement(self.suites[suite], "testcase", classname=f"{suite}.{group}",
                                      name=name, time=f"{seconds:.3f}")
        if tag:
            result = ElementTree.SubElement(test, tag, message=message)
            stories = [f"{identity(each)}: {each['message']}\n{Facts(story_of(each)).in_columns}"
                       for each in violations]
            # GitLab shows the text, and never the message.
            result.text = "\n\n".join(stories if stories and tag != "skipped"
                                      else [message, *stories])
            if tag != "skipped":
                result.set("type", type_of(violations[0]) if violations else group)

    def add_judged(self, entry: Case | Search, group: str, name: str, verdict: str) -> None:
        violations = decisive(entry)
        reason = reason_of(entry) or verdict
        if violations:
            reason = violations[0].get("known_reason", violations[0]["message"])
        prefix = {"known": "known failure: ", "inconclusive": "inconclusive: "}.get(verdict, "")
        if is_over_a_bound(entry):
            prefix += f"{OVER_A_BOUND}: "
        self.add(entry["collector"], group, name, seconds=entry.get("cpu_s", 0),
                 tag={"pass": "", "fail": "failure"}.get(verdict, "skipped"),
                 message=prefix + reason, violations=violations)

    def add_measured(self, collector: str, group: str, name: str, outcome: str, why: str) -> None:
        tag = {"fail": "failure", "skip": "skipped"}.get(outcome, "")
        self.add(collector, group, name, tag=tag, message=why)

    def add_audited(self, audited: Audited) -> None:
        """A test for each finding and suspicion, and one for each extension that has no finding."""
        found = {each.get("extension") for each in audited.findings.values()}
        for name in audited.used:
            if name not in found:
                self.add("audit", name, "no finding")
        for name, each in (*audited.findings.items(), *audited.suspicions.items()):
            prefix = "suspected: " if name in audited.suspicions \
                else "known failure: " if verdict_of(each) == "known" else ""
            self.add("audit", each.get("extension", "findings"), name,
                     tag="skipped" if prefix else "failure", message=prefix + each["message"],
                     violations=[each])

    def add_properties(self, suite: str, properties: Mapping[str, str]) -> None:
        if properties and suite in self.suites:
            parent = ElementTree.Element("properties")
            self.suites[suite].insert(0, parent)
            for name, value in properties.items():
                ElementTree.SubElement(parent, "property", name=name, value=value)

    def text(self) -> str:
        for parent in (self.root, *self.suites.values()):
            for total, tag in (("tests", "testcase"), ("failures", "failure"), ("errors", "error"),
                               ("skipped", "skipped")):
                parent.set(total, str(sum(1 for _ in parent.iter(tag))))
            seconds = sum(float(test.attrib["time"]) for test in parent.iter("testcase"))
            parent.set("time", f"{seconds:.3f}")
        ElementTree.indent(self.root)
        return '<?xml version="1.0" encoding="UTF-8"?>\n' \
            + ElementTree.tostring(self.root, encoding="unicode") + "\n"


def junit_tests(results: Results) -> JUnit:
    tests = JUnit()
    for case in results.cases.values():
        if case["collector"] not in results.planted:
            tests.add_judged(case, family_of(case), case["case"], case_verdict(case))
    for search in results.searches.values():
        if search["collector"] not in results.planted:
            tests.add_judged(search, "searches", search_name(search), search_verdict(search))
    for collector, entries in results.faults.items():
        tests.add("sweepcheck", "faults", collector, tag="" if is_caught(entries) else "failure",
                  message="the seeded fault was missed")
    for entry in results.benchmarks.values():
        tests.add_measured(entry["collector"], "benchmarks", work_name(entry),
                           benchmark_outcome(entry), entry.get("reason", ""))
    for (collector, name, variant), experiment in results.experiments.items():
        tests.add_measured(collector, "experiments", f"{name}/{variant}", experiment["outcome"],
                           experiment.get("reason", ""))
    tests.add_audited(Audited.by(results.audits))
    for kind, message in results.problems():
        if kind == "incomplete":
            tests.add("sweepcheck", "run", "complete", tag="error", message=message)
        else:
            tests.add("sweepcheck", kind, message, tag="error" if kind == "error" else "failure",
                      message=message)
    for name in results.versions:
        tests.add_properties(name, {
            **{f"environment.{key}": value
               for key, value in results.environments.get(name, {}).items()},
            **{f"control.{key}": state for key, state in results.controls.get(name, {}).items()}})
    return tests


def junit(results: Results) -> str:
    return junit_tests(results).text()


def failures(results: Results) -> list[str]:
    """A line for each test that a reader of the JUnit file would show in red."""
    return [": ".join(dict.fromkeys(filter(None, (test.get("classname"), test.get("name"),
                                                  result.get("message")))))
            for test in junit_tests(results).root.iter("testcase")
            for result in test if result.tag != "skipped"]


def benchmark_json(results: Results) -> str:
    """For github-action-benchmark's `customSmallerIsBetter`. Empty if there is no figure."""
    figures = []
    for (collector, work), entry in results.benchmarks.items():
        way = f", through {way_of(entry)}" if "language" in entry or "bridge" in entry else ""
        for measure in TRACKED:
            if values := column(entry["samples"], measure):
                mean, (unit, scale) = Mean.of(values), unit_of(measure)
                spread = {"range": f"± {number(mean.margin * scale)}"} if mean.freedom else {}
                figures.append({"name": f"{collector} {work} {measure.rpartition('_')[0]}",
                                "value": mean.value * scale, "unit": unit, **spread,
                                "extra": f"mean of {len(values)}, with its 95% interval{way}"})
    return json.dumps(figures, indent=1) + "\n" if figures else ""


def results_json(results: Results) -> str:
    merged: dict[str, Any] = {"tool": "sweepcheck", "format": FORMAT, **results.sources[0]}
    for source in results.sources:  # the machine that matters is the one that was timed
        if source.get("command") == "bench":
            merged.update(source)
    for of_one_run in ("arguments", "exit_status", "error"):
        merged.pop(of_one_run, None)
    optional: dict[str, Any] = {"tiers": results.tiers, "footprint": results.footprints}
    collectors = [{"collector": name, "version": version,
                   "environment": results.environments.get(name, {}),
                   "controls": results.controls.get(name, {}),
                   **{key: known[name] for key, known in optional.items() if name in known}}
                  for name, version in results.versions.items()]
    merged.update(command="report", complete=results.is_complete, sources=results.sources,
                  collectors=collectors)
    lines = [f"{json.dumps(key)}: {json.dumps(value)}" for key, value in merged.items()]
    # An entry to a line keeps the file small, and its changes readable under version control.
    sections = {section: getattr(results, section).values() for section in (
        "cases", "searches", "benchmarks", "experiments", "stale", "untested", "displaced")}
    if results.audits:
        sections["audits"] = results.audits
    for section, items in sections.items():
        entries = ",\n".join(json.dumps(entry, separators=(",", ":")) for entry in items)
        lines.append(f'"{section}": [\n{entries}]')
    return "{\n" + ",\n".join(lines) + "\n}\n"
