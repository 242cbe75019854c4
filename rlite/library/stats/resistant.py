"""Resistant methods of exploratory data analysis, and isotonic regression."""

from __future__ import annotations

import sys

import numpy as np

from rlite.estimation.smoothing import resistant
from rlite.library.api import (
    Choice,
    Count,
    Dots,
    Doubles,
    Evaluator,
    Lazy,
    LazyDots,
    MatchedCall,
    RError,
    ThisCall,
    Value,
    builtin,
    generic,
    method,
    warn,
)
from rlite.library.base.formatting import format_number, format_numbers
from rlite.library.graphics.passing import with_defaults
from rlite.library.stats.coefficient_tables import call_lines
from rlite.library.stats.interpolation import xy_pair
from rlite.library.stats.scalars import number
from rlite.library.stats.ts_support import columns_of
from rlite.runtime.attributes import attr, inherits, is_numeric
from rlite.runtime.build import doubles, named_list, strings
from rlite.runtime.coerce import as_doubles, as_integers, as_strings, as_vector
from rlite.runtime.values import Array, Attrs, Double, RList, Vector

generic(__name__, "as.stepfun(x, ...)")

_BIG = sys.float_info.max / 8


def _running_medians(x: Array, width: int, endrule: str) -> Array:
    smooth, half = resistant.running_median(x, width), width // 2
    if endrule == "constant" and half:
        smooth[:half], smooth[-half:] = smooth[half], smooth[-half - 1]
    return smooth


@builtin(
    'runmed(x, k, endrule = c("median", "keep", "constant"), algorithm = NULL,'
    ' na.action = c("+Big_alternate", "-Big_alternate", "na.omit", "fail"), print.level = 0)',
    ignore=("algorithm",),
)
def runmed(x: Doubles, k: int, endrule: Choice, na_action: Choice) -> Value:
    """Running medians of an odd number `k` of neighbours."""
    if k < 0:
        raise RError("'k' must be positive")
    if k % 2 == 0:
        warn(f"'k' must be odd!  Changing 'k' to {(k := k + 1)}")
    if k > len(x) > 0:
        warn(f"'k' is bigger than 'n'!  Changing 'k' to {(k := (len(x) - 1) | 1)}")
    is_na, smooth = np.isnan(x), x.copy()
    if na_action == "fail" and is_na.any():
        raise RError('runmed(x, .., na.action="na.fail"): have NAs in x')
    if na_action == "na.omit":
        width = min(k, max(int((~is_na).sum()) - 1, 0) | 1)
        smooth[~is_na] = _running_medians(x[~is_na], width, endrule)
    elif len(x):
        big = _BIG if na_action[0] == "+" else -_BIG
        smooth[is_na] = np.resize([big, -big], is_na.sum())
        smooth = _running_medians(smooth, k, endrule)
        smooth = np.where(is_na & (np.abs(smooth) == _BIG), x, smooth)
    return Double(resistant.smooth_ends(smooth, k) if endrule == "median" else smooth, {"k": k})


@builtin("smoothEnds(y, k = 3)")
def smooth_ends(y: Vector, k: int) -> Value:
    """Smooth the ends of a vector by ever shorter medians and Tukey's end-point rule."""
    if k < 0 or k % 2 == 0:
        raise RError("bandwidth 'k' must be >= 1 and odd!")
    return Double(resistant.smooth_ends(as_doubles(y), k), y.attrs)


@builtin(
    'smooth(x, kind = c("3RS3R", "3RSS", "3RSR", "3R", "3", "S"), twiceit = FALSE,'
    ' endrule = c("Tukey", "copy"), do.ends = FALSE)'
)
def smooth(
    call: MatchedCall, x: Value, kind: Choice, twiceit: bool, endrule: Choice, do_ends: bool
) -> Value:
    """Tukey's smoothers, made of running medians of three and the splitting of flat peaks."""
    if not is_numeric(x):
        raise RError("attempt to smooth non-numeric values")
    if np.isnan(values := as_doubles(x)).any():
        raise RError("attempt to smooth NA values")
    rules = kind, endrule == "Tukey", do_ends
    result, passes = resistant.tukey_smooth(values, *rules)
    if twiceit:
        rough, more = resistant.tukey_smooth(values - result, *rules)
        result, passes = result + rough, passes + more
    attrs: Attrs = {"tsp": attr(x, "tsp"), "kind": kind, "twiced": twiceit}
    attrs |= {"changed": bool(passes)} if kind == "S" else {"iter": passes, "endrule": endrule}
    classes = strings(["tukeysmooth", "ts"] if inherits(x, "ts") else ["tukeysmooth"])
    return Double(result).with_attrs({**attrs, "call": call, "class": classes})


def _smoothing_notes(x: Vector) -> str:
    notes = " __twiced__ " * (x.attr("twiced") is True)
    if x.attr("iter") is not None:
        return f"{notes} used {number(x.attr('iter')):g} iterations\n"
    return f"{notes}{'' if x.attr('changed') is True else 'NOT'} changed\n"


def _bare(x: Vector) -> Value:
    times = {"tsp": x.attr("tsp"), "class": "ts"} if inherits(x, "ts") else None
    return x.replace_attrs(times)


@method("print.tukeysmooth(x, ...)", visible=False)
def print_smooth(r: Evaluator, x: Vector, dots: Dots) -> Value:
    """Show a Tukey smooth and how it was made."""
    r.out.line(f"{x.attr('kind')} Tukey smoother resulting from  {r.deparse(x.attr('call'))} ")
    r.out.write(_smoothing_notes(x))
    r.out.show(_bare(x), dots)
    return x


@method("summary.tukeysmooth(object, ...)")
def summary_smooth(r: Evaluator, object: Vector, dots: Dots) -> Value:
    """Say how a Tukey smooth was made, and summarise its values."""
    r.out.line(f"{object.attr('kind')} Tukey smoother resulting from")
    r.out.line(f" {r.deparse(object.attr('call'))} ;  n = {len(object)} ")
    r.out.write(_smoothing_notes(object))
    return r.call("summary", _bare(object), dots)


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
        warn(f"medpolish() did not converge in {maxiter} iteration{'s' * (maxiter != 1)}")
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
    r.out.line(f"Isotonic regression from {r.deparse(x['call'])},")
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
