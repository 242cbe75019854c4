"""Text in a plot, and its size."""

from __future__ import annotations

from typing import Literal

import numpy as np

from rlite.graphics.display import POINTS_PER_INCH
from rlite.library.api import (
    MISSING,
    Dots,
    Evaluator,
    Missing,
    Value,
    builtin,
    generic,
    method,
)
from rlite.library.graphics.arguments import numbers
from rlite.library.graphics.painter import Painter
from rlite.library.grDevices.coordinates import read_points
from rlite.runtime.attributes import is_numeric, is_object
from rlite.runtime.build import boxed
from rlite.runtime.values import Array, Character, length

TextUnits = Literal["user", "figure", "inches"]
generic(__name__, "text(x, ...)")


def _is_place(y: Value) -> bool:
    return is_numeric(y) or (is_object(y) and not isinstance(boxed(y), Character))


@method(
    "text.default(x, y = NULL, labels = seq_along(x$x), adj = NULL, pos = NULL, offset = 0.5,"
    " vfont = NULL, cex = 1, col = NULL, font = NULL, ...)",
    visible=False,
)
def text_default(
    r: Evaluator,
    x: Value,
    y: Value,
    labels: Value | Missing,
    adj: Value,
    pos: Value,
    offset: float,
    vfont: Value,
    cex: Value,
    col: Value,
    font: Value,
    dots: Dots,
) -> None:
    """Write labels at points, or beside them (`pos`: below, left, above, right)."""
    if labels is MISSING and y is not None and not _is_place(y):
        labels, y = y, None
    points = read_points(r, x, y, recycle=True)
    texts = np.arange(1, len(points.x) + 1) if labels is MISSING else labels
    if labels is not None and (length(labels) or len(points.x)):
        painter, font = Painter(r, dots).in_vector_font(vfont), font if vfont is None else None
        painter.text(points.x, points.y, texts, adj, pos, offset, cex, col, font)


def _text_size(painter: Painter, s: Value, units: str, cex: Value, font: Value, axis: int) -> Array:
    canvas = painter.canvas
    points = painter.text_sizes(s, numbers(cex)[0], numbers(font)[0])[axis]
    if units == "user":
        canvas.require_plot()
        return np.multiply(points, canvas.units_per_point(axis))
    start, end = canvas.figure.span(axis)
    return np.divide(points, POINTS_PER_INCH if units == "inches" else end - start)


@builtin('strwidth(s, units = "user", cex = NULL, font = NULL, vfont = NULL, ...)')
def strwidth(
    r: Evaluator, s: Value, units: TextUnits, cex: Value, font: Value, vfont: Value, dots: Dots
) -> Array:
    """How wide labels would be on the plot."""
    return _text_size(Painter(r, dots).in_vector_font(vfont), s, units, cex, font, 0)


@builtin('strheight(s, units = "user", cex = NULL, font = NULL, vfont = NULL, ...)')
def strheight(
    r: Evaluator, s: Value, units: TextUnits, cex: Value, font: Value, vfont: Value, dots: Dots
) -> Array:
    """How tall labels would be on the plot."""
    return _text_size(Painter(r, dots).in_vector_font(vfont), s, units, cex, font, 1)
