"""What several audits found together, and the report's section on it."""
import re
from collections import Counter
from dataclasses import dataclass
from typing import Iterator, Sequence

from .defects import MOST_OPEN, cause_of, explanation, links, report
from .document import Block, Fold, Heading, Listing, Paragraph, Span, Table, Text, code, count
from .results import grouped
from .schema import Audit, Extension, Finding, NativeType
from .verdicts import mark


def verdict_of(finding: Finding) -> str:
    return "known" if finding.get("known") else "fail"


def told_once(findings: Sequence[Finding]) -> dict[str, Finding]:
    """By signature. One audit's list does not excuse what another found."""
    groups = grouped(findings, lambda each: each["signature"])
    return {signature: min(group, key=lambda each: each.get("known", False))
            for signature, group in sorted(groups.items())}


def joint_coverage(entries: Sequence[Extension]) -> Extension:
    """Of the audits that saw the most methods defined: the others' calls cannot be told apart."""
    most = max(each["methods_defined"] for each in entries)
    fullest = [each for each in entries if each["methods_defined"] == most]
    lists = [set(each["uncalled"]) for each in fullest if "uncalled" in each]
    uncalled = sorted(set.intersection(*lists)) if lists else []
    called = most - len(uncalled) if lists else max(each["methods_called"] for each in fullest)
    joint = fullest[0].copy()
    joint["methods_called"], joint["uncalled"] = called, uncalled
    return joint


@dataclass
class Audited:
    findings: dict[str, Finding]
    suspicions: dict[str, Finding]
    extensions: dict[str, Extension]
    types: list[NativeType]

    @staticmethod
    def by(audits: Sequence[Audit]) -> "Audited":
        findings = told_once([each for audit in audits for each in audit["findings"]])
        suspicions = told_once([each for audit in audits for each in audit.get("suspicions", [])
                                if each["signature"] not in findings])
        extensions = grouped((each for audit in audits for each in audit.get("extensions", [])),
                             lambda each: each["name"])
        types = grouped((each for audit in audits for each in audit.get("types", [])),
                        lambda each: (each["extension"], each["type"], each["protected"]))
        return Audited(
            findings, suspicions,
            {name: joint_coverage(entries) for name, entries in sorted(extensions.items())},
            [{"extension": extension, "type": name, "protected": is_protected,
              "objects": sum(each["objects"] for each in group)}
             for (extension, name, is_protected), group in sorted(types.items())])

    @property
    def used(self) -> list[str]:
        """An extension that was only loaded has no verdict."""
        found = {each.get("extension") for each in self.findings.values()}
        return [name for name, each in self.extensions.items()
                if each["methods_called"] or name in found]

    def having(self, verdict: str) -> list[Finding]:
        return [each for each in self.findings.values() if verdict_of(each) == verdict]

    def known_by_cause(self) -> dict[str, list[Finding]]:
        """By anchor."""
        groups = grouped(self.having("known"), lambda each: (
            each.get("extension"), cause_of(each) or each["signature"]))
        return {f"finding-{place}": group for place, group in enumerate(groups.values(), 1)}


def headline(audited: Audited) -> Iterator[tuple[str, Text]]:
    if audited.used or audited.findings:
        new = len(audited.having("fail"))
        yield "Audits", [Span(count(new, "unexpected finding"), "fail" if new else ""),
                         f", {len(audited.known_by_cause()):,} known and "
                         f"{len(audited.suspicions):,} suspected, in "
                         f"{count(len(audited.used), 'extension')}"]


def index(audited: Audited) -> Iterator[tuple[str, Text]]:
    """By kind, a link to each known defect. The method tells those of one extension apart."""
    firsts = {anchor: group[0] for anchor, group in audited.known_by_cause().items()}
    alike = Counter((each["kind"], library_of(each)) for each in firsts.values())

    def title(finding: Finding) -> str:
        method = re.split("[#.]", finding.get("stored_by", ""))[-1]
        is_alone = alike[finding["kind"], library_of(finding)] == 1
        return library_of(finding) + ("" if is_alone or not method else f" ({method})")
    parts: list[Span] = []
    for kind, anchors in grouped(firsts, lambda anchor: firsts[anchor]["kind"]).items():
        parts += [Span(f"{'; ' if parts else ''}{kind} in "),
                  *links([("known", title(firsts[anchor]), anchor) for anchor in anchors])]
    if parts:
        yield "Extensions", parts


def library_of(finding: Finding) -> str:
    return finding.get("extension", "an extension").partition("/")[0]


def fold(group: Sequence[Finding], verdict: str, anchor: str = "", is_open: bool = False) -> Fold:
    first, *others = group
    where = first.get("stored_by") or first.get("type")
    return Fold([mark(verdict), " ", Span(library_of(first), "strong"), ": ", first["kind"],
                 *([Span(" in "), code(where)] if where else [])],
                [*explanation(first), *report(first, first.get("replay", "")),
                 *(Paragraph(f"Also: {each['message']}") for each in others)], anchor, is_open)


def unexpected(audited: Audited) -> Iterator[Block]:
    if findings := audited.having("fail"):
        yield Heading(2, "Findings of audits")
    for place, each in enumerate(findings):
        yield fold([each], "fail", is_open=place < MOST_OPEN)


def coverage(audits: Sequence[Audit], audited: Audited) -> Iterator[Block]:
    yield Heading(3, "What was audited")
    for audit in audits:
        runtimes = (f"{each['name']} {each['version']}" for each in audit.get("runtimes", []))
        if about := "; ".join(filter(None, [audit.get("suite"), ", ".join(runtimes)])):
            yield Paragraph(about)
        yield Listing(audit.get("command", ""), is_command=True)
    types = grouped(audited.types, lambda each: each["extension"])
    if audited.extensions:
        yield Table(["Extension", "Methods called", "Methods defined", "Types seen"], [
            [name, f"{each['methods_called']:,}", f"{each['methods_defined']:,}",
             f"{len(types.get(name, [])):,}"] for name, each in audited.extensions.items()], "lr")
    for name, each in audited.extensions.items():
        if each["uncalled"]:
            yield Fold(["Not called in ", Span(name, "strong")],
                       [Listing("\n".join(each["uncalled"]))], is_bulky=True)


def advice(audited: Audited) -> Iterator[Block]:
    types = sorted((each for each in audited.types if not each["protected"]),
                   key=lambda each: -each["objects"])
    if types:
        yield Heading(3, "Types without write barriers")
        yield Paragraph("Their live objects slow every minor collection. This is advice, and no "
                        "finding.")
        yield Table(["Type", "Extension", "Objects"], [
            [each["type"], each["extension"], f"{each['objects']:,}"] for each in types], "llr")


def section(audits: Sequence[Audit], audited: Audited) -> Iterator[Block]:
    if not audits:
        return
    yield Heading(2, "Audits")
    yield Paragraph("An audit watches an ordinary run of a program for the barriers, marks and "
                    "updates that its native extensions leave out.")
    yield from (fold(group, "known", anchor) for anchor, group in audited.known_by_cause().items())
    if audited.suspicions:
        yield Heading(3, "Suspicions")
        yield Paragraph("These are not proven, so they fail nothing.")
        yield from (fold([each], "inconclusive") for each in audited.suspicions.values())
    yield from coverage(audits, audited)
    yield from advice(audited)
