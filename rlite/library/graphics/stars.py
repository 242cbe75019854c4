"""Star plots."""

from __future__ import annotations

from typing import Any

import numpy as np

from rlite.library.api import (
    Dots,
    Evaluator,
    RError,
    Value,
    builtin,
)
from rlite.library.graphics.arguments import colours, coordinates, finite_range, flag, given_or
from rlite.library.graphics.painter import Painter
from rlite.library.graphics.parameters import temporary_parameters
from rlite.library.graphics.scatter import recycled_element
from rlite.library.grDevices.coordinates import matrix_of
from rlite.runtime.coerce import as_strings
from rlite.runtime.frames import make_frame
from rlite.runtime.values import Array


def _star_colours(fills: Value, edges: Value, place: int) -> dict[str, Any]:
    edge = recycled_element(edges, place)
    return {
        "fill": recycled_element(fills, place),
        "edge": edge if colours(edge)[0] & 0xFF else None,
    }


def _draw_star(
    painter: Painter, centre: complex, rays: Array, angles: Array, looks: dict[str, Any]
) -> None:
    """`angles` has one more than `rays`, to close the last segment."""
    tips = centre + rays * np.exp(1j * angles[:-1])
    if looks["segments"] is not None:
        arcs = rays[:, None] * np.exp(1j * np.linspace(angles[:-1], angles[1:], 24).T)
        ends = np.full((len(rays), 2), [0, np.nan])
        outline = centre + np.hstack([arcs, ends]).ravel()
        painter.polygon(outline.real, outline.imag, col=looks["segments"], **looks["lines"])
        return
    painter.polygon(tips.real, tips.imag, col=looks["fill"], border=looks["edge"], **looks["lines"])
    if looks["radius"]:
        painter.segments(centre.real, centre.imag, tips.real, tips.imag, **looks["lines"])


def _draw_key(
    painter: Painter, centre: complex, size: float, angles: Array, looks: dict[str, Any],
    labels: Value, cex: float,
) -> None:  # fmt: skip
    """A star of full rays, each with its variable's name."""
    rays = np.full(len(angles) - 1, size)
    _draw_star(painter, centre, rays, angles, looks | _star_colours(None, None, 0))
    ways = np.exp(1j * (angles[:-1] + (looks["segments"] is not None) * angles[1] / 2))
    for way, text in zip(ways, as_strings(labels), strict=False):
        tip = centre + 1.1 * size * way
        painter.text(tip.real, tip.imag, text, (0.5 - way.real / 2, 0.5 - way.imag / 2), cex=cex)


def _ray_lengths(table: Array, scale: bool) -> Array:
    if not table.size or not np.isfinite(table).any(axis=0).all():
        raise RError("data in 'x' must be numeric")
    if scale:
        table = (table - np.nanmin(table, 0)) / (np.nanmax(table, 0) - np.nanmin(table, 0))
    return np.nan_to_num(table)


def _grid_places(count: int, nrow: int | None, ncol: int | None) -> Array:
    """Points one apart, as complex numbers, row by row from the top."""
    rows = nrow or int(np.ceil(count / ncol if ncol else np.sqrt(count)))
    row, column = np.divmod(np.arange(count), ncol or int(np.ceil(count / rows)))
    return column + 1 + 1j * (rows - row)


@builtin(
    "stars(x, full = TRUE, scale = TRUE, radius = TRUE, labels = dimnames(x)[[1L]],"
    " locations = NULL, nrow = NULL, ncol = NULL, len = 1, key.loc = NULL,"
    " key.labels = dimnames(x)[[2L]], key.xpd = TRUE, xlim = NULL, ylim = NULL, flip.labels = NULL,"
    " draw.segments = FALSE, col.segments = NULL, col.stars = NA, col.lines = NA, axes = FALSE,"
    ' frame.plot = axes, main = NULL, sub = NULL, xlab = "", ylab = "", cex = 0.8, lwd = 0.25,'
    " lty = NULL, xpd = FALSE, mar = NULL, add = FALSE, plot = TRUE, ...)",
    visible=False,
)
def stars(
    r: Evaluator, x: Value, full: bool, scale: bool, radius: bool, labels: Value, locations: Value,
    nrow: int | None, ncol: int | None, len_: float, key_loc: Value, key_labels: Value, xlim: Value,
    ylim: Value, flip_labels: Value, draw_segments: bool, col_segments: Value, col_stars: Value,
    axes: bool, frame_plot: bool, main: Value, sub: Value, xlab: Value, ylab: Value, cex: float,
    lwd: Value, lty: Value, xpd: Value, mar: Value, add: bool, col_lines: Value, key_xpd: Value,
    plot: bool, dots: Dots,
) -> Value:  # fmt: skip
    """Draw a star for each row, with a ray or a segment for each column."""
    table = _ray_lengths(matrix_of(r, x), scale) * len_
    count, ray_count = table.shape
    if locations is None:
        centres = (2.1 if labels is None else 2.3) * _grid_places(count, nrow, ncol)
    else:
        given = coordinates(r.call("as.matrix", locations)).reshape(2, -1)
        centres = np.resize(given.T @ [1, 1j], count)
    painter, reach = Painter(r, dots).using(xpd=xpd), np.array([-1, 1]) * table.max()
    places = make_frame({"Var1": centres.real, "Var2": centres.imag})
    if not plot:
        return places
    angles = np.linspace(0, (2 if full else 1) * np.pi, ray_count + 1)
    segments = given_or(col_segments, np.arange(1, ray_count + 1)) if draw_segments else None
    looks = {"segments": segments, "radius": radius, "lines": {"lwd": lwd, "lty": lty}}
    usual = 1.1 + np.array([2 * axes + (xlab != ""), 2 * axes + (ylab != ""), 1, 0])
    with temporary_parameters(painter.canvas, mar=given_or(mar, usual)):
        if not add:
            ends = [finite_range(part) + reach for part in (centres.real, centres.imag)]
            painter.start(given_or(xlim, ends[0]), given_or(ylim, ends[1]), asp=1.0)
        for place, (centre, rays) in enumerate(zip(centres, table, strict=True)):
            colours = _star_colours(col_stars, col_lines, place)
            _draw_star(painter, centre, rays, angles, looks | colours)
        if labels is not None:
            stagger = 0.25 * flag(flip_labels) * (np.arange(count) % 2)
            drop = reach[1] * ((1 if full else 0.1) + stagger)
            painter.text(centres.real, centres.imag - drop, labels, (0.5, 1.0), cex=cex)
        if key_loc is not None:
            centre = complex(*coordinates(key_loc)[:2])
            _draw_key(painter.using(xpd=key_xpd), centre, len_, angles, looks, key_labels, cex)
        painter.frame(axes, frame_plot)
        painter.title(main=main, sub=sub, xlab=xlab, ylab=ylab)
    return places
