"""Text in the plot and its margins; titles, axes and boxes."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from rlite.graphics.canvas import Canvas, Style, recorded
from rlite.graphics.display import Box, Colour, Item, Lines, Pen, Shape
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
from rlite.graphics.shapes import recycled, strung
from rlite.runtime.values import Array

# For `pos` 1 to 4: the direction from the point, and the label's point nearest to it.
_BESIDE = {
    1: (-1j, (0.5, 0.5 + LOWER_CASE_MIDDLE)),
    2: (-1, (1.0, LOWER_CASE_MIDDLE)),
    3: (1j, (0.5, 0.0)),
    4: (1, (0.0, LOWER_CASE_MIDDLE)),
}
_MANY_LABELS = 100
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
    points = canvas.to_points(x, 0) + 1j * canvas.to_points(y, 1)
    gap = placing.offset * style["cex"] * canvas.character_height
    are_alike = len(letters) == len(placing.pos) == 1 and not style["srt"]
    if len(points) == len(labels) >= _MANY_LABELS and are_alike and are_simple(labels):
        direction, adj = _BESIDE.get(placing.pos[0], (0, placing.adj))
        items = place_simple_labels(labels, points + direction * gap, adj, letters[0])
        canvas.add(items, style["xpd"])
        return
    places, items = points.tolist(), []
    count = max(len(places), len(labels)) if places else 0
    for at, label, pos, look in recycled(count, places, labels, placing.pos, letters):
        direction, adj = _BESIDE.get(pos, (0, placing.adj))
        items += place_label(label, at + direction * gap, adj, style["srt"], look)
    canvas.add(items, style["xpd"])


def _along(side: int) -> int:
    """The axis that runs along a side: 0 for x, 1 for y."""
    return 1 - side % 2


def _outward(side: int) -> int:
    return -1 if side < 3 else 1


def _edge(box: Box, side: int) -> float:
    return (box.bottom, box.left, box.top, box.right)[side - 1]


def _is_perpendicular(side: int, las: int) -> bool:
    return las == 2 or las == (1 if _along(side) else 3)


def _margin_label(
    canvas: Canvas,
    label: Label,
    side: int,
    place: tuple[float, float],
    adj: tuple[float, float],
    letters: Lettering,
    style: Style,
) -> list[Item]:
    """`place` is along the side, and then across it where the margin line begins."""
    along, across = place
    perpendicular = _is_perpendicular(side, style["las"])
    if not perpendicular:
        bias = style["ylbias"]
        lines = 1 - bias if side in (1, 4) else bias
        across += _outward(side) * lines * canvas.line / canvas.par["mex"]
    at = complex(across, along) if _along(side) else complex(along, across)
    up = adj[1] if not math.isnan(adj[1]) else 0.5 if perpendicular else 0.0
    return place_label(label, at, (adj[0], up), 90 * (perpendicular != _along(side)), letters)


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
    place = along, _edge(region, side) + _outward(side) * text.line * canvas.line
    items = _margin_label(canvas, text.label, side, place, (adj, text.padj), text.letters, style)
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
        last, parallel, items = len(rows) - 1, style | {"las": 0}, []
        if math.isnan(line):
            line = style["mgp"][0] + (kind == "sub") - (last if side == 1 else 0)
        for number, row in enumerate(rows):
            lines = line + (number if side == 1 else last - number)
            place = along, _edge(region, side) - lines * canvas.line
            items += _margin_label(canvas, row, side, place, adj, letters, parallel)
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
    labelled = recycled(len(axis.labels), places, axis.labels, axis.padj)
    items: list[Item] = []
    reached = -math.inf
    shown = (row for row in labelled if not math.isnan(row[0]))
    for along, label, padj in sorted(shown, key=lambda row: row[0]):
        half = label_size(label, letters)[perpendicular] / 2
        if label is not None and (isinstance(label, Maths) or along - half - reached >= gap):
            place = along, across
            items += _margin_label(canvas, label, side, place, (hadj, padj), letters, style)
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
        reach, marks = np.array([base, tip, math.nan] * len(places)), np.array(places)
        strokes.append((strung(marks, marks), reach, axis.tick_pen))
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
