"""Draws panels with matplotlib. Each is an SVG of its own, so that a page can reflow them."""
import io
import re
import warnings
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Sequence

import matplotlib  # type: ignore
from matplotlib import figure, ticker

from .document import Axis, Bars, Curve, Curves, Figure, Key, Panel
from .units import number

# Okabe and Ito's colours, less the yellow, which is faint on white. Each series also has a
# symbol, so none is told from another by colour alone.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
DASHES = ("-", (0, (5, 1.5)), (0, (1.2, 1.2)), (0, (5, 1.5, 1.2, 1.5)))
SYMBOLS = "os^DvPX<>*"
INK, FAINT = "#1f2328", "#656d76"

# In points.
WIDTH, CURVES_HEIGHT, ROW, LETTER = 330, 220, 13, 5.1
LONGEST_NAME = 26

matplotlib.rcdefaults()
matplotlib.rcParams.update({
    "svg.fonttype": "none", "svg.hashsalt": "sweepcheck", "font.size": 9,
    "axes.spines.top": False, "axes.spines.right": False, "axes.axisbelow": True,
    "axes.edgecolor": FAINT, "axes.linewidth": 0.6, "grid.color": "#e4e7eb", "text.color": INK,
    "axes.labelcolor": INK, "xtick.color": FAINT, "ytick.color": FAINT,
    "xtick.labelcolor": INK, "ytick.labelcolor": INK, "lines.linewidth": 1.3,
    "lines.markersize": 4, "path.simplify_threshold": 0.3,
})
# The viewer's fonts draw the text, so a glyph that matplotlib's font lacks does no harm.
warnings.filterwarnings("ignore", message="Glyph .* missing")


@dataclass(frozen=True)
class Picture:
    width: int
    height: int
    body: str

    @property
    def svg(self) -> str:
        return ('<svg xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink"'
                f' width="{self.width}pt" height="{self.height}pt"'
                f' viewBox="0 0 {self.width} {self.height}">\n{self.body}</svg>\n')


def literal(text: str, longest: int = LONGEST_NAME) -> str:
    if len(text) > longest:
        text = text[:longest // 3] + "…" + text[longest // 3 + 1 - longest:]
    return " ".join(text.split()).replace("$", r"\$")


def look_of(key: Key) -> dict[str, Any]:
    return {"color": COLOURS[key.colour], "linestyle": DASHES[key.dash % len(DASHES)],
            "marker": SYMBOLS[key.place % len(SYMBOLS)]}


def new_axes(title: str, height: int, left: float) -> Any:
    sheet = figure.Figure(figsize=(WIDTH / 72, height / 72))
    sheet.text(8 / WIDTH, 1 - 16 / height, literal(title, 52), weight="bold", size=9.5)
    return sheet.add_axes((left / WIDTH, 38 / height, 1 - (left + 16) / WIDTH, 1 - 64 / height))


def round_coordinates(attribute: re.Match[str]) -> str:
    return re.sub(r"(\.\d\d)\d+", r"\1", attribute[0]).replace(" \n", "")


def finish(sheet: Any) -> Picture:
    output = io.StringIO()
    sheet.savefig(output, format="svg", metadata={"Date": None})
    body = output.getvalue().partition("</metadata>")[2].rpartition("</svg>")[0]
    body = re.sub(r'<g id="[^"]*"', "<g", body)  # they would clash between panels
    body = re.sub(r"'DejaVu Sans'[^;\"]*", "'DejaVu Sans', Helvetica, Arial, sans-serif", body)
    body = re.sub(r"(?m)^ +", "", body)
    body = re.sub(r' (d|x|y)="[^"<>]*"(?=[^<>]*>)', round_coordinates, body)
    width, height = sheet.get_size_inches() * 72
    return Picture(round(width), round(height), body)


def set_axis(axes: Any, which: str, axis: Axis, lowest: float) -> None:
    line = getattr(axes, which + "axis")
    line.set_label_text(axis.label + ", log scale" * (axis.scale != "linear"))
    getattr(axes, f"set_{which}scale")(axis.scale, **{"linthresh": 1} if axis.scale == "symlog"
                                       else {})
    starts_at_zero = axis.scale != "log" and axis.bottom is None and lowest >= 0
    low, high = getattr(axes, f"set_{which}lim")(0 if starts_at_zero else axis.bottom, axis.top)
    if axis.scale == "linear" or high < low * 5:
        line.set_major_locator(ticker.MaxNLocator(5, steps=(1, 2, 2.5, 5, 10)))
    elif axis.scale == "log":
        line.set_major_locator(ticker.LogLocator(subs=(1, 2, 5) if high < low * 100 else (1,)))
    line.set_minor_locator(ticker.NullLocator())
    line.set_major_formatter(ticker.FuncFormatter(lambda value, _: f"{value:,.10g}"))
    line.grid(True)


def draw_curve(axes: Any, curve: Curve) -> None:
    look = look_of(curve.key)
    xs, ys = [point.x for point in curve.points], [point.y for point in curve.points]
    if curve.is_joined:
        axes.plot(xs, ys, color=look["color"], linestyle=look["linestyle"])
    # Each series starts its symbols elsewhere, so that equal curves both show.
    stride = len(xs) // 6 if len(xs) > 14 else 1
    marks = curve.points[curve.key.place * stride // 5 % stride::stride] \
        if curve.marks is None else curve.marks
    for points, marker, alpha in ((curve.ticks, "|", 0.45), (marks, look["marker"], 1)):
        if points:
            axes.plot([point.x for point in points], [point.y for point in points], alpha=alpha,
                      color=look["color"], marker=marker, linestyle="", markeredgewidth=0.6)
    intervals = [(point.x, *point.interval) for point in curve.points if point.interval]
    if intervals:
        axes.vlines(*zip(*intervals), color=look["color"], linewidth=1)


def draw_curves(panel: Curves) -> Picture:
    axes = new_axes(panel.title, CURVES_HEIGHT, 56)
    for curve in panel.curves:
        draw_curve(axes, curve)
    points = [point for curve in panel.curves for point in curve.points]
    set_axis(axes, "x", panel.x, min(point.x for point in points))
    set_axis(axes, "y", panel.y, min(point.y for point in points))
    return finish(axes.figure)


def draw_bars(panel: Bars) -> Picture:
    left = 14 + LETTER * max(len(literal(bar.key.name)) for bar in panel.bars)
    axes = new_axes(panel.title, 68 + ROW * len(panel.bars), left)
    top = max((bar.value or 0) + bar.margin for bar in panel.bars) or 1
    for row, bar in enumerate(panel.bars):
        # Plain text costs a fraction of what a tick does.
        axes.text(-0.02, row, literal(bar.key.name), ha="right", va="center", size=8.5,
                  transform=axes.get_yaxis_transform())
        axes.text((bar.value or 0) + bar.margin + top / 40, row,
                  bar.note if bar.value is None else number(bar.value),
                  va="center", size=8, color=FAINT)
        if bar.value is not None:
            colour = look_of(bar.key)["color"]
            axes.barh(row, bar.value, 0.7, color=FAINT if colour == "#000000" else colour)
        if bar.value is not None and bar.margin:
            axes.plot([bar.value - bar.margin, bar.value + bar.margin], [row, row], color="black",
                      linewidth=0.8, marker="|")
    axes.set(yticks=[], ylim=(len(panel.bars) - 0.4, -0.6))
    set_axis(axes, "x", Axis(panel.x.label, top=top * 1.2), 0)
    axes.xaxis.set_major_locator(ticker.MaxNLocator(4, steps=(1, 2, 2.5, 5, 10)))
    return finish(axes.figure)


@lru_cache(maxsize=None)
def draw_panel(panel: Panel) -> Picture:
    return draw_bars(panel) if isinstance(panel, Bars) else draw_curves(panel)


@lru_cache(maxsize=None)
def draw_key(key: Key) -> Picture:
    """One entry of a legend, half a panel wide."""
    sheet = figure.Figure(figsize=(WIDTH / 2 / 72, ROW / 72))
    sheet.add_artist(matplotlib.lines.Line2D([0.05, 0.125, 0.2], [0.5] * 3, markevery=[1],
                                             **look_of(key)))
    sheet.text(0.23, 0.27, literal(key.name), size=8.5)
    return finish(sheet)


def tile(pictures: Sequence[Picture], columns: int) -> Picture:
    parts, width, top = [], 0, 0
    for first in range(0, len(pictures), columns):
        row = pictures[first:first + columns]
        parts += [f'<g transform="translate({column * picture.width} {top})">{picture.body}</g>\n'
                  for column, picture in enumerate(row)]
        width = max(width, sum(picture.width for picture in row))
        top += max(picture.height for picture in row)
    return Picture(width, top, "".join(parts))


def draw_figure(whole: Figure) -> Picture:
    """All the panels and the legend, on white so that it reads on a dark page too."""
    panels, keys = list(map(draw_panel, whole.panels)), list(map(draw_key, whole.keys))
    if keys and len(panels) % 2:
        both = tile([*panels, tile([Picture(WIDTH, 2 * ROW, ""), tile(keys, 2)], 1)], 2)
    else:
        both = tile([tile(panels, 2), tile(keys, 4)], 1)
    return Picture(both.width, both.height + 6,
                   '<rect width="100%" height="100%" fill="#fff"/>\n' + both.body)
