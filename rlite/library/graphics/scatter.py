"""The default `plot`, and its relatives for functions and for the columns of a matrix."""

from __future__ import annotations

from functools import lru_cache
from typing import Any

import numpy as np

from rlite.library.api import (
    MISSING,
    Caller,
    Dots,
    Environment,
    Evaluator,
    Lazy,
    LazyDots,
    Missing,
    Promise,
    Quoted,
    RError,
    Value,
    builtin,
    method,
    option,
    warn,
)
from rlite.library.graphics.arguments import Size, finite_range, flag, given_or, limits
from rlite.library.graphics.margins import suited_axis
from rlite.library.graphics.painter import Painter
from rlite.library.grDevices.coordinates import matrix_of, read_points
from rlite.runtime.attributes import dim_of
from rlite.runtime.build import boxed, strings, to_value
from rlite.runtime.code import Call, Symbol
from rlite.runtime.language import symbols_in
from rlite.runtime.values import Array, Atomic, Character, RList, length
from rlite.syntax.deparse import deparse_line

_LONGEST_LABEL, _LONGEST_VALUE = 500, 50  # characters, and elements
_COLUMN_SYMBOLS = "1234567890abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"


def written(argument: Promise) -> str:
    """An argument's text, for a label. Of a long value that `do.call` put there, the start."""
    expr = argument.expr
    if isinstance(expr, Atomic) and len(expr) > _LONGEST_VALUE:
        start = deparse_line(expr.like(expr.data[:_LONGEST_VALUE]))[:_LONGEST_LABEL]
        return start.removesuffix(")") + ", ..."
    text = _call_text(expr, option("scipen")) if type(expr) is Call else argument.text
    return text[:_LONGEST_LABEL]


@lru_cache(maxsize=64)
def _call_text(call: Call, scipen: Value) -> str:
    return deparse_line(call)


@method(
    'plot.default(x, y = NULL, type = "p", xlim = NULL, ylim = NULL, log = "", main = NULL,'
    ' sub = NULL, xlab = NULL, ylab = NULL, ann = par("ann"), axes = TRUE, frame.plot = axes,'
    " panel.first = NULL, panel.last = NULL, asp = NA, xgap.axis = NA, ygap.axis = NA, ...)",
    visible=False,
)
def plot_default(
    r: Evaluator, x: Lazy, y: Lazy, type: Value, xlim: Value, ylim: Value, log: str, main: Value,
    sub: Value, xlab: Value, ylab: Value, ann: bool | Missing, axes: bool,
    frame_plot: bool | Missing, panel_first: Lazy, panel_last: Lazy, asp: Value, xgap_axis: Value,
    ygap_axis: Value, dots: Dots,
) -> None:  # fmt: skip
    """Draw a scatter plot, or with `type` lines ("l"), both ("b"), steps ("s") or spikes ("h")."""
    across, up = x.force(), y.force()
    needs_text = xlab is None or ylab is None
    texts = (written(x), None if up is None else written(y)) if needs_text else (None, None)
    points, painter = read_points(r, across, up, texts, log), Painter(r, dots)
    xlim, ylim = given_or(xlim, finite_range(points.x)), given_or(ylim, finite_range(points.y))
    painter.start(xlim, ylim, log, asp)
    panel_first.force()
    painter.xy(points.x, points.y, type, **painter.looks())
    panel_last.force()
    if axes:
        suited_axis(painter, 1, None if up is None else across, gap_axis=xgap_axis)
        suited_axis(
            painter, 2, given_or(up, across) if dim_of(across) is None else up, gap_axis=ygap_axis
        )
    if axes if frame_plot is MISSING else frame_plot:
        painter.box()
    if painter.style["ann"] if ann is MISSING else ann:
        xlab, ylab = given_or(xlab, points.xlab), given_or(ylab, points.ylab)
        painter.title(main=main, sub=sub, xlab=xlab, ylab=ylab)


def _curve_range(painter: Painter, adds: bool, xlim: Value) -> tuple[float, float]:
    """Where a curve runs if the call does not say: across `xlim`, or else the last plot."""
    if xlim is not None:
        return limits(xlim, "xlim")
    canvas = painter.canvas
    if not adds:
        return 0.0, 1.0
    if canvas.par["xaxs"] == "r":
        start, end = canvas.plot.span(0)
        inset = (end - start) / 27  # undoes the 4% that was added at each end
        return canvas.from_points(start + inset, 0), canvas.from_points(end - inset, 0)
    return limits(canvas.from_points(np.array(canvas.plot.span(0)), 0), "xlim")


@builtin(
    'curve(expr, from = NULL, to = NULL, n = 101, add = FALSE, type = "l", xname = "x",'
    " xlab = xname, ylab = NULL, log = NULL, xlim = NULL, ...)",
    visible=False,
)
def curve(
    r: Evaluator, caller: Caller, expr: Quoted, from_: float | None, to: float | None, n: Size,
    add: Value, type: Value, xname: str, xlab: Value, ylab: Value, log: str | None, xlim: Value,
    dots: LazyDots,
) -> dict[str, Any]:  # fmt: skip
    """Draw a function, or an expression in `x`, over an interval."""
    if isinstance(expr, Symbol):
        expr = Call(expr, [Symbol(xname)])
    elif xname not in symbols_in(expr):
        raise RError(f"'expr' must be a function, or a call or an expression containing '{xname}'")
    painter = Painter(r)
    adds = flag(add) and painter.canvas.page is not None
    if flag(add) and not adds:
        warn("'add' will be ignored as there is no existing plot")
    if from_ is None or to is None:
        ends = _curve_range(painter, flag(add, True) and painter.canvas.has_plot, xlim)
        from_, to = given_or(from_, ends[0]), given_or(to, ends[1])
    log = given_or(log, "x" if flag(add, True) and painter.canvas.is_log(0) else "")
    if "x" in log and min(from_, to) <= 0:
        raise RError("'from' and 'to' must be > 0 with log=\"x\"")
    x = np.geomspace(from_, to, n) if "x" in log else np.linspace(from_, to, n)
    y = r.eval(expr, Environment(caller, {xname: to_value(x)}))
    if length(y) != n:
        raise RError("'expr' did not evaluate to an object of length 'n'")
    if adds:
        r.call("lines", x, y, dots, type=type)
    else:
        ylab = given_or(ylab, r.deparse(expr))
        r.call("plot", x, y, dots, type=type, xlab=xlab, ylab=ylab, xlim=xlim, log=log)
    return {"x": x, "y": y}


@method("plot.function(x, y = 0, to = 1, from = y, xlim = NULL, ylab = NULL, ...)", visible=False)
def plot_function(
    r: Evaluator,
    x: Lazy,
    y: Value | Missing,
    to: Value | Missing,
    from_: Value | Missing,
    xlim: Value,
    ylab: Value,
    dots: LazyDots,
) -> Any:
    """Draw a function of one variable over an interval."""
    start = None if (first := y if from_ is MISSING else from_) is MISSING else first
    expr = Promise.of(None, Call(x.force(), [Symbol(dots.get("xname", "x"))]))
    ends = {"from_": start, "to": None if to is MISSING else to, "xlim": xlim}
    return r.call("curve", expr, dots, ylab=given_or(ylab, written(x)), **ends)


def recycled_element(value: Any, column: int) -> Any:
    """The element, for a column or group, of a setting that is recycled along them."""
    vector = boxed(value)
    if not length(vector):
        return None
    return vector.element(column % len(vector))


def _letters(value: Value) -> Value:
    """One string of several characters stands for those characters."""
    vector = boxed(value)
    is_word = isinstance(vector, Character) and len(vector) == 1 and vector.data[0]
    return strings(vector.data[0]) if is_word else value


def _paired_columns(r: Evaluator, x: Value, y: Value) -> tuple[Array, Array]:
    if x is MISSING and y is MISSING:
        raise RError("must specify at least one of 'x' and 'y'")
    up = matrix_of(r, x if y is MISSING else y)
    is_paired = x is not MISSING and y is not MISSING
    across = matrix_of(r, x) if is_paired else np.arange(1.0, len(up) + 1)[:, None]
    if len(across) != len(up):
        raise RError("'x' and 'y' must have same number of rows")
    if min(across.shape[1], up.shape[1]) > 1 and across.shape != up.shape:
        raise RError("'x' and 'y' must have only 1 or the same number of columns")
    if not up.size or not across.size:
        raise RError("need finite 'xlim' values")
    first, second = np.broadcast_arrays(across, up)
    return first, second


@builtin(
    'matplot(x, y, type = "p", lty = 1:5, lwd = 1, lend = NULL, pch = NULL, col = 1:6, cex = NULL,'
    ' bg = NA, xlab = NULL, ylab = NULL, xlim = NULL, ylim = NULL, log = "", ..., add = FALSE,'
    " verbose = FALSE)",
    visible=False,
)
def matplot(
    r: Evaluator, x: Lazy | Missing, y: Lazy | Missing, type: Value, lty: Value, lwd: Value,
    lend: Value, pch: Value, col: Value, cex: Value, bg: Value, xlab: Value, ylab: Value,
    xlim: Value, ylim: Value, log: str, dots: LazyDots, add: bool,
) -> None:  # fmt: skip
    """Plot the columns of one matrix against those of another, each in its own style."""
    values = [each.force() if isinstance(each, Promise) else MISSING for each in (x, y)]
    across, up = _paired_columns(r, *values)
    if not add:
        texts = [written(each) for each in (x, y) if isinstance(each, Promise)]
        points = read_points(r, to_value(across.ravel()), to_value(up.ravel()), log=log)
        titles = {"xlab": given_or(xlab, texts[0] if len(texts) > 1 else "")}
        titles["ylab"] = given_or(ylab, texts[-1])
        xlim, ylim = given_or(xlim, finite_range(points.x)), given_or(ylim, finite_range(points.y))
        is_dated = len(texts) > 1 and dim_of(values[0]) is None and not isinstance(values[0], RList)
        first = (
            values[0] if is_dated and not isinstance(boxed(values[0]), Character) else across[:, 0]
        )
        frame = {"type": "n", "xlim": xlim, "ylim": ylim, "log": log}
        r.call("plot.default", first, up[:, 0], dots, **frame, **titles)
    painter = Painter(r, Dots(dots.values, dots.names).without("panel.first", "panel.last"))
    looks = {"type": _letters(type), "pch": _letters(given_or(pch, _COLUMN_SYMBOLS))}
    looks |= {"lty": lty, "lwd": lwd, "col": col, "cex": cex, "bg": bg}
    for column in range(up.shape[1]):
        chosen = {name: recycled_element(value, column) for name, value in looks.items()}
        painter.using(lend=recycled_element(lend, column)).xy(
            across[:, column], up[:, column], **chosen
        )


@builtin(
    'matlines(x, y, type = "l", lty = 1:5, lwd = 1, pch = NULL, col = 1:6, ...)', visible=False
)
def matlines(
    r: Evaluator, x: Value | Missing, y: Value | Missing, type: Value, lty: Value, lwd: Value,
    pch: Value, col: Value, dots: LazyDots,
) -> None:  # fmt: skip
    """Add a line for each column of a matrix."""
    r.call("matplot", x, y, dots, type=type, lty=lty, lwd=lwd, pch=pch, col=col, add=True)


builtin(
    'matpoints(x, y, type = "p", lty = 1:5, lwd = 1, pch = NULL, col = 1:6, ...)', visible=False
)(matlines)
