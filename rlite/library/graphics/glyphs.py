"""Plots whose symbols carry further variables: circles, stars, sunflowers; and raster images."""

from __future__ import annotations

from typing import Any

import numpy as np

from rlite.graphics import shapes
from rlite.graphics.display import POINTS_PER_INCH
from rlite.library.api import (
    Dots,
    Evaluator,
    Lazy,
    LazyDots,
    RError,
    Value,
    builtin,
    generic,
    method,
)
from rlite.library.graphics.arguments import colours, coordinates, finite_range, flag, given_or
from rlite.library.graphics.painter import Painter
from rlite.library.graphics.parameters import temporary_parameters
from rlite.library.graphics.scatter import recycled_element, written
from rlite.library.graphics.styles import graphical_only
from rlite.library.grDevices.coordinates import matrix_of, read_points, xy_table
from rlite.library.grDevices.rasters import raster_rows
from rlite.runtime.build import strings, to_value
from rlite.runtime.coerce import as_strings
from rlite.runtime.frames import make_frame
from rlite.runtime.values import Array

generic(__name__, "sunflowerplot(x, ...)")
_COLUMNS = {
    "circles": (1,),
    "squares": (1,),
    "rectangles": (2,),
    "thermometers": (3, 4),
    "boxplots": (5,),
}


def _on_plot(painter: Painter, centres: Array, offsets: Array) -> tuple[Array, Array]:
    """User coordinates of outlines, a row of offsets in points for each centre, parted by NaN."""
    points = np.column_stack([centres[:, None] + offsets, np.full(len(centres), np.nan)]).ravel()
    return painter.canvas.from_points(points.real, 0), painter.canvas.from_points(points.imag, 1)


def _box(width: Array, low: Array, high: Array) -> Array:
    return np.outer(width / 2, [-1, 1, 1, -1]) + 1j * np.column_stack([low, low, high, high])


def _draw_symbols(
    painter: Painter, kind: str, at: Array, sizes: Array, unit: Array, fg: Value, bg: Value
) -> None:
    """`unit` is the length in points of a size of 1, across and up."""
    lines, width = painter.looks(("lty", "lwd")), sizes[:, 0] * unit[0]
    if kind in ("circles", "stars"):
        corners = int(np.clip(12 * np.sqrt(max(finite_range(width)[1], 0)), 16, 120))
        rays = np.repeat(sizes, corners, axis=1) if kind == "circles" else np.nan_to_num(sizes)
        offsets = rays * unit[0] * np.exp(2j * np.pi * np.arange(rays.shape[1]) / rays.shape[1])
        painter.polygon(*_on_plot(painter, at, offsets), col=bg, border=fg, **lines)
        return
    height = width if kind == "squares" else sizes[:, 1] * unit[1]
    floor = -height * (sizes[:, 4] if kind == "boxplots" else 0.5)
    painter.polygon(
        *_on_plot(painter, at, _box(width, floor, floor + height)), col=bg, border=fg, **lines
    )
    if kind == "thermometers":
        levels = (
            floor + height * (sizes[:, 3] if sizes.shape[1] > 3 else 0),
            floor + height * sizes[:, 2],
        )
        painter.polygon(*_on_plot(painter, at, _box(width, *levels)), col=fg, border=fg)
    elif kind == "boxplots":
        roof = floor + height
        whiskers = [floor, floor - sizes[:, 2] * unit[1]], [roof, roof + sizes[:, 3] * unit[1]]
        for ends in (np.outer(width, [-0.5, 0.5]), *(1j * np.transpose(each) for each in whiskers)):
            painter.polygon(*_on_plot(painter, at, ends), border=fg, **lines)


@builtin(
    "symbols(x, y = NULL, circles = NULL, squares = NULL, rectangles = NULL, stars = NULL,"
    ' thermometers = NULL, boxplots = NULL, inches = TRUE, add = FALSE, fg = par("col"), bg = NA,'
    " xlab = NULL, ylab = NULL, main = NULL, xlim = NULL, ylim = NULL, ...)",
    visible=False,
)
def symbols(
    r: Evaluator, x: Lazy, y: Lazy, circles: Value, squares: Value, rectangles: Value, stars: Value,
    thermometers: Value, boxplots: Value, inches: float, add: bool, fg: Value, bg: Value,
    xlab: Value, ylab: Value, main: Value, xlim: Value, ylim: Value, dots: LazyDots,
) -> None:  # fmt: skip
    """Draw a circle, square or other shape at each point; the largest measures `inches`."""
    given = {"circles": circles, "squares": squares, "rectangles": rectangles, "stars": stars}
    given |= {"thermometers": thermometers, "boxplots": boxplots}
    kinds = [name for name, value in given.items() if value is not None]
    if len(kinds) != 1:
        raise RError("exactly one symbol type must be specified")
    kind, sizes = kinds[0], matrix_of(r, given[kinds[0]])
    points = read_points(r, x.force(), y.force(), (written(x), written(y)))
    if sizes.shape[1] not in _COLUMNS.get(kind, range(3, 1000)) or (sizes < 0).any():
        raise RError(f"invalid {kind} data")
    if len(sizes) != len(points.x):
        raise RError("x/y/parameter length mismatch")
    if not add:
        ends = {"xlim": given_or(xlim, r.call("extendrange", points.x, f=0.1))}
        ends["ylim"] = given_or(ylim, r.call("extendrange", points.y, f=0.1))
        titles = {"xlab": given_or(xlab, points.xlab), "ylab": given_or(ylab, points.ylab)}
        r.call("plot.default", np.nan, np.nan, dots, type="n", main=main, **ends, **titles)
    painter = Painter(r, graphical_only(dots))
    canvas, lengths = painter.canvas, sizes[:, : {"thermometers": 2, "boxplots": 4}.get(kind)]
    unit = np.array([1 / abs(canvas.units_per_point(axis)) for axis in (0, 1)])
    if inches > 0:
        unit[:] = inches * POINTS_PER_INCH / max(finite_range(lengths)[1], 1e-300)
    centres = canvas.to_points(points.x, 0) + 1j * canvas.to_points(points.y, 1)
    _draw_symbols(painter, kind, centres, sizes, unit, fg, bg)


@method(
    'sunflowerplot.default(x, y = NULL, number = NULL, log = "", digits = 6L, xlab = NULL,'
    " ylab = NULL, xlim = NULL, ylim = NULL, add = FALSE, rotate = FALSE, pch = 16, cex = 0.8,"
    " cex.fact = 1.5, col = NULL, bg = NA, size = 1/8, seg.col = 2, seg.lwd = 1.5, ...)",
    visible=False,
)
def sunflowerplot(
    r: Evaluator, x: Lazy, y: Lazy, number: Value, log: str, digits: Value, xlab: Value,
    ylab: Value, xlim: Value, ylim: Value, add: bool, rotate: bool, pch: Value, cex: float,
    cex_fact: float, col: Value, bg: Value, size: float, seg_col: Value, seg_lwd: Value,
    dots: LazyDots,
) -> None:  # fmt: skip
    """Draw a scatter plot in which a repeated point has a petal for each time that it occurs."""
    across, up, *texts = read_points(r, x.force(), y.force(), (written(x), written(y)), log)
    counts = coordinates(number)
    if number is None:
        across, up, counts = xy_table(r, to_value(across), to_value(up), digits).values()
    if not add:
        titles = {"xlab": given_or(xlab, texts[0]), "ylab": given_or(ylab, texts[1])}
        r.call("plot.default", across, up, dots, type="n", log=log, xlim=xlim, ylim=ylim, **titles)
    painter = Painter(r)
    sizes = np.select([counts > 1, counts == 1], [cex / cex_fact, cex], 0)
    painter.xy(across, up, pch=pch, col=col, bg=bg, cex=sizes)
    petals = np.where(counts > 1, counts, 0).astype(int)
    angles = np.concatenate([np.empty(0), *(2 * np.pi * np.arange(n) / n for n in petals if n)])
    if rotate:
        turns = coordinates(r.call("runif", int(np.count_nonzero(petals))))
        angles += np.repeat(2 * np.pi * turns, petals[petals > 0])
    across = across.repeat(petals)
    up = up.repeat(petals)
    canvas = painter.canvas
    reach = size * POINTS_PER_INCH
    tips = [
        canvas.from_points(canvas.to_points(values, axis) + reach * wave(angles), axis)
        for axis, (values, wave) in enumerate(((across, np.sin), (up, np.cos)))
    ]
    painter.segments(across, up, *tips, col=seg_col, lwd=seg_lwd)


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
    table = matrix_of(r, x)
    count, ray_count = table.shape
    if not table.size or not np.isfinite(table).any(axis=0).all():
        raise RError("data in 'x' must be numeric")
    if scale:
        table = (table - np.nanmin(table, 0)) / (np.nanmax(table, 0) - np.nanmin(table, 0))
    table = np.nan_to_num(table) * len_
    if locations is None:
        rows = nrow or int(np.ceil(count / ncol if ncol else np.sqrt(count)))
        row, column = np.divmod(np.arange(count), ncol or int(np.ceil(count / rows)))
        centres = (2.1 if labels is None else 2.3) * (column + 1 + 1j * (rows - row))
    else:
        centres = np.resize(
            coordinates(r.call("as.matrix", locations)).reshape(2, -1).T @ [1, 1j], count
        )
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
            _draw_star(
                painter, centre, rays, angles, looks | _star_colours(col_stars, col_lines, place)
            )
        if labels is not None:
            drop = reach[1] * (
                (1 if full else 0.1) + 0.25 * flag(flip_labels) * (np.arange(count) % 2)
            )
            painter.text(centres.real, centres.imag - drop, labels, (0.5, 1.0), cex=cex)
        if key_loc is not None:
            key, centre = painter.using(xpd=key_xpd), complex(*coordinates(key_loc)[:2])
            _draw_star(
                key, centre, np.full(ray_count, len_), angles, looks | _star_colours(None, None, 0)
            )
            ways = np.exp(1j * (angles[:-1] + draw_segments * angles[1] / 2))
            for way, text in zip(ways, as_strings(key_labels), strict=False):
                tip = centre + 1.1 * len_ * way
                key.text(
                    tip.real, tip.imag, text, (0.5 - way.real / 2, 0.5 - way.imag / 2), cex=cex
                )
        painter.frame(axes, frame_plot)
        painter.title(main=main, sub=sub, xlab=xlab, ylab=ylab)
    return places


@builtin(
    "rasterImage(image, xleft, ybottom, xright, ytop, angle = 0, interpolate = TRUE, ...)",
    visible=False,
)
def raster_image(
    r: Evaluator, image: Value, xleft: Value, ybottom: Value, xright: Value, ytop: Value,
    angle: float, interpolate: bool, dots: Dots,
) -> None:  # fmt: skip
    """Add an image, stretched to fill a rectangle."""
    rows, painter = raster_rows(r.call("as.raster", image)), Painter(r, dots)
    if not rows.size:
        raise RError("Empty raster")
    pixels = np.array(colours(strings(rows.ravel()))).reshape(rows.shape)
    edges = np.broadcast_arrays(*map(coordinates, (xleft, xright, ybottom, ytop)))
    for box in np.column_stack(edges):
        shapes.draw_picture(painter.canvas, pixels, box, angle, interpolate, painter.style)


@method(
    "plot.raster(x, y, xlim = c(0, ncol(x)), ylim = c(0, nrow(x)), asp = 1, add = FALSE, ...)",
    visible=False,
)
def plot_raster(
    r: Evaluator, x: Value, xlim: Value, ylim: Value, asp: Value, add: bool, dots: LazyDots
) -> None:
    """Draw an image, one unit to a pixel."""
    if not add:
        Painter(r).using(xaxs="i", yaxs="i").start(xlim, ylim, asp=asp)
    r.call("rasterImage", x, 0, 0, *raster_rows(x).shape[::-1], dots)
