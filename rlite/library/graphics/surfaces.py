"""A matrix of heights as an image or as contours."""

from __future__ import annotations

import math
from typing import Any, Literal, NamedTuple

import numpy as np

from rlite.graphics import contours, shapes
from rlite.graphics.colours import TRANSPARENT
from rlite.graphics.contours import Surface
from rlite.graphics.ticks import pretty
from rlite.interpreter.parameters import to_str
from rlite.library.api import (
    Dots,
    Doubles,
    Evaluator,
    Lazy,
    LazyDots,
    Missing,
    Promise,
    RError,
    Value,
    builtin,
    generic,
    method,
    warn,
)
from rlite.library.graphics.arguments import (
    colours,
    coordinates,
    finite_range,
    given_or,
    labels_of,
    limits,
)
from rlite.library.graphics.painter import Painter
from rlite.library.graphics.parameters import temporary_parameters
from rlite.library.graphics.scatter import written
from rlite.library.graphics.styles import graphical_only
from rlite.library.grDevices.coordinates import matrix_of
from rlite.runtime.attributes import dim_of, is_object
from rlite.runtime.build import boxed
from rlite.runtime.frames import is_frame
from rlite.runtime.values import Array, Character, RList

generic(__name__, "image(x, ...)")
generic(__name__, "contour(x, ...)")


class Grid(NamedTuple):
    surface: Surface
    texts: list[str]  # how x, y and z were written; empty for one that was left out
    x_value: Value = None


def read_grid(r: Evaluator, *arguments: Any) -> Grid:
    """From x, y and z; from a list of them; or from the matrix alone."""
    texts = [written(each) if isinstance(each, Promise) else "" for each in arguments]
    x, y, z = (each.force() if isinstance(each, Promise) else None for each in arguments)
    if isinstance(x, RList) and not is_frame(x):
        texts = [f"{texts[0]}${name}" for name in "xyz"]
        x, y, z = x["x"], x["y"], given_or(z, x["z"])
    elif z is None:
        x, z, texts = None, x, ["", texts[1], texts[0]]
    if z is None:
        raise RError("no 'z' matrix specified")
    if len(dim_of(z) or ()) != 2 or isinstance(boxed(z), Character):
        raise RError("'z' must be a matrix")
    heights = matrix_of(r, z)
    if not heights.size:
        raise RError("no proper 'z' matrix specified")
    across, up = (
        np.linspace(0, 1, count) if values is None else coordinates(values)
        for values, count in zip((x, y), heights.shape, strict=True)
    )
    if not ((np.diff(across) > 0).all() and (np.diff(up) > 0).all()):
        raise RError("increasing 'x' and 'y' values expected")
    return Grid(Surface(across, up, heights), texts, x)


def checked_surface(grid: Grid) -> Surface:
    x, y, z = grid.surface
    if min(z.shape) < 2:
        raise RError("no proper 'z' matrix specified")
    if z.shape != (len(x), len(y)):
        raise RError("dimensions of 'x', 'y' and 'z' do not match")
    return grid.surface


def _cell_edges(places: Array, count: int) -> Array:
    if len(places) == count + 1:
        return places
    if len(places) != count:
        raise RError("dimensions of z are not length(x)(-1) times length(y)(-1)")
    if count == 1:
        return places[0] + np.array([-1, 1]) * (0.4 * abs(places[0]) or 1)
    half = np.diff(places) / 2
    return np.concatenate([places[:1] - half[0], places[:-1] + half, places[-1:] + half[-1]])


def _colour_numbers(
    z: Array, count: int, zlim: Value, breaks: Array | None, oldstyle: bool
) -> Array:
    """Which of `count` colours each cell gets; out of range for none."""
    if breaks is not None:
        if len(breaks) != count + 1:
            raise RError("must have one more break than colour")
        edges = np.sort(breaks)
        return np.where(z == edges[0], 0, np.searchsorted(edges, z) - 1)
    low, high = finite_range(z) if zlim is None else limits(zlim, "zlim")
    if low == high:
        low, high = (low - 0.4 * abs(low), high + 0.4 * abs(low)) if low else (-1, 1)
    share = (z - low) / (high - low)
    numbers = (count - 1) * share + 0.5 if oldstyle else (count - 1e-5) * share + 1e-7
    return np.floor(np.nan_to_num(numbers, nan=-1, posinf=-1, neginf=-1)).astype(int)


@method(
    'image.default(x, y, z, zlim = NULL, xlim = NULL, ylim = NULL, col = hcl.colors(12, "YlOrRd",'
    ' rev = TRUE), add = FALSE, xaxs = "i", yaxs = "i", xlab = NULL, ylab = NULL, breaks = NULL,'
    " oldstyle = FALSE, useRaster, ...)",
    visible=False,
    ignore=("useRaster",),
)
def image_default(
    r: Evaluator, x: Lazy | Missing, y: Lazy | Missing, z: Lazy | Missing, zlim: Value, xlim: Value,
    ylim: Value, col: Value, add: bool, xaxs: Value, yaxs: Value, xlab: Value, ylab: Value,
    breaks: Doubles | None, oldstyle: bool, dots: LazyDots,
) -> None:  # fmt: skip
    """Draw a matrix as a grid of coloured cells, with its rows along the x axis."""
    (across, up, heights), texts, dates = read_grid(r, x, y, z)
    across, up = _cell_edges(across, heights.shape[0]), _cell_edges(up, heights.shape[1])
    palette = np.array([*colours(col), TRANSPARENT], dtype=np.uint32)
    chosen = _colour_numbers(heights, len(palette) - 1, zlim, breaks, oldstyle)
    if not add:
        frame = {"xlim": given_or(xlim, across[[0, -1]]), "ylim": given_or(ylim, up[[0, -1]])}
        frame |= {"xlab": given_or(xlab, texts[0]), "ylab": given_or(ylab, texts[1])}
        first = r.call("[", dates, 1) if is_object(dates) else across[0]
        r.call("plot.default", first, up[0], dots, type="n", xaxs=xaxs, yaxs=yaxs, **frame)
    painter = Painter(r, graphical_only(dots))
    fills = palette[np.clip(chosen, -1, len(palette) - 1)]
    shapes.draw_cells(painter.canvas, across, up, fills, painter.style)


def contour_levels(z: Array, zlim: Value, nlevels: int, levels: Array | None) -> Array:
    ends = finite_range(z) if zlim is None else limits(zlim, "zlim")
    if not math.isfinite(ends[0]):
        raise RError("no finite 'z' values")
    return pretty(min(ends), max(ends), nlevels) if levels is None else levels


@method(
    "contour.default(x, y, z, nlevels = 10, levels = NULL, labels = NULL, xlim = NULL, ylim = NULL,"
    ' zlim = NULL, labcex = 0.6, drawlabels = TRUE, method = "flattest", vfont = NULL,'
    " axes = TRUE,"
    " frame.plot = axes, col = NULL, lty = NULL, lwd = NULL, add = FALSE, ...)",
    visible=False,
)
def contour_default(
    r: Evaluator, x: Lazy | Missing, y: Lazy | Missing, z: Lazy | Missing, nlevels: int,
    levels: Doubles | None, labels: Value, xlim: Value, ylim: Value, zlim: Value, labcex: float,
    drawlabels: bool, method: Literal["simple", "edge", "flattest"], vfont: Value, axes: bool,
    frame_plot: bool, col: Value, lty: Value, lwd: Value, add: bool, dots: Dots,
) -> None:  # fmt: skip
    """Draw the lines along which a surface has given heights."""
    surface, painter = checked_surface(read_grid(r, x, y, z)), Painter(r, dots)
    heights = contour_levels(surface.z, zlim, nlevels, levels)
    if not add:
        ends = given_or(xlim, surface.x[[0, -1]]), given_or(ylim, surface.y[[0, -1]])
        painter.start(*ends, to_str(painter.given.get("log", ""), "log"))
        painter.title()
    if len(set(finite_range(surface.z))) == 1:
        warn("all z values are equal")
    elif len(heights):
        texts = labels_of(given_or(labels, r.call("signif", heights, 7))) if drawlabels else [None]
        pens = painter.pens(len(heights), given_or(col, r.call("par", "fg")), lty, lwd)
        rows = [
            contours.Level(*row)
            for row in shapes.recycled(len(heights), heights.tolist(), pens, texts)
        ]
        letters = painter.in_vector_font(vfont).letterings(1, labcex, None, None, 1.0)[0]
        contours.draw_contours(painter.canvas, surface, rows, letters, method, painter.style)
    if not add:
        painter.frame(axes, frame_plot)


@builtin(".filled.contour(x, y, z, levels, col)", visible=False)
def fill_bands(r: Evaluator, x: Lazy, y: Lazy, z: Lazy, levels: Doubles, col: Value) -> None:
    """Add coloured bands between contours to the current plot."""
    if len(levels) < 2 or not (np.diff(levels) > 0).all():
        raise RError("invalid contour levels: must be strictly increasing")
    contours.draw_bands(
        Painter(r).canvas, checked_surface(read_grid(r, x, y, z)), levels, colours(col)
    )


@builtin(
    "filled.contour(x, y, z, xlim = NULL, ylim = NULL, zlim = NULL, levels = NULL, nlevels = 20,"
    ' color.palette = function(n) hcl.colors(n, "YlOrRd", rev = TRUE), col = NULL, plot.title,'
    ' plot.axes, key.title, key.axes, key.border = NULL, asp = NA, xaxs = "i", yaxs = "i",'
    " las = 1, axes = TRUE, frame.plot = axes, ...)",
    visible=False,
)
def filled_contour(
    r: Evaluator, x: Lazy | Missing, y: Lazy | Missing, z: Lazy | Missing, xlim: Value, ylim: Value,
    zlim: Value, levels: Doubles | None, nlevels: int, color_palette: Value, col: Value,
    plot_title: Lazy | Missing, plot_axes: Lazy | Missing, key_title: Lazy | Missing,
    key_axes: Lazy | Missing, key_border: Value, asp: Value, xaxs: Value, yaxs: Value, las: Value,
    axes: bool, frame_plot: bool, dots: Dots,
) -> None:  # fmt: skip
    """Colour the bands between contours, with a key at the side."""
    surface, painter = checked_surface(read_grid(r, x, y, z)), Painter(r, dots)
    heights, canvas = contour_levels(surface.z, zlim, nlevels, levels), painter.canvas
    col = r.call(color_palette, len(heights) - 1) if col is None else col
    bottom, left, top, _ = (margin / canvas.line for margin in canvas.margins)

    def unless_given(code: Any, default: Any) -> None:
        code.force() if isinstance(code, Promise) else default()

    with temporary_parameters(canvas, mfrow=canvas.par["layout"].cells.shape, las=las):
        key_width = (3 + left) * canvas.line / 72 * 2.54
        r.call("layout", np.array([[2, 1]]), widths=["1", f"{key_width} cm"])
        r.call("par", mar=[bottom, 1, top, left])
        painter.using(xaxs="i", yaxs="i").start((0, 1), finite_range(heights), asp=math.nan)
        painter.rect(0, heights[:-1], 1, heights[1:], col=col, border=key_border)
        unless_given(key_axes, lambda: axes and painter.axis(4))
        painter.box()
        unless_given(key_title, lambda: None)
        r.call("par", mar=[bottom, left, top, 1])
        ends = given_or(xlim, surface.x[[0, -1]]), given_or(ylim, surface.y[[0, -1]])
        painter.using(xaxs=xaxs, yaxs=yaxs).start(*ends, asp=asp)
        r.call(".filled.contour", *surface, heights, col)
        unless_given(plot_axes, lambda: painter.frame(axes, False))
        painter.frame(False, frame_plot)
        unless_given(plot_title, painter.title)
