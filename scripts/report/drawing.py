"""Draws panels as SVG. Each is a picture of its own, so that a page can reflow them.

A report has thousands of small plots, so coordinates are whole half-points and paths are shared.
"""
import html
import itertools
import math
from dataclasses import dataclass
from functools import lru_cache
from typing import Iterable, Iterator, Sequence

from .document import Axis, Bar, Bars, Curve, Curves, Figure, Key, Panel
from .results import grouped

# Okabe and Ito's colours, less the yellow, which is faint on white. Each series also has its own
# dashes, so none is told from another by colour alone.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#656d76")
DASHES = ("none", "7 4", "2 4", "9 4 2 4")
INK, FAINT, GRID = "#1f2328", "#656d76", "#dde1e6"

# In half-points.
WIDTH, MARGIN, TITLE, ROW, LETTER = 660, 16, 44, 24, 10
LONGEST_NAME = 26
GRAIN = 4  # of a dense curve, only the lowest and highest point in each such width is drawn

Spot = tuple[int, int]


@dataclass(frozen=True)
class Picture:
    width: int  # in points
    height: int
    body: str

    @property
    def svg(self) -> str:
        return (f'<svg xmlns="http://www.w3.org/2000/svg" width="{self.width}pt"'
                f' height="{self.height}pt" viewBox="0 0 {self.width} {self.height}">'
                f"{self.body}</svg>\n")


def picture(width: int, height: int, parts: Iterable[str]) -> Picture:
    """On white, so that it reads on a dark page too."""
    return Picture(width // 2, height // 2,
                   f'<g transform="scale(.5)" font-family="Helvetica,Arial,sans-serif" '
                   f'font-size="17" fill="{INK}"><path d="M0 0H{width}V{height}H0" fill="#fff"/>'
                   f'{"".join(parts)}</g>')


def shortened(words: str, longest: int) -> str:
    words = " ".join(words.split())
    if len(words) <= longest:
        return words
    return words[:longest // 3] + "…" + words[longest // 3 + 1 - longest:]


def text(x: int, y: int, words: str, longest: int = 70) -> str:
    return f'<text x="{x}" y="{y}">{html.escape(shortened(words, longest), quote=False)}</text>'


def group(attributes: str, parts: Iterable[str]) -> str:
    return f"<g {attributes}>{inside}</g>" if (inside := "".join(parts)) else ""


def stroke(colour: str, width: float, moves: Iterable[str], more: str = "") -> str:
    path = "".join(moves)
    return f'<path d="{path}" fill="none" stroke="{colour}" stroke-width="{width}"{more}/>' \
        if path else ""


def line_of(key: Key, moves: Iterable[str]) -> str:
    return stroke(COLOURS[key.colour], 2.4, moves, ' stroke-linejoin="round" '
                  f'stroke-dasharray="{DASHES[key.dash % len(DASHES)]}"')


def heading(title: str) -> str:
    return group('font-weight="bold" font-size="19"', [text(MARGIN, 28, title, 56)])


class Scale:
    """Where an axis's values lie along its length. Those beyond its ends are drawn at them."""

    def __init__(self, axis: Axis, values: Sequence[float], length: int, most_ticks: int) -> None:
        positive = [value for value in values if value > 0]
        self.is_log, self.length = axis.scale == "log" and bool(positive), length
        self.label = axis.label + ", log scale" * self.is_log
        self.low = axis.bottom if axis.bottom is not None else \
            min(positive) if self.is_log else min(0, *values)
        self.high = axis.top if axis.top is not None else max(values)
        if self.is_log:
            self.low = max(self.low, 1e-12)
            self.high = max(self.high, self.low * 10)
            self.ticks = self.powers(most_ticks)
        else:
            self.high = self.high if self.high > self.low + 1e-9 else self.low + max(
                1, abs(self.low))
            self.ticks = self.steps(most_ticks)

    def powers(self, most: int) -> list[float]:
        exponents = range(math.ceil(math.log10(self.low) - 1e-6),
                          math.floor(math.log10(self.high) + 1e-6) + 1)
        if len(exponents) < 2:  # one tick gives no scale
            self.low = 10.0 ** (exponents[0] - 1)
            return [self.low, self.low * 10]
        return [10.0 ** exponent for exponent in exponents[::math.ceil(len(exponents) / most)]]

    def steps(self, most: int) -> list[float]:
        span = self.high - self.low
        unit = 10.0 ** math.floor(math.log10(span / most))
        step = next(unit * each for each in (1, 2, 2.5, 5, 10, 20) if span / (unit * each) < most)
        return [step * index for index in range(math.ceil(self.low / step),
                                                math.floor(self.high / step + 1e-6) + 1)]

    def at(self, value: float) -> int:
        low, value, high = (math.log(each) if self.is_log else each for each in
                            (self.low, min(max(value, self.low), self.high), self.high))
        return round(self.length * (value - low) / (high - low))

    def marks(self) -> list[tuple[int, str]]:
        return [(self.at(tick), f"{tick:,.7g}") for tick in self.ticks]


# ---- Bars ----

def extent(bar: Bar) -> tuple[float, float]:
    value = bar.value or 0
    return bar.interval or (value, value)


def reach_of(bars: Sequence[Bar]) -> float:
    """Neither one outlier nor one wide interval may squash all the other bars."""
    *rest, longest = sorted(abs(bar.value or 0) for bar in bars)
    return 1.5 * (rest[-1] if len(rest) > 2 and 0 < 4 * rest[-1] < longest else longest)


def draw_bars(panel: Bars) -> Picture:
    left = MARGIN + 8 + LETTER * min(LONGEST_NAME, max(len(bar.key.name) for bar in panel.bars))
    bottom = TITLE + ROW * len(panel.bars)
    reach = reach_of(panel.bars)
    x = Scale(panel.x, [min(max(end, -reach), reach) for bar in panel.bars for end in extent(bar)],
              WIDTH - left - 90, 5)
    rows = [(TITLE + ROW * index + ROW // 2, bar) for index, bar in enumerate(panel.bars)]
    measured = [(y, bar) for y, bar in rows if bar.value is not None]
    return picture(WIDTH, bottom + 60, [
        heading(panel.title),
        stroke(GRID, 1, (f"M{left + at} {TITLE}V{bottom}" for at, _ in x.marks())),
        *(stroke(COLOURS[colour], 16, (f"M{left + x.at(0)} {y}H{left + x.at(bar.value or 0)}"
                                       for y, bar in found))
          for colour, found in grouped(measured, lambda row: row[1].key.colour).items()),
        stroke(INK, 2, (f"M{left + x.at(extent(bar)[0])} {y}H{left + x.at(extent(bar)[1])}"
                        for y, bar in measured)),
        group('text-anchor="end"',
              (text(left - 8, y + 6, bar.key.name, LONGEST_NAME) for y, bar in rows)),
        group(f'fill="{FAINT}"',
              (text(left + x.at(max(extent(bar)[1], 0)) + 6, y + 6,
                    "» " * ((bar.value or 0) > reach) + bar.note) for y, bar in rows)),
        group('text-anchor="middle"',
              [*(text(left + at, bottom + 20, label) for at, label in x.marks()),
               text(left + x.length // 2, bottom + 42, x.label)])])


# ---- Small multiples ----

def outline_of(spots: Sequence[Spot]) -> Iterator[Spot]:
    for _, near in itertools.groupby(spots, lambda spot: spot[0] // GRAIN):
        found = list(near)
        yield from sorted({min(found, key=lambda spot: spot[1]),
                           max(found, key=lambda spot: spot[1])}, key=found.index)


def path_through(spots: Sequence[Spot]) -> str:
    spots = [spots[0], *outline_of(spots[1:-1]), spots[-1]]
    steps = [(x - before[0], y - before[1]) for before, (x, y) in zip(spots, spots[1:])]
    path = "M{} {}".format(*spots[0])
    for is_level, run in itertools.groupby(steps, lambda step: step[1] == 0):
        path += f"h{sum(step[0] for step in run)}" if is_level \
            else "l" + " ".join(f"{across} {up}" for across, up in run).replace(" -", "-")
    return path


def draw_series(key: Key, placed: Sequence[tuple[Spot, Curve]], x: Scale, y: Scale) -> str:
    """The curves of one key, each with the origin of its facet."""
    lines, dots, whiskers = [], [], []
    for (left, bottom), curve in placed:
        spots = [(left + x.at(point.x), bottom - y.at(point.y)) for point in curve.points]
        lines.append(path_through(spots))
        if len(spots) == 1 or any(point.interval for point in curve.points):
            dots += [f"M{across} {up}h0" for across, up in spots]
        whiskers += [f"M{left + x.at(point.x)} {bottom - y.at(point.interval[0])}"
                     f"V{bottom - y.at(point.interval[1])}"
                     for point in curve.points if point.interval]
        whiskers += [f"M{left + x.at(tick.x)} {bottom}v6" for tick in curve.ticks]
    colour = COLOURS[key.colour]
    return (line_of(key, lines) + stroke(colour, 6, dots, ' stroke-linecap="round"')
            + stroke(colour, 1.4, whiskers))


def draw_curves(panel: Curves) -> Picture:
    facets = grouped(panel.curves, lambda each: each.facet)
    columns, height = (1, 220) if len(facets) == 1 else (2, 130) if len(facets) <= 4 else (3, 76)
    left, gap, above = 66, 22, 34
    pitch = (WIDTH - left) // columns
    points = [point for curve in panel.curves for point in curve.points]
    x = Scale(panel.x, [point.x for point in points], pitch - gap, 3 if columns == 3 else 5)
    y = Scale(panel.y, [point.y * share for point in points for share in (1, 1.08)], height,
              3 if columns == 3 else 5)
    origins = [(left + index % columns * pitch,
                TITLE + 16 + (index // columns + 1) * (height + above))
               for index in range(len(facets))]
    end = origins[-1][1]
    placed = [(origin, curve) for origin, curves in zip(origins, facets.values())
              for curve in curves]
    return picture(WIDTH, end + 62, [
        heading(panel.title), group(f'fill="{FAINT}"', [text(MARGIN, TITLE + 8, y.label)]),
        stroke(GRID, 1, ("".join([*(f"M{across} {up - at}h{x.length}" for at, _ in y.marks()),
                                  *(f"M{across + at} {up}v{-height}" for at, _ in x.marks())])
                         for across, up in origins)),
        *(draw_series(key, found, x, y)
          for key, found in grouped(placed, lambda each: each[1].key).items()),
        group('font-size="16"', (text(across, up - height - 7, name, pitch // LETTER)
                                 for (across, up), name in zip(origins, facets))),
        group(f'text-anchor="end" font-size="15" fill="{FAINT}"',
              (text(left - 6, up - at + 5, label)
               for _, up in origins[::columns] for at, label in y.marks())),
        group(f'text-anchor="middle" font-size="15" fill="{FAINT}"',
              (text(across + at, up + 22, label)
               for across, up in origins[-columns:] for at, label in x.marks()
               if at or across == left)),
        group(f'text-anchor="middle" fill="{FAINT}"',
              [text((left + WIDTH) // 2, end + 46, x.label)])])


# ---- Whole figures ----

@lru_cache(maxsize=None)
def draw_panel(panel: Panel) -> Picture:
    return draw_bars(panel) if isinstance(panel, Bars) else draw_curves(panel)


@lru_cache(maxsize=None)
def draw_key(key: Key) -> Picture:
    """One entry of a legend, half a panel wide."""
    return picture(WIDTH // 2, ROW + 2, [line_of(key, [f"M{MARGIN} 13h44"]),
                                         text(MARGIN + 54, 19, key.name, LONGEST_NAME)])


def tile(pictures: Sequence[Picture], columns: int) -> Picture:
    parts, width, top = [], 0, 0
    for first in range(0, len(pictures), columns):
        row = pictures[first:first + columns]
        parts += [f'<g transform="translate({column * each.width} {top})">{each.body}</g>\n'
                  for column, each in enumerate(row)]
        width = max(width, sum(each.width for each in row))
        top += max(each.height for each in row)
    return Picture(width, top, "".join(parts))


def draw_figure(whole: Figure) -> Picture:
    """All the panels and the legend."""
    both = tile([tile(list(map(draw_panel, whole.panels)), 2),
                 tile(list(map(draw_key, whole.keys)), 4)], 1)
    return Picture(both.width, both.height + 6,
                   '<rect width="100%" height="100%" fill="#fff"/>\n' + both.body)
