"""Builds the figures of benchmarks and experiments, as small multiples."""
import re
from typing import Iterable, Sequence

from .document import Axis, Block, Curve, Curves, Figure, Key, Panel, Point
from .schema import Columns
from .units import unit_of


def series_keys(*names: str) -> list[Key]:
    return [Key(name, place, place, place) for place, name in enumerate(names)]


def points_of(table: Columns, x: str, y: str) -> tuple[Point, ...]:
    """In the units in which the two measures are shown."""
    x_scale, y_scale = unit_of(x)[1], unit_of(y)[1]
    return tuple(Point(across * x_scale, up * y_scale)
                 for across, up in zip(table.get(x, []), table.get(y, [])))


def multiples(title: str, x: Axis, y: Axis | str, drawn: Iterable[Curve]) -> list[Panel]:
    """One panel, or none if there is nothing to draw. Given only a label, `y` is logarithmic if
    the highest series would flatten the lowest."""
    kept = tuple(each for each in drawn if each.points)
    if not kept:
        return []
    if isinstance(y, str):
        peaks = [max(point.y for point in each.points) for each in kept]
        is_spread = 0 < min(peaks) * 10 < max(peaks)
        y = Axis(y, "log", bottom=max(min(point.y for each in kept for point in each.points),
                                      min(peaks) / 10)) if is_spread else Axis(y)
    return [Curves(title, x, y, kept)]


def figure(name: str, caption: str, panels: Sequence[Panel]) -> list[Block]:
    return [Figure(re.sub(r"[^A-Za-z0-9]+", "-", name)[:80], caption, panels)] if panels else []
