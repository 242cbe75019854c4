"""The display list: what a page shows, in points from its lower left corner."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from itertools import count, groupby, pairwise
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from rlite.runtime.values import Array

POINTS_PER_INCH = 72.0
POINTS_PER_LWD = 0.75  # `lwd = 1` is 1/96 inch
LARGEST_SIZE = 1e5  # of a font or a line width; anything larger is not drawn
MANY_LABELS = 100  # of one look, which are then drawn together
_MANY_SEGMENTS = 50
Colour: TypeAlias = int  # 0xRRGGBBAA


class Pen(NamedTuple):
    """How a line is drawn. `dashes` are hex digits, on and off in turn; empty for a solid line."""

    colour: Colour
    lwd: float = 1.0
    dashes: str = ""
    end: str = "round"
    join: str = "round"
    mitre_limit: float = 10.0  # a mitre longer than so many line widths is cut off

    @property
    def width(self) -> float:
        return self.lwd * POINTS_PER_LWD

    def dash_lengths(self) -> list[float]:
        """In points. Round and square ends eat into the gaps, so the dashes are cut to suit."""
        if not self.dashes:
            return []
        unit = max(self.lwd, 1.0) * POINTS_PER_LWD
        overhang = 0 if self.end == "butt" else 1
        return [
            max((int(digit, 16) + (overhang if place % 2 else -overhang)) * unit, 0.01)
            for place, digit in enumerate(self.dashes)
        ]


class Font(NamedTuple):
    size: float  # in points
    face: int = 1  # plain, bold, italic, bold italic
    family: str = "sans"  # or "serif" or "mono"
    is_kerned: bool = True


class Box(NamedTuple):
    """A rectangle. As an item of a page it clips all that follows."""

    left: float
    right: float
    bottom: float
    top: float

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.top - self.bottom

    def span(self, axis: int) -> tuple[float, float]:
        return (self.bottom, self.top) if axis else (self.left, self.right)

    def part(self, fractions: Box) -> Box:
        left, bottom, width, height = self.left, self.bottom, self.width, self.height
        return Box(
            left + fractions.left * width,
            left + fractions.right * width,
            bottom + fractions.bottom * height,
            bottom + fractions.top * height,
        )


class Lines(NamedTuple):
    """Points joined in order; a coordinate that is not finite lifts the pen."""

    x: Array
    y: Array
    pen: Pen


class Shape(NamedTuple):
    """Closed outlines, parted by NaN and filled together."""

    x: Array
    y: Array
    fill: Colour
    pen: Pen | None
    even_odd: bool = False


class Polygons(NamedTuple):
    """A row of finite corners for each; `kinds` picks its fill and border from `looks`."""

    x: Array
    y: Array
    looks: list[tuple[Colour, Pen | None]]
    kinds: Array
    snaps: bool = True  # whether level and upright borders may move to whole pixels
    is_closed: bool = True  # or else they are lines, and have no fill

    def each(self) -> Iterator[Lines | Shape]:
        for x, y, kind in zip(self.x, self.y, self.kinds.tolist(), strict=True):
            fill, pen = self.looks[kind]
            yield Lines(x, y, pen) if pen and not self.is_closed else Shape(x, y, fill, pen)


class Tiles(NamedTuple):
    """A grid with edges `x` and `y`, and a colour for each cell: one row for each step in x."""

    x: Array
    y: Array
    fills: Array


class Text(NamedTuple):
    """One line of text that starts on its baseline at (x, y)."""

    x: float
    y: float
    text: str
    font: Font
    colour: Colour
    angle: float = 0.0


class Labels(NamedTuple):
    """Many lines of ASCII text that look alike, each starting at a finite point."""

    x: Array
    y: Array
    texts: list[str]
    font: Font
    colour: Colour
    angle: float

    def each(self) -> Iterator[Text]:
        for x, y, text in zip(self.x.tolist(), self.y.tolist(), self.texts, strict=True):
            yield Text(x, y, text, self.font, self.colour, self.angle)


Marker: TypeAlias = tuple[Lines | Shape | Text, ...]  # drawn about the origin


class Marks(NamedTuple):
    """Plotting symbols; `kinds` picks a marker for each point, or is None if there is just one."""

    x: Array
    y: Array
    markers: list[Marker]
    kinds: Array | None


class Picture(NamedTuple):
    """Rows of RGBA bytes, top first, turned by `angle` about the box's lower left corner."""

    pixels: Array
    box: Box
    angle: float
    smooth: bool


Item: TypeAlias = Box | Lines | Shape | Polygons | Tiles | Text | Labels | Marks | Picture


class Page:
    __slots__ = ("background", "height", "items", "width")

    def __init__(self, width: float, height: float, background: Colour, items: list[Item]) -> None:
        self.width, self.height, self.background, self.items = width, height, background, items


def _joined_marks(run: Sequence[Marks]) -> Marks:
    markers = {id(marks.markers[0]): marks.markers[0] for marks in run}
    numbers = dict(zip(markers, count()))
    kinds = [numbers[id(marks.markers[0])] for marks in run]
    x, y = (np.concatenate([marks[axis] for marks in run]) for axis in (0, 1))
    return Marks(x, y, list(markers.values()), np.array(kinds))


def _joined_segments(run: Sequence[Lines]) -> Sequence[Item]:
    xs, ys, pens = zip(*run, strict=True)
    x, y, numbers = np.array(xs), np.array(ys), dict(zip(dict.fromkeys(pens), count()))
    if not np.isfinite(x + y).all():
        return run
    kinds = np.array([numbers[pen] for pen in pens])
    return [Polygons(x, y, [(0, pen) for pen in numbers], kinds, is_closed=False)]


def _joining_key(item: Item) -> tuple[Any, ...]:
    """The same for neighbours that can be one item; it starts with their type."""
    if type(item) is Text and item.text.isascii() and item.text.isprintable():
        return Text, *item[3:]
    if type(item) is Lines and len(item.x) == 2:
        return Lines, *item.pen[1:]
    return (Marks,) if type(item) is Marks and len(item.x) == 1 else (None,)


def joined(items: list[Item], most: int) -> Iterator[Item]:
    """The items, with those that a loop added one at a time joined; points up to `most`."""
    for (kind, *look), group in groupby(items, _joining_key):
        run: Sequence[Any] = list(group)
        if kind is Marks and len(run) > 1:
            run = [_joined_marks(run[at : at + most]) for at in range(0, len(run), most)]
        elif kind is Lines and len(run) >= _MANY_SEGMENTS:
            run = _joined_segments(run)
        elif kind is Text and len(run) >= MANY_LABELS:
            x, y, texts, *_ = zip(*run, strict=True)
            run = [Labels(np.array(x), np.array(y), list(texts), *look)]
        yield from run


def unbroken_runs(x: Array, y: Array) -> list[slice]:
    """The stretches in which both coordinates are finite."""
    if len(x) and math.isfinite(x.dot(y)):
        return [slice(0, len(x))]
    gaps = np.flatnonzero(~np.isfinite(x + y)).tolist()
    return [slice(a + 1, b) for a, b in pairwise([-1, *gaps, len(x)]) if b > a + 1]
