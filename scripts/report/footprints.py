"""What each collector costs in RSS, as `run` measures it."""
from typing import Iterator

from .document import MISSING, Block, Heading, Paragraph, Span, Table, Text
from .results import Results, grouped
from .schema import Footprint
from .units import MIB

# The key, the heading, the scale and the format of each figure.
FIGURES = (("empty_rss_bytes", "Empty heap (MiB)", 1 / MIB, ",.1f"),
           ("object_bytes", "Each live object (bytes)", 1, ",.0f"),
           ("steady_rss_bytes", "Peak under steady garbage (MiB)", 1 / MIB, ",.1f"),
           ("returned", "Given back", 1, ".0%"))


def measured(results: Results) -> dict[str, Footprint]:
    return {name: each for name, each in results.footprints.items() if name not in results.planted}


def cells(footprint: Footprint) -> list[Text]:
    values = {key: value for key, value in footprint.items() if isinstance(value, (int, float))}
    return [format(values[key] * scale, form) if key in values else MISSING
            for key, _, scale, form in FIGURES]


def headline(results: Results) -> Iterator[tuple[str, Text]]:
    by_size = grouped(((name, each) for name, each in measured(results).items()
                       if "object_bytes" in each), lambda item: round(item[1]["object_bytes"]))
    if by_size:
        ends = [f"{size:,} bytes on {by_size[size][0][0]}"
                for size in sorted({min(by_size), max(by_size)})]
        yield "Memory", ["a live object with two references takes ",
                         Span(" to ".join(ends), link="memory")]


def section(results: Results) -> Iterator[Block]:
    groups = grouped(measured(results).items(), lambda item: item[1].get("objects", 0))
    if groups:
        yield Heading(2, "Memory")
    for objects, group in groups.items():
        garbage = max(each.get("garbage_bytes", 0) for _, each in group) / MIB
        yield Paragraph(
            f"The RSS of one worker with the collector's stock settings. It builds {objects:,} "
            "objects of two references and an id, and the second half gives the cost of each. "
            + (f"Beside them it makes {garbage:,.0f} MiB of garbage. " if garbage else "")
            + "It then drops everything and collects: what is given back is the share of its "
            "growth that goes at once. An object is of the adapter's usual shape, with all that "
            "the runtime adds to it. A dash means not measured.")
        yield Table(["Collector", *(heading for _, heading, _, _ in FIGURES)],
                    [[name, *cells(each)] for name, each in group], "lr")
