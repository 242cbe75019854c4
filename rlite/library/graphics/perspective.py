"""`persp`: a matrix of heights in perspective."""

from __future__ import annotations

import math
from typing import Any, Literal

import numpy as np

from rlite.graphics import perspective, shapes
from rlite.graphics.contours import Surface
from rlite.graphics.ticks import axis_marks, even_ticks
from rlite.library.api import (
    Dots,
    Evaluator,
    Lazy,
    Missing,
    RError,
    Value,
    generic,
    method,
)
from rlite.library.graphics.arguments import (
    colours,
    coordinates,
    finite_range,
    given_or,
    labels_of,
)
from rlite.library.graphics.painter import Painter
from rlite.library.graphics.surfaces import checked_surface, read_grid
from rlite.printing.cells import number_cells
from rlite.runtime.build import strings
from rlite.runtime.values import Array

generic(__name__, "persp(x, ...)")


def _join(painter: Painter, ends: Array, **looks: Any) -> None:
    painter.segments(ends[:, 0].real, ends[:, 0].imag, ends[:, 1].real, ends[:, 1].imag, **looks)


def _box_axis(
    painter: Painter, view: perspective.View, axis: int, title: Value, nticks: int | None
) -> None:
    """An arrow along an edge of the box, or ticks if there is a number of them."""
    start, tick = view.axis_edge(axis)
    step, (low, high), style = np.eye(3)[axis], view.limits[axis], painter.style
    ends = view.seen(start + np.outer([0.1, 0.9], step * (high - low)) + tick)
    middle = view.seen(start + step * (high - low) / 2 + tick * (1.5 if nticks is None else 3.5))
    angle = np.degrees(np.angle(ends[1] - ends[0]))
    angle = angle if axis == 2 else (angle + 90) % 180 - 90
    looks = {"cex": style["cex.lab"], "font": style["font.lab"]}
    if labels_of(title):
        side = np.sign(
            (view.seen(start + tick) - view.seen(start)) / np.exp(1j * np.radians(angle))
        ).imag
        adj = 0.5, 0.5 if nticks is not None else 1.0 if side < 0 else 0.0
        painter.using(srt=angle).text(middle.real, middle.imag, title, adj, **looks)
    if nticks is None:
        painter.arrows(*ends.view(float), heads=shapes.Heads(0.1, 10, 2))
        return
    values = even_ticks(*axis_marks(low, high, nticks, False))
    feet = start + np.outer(values - low, step)
    _join(painter, np.column_stack([view.seen(feet), view.seen(feet + tick)]))
    at, texts = view.seen(feet + 2 * tick), strings(number_cells(values, 7))
    painter.text(at.real, at.imag, texts, cex=style["cex.axis"], font=style["font.axis"])


def _draw_facets(
    painter: Painter,
    surface: Surface,
    view: perspective.View,
    col: Value,
    border: Value,
    light: Any,
) -> None:
    corners, order = perspective.facets(surface, view)
    fills = np.resize(colours(col), len(corners)).astype(">u4")
    if light[2] > 0:
        channels = fills.view(np.uint8).reshape(-1, 4)
        channels[:, :3] = (
            channels[:, :3] * np.nan_to_num(perspective.brightness(corners, view, *light))[:, None]
        )
    pens = painter.pens(len(corners), border, painter.given.get("lty"), painter.given.get("lwd"))
    looks, kinds = shapes.numbered_rows(len(corners), fills.tolist(), pens)
    paints, seen = [shapes.Paint(*look) for look in looks], view.seen(corners[order])
    shapes.draw_polygon_rows(
        painter.canvas, seen.real, seen.imag, paints, kinds[order], painter.style
    )


@method(
    "persp.default(x, y, z, xlim = NULL, ylim = NULL, zlim = NULL, xlab = NULL, ylab = NULL,"
    " zlab = NULL, main = NULL, sub = NULL, theta = 0, phi = 15, r = sqrt(3), d = 1, scale = TRUE,"
    ' expand = 1, col = "white", border = NULL, ltheta = -135, lphi = 0, shade = NA, box = TRUE,'
    ' axes = TRUE, nticks = 5, ticktype = "simple", ...)',
    visible=False,
)
def persp_default(
    session: Evaluator, x: Lazy | Missing, y: Lazy | Missing, z: Lazy | Missing, xlim: Value,
    ylim: Value, zlim: Value, xlab: Value, ylab: Value, zlab: Value, main: Value, sub: Value,
    theta: float, phi: float, r: float, d: float, scale: bool, expand: float, col: Value,
    border: Value, ltheta: float, lphi: float, shade: float, box: bool, axes: bool, nticks: int,
    ticktype: Literal["simple", "detailed"], dots: Dots,
) -> Array:  # fmt: skip
    """Draw a surface in perspective, and give the matrix that `trans3d` needs to add to it."""
    grid = read_grid(session, x, y, z)
    surface, painter = checked_surface(grid), Painter(session, dots)
    chosen = zip((xlim, ylim, zlim), surface, strict=True)
    ranges = np.array(
        [coordinates(given_or(given, finite_range(values))) for given, values in chosen]
    )
    for name, ends in zip("xyz", ranges, strict=True):
        if len(ends) != 2 or not 0 < ends[1] - ends[0] < math.inf:
            raise RError(f"invalid '{name}' limits")
    if not (np.isfinite([theta, phi, r, d, expand]).all() and min(r, d, expand) > 0):
        raise RError("invalid viewing parameters")
    halves = np.diff(ranges).ravel() / 2
    scales = np.divide([1, 1, expand], halves if scale else halves.max())
    view = perspective.View.of(ranges, scales, theta, phi, r, d)
    outline = np.append(view.seen(view.corners()), 0)
    painter.start(finite_range(outline.real), finite_range(outline.imag), asp=1.0)
    behind, front = view.edges()
    if box:
        _join(painter, behind, lty="solid")
    texts = [
        grid.texts[0] or grid.texts[2],
        grid.texts[1] or "Y",
        grid.texts[2] if grid.texts[0] else "Z",
    ]
    for axis, title in enumerate((xlab, ylab, zlab) if box and axes else ()):
        count = nticks if ticktype == "detailed" else None
        _box_axis(painter.using(xpd=True), view, axis, given_or(title, texts[axis]), count)
    _draw_facets(painter, surface, view, col, border, (ltheta, lphi, shade))
    if box:
        _join(painter, front, lty="dotted")
    painter.title(main=main, sub=sub)
    return view.matrix
