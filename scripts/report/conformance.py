"""The sections on verdicts: the matrix, threads and tiers, searches and seeded faults."""
import re
from collections import Counter
from typing import Iterator, Sequence

from .defects import Defects, story
from .document import Block, Fold, Heading, Paragraph, Span, Table, Text, code, count
from .results import (OVER_A_BOUND, Results, conclusive_share, grouped, identity, is_over_a_bound,
                      is_policy, reason_of, search_name, search_verdict, unexpected)
from .schema import Case, Search
from .units import number
from .verdicts import AS_POLICY, MEANINGS, SYMBOLS, joined, mark, shown, shown_case, some_of

NOT_RUN = Span("·", "quiet", tip="not run")


class Conformance:
    def __init__(self, results: Results) -> None:
        self.results = results
        self.cases = [case for case in results.cases.values()
                      if case["collector"] not in results.planted]
        self.searches = [search for search in results.searches.values()
                         if search["collector"] not in results.planted]
        self.collectors = results.in_order(case["collector"] for case in self.cases)
        self.defects = Defects(results, [*self.cases, *self.searches])

    def tally(self, cases: Sequence[Case]) -> list[Span]:
        groups = grouped(cases, shown_case)
        return joined([mark(verdict, str(len(groups[verdict])),
                            self.link_to(groups[verdict][0]))
                       for verdict in SYMBOLS if verdict in groups]) or [NOT_RUN]

    def link_to(self, case: Case) -> str:
        return self.defects.anchors.get((case["collector"], case["case"]), "")

    def cell(self, collector: str, name: str, notes: dict[str, int]) -> Span:
        """Adds the reason for a skip or a doubt to the notes, and gives its number."""
        case = self.results.cases.get((collector, name))
        if not case:
            return NOT_RUN
        reason = case.get("reason")
        note = notes.setdefault(f"{case['outcome']}: {reason}", len(notes) + 1) if reason else ""
        return mark(shown_case(case), str(note), self.link_to(case))

    def families(self) -> dict[str, list[Case]]:
        return dict(sorted(grouped(self.cases, family_of).items()))

    def overview(self) -> Iterator[Block]:
        """Collectors run down the side, where their long names do no harm."""
        if self.cases or self.searches:
            yield Heading(2, "Conformance")
        if not self.cases:
            return
        families = self.families()
        cells = grouped(self.cases, lambda case: (case["collector"], family_of(case)))
        yield Table(["Collector", *(Span(name, link=anchor_of(name)) for name in families)],
                    [[collector, *(self.tally(cells.get((collector, family), []))
                                   for family in families)] for collector in self.collectors],
                    "lt")
        used = set(map(shown_case, self.cases))
        legend = [part for verdict, meaning in MEANINGS.items()
                  if verdict in used or verdict not in AS_POLICY.values()
                  for part in (Span(", "), mark(verdict), Span(f"\N{NO-BREAK SPACE}{meaning}"))]
        yield Paragraph([Span("Cases in each family: "), *legend[1:], Span(".")])

    def family(self, family: str, cases: list[Case]) -> Fold:
        # Sorting puts a summary after the entries that lack one.
        names = dict(sorted((case["case"], case.get("summary", "")) for case in cases))
        notes: dict[str, int] = {}
        rows: list[list[Text]] = [
            [[code(name.removeprefix(family + "/")), " ", Span(summary, "note")],
             *(self.cell(collector, name, notes) for collector in self.collectors)]
            for name, summary in names.items()]
        reasons = [Table(["Note", "Why there is no verdict"],
                         [[str(note), reason] for reason, note in notes.items()])] if notes else []
        return Fold([Span(family, "strong"), f": {count(len(names), 'case')}"],
                    [Table(["Case", *self.collectors], rows, "lc"), *reasons], anchor_of(family),
                    is_bulky=True)

    def reasons(self, outcome: str, title: str) -> Iterator[Block]:
        cases = [case for case in self.cases if case["outcome"] == outcome]
        rows: list[list[Text]] = []
        for collector, own in grouped(cases, lambda case: case["collector"]).items():
            groups = grouped(own, lambda case: case.get("reason", ""))
            rows.append([collector, "; ".join(
                f"{reason} ({len(group) if outcome == 'skip' else names_of(group)})"
                for reason, group in sorted(groups.items(), key=lambda item: -len(item[1])))])
        if rows:
            yield Fold(title, [Table(["Collector", "Reasons, with their cases"], rows)],
                       f"why-{outcome}", is_bulky=True)

    def judged_in(self, family: str) -> list[Case]:
        return [case for case in self.cases
                if family_of(case) == family and case["outcome"] != "skip"]

    def family_headline(self, family: str) -> list[str | Span]:
        cases = self.judged_in(family)
        collectors = count(len({case["collector"] for case in cases}), "collector")
        return [Span(count(len({case["case"] for case in cases}), "case"), link=anchor_of(family)),
                f" on {collectors}: ", *self.tally(cases)]

    def tiers(self) -> dict[str, list[str]]:
        return {name: tiers for name in self.collectors if (tiers := self.results.tiers.get(name))}

    def tier_table(self) -> Iterator[Block]:
        cases = grouped(self.judged_in("compiled"), lambda case: case["collector"])
        if tiers := self.tiers():
            yield Fold("The tiers of compiled code", [
                Paragraph("A tier is an interpreter or a compiler, with barriers of its own. A "
                          "case counts only if each of its calls proved which tier it ran in."),
                Table(["Collector", "Tiers", "Cases of compiled code"],
                      [[name, ", ".join(names), self.tally(cases.get(name, []))]
                       for name, names in tiers.items()], "llt")], "tiers")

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
        yield from self.reasons("skip", "Why cases were skipped")
        yield from self.reasons("inconclusive", "Why cases were inconclusive")
        yield from self.tier_table()
        if self.cases:
            yield Fold("Every case, by family",
                       [self.family(*family) for family in self.families().items()], is_bulky=True)

    def search_row(self, search: Search) -> list[Text]:
        name, found = search_name(search), len(search["violations"])
        verdict = shown(search_verdict(search), is_over_a_bound(search))
        return [search["collector"], name,
                f"{search['programs']:,}" if "programs" in search else "", conclusive_share(search),
                f"{search['operations']:,}", f"{search['collections']:,}", number(search["cpu_s"]),
                mark(verdict, reason_of(search) if verdict == "inconclusive" else str(found),
                     self.defects.anchors.get((search["collector"], name), ""))]

    def search_table(self) -> Iterator[Block]:
        if self.searches:
            yield Fold("Searches: generated programs, held to the same rules as the cases", [
                Table(["Collector", "Search", "Programs", "Conclusive", "Operations",
                       "Collections", "CPU (s)", "Violations"],
                      list(map(self.search_row, self.searches)), "llr"),
                Table(["Collector", "Search", "What it covered"], [
                    [each["collector"], search_name(each),
                     some_of(each.get("coverage", "").splitlines(), "; ")]
                    for each in self.searches])], "searches", is_open=not self.cases)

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
        stories = []
        for collector, entries in faulty.items():
            if found := [(entry, each) for entry in entries for each in unexpected(entry)]:
                entry, shortest = min(found, key=lambda each: each[1].get("operations", 0))
                stories.append(Fold([Span(collector, "strong"), ": ", code(identity(shortest))],
                                    list(story(self.results, entry, shortest))))
        yield Fold("Each fault", [
            Table(["Fault", "Result", "Failed, of cases run", "Failing searches", "Seen as"],
                  [self.fault_row(*item) for item in faulty.items()], "llrl")])
        if stories:
            yield Fold("The shortest story of each fault", stories, is_bulky=True)


def names_of(cases: Sequence[Case]) -> str:
    return some_of([case["case"] for case in cases])


def anchor_of(family: str) -> str:
    return "family-" + re.sub(r"[^a-z0-9-]", "_", family)


def family_of(case: Case) -> str:
    """A replayed trace is named by its path, and has no family."""
    return "traces" if case["case"].endswith(".trace") else case["case"].partition("/")[0]
