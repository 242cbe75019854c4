"""Contour lines and bands of a surface given on a grid, with one row of `z` for each `x`."""

from __future__ import annotations

import math
from collections.abc import Sequence
from itertools import cycle, pairwise
from typing import Any, NamedTuple

import numpy as np

from rlite.graphics.canvas import Canvas, Style, recorded
from rlite.graphics.display import Colour, Item, Lines, Pen, Shape
from rlite.graphics.labels import Label, Lettering, label_size, place_label
from rlite.runtime.values import Array


class Surface(NamedTuple):
    x: Array
    y: Array
    z: Array

    def tracer(self) -> Any:
        from contourpy import contour_generator

        heights = np.ma.masked_invalid(self.z.T)
        return contour_generator(
            self.x, self.y, heights, line_type="Separate", fill_type="OuterOffset"
        )


def just_below(height: Any) -> Any:
    """R counts a grid point that is level with a contour as above it; the tracer would not."""
    return np.nextafter(height, -np.inf)


class Level(NamedTuple):
    height: float
    pen: Pen | None
    label: Label


def _label_span(line: Array, width: float, taken: list[complex], canvas: Canvas) -> Array | None:
    """The distances along a line between which it is straightest, clear of other labels."""
    along = np.append(0, np.abs(np.diff(line)).cumsum())
    if along[-1] < 3 * width:
        return None
    starts = np.linspace(0, along[-1] - width, 60)[1:-1]
    first, last = np.interp(starts, along, line), np.interp(starts + width, along, line)
    middles, plot = (first + last) / 2, canvas.plot
    is_free = np.abs(middles.real - (plot.left + plot.right) / 2) < (plot.width - width) / 2
    is_free &= np.abs(middles.imag - (plot.bottom + plot.top) / 2) < (plot.height - width) / 2
    is_free &= (np.abs(middles[:, None] - np.array(taken)) > width).all(axis=1)
    best = np.argmax(np.abs(last - first) * is_free)
    return np.array([0, width]) + starts[best] if is_free.any() else None


def _labelled(
    canvas: Canvas, line: Array, pen: Pen, label: Label, letters: Lettering, taken: list[complex]
) -> list[Item]:
    width = label_size(label, letters)[0] + 0.6 * letters.font.size
    span = _label_span(line, width, taken, canvas) if label else None
    if span is None:
        return [Lines(line.real, line.imag, pen)]
    along = np.append(0, np.abs(np.diff(line)).cumsum())
    start, end = np.interp(span, along, line)
    broken = np.concatenate([line[along < span[0]], [start, np.nan, end], line[along > span[1]]])
    angle = (math.degrees(np.angle(end - start)) + 90) % 180 - 90  # never upside down
    taken.append((start + end) / 2)
    text = place_label(label, taken[-1], (0.5, 0.5), angle, letters._replace(colour=pen.colour))
    return [Lines(broken.real, broken.imag, pen), *text]


@recorded
def draw_contours(
    canvas: Canvas, surface: Surface, levels: Sequence[Level], letters: Lettering, style: Style
) -> None:
    tracer = surface.tracer()
    items: list[Item] = []
    taken: list[complex] = []
    for height, pen, label in levels:
        for points in tracer.lines(just_below(height)):
            line = canvas.to_points(points[:, 0], 0) + 1j * canvas.to_points(points[:, 1], 1)
            items += _labelled(canvas, line, pen, label, letters, taken) if pen else []
    canvas.add(items, style["xpd"])


@recorded
def draw_bands(canvas: Canvas, surface: Surface, levels: Array, fills: Sequence[Colour]) -> None:
    tracer, items = surface.tracer(), []
    edges = np.append(just_below(levels[:-1]), levels[-1])
    for (low, high), fill in zip(pairwise(edges), cycle(fills), strict=False):
        # A hairline of the same colour hides the seam between two smoothed edges.
        seam = Pen(fill, 0.5) if fill & 0xFF == 0xFF else None
        for points, offsets in zip(*tracer.filled(low, high), strict=True):
            x, y = np.insert(points, offsets[1:-1].astype(int), np.nan, axis=0).T
            items.append(Shape(canvas.to_points(x, 0), canvas.to_points(y, 1), fill, seam))
    canvas.add(items, False)
