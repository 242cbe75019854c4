"""Contour lines and bands of a surface given on a grid, with one row of `z` for each `x`."""

from __future__ import annotations

import math
from collections.abc import Sequence
from itertools import cycle, pairwise
from typing import Any, NamedTuple

import numpy as np

from rlite.graphics.canvas import Canvas, Style, recorded
from rlite.graphics.display import Box, Colour, Item, Lines, Pen, Shape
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


class _Labeller:
    """Puts labels on lines, which are complex points, by one of the methods of `contour`."""

    def __init__(self, plot: Box, letters: Lettering, method: str) -> None:
        self.plot, self.letters, self.method = plot, letters, method
        self.taken: list[complex] = []

    def _start(self, line: Array, along: Array, width: float) -> float | None:
        """How far along a line its label starts, clear of the others and of the frame."""
        starts = np.linspace(0, along[-1] - width, 60)[1:-1]
        first, last = np.interp(starts, along, line), np.interp(starts + width, along, line)
        middles, plot = (first + last) / 2, self.plot
        is_free = np.abs(middles.real - (plot.left + plot.right) / 2) < (plot.width - width) / 2
        is_free &= np.abs(middles.imag - (plot.bottom + plot.top) / 2) < (plot.height - width) / 2
        is_free &= (np.abs(middles[:, None] - np.array(self.taken)) > width).all(axis=1)
        if self.method == "edge":
            merits = np.abs(starts - starts.mean()) + 1  # nearness to an end
        else:
            merits = np.abs(last - first)  # straightness
        return starts[np.argmax(merits * is_free)] if is_free.any() else None

    def items(self, line: Array, pen: Pen, label: Label) -> list[Item]:
        letters, whole = self.letters._replace(colour=pen.colour), Lines(line.real, line.imag, pen)
        if not label:
            return [whole]
        if self.method == "simple":
            return [whole, *place_label(label, line[0], (0.5, 0.5), 0, letters)]
        width = label_size(label, letters)[0] + 0.6 * letters.font.size
        along = np.append(0, np.abs(np.diff(line)).cumsum())
        if along[-1] < 3 * width or (first := self._start(line, along, width)) is None:
            return [whole]
        start, end = np.interp([first, first + width], along, line)
        parts = line[along < first], [start, np.nan, end], line[along > first + width]
        broken = np.concatenate(parts)
        angle = (math.degrees(np.angle(end - start)) + 90) % 180 - 90  # never upside down
        self.taken.append((start + end) / 2)
        text = place_label(label, self.taken[-1], (0.5, 0.5), angle, letters)
        return [Lines(broken.real, broken.imag, pen), *text]


@recorded
def draw_contours(
    canvas: Canvas,
    surface: Surface,
    levels: Sequence[Level],
    letters: Lettering,
    method: str,
    style: Style,
) -> None:
    tracer, labeller = surface.tracer(), _Labeller(canvas.plot, letters, method)
    items: list[Item] = []
    for height, pen, label in levels:
        for points in tracer.lines(just_below(height)):
            line = canvas.to_points(points[:, 0], 0) + 1j * canvas.to_points(points[:, 1], 1)
            items += labeller.items(line, pen, label) if pen else []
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
