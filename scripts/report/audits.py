"""What several audits found together, and the report's section on it."""
from dataclasses import dataclass
from typing import Iterator, Sequence

from .conformance import mark
from .document import Block, Facts, Fold, Heading, Listing, Paragraph, Span, Table, Text, count
from .results import grouped, story_of
from .schema import Audit, Extension, Finding, NativeType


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


def headline(audited: Audited) -> Iterator[tuple[str, Text]]:
    if audited.used or audited.findings:
        new = len(audited.having("fail"))
        yield "Audits", [Span(count(new, "unexpected finding"), "fail" if new else ""),
                         f", {len(audited.having('known')):,} known and "
                         f"{len(audited.suspicions):,} suspected, in "
                         f"{count(len(audited.used), 'extension')}"]


def stories(title: str, findings: Sequence[Finding], verdict: str, tip: str) -> Iterator[Block]:
    if findings:
        yield Heading(2, title)
    for place, each in enumerate(findings):
        yield Fold([mark(verdict, tip=tip), " ", Span(each["kind"], "strong"), ": ",
                    each["message"]], [Facts(story_of(each), is_verbatim=True)],
                   is_open=verdict == "fail" and place < 3)


def coverage(audits: Sequence[Audit], audited: Audited) -> Iterator[Block]:
    yield Heading(2, "What was audited")
    yield Table(["Command", "Runtime"], [
        [Span(audit.get("command", ""), "code"),
         ", ".join(f"{each['name']} {each['version']}" for each in audit.get("runtimes", []))]
        for audit in audits])
    types = grouped(audited.types, lambda each: each["extension"])
    if audited.extensions:
        yield Table(["Extension", "Methods called", "Methods defined", "Types seen"], [
            [name, f"{each['methods_called']:,}", f"{each['methods_defined']:,}",
             f"{len(types.get(name, [])):,}"] for name, each in audited.extensions.items()], "lr")
    for name, each in audited.extensions.items():
        if each["uncalled"]:
            yield Fold(["Not called in ", Span(name, "strong")],
                       [Listing("\n".join(each["uncalled"]))])


def advice(audited: Audited) -> Iterator[Block]:
    types = sorted((each for each in audited.types if not each["protected"]),
                   key=lambda each: -each["objects"])
    if types:
        yield Heading(2, "Types without write barriers")
        yield Paragraph("Their live objects slow every minor collection. This is advice, and no "
                        "finding.")
        yield Table(["Type", "Extension", "Objects"], [
            [each["type"], each["extension"], f"{each['objects']:,}"] for each in types], "llr")


def section(audits: Sequence[Audit], audited: Audited) -> Iterator[Block]:
    yield from stories("Findings of audits", audited.having("fail"), "fail", "proven")
    yield from stories("Known findings", audited.having("known"), "known", "proven, and listed")
    yield from stories("Suspicions", list(audited.suspicions.values()), "inconclusive",
                       "not proven, so it fails nothing")
    if audits:
        yield from coverage(audits, audited)
    yield from advice(audited)
