"""Violations grouped by their cause, and the story of each."""
from dataclasses import dataclass, field
from itertools import islice
from typing import Iterable, Iterator, Sequence, cast

from .document import Block, Facts, Fold, Heading, Listing, Paragraph, Span, Text, code, count
from .loading import clean
from .results import Results, grouped, identity, is_policy, search_name, story_of
from .schema import Case, Search, Violation
from .verdicts import AS_POLICY, joined, mark, shown_violation, some_of

HEADINGS = {"fail": "Unexpected violations", "bound": "Over a bound", "known": "Known defects",
            "known-bound": "Known to be over a bound"}
LONGEST_TRACE, MOST_OPEN = 80, 3


def cause_of(violation: Violation) -> str:
    """Empty unless it is known. Several entries of a list may be for one program's defect."""
    cause = violation.get("program") or violation.get("known_reason", "")
    return cause if violation.get("known") else ""


def explanation(violation: Violation) -> Iterator[Block]:
    if text := violation.get("explanation"):
        yield Paragraph(text)
    if program := violation.get("program"):
        yield Paragraph([code(program), " shows it without sweepcheck."])


def report(violation: Violation, command: str) -> Iterator[Block]:
    """The command stands alone, where it is easily copied."""
    yield Paragraph(Span(violation["message"], "strong"))
    yield Facts([line for line in story_of(violation) if line[0] != "repeat with"],
                is_verbatim=True)
    if command:
        yield Paragraph("Repeat with:")
        yield Listing(command, is_command=True)


def trace(results: Results, violation: Violation) -> Iterator[Block]:
    if not (path := results.traces.get(violation.get("trace", ""))):
        return
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        lines = list(islice(iter(lambda: file.readline(500), ""), LONGEST_TRACE + 1))
    is_minimal = violation.get("shrinking", {}).get("minimal")
    size = f", {count(violation['operations'], 'operation')}" if "operations" in violation else ""
    yield Paragraph(["The trace ", code(violation["trace"]), size,
                     ", of which none can go" if is_minimal else "",
                     ", begins:" if len(lines) > LONGEST_TRACE else ":"])
    shown = lines if len(lines) <= LONGEST_TRACE else lines[:LONGEST_TRACE // 4]
    yield Listing(clean("".join(shown)).rstrip())


def story(results: Results, entry: Case | Search, violation: Violation) -> Iterator[Block]:
    yield from explanation(violation)
    yield from report(violation, results.repeat_command(entry, violation))
    yield from trace(results, violation)


def place_of(entry: Case | Search) -> str:
    return cast(Case, entry)["case"] if "case" in entry else search_name(cast(Search, entry))


@dataclass
class Defect:
    """The known violations that share a cause, or the others that share a story."""
    collector: str  # of a known one, without its options
    verdict: str
    anchor: str
    sightings: list[tuple[Case | Search, Violation]] = field(default_factory=list)

    @property
    def reasons(self) -> list[str]:
        return list(dict.fromkeys(violation["known_reason"] for _, violation in self.sightings
                                  if cause_of(violation) and "known_reason" in violation))

    @property
    def title(self) -> str:
        first, *others = self.reasons or [identity(self.sightings[0][1])]
        return first + (f" (and {len(others)} like it)" if others else "")

    def summary(self) -> Text:
        places = list(dict.fromkeys(place_of(entry) for entry, _ in self.sightings))
        start = [mark(self.verdict), Span(" "), Span(self.collector, "strong"), Span(": ")]
        if self.reasons:
            return [*start, self.title, " ",
                    Span(f"({count(len(self.sightings), 'sighting')})", "quiet")]
        more = f" and {len(places) - 1} more" if len(places) > 1 else ""
        return [*start, code(self.title), f" in {places[0]}{more}"]

    def blocks(self, results: Results) -> Iterator[Block]:
        yield from story(results, *min(self.sightings, key=lambda each: (
            each[1].get("trace") not in results.traces, each[1].get("operations", 0))))
        if len(self.sightings) == 1 and not self.reasons:
            return
        rows: list[tuple[str, Text]] = [
            (f"Seen on {collector} {results.versions.get(collector, '')}".rstrip(),
             some_of(list(dict.fromkeys(place_of(entry) for entry, _ in group))))
            for collector, group in grouped(self.sightings, lambda e: e[0]["collector"]).items()]
        signatures = list(dict.fromkeys(identity(violation) for _, violation in self.sightings))
        rows += [(label, some_of(texts, "; ")) for label, texts in (
            ("Seen as", signatures), ("Listed as", self.reasons)) if len(texts) > 1]
        yield Facts(rows)


class Defects:
    def __init__(self, results: Results, entries: Iterable[Case | Search]) -> None:
        self.results = results
        self.by_key: dict[tuple[str, ...], Defect] = {}
        self.anchors: dict[tuple[str, str], str] = {}  # by collector and place
        for entry in entries:
            for violation in sorted(entry["violations"],
                                    key=lambda each: (each.get("known", False), is_policy(each))):
                self.add(entry, violation)

    def add(self, entry: Case | Search, violation: Violation) -> None:
        cause, verdict = cause_of(violation), shown_violation(violation)
        collector = entry["collector"].partition(":")[0] if cause else entry["collector"]
        likeness = cause or repr((identity(violation), violation["message"], story_of(violation)))
        defect = self.by_key.setdefault((collector, verdict, likeness), Defect(
            collector, verdict, f"violation-{len(self.by_key) + 1}"))
        defect.sightings.append((entry, violation))
        self.anchors.setdefault((entry["collector"], place_of(entry)), defect.anchor)

    def having(self, *verdicts: str) -> list[Defect]:
        return [defect for defect in self.by_key.values() if defect.verdict in verdicts]

    def known_by_collector(self, *verdicts: str) -> dict[str, list[Defect]]:
        return grouped(self.having(*verdicts), lambda defect: defect.collector)

    def index(self) -> Iterator[tuple[str, Text]]:
        """A line for each collector, with a link to each of its known defects."""
        for collector, defects in self.known_by_collector("known", "known-bound").items():
            yield collector, links([(each.verdict, each.title, each.anchor) for each in defects])

    def section(self, verdict: str) -> Iterator[Block]:
        defects = [each for group in self.known_by_collector(verdict).values() for each in group]
        if defects:
            yield Heading(2, HEADINGS[verdict])
        if defects and verdict in AS_POLICY.values():
            yield Paragraph("The collector used more memory than the suite allows. How much is "
                            "too much is a matter of policy: no object was harmed.")
        for place, defect in enumerate(defects):
            yield Fold(defect.summary(), list(defect.blocks(self.results)), defect.anchor,
                       is_open=not verdict.startswith("known") and place < MOST_OPEN)


def links(defects: Sequence[tuple[str, str, str]]) -> list[Span]:
    """From the verdict, title and anchor of each."""
    return joined([Span(f"{mark(verdict).text}\N{NO-BREAK SPACE}{title}", link=anchor)
                   for verdict, title, anchor in defects], " · ")
