"""The whole report, surprises first."""
import shlex
from collections import Counter
from typing import Iterator

from . import audits, experiments, footprints, performance
from .conformance import Conformance
from .document import (Block, Facts, Fold, Heading, Listing, Paragraph, Span, Table, Text, code,
                       count, folded)
from .results import (OVER_A_BOUND, Results, benchmark_outcome, grouped, is_caught,
                      machine_facts, settings_of, work_name)
from .verdicts import shown_case, some_of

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


def verdict(results: Results, conformance: Conformance) -> Iterator[tuple[str, Text]]:
    if not (conformance.cases or conformance.searches):
        return
    defects = Counter(defect.verdict for defect in conformance.defects.by_key.values())
    calm = "" if defects["bound"] or any(results.problems()) else "pass"
    yield "Violations", [
        Span(f"{defects['fail']:,} unexpected", "fail" if defects["fail"] else calm),
        f" and {defects['known']:,} known, counted by cause"]
    if defects["bound"] or defects["known-bound"]:
        yield "Over a bound", [
            Span(f"{defects['bound']:,} unexpected", "bound" if defects["bound"] else ""),
            f" and {defects['known-bound']:,} known"]


def headline(results: Results, conformance: Conformance) -> Iterator[tuple[str, Text]]:
    yield from verdict(results, conformance)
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
    if conformance.judged_in("threads"):
        yield "Threads", conformance.family_headline("threads")
    if conformance.judged_in("compiled"):
        tiers = {tier for names in conformance.tiers().values() for tier in names}
        yield "Compiled code", [*conformance.family_headline("compiled"),
                                *([Span(" in "), Span(count(len(tiers), "tier"), link="tiers")]
                                  if tiers else [])]
    yield from audits.headline(audits.Audited.by(results.audits))
    yield from footprints.headline(results)
    if faulty := results.faults:
        caught = sum(map(is_caught, faulty.values()))
        yield "Seeded faults", (f"{caught} of {len(faulty)} caught; a fault that the suite was "
                                "written for is no evidence of its power")
    if results.benchmarks:
        collectors, works = map(set, zip(*results.benchmarks))
        yield "Measured", \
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


def provenance(results: Results) -> Paragraph:
    commits = sorted({each.get("commit", "") for each in results.sources} - {""})
    processors = dict.fromkeys(
        facts["cpu"] + "".join(f", {facts[key]}{unit}" for key, unit in (
            ("cores", " cores"), ("memory", ""), ("system", "")) if key in facts)
        for facts, _ in machines(results) if "cpu" in facts)
    at: list[str | Span] = [", at commit ", code(", ".join(commits))] if commits else []
    return Paragraph([runs_of(results), *at,
                      f", on {'; '.join(processors)}." if processors else "."])


def setup(results: Results) -> Iterator[Block]:
    yield Heading(2, "What was run")
    if lines := [shlex.join(["sweepcheck", *each["arguments"]])
                 for each in results.sources if "arguments" in each]:
        yield Fold("The commands", [Listing("\n".join(lines), is_command=True)], "commands")
    yield Fold("The collectors, with their versions and settings", list(collector_table(results)))
    yield Fold("The machine", [Facts([("commands", ", ".join(commands)), *facts.items()])
                               for facts, commands in machines(results)])


def findings(results: Results, conformance: Conformance) -> list[Block]:
    """The first screen."""
    known = [*conformance.defects.index(), *audits.index(audits.Audited.by(results.audits))]
    return [provenance(results), *(Paragraph(text, is_warning=True) for text in warnings(results)),
            Facts(list(headline(results, conformance))), *([Facts(known)] if known else []),
            *performance.headline(results)]


def outline(results: Results) -> list[Block]:
    conformance = Conformance(results)
    defects, audited = conformance.defects, audits.Audited.by(results.audits)
    return folded([
        *findings(results, conformance),
        *defects.section("fail"), *defects.section("bound"), *audits.unexpected(audited),
        *conformance.matrix(), *conformance.search_table(), *footprints.section(results),
        *performance.section(results), *experiments.section(results),
        *defects.section("known"), *defects.section("known-bound"),
        *audits.section(results.audits, audited), *conformance.faults(), *setup(results)])
