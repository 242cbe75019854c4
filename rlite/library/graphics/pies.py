"""Pie charts."""

from __future__ import annotations

from itertools import pairwise

import numpy as np

from rlite.library.api import (
    Dots,
    Evaluator,
    RError,
    Value,
    builtin,
)
from rlite.library.graphics.arguments import (
    Size,
    coordinates,
    given_or,
    labels_of,
)
from rlite.library.graphics.painter import Painter
from rlite.runtime.attributes import is_numeric
from rlite.runtime.values import length

_PIE_COLOURS = ("white", "lightblue", "mistyrose", "lightcyan", "lavender", "cornsilk")


@builtin(
    "pie(x, labels = names(x), edges = 200, radius = 0.8, clockwise = FALSE,"
    " init.angle = if (clockwise) 90 else 0, density = NULL, angle = 45, col = NULL,"
    " border = NULL, lty = NULL, main = NULL, ...)",
    visible=False,
)
def pie(
    r: Evaluator, x: Value, labels: Value, edges: Size, radius: float, clockwise: bool,
    init_angle: float, density: Value, angle: Value, col: Value, border: Value, lty: Value,
    main: Value, dots: Dots,
) -> None:  # fmt: skip
    """Draw a pie chart."""
    if not is_numeric(x) or not ((sizes := coordinates(x)) >= 0).all():
        raise RError("'x' values must be positive.")
    if not 0 < sizes.sum() < np.inf:
        raise RError("'x' values must have a positive, finite sum")
    painter = Painter(r, dots)
    painter.using(xaxs="r", yaxs="r").start((-1, 1), (-1, 1), asp=1.0)
    shares = np.append(0, sizes.cumsum() / sizes.sum())
    turns = shares * (-2 if clockwise else 2) * np.pi + np.radians(init_angle)
    arcs = [
        np.linspace(start, end, max(int(edges * share), 2))
        for (start, end), share in zip(pairwise(turns), np.diff(shares), strict=True)
    ]
    outline = np.array([point for arc in arcs for point in (*radius * np.exp(1j * arc), 0, np.nan)])
    col = given_or(col, _PIE_COLOURS if density is None else None)
    looks = {"col": col, "border": border, "lty": lty, "density": density, "angle": angle}
    painter.polygon(outline.real, outline.imag, **looks)
    labels = given_or(labels, r.call("seq_along", x))
    texts, outside = labels_of(labels), painter.using(xpd=True)
    for at, point in enumerate(radius * np.exp(0.5j * (turns[1:] + turns[:-1]))):
        if at < len(texts) and texts[at]:
            painter.segments(point.real, point.imag, 1.05 * point.real, 1.05 * point.imag)
            text = labels if length(labels) != len(texts) else r.call("[", labels, at + 1)
            looks = painter.looks(("cex", "font"))
            outside.text(1.1 * point.real, 1.1 * point.imag, text, float(point.real < 0), **looks)
    painter.title(main=main)
