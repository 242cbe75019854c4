"""Lines, symbols and filled shapes, from user coordinates to the display list.

A list of colours, pens or other settings is recycled along the things drawn.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from itertools import cycle, islice
from typing import Any, NamedTuple, TypeVar

import numpy as np

from rlite.graphics.canvas import Canvas, Style, recorded
from rlite.graphics.colours import TRANSPARENT, is_visible, rgba_bytes
from rlite.graphics.display import (
    LARGEST_SIZE,
    POINTS_PER_INCH,
    Box,
    Colour,
    Font,
    Item,
    Lines,
    Marks,
    Pen,
    Picture,
    Polygons,
    Shape,
    Tiles,
    unbroken_runs,
)
from rlite.graphics.markers import is_polygon, marker, marker_polygons
from rlite.graphics.metrics import font_family
from rlite.runtime.values import Array

T = TypeVar("T")
_DASHES = {
    "solid": "", "dashed": "44", "dotted": "13", "dotdash": "1343", "longdash": "73",
    "twodash": "2262",
}  # fmt: skip
LINE_TYPES = ("blank", *_DASHES)
_MAX_HATCH_LINES = 5000
_USES_OF_A_MARKER = 16  # on average; with fewer, each symbol is drawn as a polygon of its own
_MANY_ROWS = 8  # of polygons, which are then one item
_MANY_SIZES = 100
_SIZE_STEP = 0.04  # points; symbols closer in size differ by under 0.01 in radius, and are shared


class Paint(NamedTuple):
    """How a shape is filled and outlined. With a `density`, lines per inch stand for the fill."""

    fill: Colour
    pen: Pen | None
    density: float = math.nan
    angle: float = 45.0
    hatch: Pen | None = None


class Symbols(NamedTuple):
    pch: Sequence[int | None]
    cex: Sequence[float]
    col: Sequence[Colour]
    bg: Sequence[Colour]
    lwd: Sequence[float]


def make_pen(style: Style, colour: Colour, lty: str, lwd: float) -> Pen | None:
    """None for a line that would not show."""
    if lty == "blank" or not 0 <= lwd <= LARGEST_SIZE or not is_visible(colour):
        return None
    return Pen(colour, lwd, _DASHES.get(lty, lty), style["lend"], style["ljoin"], style["lmitre"])


def recycled(count: int, *settings: Sequence[Any]) -> Iterator[tuple[Any, ...]]:
    return islice(zip(*map(cycle, settings), strict=False), count)


def strung(*columns: Array) -> Array:
    """The first of each column, a NaN, the second of each, a NaN ..."""
    stride = len(columns) + 1
    values = np.empty(len(columns[0]) * stride)
    values[stride - 1 :: stride] = np.nan
    for place, column in enumerate(columns):
        values[place::stride] = column
    return values


def _with_pens(xs: Sequence[Array], ys: Sequence[Array], pens: Sequence[Pen | None]) -> list[Item]:
    """One short line for each row of the columns `xs` and `ys`."""
    if len(pens) == 1:
        return [Lines(strung(*xs), strung(*ys), pens[0])] if pens[0] else []
    x, y = np.transpose(xs), np.transpose(ys)
    if len(x) < _MANY_ROWS or not np.isfinite(x + y).all():
        return [Lines(a, b, pen) for a, b, pen in zip(x, y, cycle(pens), strict=False) if pen]
    looks, kinds = numbered_rows(len(x), [TRANSPARENT], pens)
    return [Polygons(x, y, looks, kinds, is_closed=False)]


@recorded
def draw_lines(canvas: Canvas, x: Array, y: Array, pen: Pen | None, style: Style) -> None:
    items = [Lines(canvas.to_points(x, 0), canvas.to_points(y, 1), pen)] if pen else []
    canvas.add(items, style["xpd"])


@recorded
def draw_broken_lines(canvas: Canvas, x: Array, y: Array, pen: Pen | None, style: Style) -> None:
    """Lines that stop short of each point, to leave room for a symbol."""
    x, y = canvas.to_points(x, 0), canvas.to_points(y, 1)
    dx, dy = np.diff(x), np.diff(y)
    share = 0.5 * style["cex"] * canvas.character_height / np.hypot(dx, dy)
    share[share >= 0.5] = np.nan
    xs, ys = (x[:-1] + share * dx, x[1:] - share * dx), (y[:-1] + share * dy, y[1:] - share * dy)
    canvas.add(_with_pens(xs, ys, [pen]), style["xpd"])


@recorded
def draw_segments(
    canvas: Canvas, ends: Sequence[Array], pens: Sequence[Pen | None], style: Style
) -> None:
    """`ends` are x0, y0, x1 and y1."""
    x0, y0, x1, y1 = (canvas.to_points(end, place % 2) for place, end in enumerate(ends))
    canvas.add(_with_pens((x0, x1), (y0, y1), pens), style["xpd"])


@recorded
def draw_rules(
    canvas: Canvas, at: Array, axis: int, pens: Sequence[Pen | None], style: Style
) -> None:
    """Lines right across the page, through these places on an axis."""
    places = canvas.to_points(at, axis)
    across = [np.full(len(at), end) for end in canvas.region(style["xpd"]).span(1 - axis)]
    xs, ys = (across, [places] * 2) if axis else ([places] * 2, across)
    canvas.add(_with_pens(xs, ys, pens), style["xpd"])


@recorded
def draw_sloped_line(
    canvas: Canvas, intercept: float, slope: float, untf: bool, pen: Pen | None, style: Style
) -> None:
    """On a log axis the line is straight in the logarithms, unless `untf`."""
    ends = canvas.region(style["xpd"]).span(0)
    across = np.linspace(*ends, 101) if untf else np.array(ends)
    heights = []
    for place in across:
        x = canvas.from_points(place, 0)
        y = intercept + slope * (np.log10(x) if canvas.is_log(0) and not untf else x)
        heights.append(canvas.to_points(np.power(10, y) if canvas.is_log(1) and not untf else y, 1))
    canvas.add([Lines(across, np.array(heights), pen)] if pen else [], style["xpd"])


class Heads(NamedTuple):
    inches: float
    angle: float
    code: int  # 1 at the start, 2 at the end, 3 at both


@recorded
def draw_arrows(
    canvas: Canvas, ends: Sequence[Array], heads: Heads, pens: Sequence[Pen | None], style: Style
) -> int:
    """Gives how many arrows were too short to have a direction."""
    x0, y0, x1, y1 = (canvas.to_points(end, place % 2) for place, end in enumerate(ends))
    start, end = x0 + 1j * y0, x1 + 1j * y1
    is_short = np.abs(end - start) < POINTS_PER_INCH / 1000
    items = _with_pens((x0, x1), (y0, y1), pens)
    turn = np.exp(1j * math.radians(heads.angle))
    for code, tip, tail in ((1, start, end), (2, end, start)):
        if heads.code & code and heads.inches:
            barb = (tail - tip) / np.where(is_short, np.nan, np.abs(tail - tip))
            barb *= heads.inches * POINTS_PER_INCH
            corners = (tip + barb * turn, tip, tip + barb / turn)
            items += _with_pens([c.real for c in corners], [c.imag for c in corners], pens)
    canvas.add(items, style["xpd"])
    return int(is_short.sum()) if heads.code and heads.inches else 0


def numbered_rows(count: int, *settings: Sequence[Any]) -> tuple[list[Any], Array]:
    """The distinct rows of recycled settings, and which of them each of `count` things has."""
    numbers: dict[tuple[Any, ...], int] = {}
    period = min(count, math.lcm(*map(len, settings)))
    kinds = [numbers.setdefault(row, len(numbers)) for row in recycled(period, *settings)]
    return list(numbers), np.array(kinds * -(-count // (period or 1)), np.intp)[:count]


def _symbol_pen(colour: Colour, lwd: float, style: Style) -> Pen:
    return Pen(colour, lwd, "", style["lend"], style["ljoin"], style["lmitre"])


def _symbol_item(x: Array, y: Array, symbols: Symbols, style: Style) -> Item:
    size, family = style["cex"] * style["ps"], font_family(style["family"])
    looks, kinds = [next(zip(*symbols, strict=True))], None
    if max(map(len, symbols)) > 1:
        if len(symbols.cex) > _MANY_SIZES and size:
            steps = np.round(np.multiply(symbols.cex, size / _SIZE_STEP))
            symbols = symbols._replace(cex=(steps * (_SIZE_STEP / size)).tolist())
        looks, kinds = numbered_rows(len(x), *symbols)
    is_varied = len(looks) > max(_MANY_SIZES, len(x) / _USES_OF_A_MARKER)
    if is_varied and len(symbols.pch) == 1 and is_polygon(symbols.pch[0]):
        inks, kinds = numbered_rows(len(x), symbols.col, symbols.lwd, symbols.bg)
        pens = [(_symbol_pen(col, lwd, style), bg) for col, lwd, bg in inks]
        sizes = size * np.resize(symbols.cex, len(x))
        return marker_polygons(symbols.pch[0], x, y, sizes, pens, kinds)
    markers = [
        marker(pch, Font(size * cex, style["font"], family), _symbol_pen(col, lwd, style), bg)
        for pch, cex, col, bg, lwd in looks
    ]
    return Marks(x, y, markers, kinds)


@recorded
def draw_points(canvas: Canvas, x: Array, y: Array, symbols: Symbols, style: Style) -> None:
    x, y = canvas.to_points(x, 0), canvas.to_points(y, 1)
    canvas.add([_symbol_item(x, y, symbols, style)] if len(x) else [], style["xpd"])


def _hatching(x: Array, y: Array, paint: Paint, clip: Box) -> list[Item]:
    """Parallel lines across the inside of a polygon."""
    turn, gap = np.exp(1j * math.radians(paint.angle)), POINTS_PER_INCH / paint.density
    start = (x + 1j * y) / turn  # turned so that the lines are level
    end = np.roll(start, -1)
    reach = math.hypot(clip.right, clip.top)
    low, high = max(start.imag.min(), -reach), min(start.imag.max(), reach)
    crossings = []
    for level in np.arange(math.ceil(low / gap), high / gap)[:_MAX_HATCH_LINES] * gap:
        cut = (start.imag <= level) != (end.imag <= level)
        share = (level - start.imag[cut]) / (end.imag[cut] - start.imag[cut])
        crossings.append(np.sort((start[cut] + share * (end[cut] - start[cut])).real) + 1j * level)
    ends = np.concatenate([np.empty(0), *crossings]) * turn
    xs, ys = (ends.real[0::2], ends.real[1::2]), (ends.imag[0::2], ends.imag[1::2])
    return _with_pens(xs, ys, [paint.hatch])


def _painted(canvas: Canvas, x: Array, y: Array, paint: Paint, even_odd: bool) -> list[Item]:
    if not paint.density >= 0:
        return [Shape(x, y, paint.fill, paint.pen, even_odd)]
    lines = _hatching(x, y, paint, canvas.whole) if paint.density else []
    return [*lines, Shape(x, y, TRANSPARENT, paint.pen)]


def _numbered_paints(count: int, paints: Sequence[Paint]) -> tuple[Sequence[Paint], Array]:
    if len(paints) < _MANY_ROWS:
        return paints, np.arange(count) % len(paints)
    looks, kinds = numbered_rows(count, paints)
    return [paint for (paint,) in looks], kinds


def _painted_rows(
    canvas: Canvas, x: Array, y: Array, paints: Sequence[Paint], kinds: Array
) -> list[Item]:
    if len(x) >= _MANY_ROWS and not any(paint.density >= 0 for paint in paints):
        return [Polygons(x, y, [(paint.fill, paint.pen) for paint in paints], kinds)]
    items: list[Item] = []
    for row, kind in enumerate(kinds.tolist()):
        items += _painted(canvas, x[row], y[row], paints[kind], False)
    return items


@recorded
def draw_polygons(
    canvas: Canvas, x: Array, y: Array, paints: Sequence[Paint], even_odd: bool, style: Style
) -> None:
    """Each stretch between missing values is a polygon."""
    x, y = canvas.to_points(x, 0), canvas.to_points(y, 1)
    runs = unbroken_runs(x, y)
    items: list[Item] = []
    if len(runs) >= _MANY_ROWS and not even_odd and len({r.stop - r.start for r in runs}) == 1:
        x, y = (each[np.isfinite(x + y)].reshape(len(runs), -1) for each in (x, y))
        items = _painted_rows(canvas, x, y, *_numbered_paints(len(runs), paints))
    else:
        for run, paint in zip(runs, cycle(paints), strict=False):
            items += _painted(canvas, x[run], y[run], paint, even_odd)
    canvas.add(items, style["xpd"])


@recorded
def draw_path(
    canvas: Canvas, x: Array, y: Array, paint: Paint, even_odd: bool, style: Style
) -> None:
    """One shape of several outlines, so that it may have holes."""
    x, y = canvas.to_points(x, 0), canvas.to_points(y, 1)
    canvas.add([Shape(x, y, paint.fill, paint.pen, even_odd)], style["xpd"])


@recorded
def draw_polygon_rows(
    canvas: Canvas, x: Array, y: Array, paints: Sequence[Paint], kinds: Array, style: Style
) -> None:
    """A row of corners for each polygon, and its number among `paints`."""
    x, y = canvas.to_points(x, 0), canvas.to_points(y, 1)
    if np.count_nonzero(known := np.isfinite(x + y)) < x.size:
        x, y, kinds = (rows[known.all(axis=1)] for rows in (x, y, kinds))
    canvas.add(_painted_rows(canvas, x, y, paints, kinds), style["xpd"])


def draw_rectangles(
    canvas: Canvas, corners: Sequence[Array], paints: Sequence[Paint], style: Style
) -> None:
    """`corners` are left, bottom, right and top."""
    x0, y0, x1, y1 = corners
    x, y = np.array([x0, x1, x1, x0]).T, np.array([y0, y0, y1, y1]).T
    draw_polygon_rows(canvas, x, y, *_numbered_paints(len(x), paints), style)


@recorded
def draw_cells(canvas: Canvas, x: Array, y: Array, fills: Array, style: Style) -> None:
    tiles = Tiles(canvas.to_points(x, 0), canvas.to_points(y, 1), fills)
    canvas.add([tiles], style["xpd"])


@recorded
def draw_picture(
    canvas: Canvas, colours: Array, edges: Array, angle: float, smooth: bool, style: Style
) -> None:
    """`colours` has the top row first; `edges` are left, right, bottom and top."""
    box = Box(*canvas.to_points(edges[:2], 0), *canvas.to_points(edges[2:], 1))
    canvas.add([Picture(rgba_bytes(colours), box, angle, smooth)], style["xpd"])
