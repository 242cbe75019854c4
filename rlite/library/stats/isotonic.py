"""Isotonic regression."""

from __future__ import annotations

import numpy as np

from rlite.estimation.smoothing import resistant
from rlite.library.api import (
    Dots,
    Evaluator,
    LazyDots,
    MatchedCall,
    RError,
    Value,
    builtin,
    generic,
    method,
)
from rlite.library.stats.interpolation import xy_pair
from rlite.runtime.build import named_list
from rlite.runtime.coerce import as_doubles, as_integers, as_strings
from rlite.runtime.values import Array, RList
from rlite.syntax.deparse import deparse

generic(__name__, "as.stepfun(x, ...)")


@builtin("isoreg(x, y = NULL)")
def isoreg(r: Evaluator, call: MatchedCall, x: Value, y: Value) -> Value:
    """The non-decreasing step function that is nearest to the points in least squares."""
    xs, ys = xy_pair(r, x, y)
    if np.isnan(xs).any() or np.isnan(ys).any():
        raise RError("missing values not allowed")
    is_ordered = bool((np.diff(xs) > 0).all())
    order = np.arange(len(xs)) if is_ordered else np.argsort(xs)
    if not np.diff(xs[order]).all():
        order = np.lexsort((-ys, xs))
    cumulative = np.r_[0, np.cumsum(ys[order])]
    if not np.isfinite(cumulative[-1]):
        raise RError(f"non-finite sum(y) == {cumulative[-1]:g} is not allowed")
    knots = resistant.isotonic_knots(cumulative)
    sizes = np.diff(knots, prepend=0)
    fitted = np.repeat(np.diff(cumulative[knots], prepend=0) / sizes, sizes)
    parts = {"x": xs, "y": ys, "yf": fitted, "yc": cumulative, "iKnots": knots, "isOrd": is_ordered}
    return named_list({**parts, "ord": None if is_ordered else order + 1, "call": call}, "isoreg")


@method("fitted.isoreg(object, ...)")
def fitted_isoreg(object: RList) -> Array:
    """The isotonic fit, in the order of the data."""
    fitted = as_doubles(object["yf"])
    return fitted if object["ord"] is None else fitted[np.argsort(as_integers(object["ord"]))]


@method("residuals.isoreg(object, ...)")
def residuals_isoreg(object: RList) -> Array:
    """The data less the isotonic fit."""
    return as_doubles(object["y"]) - fitted_isoreg(object)


@method('print.isoreg(x, digits = getOption("digits"), ...)', visible=False)
def print_isoreg(r: Evaluator, x: RList, digits: int) -> Value:
    """Show the knots and components of an isotonic regression."""
    knots = as_strings(x["iKnots"])
    r.out.line(f"Isotonic regression from {''.join(deparse(x['call']))},")
    r.out.line(f"  with {len(knots)} knots / breaks at obs.nr. {' '.join(knots)} ;")
    r.out.write("  initially ordered 'x'\n" if x["ord"] is None else "  (x,y) ordering:")
    if x["ord"] is not None:
        r.call("str", x["ord"])
    r.out.write("  and further components ")
    r.call("str", named_list(dict(x.items()[:4])), digits_d=3 + max(0, digits - 7))
    return x


@method("as.stepfun.isoreg(x, ...)")
def isoreg_steps(r: Evaluator, x: RList) -> Value:
    """An isotonic fit as a step function."""
    knots, fitted = as_integers(x["iKnots"]) - 1, as_doubles(x["yf"])
    heights = fitted[np.append(knots, -1)]
    return r.call("stepfun", np.sort(as_doubles(x["x"]))[knots], heights, right=True)


@method(
    'lines.isoreg(x, col = "red", lwd = 1.5, do.points = FALSE, cex = 1.5, pch = 13, ...)',
    visible=False,
)
def lines_isoreg(
    r: Evaluator,
    x: RList,
    col: Value,
    lwd: Value,
    do_points: bool,
    cex: Value,
    pch: Value,
    dots: Dots,
) -> None:
    """Add the steps of an isotonic fit to a plot."""
    xs = np.sort(as_doubles(x["x"]))
    fitted = as_doubles(x["yf"])
    knots = as_integers(x["iKnots"]) - 1
    r.call("lines", xs, fitted, dots, col=col, lwd=lwd, type="S")
    if do_points:
        r.call("points", xs[knots], fitted[knots], col=col, cex=cex, pch=pch)


@method(
    'plot.isoreg(x, plot.type = c("single", "row.wise", "col.wise"), main = NULL, xlab = "x0",'
    ' ylab = "x$y", ...)',
    visible=False,
)
def plot_isoreg(
    r: Evaluator, x: RList, main: Value, xlab: Value, ylab: Value, dots: LazyDots
) -> None:
    """Plot the data with the steps of their isotonic fit."""
    main = main or f"Isotonic regression {r.deparse(x['call'])}"
    r.call("plot", x["x"], x["y"], dots, main=main, xlab=xlab, ylab=ylab)
    r.call("lines", x, do_points=True)
