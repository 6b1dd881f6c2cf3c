"""The whole report, surprises first."""
import shlex
from collections import Counter
from typing import Iterator

from . import audits, experiments, performance
from .conformance import Conformance, shown_case, shown_violation, some_of
from .document import (Block, Facts, Fold, Heading, Keys, Listing, Paragraph, Span, Table, Text,
                       count, keys_for)
from .results import (OVER_A_BOUND, Results, benchmark_outcome, grouped, is_caught,
                      machine_facts, settings_of, work_name)

TITLE = "sweepcheck report"
PROBLEMS = {"error": "Error: {}", "displaced": "Displaced: {}", "untested": "Untested: {}",
            "incomplete": "A run stopped early, so these results are incomplete.",
            "stale": "Stale known failure: {}"}


def machines(results: Results) -> list[tuple[dict[str, str], list[str]]]:
    """Each distinct machine, with the commands that ran on it."""
    groups = grouped(results.sources, lambda source: tuple(
        machine_facts(source.get("machine", {})).items()))
    return [(dict(facts), sorted({source.get("command", "run") for source in sources}))
            for facts, sources in groups.items()]


def warnings(results: Results) -> Iterator[str]:
    yield from (PROBLEMS[kind].format(message) for kind, message in results.problems())
    failed = [f"{work_name(entry)} on {entry['collector']}"
              for entry in results.benchmarks.values() if benchmark_outcome(entry) == "fail"]
    failed += [f"{entry['experiment']} on {entry['collector']}"
               for entry in results.experiments.values() if entry["outcome"] == "fail"]
    if failed:
        yield f"These failed, and so give no figure: {some_of(failed)}."
    if missed := [name for name, entries in results.faults.items() if not is_caught(entries)]:
        yield f"These seeded faults were missed: {some_of(missed)}."
    if sum(bool({"bench", "experiment"} & set(commands)) for _, commands in machines(results)) > 1:
        yield "The measurements come from different machines, and may not be comparable."


def headline(results: Results, conformance: Conformance) -> Iterator[tuple[str, Text]]:
    if cases := conformance.cases:
        verdicts = Counter(map(shown_case, cases))
        bounds = verdicts["bound"] + verdicts["known-bound"]
        yield "Cases", (
            f"{len({case['case'] for case in cases}):,} on "
            f"{count(len(conformance.collectors), 'collector')}, in "
            f"{count(sum(case.get('variants', 0) for case in cases), 'variant')}: "
            f"{verdicts['pass']:,} passed, {verdicts['fail'] + verdicts['known']:,} failed "
            f"({verdicts['known']:,} known), "
            + (f"{bounds:,} {OVER_A_BOUND} ({verdicts['known-bound']:,} known), " if bounds else "")
            + f"{verdicts['inconclusive']:,} inconclusive, {verdicts['skip']:,} skipped")
    if searches := conformance.searches:
        counted = [each for each in searches if "conclusive" in each and "programs" in each]
        share = (f"; {sum(each['conclusive'] for each in counted):,} of "
                 f"{count(sum(each['programs'] for each in counted), 'program')} conclusive")
        yield "Searches", (f"{count(sum(each['operations'] for each in searches), 'operation')}, "
                           f"{count(sum(each['collections'] for each in searches), 'collection')}"
                           + (share if counted else ""))
    if cases or searches:
        bugs = Counter(shown_violation(bug.violation) for bug in conformance.bugs.values())
        calm = "" if bugs["bound"] or any(results.problems()) else "pass"
        yield "Violations", [Span(f"{bugs['fail']:,} unexpected", "fail" if bugs["fail"] else calm),
                             f" and {bugs['known']:,} known"]
        if bugs["bound"] or bugs["known-bound"]:
            yield "Over a bound", [
                Span(f"{bugs['bound']:,} unexpected", "bound" if bugs["bound"] else ""),
                f" and {bugs['known-bound']:,} known"]
    if faulty := results.faults:
        caught = sum(map(is_caught, faulty.values()))
        yield "Seeded faults", (f"{caught} of {len(faulty)} caught; a fault that the suite was "
                                "written for is no evidence of its power")
    if results.benchmarks:
        collectors, works = map(set, zip(*results.benchmarks))
        yield "Benchmarks", \
            f"{count(len(works), 'workload')} on {count(len(collectors), 'collector')}"


def collector_table(results: Results) -> Iterator[Block]:
    names = [name for name in results.versions if name not in results.planted]
    extras = {"Environment": [settings_of(results.environments.get(name, {})) for name in names],
              "Controls": [", ".join(map(" ".join, sorted(results.controls.get(name, {}).items())))
                           for name in names]}
    columns = {"Collector": names, "Version": [results.versions[name] for name in names],
               **{heading: cells for heading, cells in extras.items() if any(cells)}}
    if names:
        yield Table(list(columns), list(zip(*columns.values())))
    if "Controls" in columns:
        yield Paragraph("A control leaves out one kind of barrier on purpose. Where its loss was "
                        "unseen, the cases that depend on it can show nothing.")


def runs_of(results: Results) -> str:
    versions = sorted({source["version"] for source in results.sources if "version" in source})
    days = sorted({source["started"][:10] for source in results.sources if "started" in source})
    when = " on " + " to ".join(dict.fromkeys((days[0], days[-1]))) if days else ""
    return (f"{count(len(results.sources), 'run')} of sweepcheck "
            f"{', '.join(versions)}".rstrip() + when)


def setup(results: Results) -> Iterator[Block]:
    yield Heading(2, "Setup")
    yield Paragraph(runs_of(results) + ".")
    for facts, commands in machines(results):
        yield Facts([("commands", ", ".join(commands)), *facts.items()])
    yield from collector_table(results)
    if lines := [shlex.join(each["arguments"]) for each in results.sources if "arguments" in each]:
        yield Fold("The commands", [Listing("\n".join(lines))])


def keys_of(results: Results) -> Keys:
    measured = results.in_order(key[0] for key in (*results.benchmarks, *results.experiments))
    return keys_for(list(dict.fromkeys(
        [*measured, *map(experiments.name_of, results.experiments.values())])))


def outline(results: Results) -> list[Block]:
    conformance, keys = Conformance(results), keys_of(results)
    audited = audits.Audited.by(results.audits)
    return [*(Paragraph(text, is_warning=True) for text in warnings(results)),
            Facts([*headline(results, conformance), *audits.headline(audited)]),
            *conformance.violations("fail"), *conformance.violations("bound"),
            *audits.section(results.audits, audited),
            *conformance.matrix(), *conformance.search_table(),
            *conformance.violations("known"), *conformance.violations("known-bound"),
            *conformance.faults(), *experiments.section(results, keys),
            *performance.section(results, keys), *setup(results)]
