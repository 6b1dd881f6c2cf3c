"""The section on the three classic experiments."""
from typing import Callable, Iterator

from .document import (MISSING, Axis, Block, Curve, Fold, Heading, Panel, Paragraph, Point, Span,
                       Table, Text)
from .performance import table_of
from .plots import figure, multiples, points_of, series_keys
from .results import Results, grouped
from .schema import Experiment
from .units import MIB, number
from .verdicts import mark

STACKS = {"heap": "On the heap", "carved": "Carved from the machine stack",
          "registered": "Registered"}
# Variants that stand beside the collector's usual one, in a plot of their own.
EXTRAS = {"string-and-time": "String and Time", "cairo": "Cairo"}
MINOR, = series_keys("Median minor")
REPORTED, UNREPORTED = series_keys("Bytes reported", "Bytes not reported")


def name_of(entry: Experiment) -> str:
    extra = EXTRAS.get(entry["variant"])
    return f"{entry['collector']}, {extra}" if extra else entry["collector"]


def rise(value: int | None) -> Text:
    return MISSING if value is None else f"{value:+,}"


def unprotected(entries: list[Experiment]) -> Iterator[Block]:
    yield Paragraph("An object without a write barrier must be scanned by every minor collection "
                    "once something old holds it. An old array takes 100 protected objects, and "
                    "then 100 unprotected ones. The table gives the rise in remembered "
                    "unprotected objects.")
    yield Table(["Collector", "After 100 protected", "After 100 unprotected"],
                [[name_of(entry), rise(entry.get("remembered_after_protected")),
                  rise(entry.get("remembered_after_unprotected"))] for entry in entries], "lr")
    drawn = [Curve(MINOR, tuple(
        Point(point.x * 100, point.y)
        for point in points_of(entry.get("minors", {}), "unprotected_share", "minor_s")),
        facet=name_of(entry)) for entry in entries]
    yield from figure("unprotected-objects",
                      "The median minor collection, as more of the old objects lack a barrier.",
                      multiples("The cost of a minor collection", Axis("Unprotected objects (%)"),
                                "Minor collection (ms)", drawn))


def stack_finding(entry: Experiment) -> Text:
    finding = entry.get("finding", "")
    if finding == "lost" and "lost" in entry and "objects" in entry:
        finding = f"lost {entry['lost']:,} of {entry['objects']:,}"
    return mark("pass", finding) if finding == "correct" else Span(finding, "strong")


def coroutine_stacks(entries: list[Experiment]) -> Iterator[Block]:
    yield Paragraph("Coroutines keep objects on their own stacks while another one collects. "
                    "A loss or a crash on a stack that was never registered is the program's "
                    "fault, not the collector's.")
    yield Table(["Collector", "Stacks", "Result", "What happened"],
                [[entry["collector"], STACKS.get(entry["variant"], entry["variant"]),
                  stack_finding(entry), entry.get("detail", "")] for entry in entries])


def external_panel(entries: list[Experiment], title: str, label: str, measure: str) -> list[Panel]:
    return multiples(title, Axis("Objects made"), label, (
        Curve(UNREPORTED if entry["variant"] == "unreported" else REPORTED,
              points_of(entry.get("checkpoints", {}), "iteration", measure), facet=name_of(entry))
        for entry in entries))


def external_memory(entries: list[Experiment]) -> Iterator[Block]:
    yield Paragraph("Short-lived objects each own a 600 × 600 × 4-byte buffer outside the heap. "
                    "A collector that is not told of those bytes sees little reason to run.")
    yield from figure("external-memory", "RSS and collections as the objects are made, without "
                      "and with reporting their buffers to the collector.",
                      external_panel(entries, "Memory", "RSS (MiB)", "rss_bytes")
                      + external_panel(entries, "Collections", "So far", "collections"))
    cells: dict[str, dict[str, Text]] = {}
    for entry in entries:
        side = "not reported" if entry["variant"] == "unreported" else "reported"
        row = cells.setdefault(name_of(entry), {})
        if "peak_rss_bytes" in entry:
            row[f"Peak RSS, {side} (MiB)"] = number(entry["peak_rss_bytes"] / MIB)
        if "collections" in entry:
            row[f"Collections, {side}"] = f"{entry['collections']:,}"
    yield from table_of(cells, (heading.format(side)
                                for heading in ("Peak RSS, {} (MiB)", "Collections, {}")
                                for side in ("not reported", "reported")))


KINDS: dict[str, tuple[str, Callable[[list[Experiment]], Iterator[Block]]]] = {
    "unprotected": ("Unprotected objects", unprotected),
    "coroutine-stacks": ("Coroutine stacks", coroutine_stacks),
    "external-memory": ("External memory", external_memory),
}


def experiment(name: str, entries: list[Experiment]) -> Fold:
    title, tell = KINDS.get(name, (name, None))
    ran = [entry for entry in entries if entry["outcome"] == "pass"]
    blocks = list(tell(ran)) if tell and ran else []
    if bridged := {f"{entry['collector']} ({entry['bridge']})": None
                   for entry in entries if "bridge" in entry}:
        blocks.append(Paragraph(
            f"Driven from C, through a foreign interface: {', '.join(bridged)}."))
    if rest := [entry for entry in entries if entry["outcome"] != "pass"]:
        blocks.append(Fold("What gave no result, and why", [Table(
            ["Collector", "Variant", "Outcome", "Reason"],
            [[entry["collector"], entry["variant"], entry["outcome"], entry.get("reason", "")]
             for entry in rest])]))
    return Fold(title, blocks)


def section(results: Results) -> Iterator[Block]:
    found = grouped(results.experiments.values(), lambda entry: entry["experiment"])
    if found:
        yield Heading(2, "Experiments")
    yield from (experiment(*item) for item in found.items())
