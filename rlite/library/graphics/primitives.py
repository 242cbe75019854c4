"""Starting a plot, and adding points, lines and shapes to it."""

from __future__ import annotations

import math
from typing import Any, Literal

import numpy as np

from rlite.graphics import shapes
from rlite.graphics.splines import x_spline
from rlite.library.api import (
    MISSING,
    Dots,
    Doubles,
    Evaluator,
    Missing,
    RError,
    Value,
    builtin,
    generic,
    method,
    warn,
)
from rlite.library.graphics.arguments import coordinates, given_or, numbers
from rlite.library.graphics.painter import LINE_LOOKS, Painter
from rlite.library.grDevices.coordinates import read_points
from rlite.runtime.attributes import is_object
from rlite.runtime.code import Call
from rlite.runtime.values import Atomic, RList

generic(__name__, "points(x, ...)")
generic(__name__, "lines(x, ...)")


@builtin("plot.new()", visible=False, aliases=("frame",))
def plot_new(r: Evaluator) -> None:
    """Move on to the next figure, starting a page if need be."""
    Painter(r).canvas.new_plot()


@builtin('plot.window(xlim, ylim, log = "", asp = NA, ...)', visible=False)
def plot_window(r: Evaluator, xlim: Value, ylim: Value, log: str, asp: Value, dots: Dots) -> None:
    """Set the coordinates of the current plot."""
    Painter(r, dots).window(xlim, ylim, log, asp)


@builtin("plot.xy(xy, type, ...)", visible=False)
def plot_xy(r: Evaluator, xy: RList, type: Value, dots: Dots) -> None:
    """Add the points of a list with `x` and `y`, drawn as `type` says."""
    points_default(r, xy["x"], xy["y"], type, dots)


@method('points.default(x, y = NULL, type = "p", ...)', visible=False)
def points_default(r: Evaluator, x: Value, y: Value, type: Value, dots: Dots) -> None:
    """Add symbols at points; `pch`, `col`, `bg`, `cex` and `lwd` may vary from point to point."""
    points, painter = read_points(r, x, y), Painter(r, dots)
    painter.xy(points.x, points.y, type, **painter.looks())


@method('lines.default(x, y = NULL, type = "l", ...)', visible=False)
def lines_default(r: Evaluator, x: Value, y: Value, type: Value, dots: Dots) -> None:
    """Join points with lines; a missing value leaves a gap."""
    points_default(r, x, y, type, dots)


def _line_of_fit(r: Evaluator, fit: Value) -> list[float]:
    coefficients = coordinates(r.call("coef", fit)).tolist()
    if len(coefficients) > 2:
        warn(f"only using the first two of {len(coefficients)} regression coefficients")
    return [0.0, *coefficients] if len(coefficients) == 1 else coefficients[:2]


@builtin(
    "abline(a = NULL, b = NULL, h = NULL, v = NULL, reg = NULL, coef = NULL, untf = FALSE, ...)",
    visible=False,
)
def abline(
    r: Evaluator,
    a: Value,
    b: Value,
    h: Value,
    v: Value,
    reg: Value,
    coef: Value,
    untf: bool,
    dots: Dots,
) -> None:
    """Add straight lines: by intercept and slope, from a fit, level (`h`) or upright (`v`)."""
    painter, a = Painter(r, dots), given_or(reg, a)
    painter.canvas.require_plot()
    looks = painter.looks(LINE_LOOKS)
    if coef is not None:
        line = numbers(coef)[:2]
    elif isinstance(a, Call):
        line, a = [], None  # a formula has no coefficients, and R draws nothing for it
    elif isinstance(a, RList) or (is_object(a) and not isinstance(a, Atomic)):
        line = _line_of_fit(r, a)
    else:
        line = coordinates(a).tolist()[:2] if b is None else numbers(a)[:1] + numbers(b)[:1]
    if a is not None or coef is not None:
        if len(line) < 2 and a is not None and not isinstance(a, RList):
            raise RError("invalid a=, b= specification")
        if not all(map(math.isfinite, line)):
            raise RError("'a' and 'b' must be finite")
        if len(line) == 2:
            shapes.draw_sloped_line(
                painter.canvas, line[0], line[1], untf, painter.pen(**looks), painter.style
            )
    for axis, at in ((1, h), (0, v)):
        if at is not None:
            painter.rules(at, axis, **looks)


def _ends(x0: Value, y0: Value, x1: Value, y1: Value) -> tuple[Value, ...]:
    if x1 is MISSING and y1 is MISSING:
        raise RError("one of 'x1' and 'y1' must be given")
    return x0, y0, x0 if x1 is MISSING else x1, y0 if y1 is MISSING else y1


@builtin(
    "segments(x0, y0, x1 = x0, y1 = y0, col = NULL, lty = NULL, lwd = NULL, ...)", visible=False
)
def segments(
    r: Evaluator,
    x0: Value,
    y0: Value,
    x1: Value | Missing,
    y1: Value | Missing,
    col: Value,
    lty: Value,
    lwd: Value,
    dots: Dots,
) -> None:
    """Add a straight line from each (x0, y0) to its (x1, y1)."""
    Painter(r, dots).segments(*_ends(x0, y0, x1, y1), col=col, lty=lty, lwd=lwd)


@builtin(
    "arrows(x0, y0, x1 = x0, y1 = y0, length = 0.25, angle = 30, code = 2, col = NULL,"
    " lty = NULL, lwd = NULL, ...)",
    visible=False,
)
def arrows(
    r: Evaluator,
    x0: Value,
    y0: Value,
    x1: Value | Missing,
    y1: Value | Missing,
    length: float,
    angle: float,
    code: int,
    col: Value,
    lty: Value,
    lwd: Value,
    dots: Dots,
) -> None:
    """Add arrows, with heads `length` inches long at the start (code 1), end (2) or both (3)."""
    if not (length >= 0 and np.isfinite(angle) and 0 <= code <= 3):
        raise RError("invalid arrow head specification")
    heads = shapes.Heads(length, angle, code)
    Painter(r, dots).arrows(*_ends(x0, y0, x1, y1), heads=heads, col=col, lty=lty, lwd=lwd)


@builtin(
    "rect(xleft, ybottom, xright, ytop, density = NULL, angle = 45, col = NA, border = NULL,"
    " lty = NULL, lwd = NULL, ...)",
    visible=False,
)
def rect(
    r: Evaluator,
    xleft: Value,
    ybottom: Value,
    xright: Value,
    ytop: Value,
    density: Value,
    angle: Value,
    col: Value,
    border: Value,
    lty: Value,
    lwd: Value,
    dots: Dots,
) -> None:
    """Add rectangles, filled with `col` or hatched with `density` lines to the inch."""
    looks = {"col": col, "border": border, "lty": lty, "lwd": lwd}
    Painter(r, dots).rect(xleft, ybottom, xright, ytop, density=density, angle=angle, **looks)


@builtin(
    "polygon(x, y = NULL, density = NULL, angle = 45, border = NULL, col = NA, lty = NULL, ...,"
    " fillOddEven = FALSE)",
    visible=False,
)
def polygon(
    r: Evaluator,
    x: Value,
    y: Value,
    density: Value,
    angle: Value,
    border: Value,
    col: Value,
    lty: Value,
    dots: Dots,
    filloddeven: bool,
) -> None:
    """Add polygons, parted by missing values, and filled with `col` or hatched."""
    points, painter = read_points(r, x, y), Painter(r, dots)
    looks = {"col": col, "border": border, "lty": lty, "lwd": painter.given.get("lwd")}
    painter.polygon(points.x, points.y, filloddeven, density=density, angle=angle, **looks)


@builtin(
    'polypath(x, y = NULL, border = NULL, col = NA, lty = NULL, rule = "winding", ...)',
    visible=False,
)
def polypath(
    r: Evaluator,
    x: Value,
    y: Value,
    border: Value,
    col: Value,
    lty: Value,
    rule: Literal["winding", "evenodd"],
    dots: Dots,
) -> None:
    """Add one shape made of several outlines, which may leave holes."""
    points, painter = read_points(r, x, y), Painter(r, dots)
    paint = painter.paints(1, col, border, lty, painter.given.get("lwd"))[0]
    shapes.draw_path(painter.canvas, points.x, points.y, paint, rule == "evenodd", painter.style)


@builtin(
    "xspline(x, y = NULL, shape = 0, open = TRUE, repEnds = TRUE, draw = TRUE, border = NULL,"
    " col = NA, ...)",
    visible=False,
)
def xspline(
    r: Evaluator, x: Value, y: Value, shape: Doubles, open: bool, repends: bool, draw: bool,
    border: Value, col: Value, dots: Dots,
) -> Any:  # fmt: skip
    """Add a smooth curve through points (`shape` -1), near them (1) or with corners (0)."""
    points, painter = read_points(r, x, y), Painter(r, dots)
    if not len(shape) or not (np.abs(shape) <= 1).all():
        raise RError("'shape' must be between -1 and 1")
    if len(points.x) < (3 if not open else 2 if repends else 4):
        raise RError("there are too few control points")
    curve = x_spline(points.x + 1j * points.y, np.resize(shape, len(points.x)), open, repends)
    looks = painter.looks(("lty", "lwd"))
    if not draw:
        return {"x": curve.real, "y": curve.imag}
    if open:
        painter.xy(curve.real, curve.imag, "l", col=border, **looks)
    else:
        painter.polygon(curve.real, curve.imag, col=col, border=border, **looks)
    return None


@builtin("clip(x1, x2, y1, y2)", visible=False)
def clip(r: Evaluator, x1: float, x2: float, y1: float, y2: float) -> None:
    """Confine what is drawn next to a rectangle."""
    canvas = Painter(r).canvas
    canvas.require_plot()
    if not np.isfinite([x1, x2, y1, y2]).all():
        raise RError("invalid clipping rectangle")
    canvas.clip_to(np.array([x1, x2]), np.array([y1, y2]))


generic(__name__, "identify(x, ...)")


@method(
    "identify.default(x, y = NULL, labels = seq_along(x), pos = FALSE, ...)",
    ignore=("x", "y", "labels"),
)
def identify_default(pos: bool) -> Any:
    """The points that the user clicks on: none, as rlite's devices take no clicks."""
    nothing = np.empty(0, dtype=np.int32)
    return {"ind": nothing, "pos": nothing} if pos else nothing


@builtin('locator(n = 512, type = "n", ...)', visible=False, ignore=("n", "type"))
def locator() -> None:
    """The places that the user clicks on: none, as rlite's devices take no clicks."""
