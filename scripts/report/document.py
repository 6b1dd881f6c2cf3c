"""What a report is made of. Every string here is plain text, which each format escapes."""
import re
from dataclasses import dataclass
from typing import Iterable, Sequence

COLOUR_COUNT = 7


@dataclass(frozen=True)
class Span:
    text: str
    style: str = ""  # code, strong, quiet, note (on a line of its own), or a verdict
    link: str = ""  # an anchor in this document
    tip: str = ""


Text = str | Span | Sequence[str | Span]


def spans(text: Text) -> list[Span]:
    parts = [text] if isinstance(text, (str, Span)) else text
    return [Span(part) if isinstance(part, str) else part for part in parts]


def plain(text: Text) -> str:
    return "".join(span.text for span in spans(text))


def code(text: str) -> Span:
    return Span(text, "code")


def count(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


MISSING = Span("–", "quiet", tip="not measured")


@dataclass(frozen=True)
class Axis:
    label: str
    scale: str = "linear"  # or log
    top: float | None = None
    bottom: float | None = None


@dataclass(frozen=True)
class Key:
    """A series, which has the same look in every plot."""
    name: str
    place: int
    colour: int
    dash: int


Keys = dict[str, Key]


def family_of(collector: str) -> str:
    """What its builds and modes have in common."""
    return re.split("[-:, ]", collector)[0]


def keys_for(names: Sequence[str]) -> Keys:
    """Where there are too few colours, a collector's builds and modes share one."""
    families = list(map(family_of, names))
    if len(names) <= COLOUR_COUNT or len(set(families)) > COLOUR_COUNT:
        looks = [(place % COLOUR_COUNT, place // COLOUR_COUNT) for place in range(len(names))]
    else:
        order = list(dict.fromkeys(families))
        looks = [(order.index(family), families[:place].count(family))
                 for place, family in enumerate(families)]
    return {name: Key(name, place, *looks[place]) for place, name in enumerate(names)}


@dataclass(frozen=True)
class Point:
    x: float
    y: float
    interval: tuple[float, float] | None = None


@dataclass(frozen=True)
class Curve:
    key: Key
    points: tuple[Point, ...]
    ticks: tuple[Point, ...] = ()
    facet: str = ""  # a panel has a small plot for each, all on the same scales


@dataclass(frozen=True)
class Curves:
    title: str
    x: Axis
    y: Axis
    curves: tuple[Curve, ...]


@dataclass(frozen=True)
class Bar:
    key: Key
    value: float | None
    note: str  # the value as text, or why there is none
    interval: tuple[float, float] | None = None


@dataclass(frozen=True)
class Bars:
    title: str
    x: Axis
    bars: tuple[Bar, ...]


Panel = Curves | Bars


@dataclass(frozen=True)
class Figure:
    name: str  # of its file
    caption: str
    panels: Sequence[Panel]

    @property
    def keys(self) -> tuple[Key, ...]:
        found = {curve.key: None for panel in self.panels if isinstance(panel, Curves)
                 for curve in panel.curves}
        return tuple(sorted(found, key=lambda key: key.place))


@dataclass(frozen=True)
class Heading:
    level: int
    text: str

    @property
    def anchor(self) -> str:
        return self.text.lower().replace(" ", "-")


@dataclass(frozen=True)
class Paragraph:
    text: Text
    is_warning: bool = False


@dataclass(frozen=True)
class Table:
    header: Sequence[Text]
    rows: Sequence[Sequence[Text]]
    alignment: str = ""  # l, c, r or t (a tally) for each column; the last letter repeats

    def aligned(self, column: int) -> str:
        return self.alignment[column:column + 1] or self.alignment[-1:] or "l"


@dataclass(frozen=True)
class Facts:
    rows: Sequence[tuple[str, Text]]
    is_verbatim: bool = False

    @property
    def in_columns(self) -> str:
        return "\n".join(f"{label:15} {plain(text)}" for label, text in self.rows)


@dataclass(frozen=True)
class Listing:
    text: str
    is_command: bool = False


@dataclass(frozen=True)
class Fold:
    summary: Text
    blocks: Sequence["Block"]
    anchor: str = ""
    is_open: bool = False
    is_bulky: bool = False  # printed only if the reader has opened it


Block = Heading | Paragraph | Table | Facts | Listing | Figure | Fold


def folded(blocks: Iterable[Block]) -> list[Block]:
    """Puts each subsection in a fold."""
    result: list[Block] = []
    inside: list[Block] | None = None
    for block in blocks:
        if isinstance(block, Heading):
            inside = [] if block.level > 2 else None
            result.append(block if inside is None
                          else Fold(Span(block.text, "strong"), inside, block.anchor))
        else:
            (result if inside is None else inside).append(block)
    return result
