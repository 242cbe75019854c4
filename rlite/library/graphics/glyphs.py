"""Symbols whose size or petals show a third variable."""

from __future__ import annotations

import numpy as np

from rlite.graphics.display import POINTS_PER_INCH
from rlite.library.api import (
    Evaluator,
    Lazy,
    LazyDots,
    RError,
    Value,
    builtin,
    generic,
    method,
)
from rlite.library.graphics.arguments import coordinates, finite_range, given_or
from rlite.library.graphics.painter import Painter
from rlite.library.graphics.scatter import written
from rlite.library.graphics.styles import graphical_only
from rlite.library.grDevices.coordinates import matrix_of, read_points, xy_table
from rlite.runtime.build import to_value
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
