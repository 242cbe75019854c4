"""Step functions, and the empirical distribution function."""

from __future__ import annotations

from typing import Any

import numpy as np

from rlite.estimation.descriptive import median
from rlite.library.api import (
    MISSING,
    Doubles,
    Evaluator,
    Lazy,
    LazyDots,
    Missing,
    RError,
    ThisCall,
    Value,
    builtin,
    generic,
    method,
    option,
)
from rlite.library.graphics.arguments import coordinates, finite_range, given_or, limits, number
from rlite.library.graphics.painter import Painter
from rlite.library.graphics.passing import with_defaults
from rlite.library.stats.interpolation import rising_steps
from rlite.runtime.attributes import attr, inherits, is_numeric
from rlite.runtime.build import boxed, class_attr
from rlite.runtime.code import Closure
from rlite.runtime.coerce import as_strings
from rlite.runtime.values import Array

_STEPFUN, _ECDF = class_attr(("stepfun", "function")), class_attr(("ecdf", "stepfun", "function"))

generic(__name__, "knots(Fn, ...)")


def _part(function: Value, name: str) -> Array:
    if not isinstance(function, Closure) or name not in function.env:
        raise RError("invalid step function")
    return coordinates(function.env.get(name))


@builtin('stepfun(x, y, f = as.numeric(right), ties = "ordered", right = FALSE)')
def stepfun(
    r: Evaluator, call: ThisCall, x: Doubles, y: Doubles, f: float, ties: Value, right: bool
) -> Any:
    """The function that jumps at `x` between the levels `y`."""
    if (np.diff(x) < 0).any():
        raise RError("stepfun: 'x' must be ordered increasingly")
    if not len(x) or len(y) != len(x) + 1:
        raise RError("'y' must be one longer than 'x'" if len(x) else "'x' must have length >= 1")
    shape = {"yleft": y[0], "yright": y[-1], "f": f, "ties": ties}
    function = r.call("approxfun", x, y[:-1] if right else y[1:], method="constant", **shape)
    return function.with_attrs({"class": _STEPFUN, "call": call})


@builtin("ecdf(x)")
def ecdf(r: Evaluator, call: ThisCall, x: Value) -> Any:
    """The function that gives the share of the observations at or below a value."""
    values = coordinates(x)
    if not len(values := np.sort(values[values == values])):
        raise RError("'x' must have 1 or more non-missing values")
    ends = np.concatenate((values[1:] != values[:-1], [True])).nonzero()[0]
    function = rising_steps(r, values[ends], (ends + 1) / len(values), len(values))
    return function.replace_attrs({"class": _ECDF, "call": call})


@builtin("is.stepfun(x)")
def is_stepfun(x: Value) -> bool:
    """Whether `x` is a step function."""
    return inherits(x, "stepfun")


@method("knots.stepfun(Fn, ...)")
def knots_stepfun(fn: Value) -> Array:
    """Where a step function jumps."""
    return _part(fn, "x")


@method("quantile.ecdf(x, ...)")
def quantile_ecdf(r: Evaluator, x: Value, dots: LazyDots) -> Any:
    """Quantiles of the observations behind an empirical distribution function."""
    counts = np.diff(np.rint(_part(x, "nobs") * _part(x, "y")), prepend=0).astype(int)
    return r.call("quantile", _part(x, "x").repeat(counts), dots)


def _abridged(r: Evaluator, values: Array, digits: Any) -> str:
    """The first three and the last two."""
    digits = number(option("digits", 7)) - 2 if digits is MISSING else digits
    texts = as_strings(
        r.call(
            "formatC", values[[*range(len(values))[:3], *range(3, len(values))[-2:]]], digits=digits
        )
    ).tolist()
    return ", ".join(texts[:3] + [" ..."] * (len(values) > 5) + texts[3:])


def _print_steps(r: Evaluator, x: Value, title: str, digits: Any) -> None:
    r.out.write(f"{title}\nCall: ")
    r.out.show(attr(x, "call"))
    r.out.line(f" x[1:{len(_part(x, 'x'))}] = {_abridged(r, _part(x, 'x'), digits)}")


def _levels(x: Value) -> Array:
    return np.append(_part(x, "yleft"), _part(x, "y"))


@method('print.ecdf(x, digits = getOption("digits") - 2L, ...)', visible=False)
def print_ecdf(r: Evaluator, x: Value, digits: int | Missing) -> Value:
    """Show the call and the first and last jumps."""
    _print_steps(r, x, "Empirical CDF ", digits)
    return x


@method('print.stepfun(x, digits = getOption("digits") - 2, ...)', visible=False)
def print_stepfun(r: Evaluator, x: Value, digits: int | Missing) -> Value:
    """Show the call, and the first and last jumps and levels."""
    _print_steps(r, x, "Step function", digits)
    r.out.line(f"{len(_levels(x))} plateau levels = {_abridged(r, _levels(x), digits)}")
    return x


@method("summary.stepfun(object, ...)", visible=False)
def summary_stepfun(r: Evaluator, object: Value) -> None:
    """Show the jumps and the levels, or summaries of them if there are many."""
    count, mix = len(_part(object, "x")), r.call("format", _part(object, "f"))
    shown, summed = ("summary", "with summary") if count > 6 else ("c", "at")
    r.out.line(f"Step function with continuity 'f'= {mix} ,  {count} knots {summed}")
    r.out.show(r.call(shown, _part(object, "x")))
    r.out.line(f"{chr(10) if count > 6 else '  '}and\t{count + 1} plateau levels (y) {summed}")
    r.out.show(r.call(shown, _levels(object)))


@method("summary.ecdf(object, ...)")
def summary_ecdf(r: Evaluator, object: Value, dots: LazyDots) -> Any:
    """A summary of the distinct observations."""
    header = f"Empirical CDF:\t  {len(_part(object, 'x'))} unique values with summary\n"
    summary = boxed(r.call("summary", _part(object, "x"), dots))
    return summary.with_attrs({"header": header, "class": class_attr("summary.ecdf")})


@method("print.summary.ecdf(x, ...)", visible=False)
def print_summary_ecdf(r: Evaluator, x: Value, dots: LazyDots) -> Value:
    """Show the summary under its heading."""
    r.out.write(as_strings(attr(x, "header"))[0])
    plain = {"header": None, "class": class_attr("summaryDefault")}
    r.out.show(boxed(x).with_attrs(plain), dots)
    return x


def _usual_range(knots: Array) -> Array:
    room = (
        max(0.08 * np.ptp(knots), median(np.diff(knots))) if len(knots) > 1 else abs(knots[0]) / 16
    )
    return np.array([knots[0] - room, knots[-1] + room])


@method(
    'plot.stepfun(x, xval, xlim, ylim = NULL, xlab = "x", ylab = "f(x)", main = NULL, add = FALSE,'
    " verticals = TRUE, do.points = (n < 1000), pch = NULL, col = NULL, col.points = col,"
    ' cex.points = par("cex"), col.hor = col, col.vert = col, lty = NULL, lwd = NULL, ...)',
    visible=False,
    ignore=("col",),  # it acts through the defaults of the three other colours
)
def plot_stepfun(
    r: Evaluator, x: Lazy, xval: Doubles | None, xlim: Doubles | None, ylim: Value, xlab: Value,
    ylab: Value, main: Value, add: bool, verticals: bool, do_points: bool | Missing, pch: Value,
    col_points: Value, cex_points: Value, col_hor: Value, col_vert: Value, lty: Value, lwd: Value,
    dots: LazyDots,
) -> dict[str, Array]:  # fmt: skip
    """Draw a step function; numbers stand for their empirical distribution function."""
    function = r.call("ecdf", x) if is_numeric(x.force()) else x.force()
    knots, painter = given_or(xval, _part(function, "x")), Painter(r)
    is_usual = xlim is None and not add
    if xlim is None:
        across = np.array(painter.canvas.plot.span(0))
        xlim = painter.canvas.from_points(across, 0) if add else _usual_range(knots)
    low, high = sorted(limits(xlim, "xlim"))
    room = knots[0] - low if is_usual else high - low
    knots = knots[(knots >= low - room) & (knots <= high + room)]
    ends = np.concatenate([[low - room], knots, [high + room]])
    levels, heights = (
        coordinates(r.call(function, at)) for at in ((ends[1:] + ends[:-1]) / 2, knots)
    )
    if not add:
        frame = {"xlim": xlim, "ylim": given_or(ylim, finite_range(np.append(levels, heights)))}
        main = given_or(main, r.deparse(given_or(attr(function, "call"), x.expr)))
        r.call(
            "plot.default", low, np.nan, dots, type="n", xlab=xlab, ylab=ylab, main=main, **frame
        )
    painter.segments(ends[:-1], levels, ends[1:], levels, col=col_hor, lty=lty, lwd=lwd)
    if len(knots) < 1000 if do_points is MISSING else do_points:
        painter.xy(knots, heights, pch=pch, cex=cex_points, col=col_points)
    if verticals:
        painter.segments(knots, levels[:-1], knots, levels[1:], col=col_vert, lty=lty, lwd=lwd)
    return {"t": ends, "y": levels}


@method(
    'plot.ecdf(x, ..., ylab = "Fn(x)", verticals = FALSE, col.01line = "gray70", pch = 19)',
    visible=False,
)
def plot_ecdf(
    r: Evaluator,
    x: Lazy,
    dots: LazyDots,
    ylab: Value,
    verticals: Value,
    col_01line: Value,
    pch: Value,
) -> None:
    """Draw an empirical distribution function."""
    r.call("plot.stepfun", x, with_defaults(dots, ylab=ylab, verticals=verticals, pch=pch))
    Painter(r).rules([0.0, 1.0], 1, col_01line, "dashed")


@method("lines.stepfun(x, ...)", visible=False)
def lines_stepfun(r: Evaluator, x: Value, dots: LazyDots) -> Any:
    """Add a step function to the current plot."""
    return r.call("plot", x, dots, add=True)
