"""A matrix of heights as an image, as contours or in perspective."""

from __future__ import annotations

import math
from typing import Any, Literal, NamedTuple

import numpy as np

from rlite.graphics import contours, perspective, shapes
from rlite.graphics.colours import TRANSPARENT
from rlite.graphics.contours import Surface
from rlite.graphics.ticks import axis_marks, even_ticks, pretty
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
from rlite.library.graphics.painter import Painter, graphical_only
from rlite.library.graphics.parameters import temporary_parameters
from rlite.library.graphics.scatter import written
from rlite.library.grDevices.coordinates import matrix_of
from rlite.printing.cells import number_cells
from rlite.runtime.attributes import dim_of, is_object
from rlite.runtime.build import boxed, strings
from rlite.runtime.frames import is_frame
from rlite.runtime.values import Array, Character, RList

generic(__name__, "image(x, ...)")
generic(__name__, "contour(x, ...)")
generic(__name__, "persp(x, ...)")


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
    paints = [shapes.Paint(int(fills[at]), pens[at % len(pens)]) for at in order.tolist()]
    outlines = (
        shapes.strung(*view.seen(corners[order]).real.T),
        shapes.strung(*view.seen(corners[order]).imag.T),
    )
    shapes.draw_polygons(painter.canvas, *outlines, paints, False, painter.style)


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
