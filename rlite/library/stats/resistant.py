"""Resistant lines and median polish."""

from __future__ import annotations

import numpy as np

from rlite.estimation.smoothing import resistant
from rlite.library.api import (
    Count,
    Dots,
    Evaluator,
    Lazy,
    LazyDots,
    RError,
    ThisCall,
    Value,
    builtin,
    method,
    warn,
)
from rlite.library.base.formatting import format_number, format_numbers
from rlite.library.graphics.passing import with_defaults
from rlite.library.stats.coefficient_tables import call_lines
from rlite.library.stats.interpolation import xy_pair
from rlite.library.stats.scalars import number
from rlite.library.stats.ts_support import columns_of
from rlite.printing.text import counted
from rlite.runtime.build import doubles, named_list
from rlite.runtime.coerce import as_doubles, as_strings, as_vector
from rlite.runtime.values import Double, RList


@builtin("line(x, y = NULL, iter = 1)")
def line(r: Evaluator, call: ThisCall, x: Value, y: Value, iter: Count) -> Value:
    """Tukey's resistant line, through the medians of the outer thirds of the points."""
    xs, ys = xy_pair(r, x, y)
    is_complete = ~np.isnan(xs + ys)
    xs, ys = xs[is_complete], ys[is_complete]
    if len(xs) < 2:
        raise RError("insufficient observations")
    intercept, slope = resistant.resistant_line(xs, ys, iter)
    fitted = intercept + slope * xs
    parts = {"call": call, "coefficients": [intercept, slope], "residuals": ys - fitted}
    return named_list({**parts, "fitted.values": fitted}, "tukeyline")


@method('print.tukeyline(x, digits = max(3L, getOption("digits") - 3L), ...)', visible=False)
def print_line(r: Evaluator, x: RList, digits: int) -> Value:
    """Show a resistant line."""
    r.out.line(f"\nCall:\n{call_lines(x['call'])}\n\nCoefficients:")
    r.out.show(format_numbers(as_doubles(x["coefficients"]), digits), print_gap=2, quote=False)
    r.out.line()
    return x


@builtin("medpolish(x, eps = 0.01, maxiter = 10L, trace.iter = TRUE, na.rm = FALSE)")
def medpolish(
    r: Evaluator, x: Lazy, eps: float, maxiter: int, trace_iter: bool, na_rm: bool
) -> Value:
    """Split a table into overall, row and column effects by subtracting medians in turn."""
    table = as_vector(r.call("as.matrix", x.force()))
    z, median = columns_of(table).copy(), np.nanmedian if na_rm else np.median
    if not na_rm and np.isnan(z).any():
        raise RError("missing value where TRUE/FALSE needed")
    overall, effects, total = 0.0, [np.zeros(size) for size in z.shape], 0.0
    for iteration in range(1, maxiter + 1):
        for axis in (0, 1):
            middles = median(z, axis=1 - axis, keepdims=True)
            z -= middles
            effects[axis] += middles.ravel()
            shift = median(effects[1 - axis])
            effects[1 - axis] -= shift
            overall += shift
        earlier, total = total, float(np.nansum(np.abs(z)))
        is_converged = total == 0 or abs(total - earlier) < eps * total
        if trace_iter:
            r.out.line(f"{'Final' if is_converged else iteration}: {format_number(total)}")
        if is_converged:
            break
    else:
        warn(f"medpolish() did not converge in {counted(maxiter, 'iteration')}")
    rows, columns = map(doubles, effects, table.dimnames or (None, None))
    parts = {"overall": overall, "row": rows, "col": columns}
    residuals = Double(z.ravel(order="F"), table.attrs)
    return named_list({**parts, "residuals": residuals, "name": x.text}, "medpolish")


@method('print.medpolish(x, digits = getOption("digits"), ...)', visible=False)
def print_medpolish(r: Evaluator, x: RList, digits: int, dots: Dots) -> Value:
    """Show the effects and residuals of a median polish."""
    r.out.line(f'\nMedian Polish Results (Dataset: "{as_strings(x["name"])[0]}")')
    r.out.line(f"\nOverall: {format_number(number(x['overall']))}")
    for title, name in (
        ("Row Effects", "row"),
        ("Column Effects", "col"),
        ("Residuals", "residuals"),
    ):
        r.out.line(f"\n{title}:")
        r.out.show(x[name], dots, digits=max(2, digits - 2) if name == "residuals" else digits)
    r.out.line()
    return x


@method('plot.medpolish(x, main = "Tukey Additivity Plot", ...)', visible=False)
def plot_medpolish(r: Evaluator, x: RList, main: Value, dots: LazyDots) -> None:
    """Plot the residuals of a median polish against the products of its effects."""
    products = np.outer(as_doubles(x["col"]), as_doubles(x["row"])).ravel() / number(x["overall"])
    titles = with_defaults(dots, xlab="Diagnostic Comparison Values", ylab="Residuals")
    r.call("plot", products, as_doubles(x["residuals"]), titles, main=main)
    r.call("abline", h=0, v=0, lty="dotted")
