"""Text in the plot and its margins; titles, axes and boxes."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Sequence
from itertools import compress, cycle
from operator import itemgetter
from typing import Any, NamedTuple

import numpy as np

from rlite.graphics.canvas import Canvas, Style, recorded
from rlite.graphics.display import MANY_LABELS, Box, Colour, Item, Lines, Pen, Shape
from rlite.graphics.labels import (
    LOWER_CASE_MIDDLE,
    Label,
    Lettering,
    Maths,
    are_simple,
    label_size,
    lettering,
    place_label,
    place_simple_labels,
)
from rlite.graphics.shapes import numbered_rows, recycled
from rlite.runtime.values import Array

# For `pos` 1 to 4: the direction from the point, and the label's point nearest to it.
_BESIDE = {
    1: (-1j, (0.5, 0.5 + LOWER_CASE_MIDDLE)),
    2: (-1, (1.0, LOWER_CASE_MIDDLE)),
    3: (1j, (0.5, 0.0)),
    4: (1, (0.0, LOWER_CASE_MIDDLE)),
}
_BOX_CORNERS = {"l": (3, 0, 1), "7": (1, 2, 3), "c": (2, 3, 0, 1), "[": (2, 3, 0, 1)}
_BOX_CORNERS |= {"]": (0, 1, 2, 3), "u": (3, 0, 1, 2)}


class Placing(NamedTuple):
    adj: tuple[float, float]
    pos: Sequence[int] = (0,)  # a side of the point; 0 leaves it to `adj`
    offset: float = 0.5


@recorded
def draw_text(
    canvas: Canvas,
    x: Array,
    y: Array,
    labels: Sequence[Label],
    placing: Placing,
    letters: Sequence[Lettering],
    style: Style,
) -> None:
    gap = placing.offset * style["cex"] * canvas.character_height
    rows: Iterable[tuple[Any, ...]]
    place: Callable[..., list[Item]] = place_label
    if len(x) == len(labels) == 1:  # as loops draw them
        at = complex(canvas.to_points(x.item(), 0), canvas.to_points(y.item(), 1))
        rows = [(labels[0], at, placing.pos[0], letters[0])]
    else:
        points = canvas.to_points(x, 0) + 1j * canvas.to_points(y, 1)
        if rows := _alike_labels(labels, points, placing.pos, letters):
            place = place_simple_labels
        else:
            rows = recycled(max(len(x), len(labels)), labels, points.tolist(), placing.pos, letters)
    items: list[Item] = []
    for label, at, pos, look in rows:
        direction, adj = _BESIDE.get(pos, (0, placing.adj))
        items += place(label, at + direction * gap, adj, style["srt"], look)
    canvas.add(items, style["xpd"])


def _alike_labels(
    labels: Sequence[Label], points: Array, sides: Sequence[int], letters: Sequence[Lettering]
) -> list[tuple[list[str], Array, int, Lettering]]:
    """For each look, its labels and their points; nothing unless they can be set together."""
    count = len(points)
    if count != len(labels) or count < MANY_LABELS or not are_simple(labels):
        return []
    looks, kinds = numbered_rows(count, sides, letters)
    if len(looks) * MANY_LABELS > count:
        return []
    masks = [kinds == kind for kind in range(len(looks))]
    return [
        (list(compress(labels, mask.tolist())), points[mask], pos, look)
        for (pos, look), mask in zip(looks, masks, strict=True)
    ]


def _along(side: int) -> int:
    """The axis that runs along a side: 0 for x, 1 for y."""
    return 1 - side % 2


def _outward(side: int) -> int:
    return -1 if side < 3 else 1


def _edge(box: Box, side: int) -> float:
    return (box.bottom, box.left, box.top, box.right)[side - 1]


def _is_perpendicular(side: int, las: int) -> bool:
    return las == 2 or las == (1 if _along(side) else 3)


def _margin_setter(
    canvas: Canvas, side: int, letters: Lettering, style: Style
) -> Callable[[Label, float, float, float, float], list[Item]]:
    """A function that sets a label along the side, and across it where its margin line begins."""
    is_upright, perpendicular = _along(side), _is_perpendicular(side, style["las"])
    angle, usual_height = 90 * (perpendicular != is_upright), 0.5 if perpendicular else 0.0
    lines = 0 if perpendicular else 1 - style["ylbias"] if side in (1, 4) else style["ylbias"]
    shift = _outward(side) * lines * canvas.line / canvas.par["mex"]

    def place(label: Label, along: float, across: float, adj: float, padj: float) -> list[Item]:
        at = complex(across + shift, along) if is_upright else complex(along, across + shift)
        return place_label(label, at, (adj, padj if padj == padj else usual_height), angle, letters)

    return place


class MarginText(NamedTuple):
    label: Label
    side: int
    line: float
    outer: bool
    at: float
    adj: float
    padj: float
    letters: Lettering


@recorded
def draw_margin_text(canvas: Canvas, text: MarginText, style: Style) -> None:
    side, adj = text.side, text.adj
    region = canvas.inner if text.outer else canvas.plot
    perpendicular = _is_perpendicular(side, style["las"])
    if math.isnan(adj):
        adj = float(side < 3) if perpendicular else 0.5
    start, end = region.span(_along(side))
    if math.isnan(text.at):
        along = start + (0.5 if perpendicular else adj) * (end - start)
    else:
        along = start + text.at * (end - start)
        along = along if text.outer else canvas.to_points(text.at, _along(side))
    across = _edge(region, side) + _outward(side) * text.line * canvas.line
    place = _margin_setter(canvas, side, text.letters, style)
    items = place(text.label, along, across, adj, text.padj)
    canvas.add(items, None if text.outer or style["xpd"] is None else True)


@recorded
def draw_title(
    canvas: Canvas, kind: str, label: Label, line: float, outer: bool, style: Style
) -> None:
    """`kind` is "main", "sub", "xlab" or "ylab"; a NaN `line` is the usual one."""
    group, side = kind.lstrip("xy"), {"main": 3, "ylab": 2}.get(kind, 1)
    cex = style["cex"] * style[f"cex.{group}"]
    letters = lettering(style, cex, style[f"col.{group}"], style[f"font.{group}"])
    region = canvas.inner if outer else canvas.plot
    start, end = region.span(_along(side))
    along, adj = start + style["adj"] * (end - start), (style["adj"], 0.0)
    if kind == "main":
        margin = canvas.whole.top - region.top if outer else canvas.margins[2]
        height, up = (margin / 2, 0.5) if math.isnan(line) else (line * canvas.line, 0.0)
        items = place_label(label, complex(along, region.top + height), (adj[0], up), 0, letters)
    else:
        rows: Sequence[Label] = label.split("\n") if isinstance(label, str) else [label]
        last, items = len(rows) - 1, []
        place = _margin_setter(canvas, side, letters, style | {"las": 0} if style["las"] else style)
        if math.isnan(line):
            line = style["mgp"][0] + (kind == "sub") - (last if side == 1 else 0)
        for number, row in enumerate(rows):
            lines = line + (number if side == 1 else last - number)
            items += place(row, along, _edge(region, side) - lines * canvas.line, *adj)
    canvas.add(items, None if outer or style["xpd"] is None else True)


class Axis(NamedTuple):
    """NaN stands for the usual value of a number."""

    side: int
    at: Array  # sorted
    labels: Sequence[Label]
    pen: Pen | None
    tick_pen: Pen | None
    letters: Lettering
    line: float = math.nan
    pos: float = math.nan
    outer: bool = False
    hadj: float = math.nan
    padj: Sequence[float] = (math.nan,)
    gap: float = math.nan


def _tick_length(canvas: Canvas, side: int, style: Style) -> float:
    """In points, inward."""
    tck, plot = style["tck"], canvas.plot
    if math.isnan(tck):
        return float(style["tcl"] * canvas.line)
    if abs(tck) > 0.5:
        return float(tck * (plot.width if _along(side) else plot.height))
    return float(tck * min(plot.width, plot.height))


def _tick_labels(
    canvas: Canvas, axis: Axis, places: list[float], across: float, style: Style
) -> list[Item]:
    """From the lower or left end, leaving out any that would touch the one before."""
    side, letters = axis.side, axis.letters
    perpendicular = _is_perpendicular(side, style["las"])
    gap = axis.gap if not math.isnan(axis.gap) else 0.25 if perpendicular else 1.0
    gap *= label_size("M" if perpendicular else "m", letters)[perpendicular]
    hadj = axis.hadj if not math.isnan(axis.hadj) else float(side < 3) if perpendicular else 0.5
    labelled = zip(places, axis.labels, cycle(axis.padj), strict=False)
    place = _margin_setter(canvas, side, letters, style)
    items: list[Item] = []
    reached = -math.inf
    for along, label, padj in sorted(
        [row for row in labelled if row[0] == row[0]], key=itemgetter(0)
    ):
        half = label_size(label, letters)[perpendicular] / 2
        if label is not None and (isinstance(label, Maths) or along - half - reached >= gap):
            items += place(label, along, across, hadj, padj)
            reached = along + half
    return items


@recorded
def draw_axis(canvas: Canvas, axis: Axis, style: Style) -> None:
    side, along = axis.side, _along(axis.side)
    region = canvas.inner if axis.outer else canvas.plot
    step, mgp = _outward(side) * canvas.line, style["mgp"]
    if not math.isnan(axis.pos):
        base = origin = canvas.to_points(axis.pos, 1 - along)
    elif math.isnan(axis.line):
        origin = _edge(region, side)
        base = origin + mgp[2] * step
    else:
        base = origin = _edge(region, side) + axis.line * step
    low, high = (canvas.whole if style["xpd"] is None else region).span(along)
    places = canvas.to_points(axis.at, along).tolist()
    known = list(filter(math.isfinite, places))
    places = [place if low - 1e-6 <= place <= high + 1e-6 else math.nan for place in places]
    strokes = []
    if axis.pen and known:
        ends = [min(max(end, low), high) for end in (min(known), max(known))]
        strokes.append((np.array(ends), np.array([base, base]), axis.pen))
    if axis.tick_pen:
        tip = base - _outward(side) * _tick_length(canvas, side, style)
        marks = np.array([end for at in places if at == at for end in (at, at, math.nan)])
        strokes.append((marks, np.array([base, tip, math.nan] * (len(marks) // 3)), axis.tick_pen))
    items: list[Item] = [Lines(b, a, pen) if along else Lines(a, b, pen) for a, b, pen in strokes]
    canvas.add(items + _tick_labels(canvas, axis, places, origin + mgp[1] * step, style), None)


@recorded
def draw_box(canvas: Canvas, which: str, fill: Colour, pen: Pen | None, style: Style) -> None:
    """`which` is "plot", "figure", "inner" or "outer"."""
    box = canvas.whole if which == "outer" else getattr(canvas, which)
    x = np.array([box.left, box.right, box.right, box.left])
    y = np.array([box.bottom, box.bottom, box.top, box.top])
    kind = style["bty"].lower() if which == "plot" else "o"
    corners = list(_BOX_CORNERS.get(kind, ()))
    if kind == "o":
        canvas.add([Shape(x, y, fill, pen)], None)
    else:
        canvas.add([Lines(x[corners], y[corners], pen)] if pen and corners else [], None)
