"""The section on the three classic experiments."""
from typing import Callable, Iterator

from .conformance import mark
from .document import (MISSING, Axis, Block, Curve, Fold, Heading, Keys, Panel, Paragraph, Point,
                       Span, Table, Text)
from .performance import curves, figure, points_of, scaled_curves, table_of
from .results import Results, grouped
from .schema import Experiment
from .units import MIB, number

STACKS = {"heap": "On the heap", "carved": "Carved from the machine stack",
          "registered": "Registered"}
# Variants that stand beside the collector's usual one, as a series of their own.
EXTRAS = {"string-and-time": "String and Time", "cairo": "Cairo"}


def name_of(entry: Experiment) -> str:
    extra = EXTRAS.get(entry["variant"])
    return f"{entry['collector']}, {extra}" if extra else entry["collector"]


def rise(value: int | None) -> Text:
    return MISSING if value is None else f"{value:+,}"


def unprotected(keys: Keys, entries: list[Experiment]) -> Iterator[Block]:
    yield Paragraph("An object without a write barrier must be scanned by every minor collection "
                    "once something old holds it. An old array takes 100 protected objects, and "
                    "then 100 unprotected ones. The table gives the rise in remembered "
                    "unprotected objects.")
    yield Table(["Collector", "After 100 protected", "After 100 unprotected"],
                [[name_of(entry), rise(entry.get("remembered_after_protected")),
                  rise(entry.get("remembered_after_unprotected"))] for entry in entries], "lr")
    drawn = [Curve(keys[name_of(entry)], tuple(
        Point(point.x * 100, point.y)
        for point in points_of(entry.get("minors", {}), "unprotected_share", "minor_s")))
        for entry in entries]
    yield from figure("unprotected-objects",
                      "The median minor collection, as more of the old objects lack a barrier.",
                      scaled_curves("The cost of a minor collection", "Unprotected objects (%)",
                                    "Minor collection (ms)", drawn))


def stack_finding(entry: Experiment) -> Text:
    finding = entry.get("finding", "")
    if finding == "lost" and "lost" in entry and "objects" in entry:
        finding = f"lost {entry['lost']:,} of {entry['objects']:,}"
    return mark("pass", finding) if finding == "correct" else Span(finding, "strong")


def coroutine_stacks(_: Keys, entries: list[Experiment]) -> Iterator[Block]:
    yield Paragraph("Coroutines keep objects on their own stacks while another one collects. "
                    "A loss or a crash on a stack that was never registered is the program's "
                    "fault, not the collector's.")
    yield Table(["Collector", "Stacks", "Result", "What happened"],
                [[entry["collector"], STACKS.get(entry["variant"], entry["variant"]),
                  stack_finding(entry), entry.get("detail", "")] for entry in entries])


def external_panels(keys: Keys, entries: list[Experiment], title: str, measure: str) -> list[Panel]:
    """Unreported beside reported, on one scale."""
    drawn = [(entry["variant"] != "unreported",
              Curve(keys[name_of(entry)],
                    points_of(entry.get("checkpoints", {}), "iteration", measure)))
             for entry in entries]
    heights = [point.y for _, curve in drawn for point in curve.points] or [0]
    y = Axis(title, "log", max(heights) * 1.5, min(heights) / 1.5) if min(heights) > 0 \
        else Axis(title, "symlog", max(heights) * 1.5 + 1, -0.2)
    return [panel for side, words in ((False, "not reported"), (True, "reported"))
            for panel in curves(f"{title.partition(' ')[0]}, bytes {words}", Axis("Objects made"),
                                y, (curve for is_reported, curve in drawn if is_reported == side))]


def external_memory(keys: Keys, entries: list[Experiment]) -> Iterator[Block]:
    yield Paragraph("Short-lived objects each own a 600 × 600 × 4-byte buffer outside the heap. "
                    "A collector that is not told of those bytes sees little reason to run.")
    yield from figure("external-memory", "RSS and collections as the objects are made, without "
                      "and with reporting their buffers to the collector.",
                      external_panels(keys, entries, "RSS (MiB)", "rss_bytes")
                      + external_panels(keys, entries, "Collections", "collections"))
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


KINDS: dict[str, tuple[str, Callable[[Keys, list[Experiment]], Iterator[Block]]]] = {
    "unprotected": ("Unprotected objects", unprotected),
    "coroutine-stacks": ("Coroutine stacks", coroutine_stacks),
    "external-memory": ("External memory", external_memory),
}


def section(results: Results, keys: Keys) -> Iterator[Block]:
    found = grouped(results.experiments.values(), lambda entry: entry["experiment"])
    if found:
        yield Heading(2, "Experiments")
    for name, entries in found.items():
        title, tell = KINDS.get(name, (name, None))
        yield Heading(3, title)
        if tell and (ran := [entry for entry in entries if entry["outcome"] == "pass"]):
            yield from tell(keys, ran)
        if bridged := {f"{entry['collector']} ({entry['bridge']})": None
                       for entry in entries if "bridge" in entry}:
            yield Paragraph(f"Driven from C, through a foreign interface: {', '.join(bridged)}.")
        if rest := [entry for entry in entries if entry["outcome"] != "pass"]:
            yield Fold("What gave no result, and why", [Table(
                ["Collector", "Variant", "Outcome", "Reason"],
                [[entry["collector"], entry["variant"], entry["outcome"], entry.get("reason", "")]
                 for entry in rest])])
