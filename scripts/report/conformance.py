"""The sections on verdicts: the matrix, searches, violations and seeded faults."""
from collections import Counter
from dataclasses import dataclass
from itertools import islice
from typing import Iterator, Sequence

from .document import (Block, Facts, Fold, Heading, Listing, Paragraph, Span, Table, Text, code,
                       count)
from .loading import clean
from .results import (OVER_A_BOUND, Results, case_verdict, conclusive_share, grouped, identity,
                      is_over_a_bound, is_policy, reason_of, search_name, search_verdict,
                      story_of, unexpected)
from .schema import Case, Search, Violation
from .units import number

SYMBOLS = {"pass": "✓", "fail": "✗", "bound": "◆", "known": "▲", "known-bound": "△",
           "inconclusive": "?", "skip": "○"}
MEANINGS = {"pass": "passed", "fail": "failed",
            "bound": f"{OVER_A_BOUND} (a failure, though a matter of policy)",
            "known": "failed in a known way", "known-bound": f"{OVER_A_BOUND} in a known way",
            "inconclusive": "inconclusive (the hazard did not arise)",
            "skip": "skipped (the collector lacks the feature)"}
AS_POLICY = {"fail": "bound", "known": "known-bound"}
HEADINGS = {"fail": "Unexpected violations", "bound": "Over a bound", "known": "Known failures",
            "known-bound": "Known to be over a bound"}
NOT_RUN = Span("·", "quiet", tip="not run")
LONGEST_TRACE, MOST_NAMED = 40, 12


def mark(verdict: str, text: str = "", link: str = "", tip: str = "") -> Span:
    return Span(f"{SYMBOLS[verdict]} {text}".strip(), verdict, link, tip or MEANINGS[verdict])


def shown(verdict: str, is_bound: bool) -> str:
    return AS_POLICY.get(verdict, verdict) if is_bound else verdict


def shown_case(case: Case) -> str:
    return shown(case_verdict(case), is_over_a_bound(case))


def shown_violation(violation: Violation) -> str:
    return shown("known" if violation.get("known") else "fail", is_policy(violation))


def spaced(parts: Sequence[Span]) -> list[Span]:
    return [each for part in parts for each in (Span(" "), part)][1:]


def some_of(names: Sequence[str], gap: str = ", ") -> str:
    more = f" and {len(names) - MOST_NAMED} more" if len(names) > MOST_NAMED else ""
    return gap.join(names[:MOST_NAMED]) + more


@dataclass
class Bug:
    """The violations that share a story."""
    collector: str
    violation: Violation
    places: list[str]
    anchor: str


class Conformance:
    def __init__(self, results: Results) -> None:
        self.results = results
        self.cases = [case for case in results.cases.values()
                      if case["collector"] not in results.planted]
        self.searches = [search for search in results.searches.values()
                         if search["collector"] not in results.planted]
        self.collectors = results.in_order(case["collector"] for case in self.cases)
        self.bugs: dict[tuple[str, ...], Bug] = {}
        self.anchors: dict[tuple[str, str], str] = {}
        for case in self.cases:
            self.note_bugs(case, case["case"])
        for search in self.searches:
            self.note_bugs(search, search_name(search))

    def note_bugs(self, entry: Case | Search, place: str) -> None:
        collector = entry["collector"]
        for violation in sorted(entry["violations"],
                                key=lambda each: (each.get("known", False), is_policy(each))):
            key = (collector, shown_violation(violation), identity(violation),
                   repr((violation["message"], story_of(violation))))
            bug = self.bugs.setdefault(
                key, Bug(collector, violation, [], f"violation-{len(self.bugs) + 1}"))
            bug.places.append(place)
            self.anchors.setdefault((collector, place), bug.anchor)

    def story(self, violation: Violation) -> Iterator[Block]:
        yield Paragraph(Span(violation["message"], "strong"))
        yield Facts(story_of(violation), is_verbatim=True)
        if trace := self.results.traces.get(violation.get("trace", "")):
            with trace.open(encoding="utf-8-sig", errors="replace") as file:
                lines = list(islice(iter(lambda: file.readline(500), ""), LONGEST_TRACE + 1))
            if len(lines) > LONGEST_TRACE:
                yield Paragraph(["The trace is too long to show: ", code(violation["trace"])])
            else:
                yield Listing(clean("".join(lines)).rstrip())

    def violations(self, verdict: str) -> Iterator[Block]:
        bugs = [bug for bug in self.bugs.values() if shown_violation(bug.violation) == verdict]
        if bugs:
            yield Heading(2, HEADINGS[verdict])
        if bugs and verdict in AS_POLICY.values():
            yield Paragraph("The collector used more memory than the suite allows. How much is "
                            "too much is a matter of policy: no object was harmed.")
        for place, bug in enumerate(bugs):
            more = f" and {len(bug.places) - 1} more" if len(bug.places) > 1 else ""
            summary: Text = [
                mark(verdict), " ", Span(bug.collector, "strong"), ": ",
                code(identity(bug.violation)), f" in {bug.places[0]}{more}"]
            places = [Paragraph(f"Seen in {', '.join(bug.places)}.")] if more else []
            yield Fold(summary, [*self.story(bug.violation), *places], bug.anchor,
                       is_open=verdict in ("fail", "bound") and place < 3)

    def tally(self, cases: Sequence[Case]) -> Text:
        groups = grouped(cases, shown_case)
        return spaced([mark(verdict, str(len(groups[verdict])),
                            self.link_to(groups[verdict][0]))
                       for verdict in SYMBOLS if verdict in groups]) or NOT_RUN

    def link_to(self, case: Case) -> str:
        return self.anchors.get((case["collector"], case["case"]), "")

    def cell(self, collector: str, name: str) -> Span:
        case = self.results.cases.get((collector, name))
        if not case:
            return NOT_RUN
        tip = case.get("reason") or count(case.get("variants", 0), "variant")
        outcome = OVER_A_BOUND if is_over_a_bound(case) else case["outcome"]
        return mark(shown_case(case), link=self.link_to(case), tip=f"{outcome}: {tip}")

    def families(self) -> dict[str, list[Case]]:
        return dict(sorted(grouped(self.cases, family_of).items()))

    def overview(self) -> Iterator[Block]:
        """Collectors run down the side, where their long names do no harm."""
        if not self.cases:
            return
        families = self.families()
        cells = grouped(self.cases, lambda case: (case["collector"], family_of(case)))
        yield Heading(2, "Conformance")
        yield Table(["Collector", *families],
                    [[collector, *(self.tally(cells.get((collector, family), []))
                                   for family in families)] for collector in self.collectors],
                    "lt")
        used = set(map(shown_case, self.cases))
        legend = [part for verdict, meaning in MEANINGS.items()
                  if verdict in used or verdict not in AS_POLICY.values()
                  for part in (Span(", "), mark(verdict), Span(f"\N{NO-BREAK SPACE}{meaning}"))]
        yield Paragraph([Span("Cases in each family: "), *legend[1:], Span(".")])

    def family(self, family: str, cases: list[Case]) -> Fold:
        names = dict(sorted((case["case"], case.get("summary", "")) for case in cases))
        rows = [[Span(name.removeprefix(family + "/"), "code", tip=summary),
                 *(self.cell(collector, name) for collector in self.collectors)]
                for name, summary in names.items()]
        headings = [name.replace(":mode=", " ") for name in self.collectors]  # so that they wrap
        return Fold([Span(family, "strong"), f": {count(len(names), 'case')}"],
                    [Table(["Case", *headings], rows, "lc")])

    def reasons(self, outcome: str, title: str) -> Iterator[Block]:
        cases = [case for case in self.cases if case["outcome"] == outcome]
        groups = grouped(cases, lambda case: (case["collector"], case.get("reason", "")))
        if cases:
            yield Fold(title, [Table(["Collector", "Reason", "Cases"], [
                [*key, some_of([case["case"] for case in group]) if outcome != "skip"
                 else str(len(group))] for key, group in groups.items()])])

    def unsteady(self) -> Iterator[Block]:
        rows = [[case["collector"], case["case"],
                 ", ".join(f"{runs} {outcome}" for outcome, runs in case["outcomes"].items())]
                for case in self.cases if len(case.get("outcomes", {})) > 1]
        if rows:
            yield Paragraph("These outcomes differed between runs. The matrix shows the worst.")
            yield Table(["Collector", "Case", "Runs"], rows)

    def matrix(self) -> Iterator[Block]:
        yield from self.overview()
        yield from self.unsteady()
        yield from (self.family(*family) for family in self.families().items())
        yield from self.reasons("inconclusive", "Why cases were inconclusive")
        yield from self.reasons("skip", "Why cases were skipped")

    def search_row(self, search: Search) -> list[Text]:
        name, found = search_name(search), len(search["violations"])
        verdict = shown(search_verdict(search), is_over_a_bound(search))
        return [search["collector"], name,
                f"{search['programs']:,}" if "programs" in search else "", conclusive_share(search),
                f"{search['operations']:,}", f"{search['collections']:,}", number(search["cpu_s"]),
                mark(verdict, reason_of(search) if verdict == "inconclusive" else str(found),
                     self.anchors.get((search["collector"], name), ""))]

    def search_table(self) -> Iterator[Block]:
        if self.searches:
            yield Heading(2, "Searches")
            yield Paragraph("Generated programs, held to the same rules as the cases.")
            yield Table(["Collector", "Search", "Programs", "Conclusive", "Operations",
                         "Collections", "CPU (s)", "Violations"],
                        list(map(self.search_row, self.searches)), "llr")
            yield Fold("What each search covered", [Table(["Collector", "Search", "Programs"], [
                [each["collector"], search_name(each),
                 some_of(each.get("coverage", "").splitlines(), "; ")] for each in self.searches])])

    def fault_row(self, collector: str, entries: list[Case | Search]) -> list[Text]:
        failed = Counter(entry.get("search", "cases") for entry in entries if unexpected(entry))
        cases = sum("case" in entry for entry in entries)
        searches = [str(name) for name in failed if name != "cases"]
        kinds = Counter(OVER_A_BOUND if is_policy(each) else each["kind"]
                        for entry in entries for each in unexpected(entry))
        return [code(collector),
                mark("pass", "caught") if kinds else mark("fail", "missed"),
                f"{failed['cases']} of {cases}" if cases else "not run",
                ", ".join(searches) or ("none" if cases < len(entries) else "not run"),
                ", ".join(kind for kind, _ in kinds.most_common())]

    def faults(self) -> Iterator[Block]:
        faulty = self.results.faults
        if not faulty:
            return
        yield Heading(2, "Faults caught")
        yield Paragraph("Each fault is a bug put into a collector on purpose, to test the suite. "
                        "Here a violation is the right outcome.")
        yield Table(["Fault", "Result", "Failed, of cases run", "Failing searches", "Seen as"],
                    [self.fault_row(*item) for item in faulty.items()], "llrl")
        stories = []
        for collector, entries in faulty.items():
            if violations := [each for entry in entries for each in unexpected(entry)]:
                shortest = min(violations, key=lambda each: each.get("operations", 0))
                stories.append(Fold([Span(collector, "strong"), ": ", code(identity(shortest))],
                                    list(self.story(shortest))))
        if stories:
            yield Fold("The shortest story of each fault", stories)


def family_of(case: Case) -> str:
    """A replayed trace is named by its path, and has no family."""
    return "traces" if case["case"].endswith(".trace") else case["case"].partition("/")[0]
