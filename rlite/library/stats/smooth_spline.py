"""Cubic smoothing splines."""

from __future__ import annotations

import math
from typing import Any, NamedTuple

import numpy as np

from rlite.estimation.smoothing.smoothing_spline import (
    SplineFit,
    SplineProblem,
    default_knot_count,
    spline_values,
)
from rlite.estimation.sorting import stable_order
from rlite.library.api import (
    MISSING,
    Choice,
    Count,
    Doubles,
    Evaluator,
    MatchedCall,
    Missing,
    RError,
    Value,
    builtin,
    method,
    warn,
)
from rlite.library.base.formatting import format_number
from rlite.library.stats.callbacks import are_finite, settings
from rlite.library.stats.coefficient_tables import call_lines
from rlite.library.stats.interpolation import xy_pair
from rlite.library.stats.scalars import number
from rlite.runtime.attributes import is_numeric
from rlite.runtime.build import integers, named_list
from rlite.runtime.code import Function
from rlite.runtime.coerce import as_doubles, as_integers
from rlite.runtime.values import NA, NA_INTEGER, NA_REAL, Array, RList

_SEARCH = {"low": -1.5, "high": 1.5, "tol": 1e-4, "eps": 2e-8, "maxit": 500, "trace": False}


class _Merged(NamedTuple):
    """The data with one point for each distinct x."""

    x: Array
    y: Array
    weights: Array
    groups: Array  # the point of each observation
    within: float


def _merged(x: Array, y: Array, w: Array, tolerance: float) -> _Merged:
    if not 0 < tolerance < math.inf:
        raise RError("'tol' must be strictly positive and finite")
    cells = np.rint((x - np.add.reduce(x) / len(x)) / tolerance)
    order = stable_order(cells)
    cells, is_new, groups = cells.take(order), np.ones(len(x), bool), np.empty(len(x), np.intp)
    np.not_equal(cells[1:], cells[:-1], is_new[1:])
    first, groups[order] = order[is_new], is_new.cumsum() - 1
    if len(first) <= 3:
        raise RError("need at least four unique 'x' values")
    weights = np.bincount(groups, w)
    means = np.bincount(groups, w * y) / np.where(weights > 0, weights, 1)
    return _Merged(x[first], means, weights, groups, float(w @ (y - means[groups]) ** 2))


def _unit_weights(w: Array | None, n: int) -> Array:
    if w is None:
        return np.ones(n)
    if len(w) != n:
        raise RError("lengths of 'x' and 'w' must match")
    if not (w >= 0).all():
        raise RError("all weights should be non-negative")
    if not w.any():
        raise RError("some weights should be positive")
    return w * np.count_nonzero(w) / w.sum()


def _inner_knots(r: Evaluator, x: Array, all_knots: Value, nknots: Value) -> Array:
    if is_numeric(all_knots):
        knots = as_doubles(all_knots)
        if len(knots) < 2 or not (np.diff(knots) > 0).all():
            raise RError("Numeric 'all.knots' must be strictly increasing")
        if knots[0] > 0 or knots[-1] < 1:
            raise RError("numeric 'all.knots' must cover [0,1] (= the transformed data-range)")
        return knots
    if number(all_knots):
        return x
    if nknots is MISSING or nknots is None:
        nknots = default_knot_count(len(x))
    count = number(r.call(nknots, len(x)) if isinstance(nknots, Function) else nknots)
    if not count >= 2:
        raise RError("'nknots' must be at least 2")
    if count > len(x):
        raise RError("cannot use more inner knots than unique 'x' values")
    return x[np.linspace(1, len(x), math.ceil(count)).astype(int) - 1]


def _chosen_fit(
    problem: SplineProblem,
    criterion: Any,
    spar: float | None,
    penalty: float | None,
    control: Value,
) -> tuple[float, float, SplineFit, int]:
    if penalty is not None:
        return NA_REAL, criterion(fit := problem.fit(penalty)), fit, 0
    if spar is not None:
        return spar, criterion(fit := problem.fit(problem.penalty(spar))), fit, 0
    low, high, tol, eps, limit = map(number, list(settings(control, _SEARCH).values())[:5])
    return problem.search(criterion, (low, high), (tol, eps), int(limit))


@builtin(
    "smooth.spline(x, y = NULL, w = NULL, df, spar = NULL, lambda = NULL, cv = FALSE,"
    " all.knots = FALSE, nknots = .nknots.smspl, keep.data = TRUE, df.offset = 0, penalty = 1,"
    " control.spar = list(), tol = 1e-06 * IQR(x), keep.stuff = FALSE)"
)
def smooth_spline(
    r: Evaluator, call: MatchedCall, x: Value, y: Value, w: Doubles | None, df: float | None,
    spar: float | None, lambda_: float | None, cv: Value, all_knots: Value,
    nknots: Value | Missing, keep_data: bool, df_offset: float, penalty: float,
    control_spar: Value, tol: float | Missing,
) -> Value:  # fmt: skip
    """A cubic smoothing spline, as smooth as `df`, `spar`, `lambda` or cross-validation says."""
    xs, ys = xy_pair(r, x, y)
    if not (are_finite(xs) and are_finite(ys)):
        raise RError("missing or infinite values in inputs are not allowed")
    if spar is not None and lambda_ is not None:
        raise RError("must not specify both 'spar' and 'lambda'")
    weights, by_cv = _unit_weights(w, len(xs)), number(cv)
    tol = 1e-6 * number(r.call("IQR", xs)) if isinstance(tol, Missing) else tol
    points = _merged(xs, ys, weights, tol)
    if by_cv == 1 and len(points.x) < len(xs):
        warn("cross-validation with non-unique 'x' values seems doubtful")
    if df is not None and not 1 < df <= len(points.x):
        warn(f"not using invalid df; must have 1 < df <= n := #{{unique x}} = {len(points.x)}")
        df = None
    if math.isnan(by_cv) and spar is None and lambda_ is None:
        raise RError("'cv' must not be NA when 'df' is specified")
    origin, width = points.x[0], points.x[-1] - points.x[0]
    unit = (points.x - origin) / width
    problem = SplineProblem(
        unit, points.y, points.weights, _inner_knots(r, unit, all_knots, nknots)
    )

    def criterion(fit: SplineFit) -> float:
        if df is not None:
            return 3 + (df - fit.df) ** 2
        if by_cv:
            return problem.leave_one_out(fit, points.within)
        return problem.generalised_cv(fit, points.within, df_offset, penalty)

    chosen, score, fit, count = _chosen_fit(problem, criterion, spar, lambda_, control_spar)
    fitted, leverages = fit.fitted(), fit.leverages()
    errors = ys - fitted[points.groups]
    if by_cv:
        shares = weights / np.where(points.weights > 0, points.weights, 1)[points.groups]
        errors = errors / (1 - leverages[points.groups] * shares)
    else:
        errors = errors / (1 - (df_offset + penalty * fit.df) / len(xs))
    curve = {"knot": problem.knots, "nk": len(fit.coefficients), "min": origin, "range": width}
    choices = [3 if df else 2 if by_cv else 1, not count, count, lambda_ is not None, NA_INTEGER]
    data = {"x": xs, "y": ys, "w": 1.0 if w is None else weights}
    parts = {
        "x": points.x, "y": fitted, "w": points.weights, "yin": points.y, "tol": tol,
        "data": data if keep_data else None, "no.weights": w is None, "n": len(xs),
        "lev": leverages, "cv": cv,
        "cv.crit": NA if math.isnan(by_cv) else weights.dot(errors**2) / weights.sum(),
        "pen.crit": points.weights @ (points.y - fitted) ** 2, "crit": score,
        "df": NA if math.isnan(by_cv) else fit.df, "spar": chosen,
        "ratio": problem.ratio if lambda_ is None else NA_REAL, "lambda": fit.penalty,
        "iparms": integers(choices, ("icrit", "ispar", "iter", "", "errorI")), "auxM": None,
        "fit": named_list({**curve, "coef": fit.coefficients}, "smooth.spline.fit"), "call": call,
    }  # fmt: skip
    return named_list(parts, "smooth.spline")


@builtin(".nknots.smspl(n)")
def knot_count(n: Count) -> int:
    """How many knots `smooth.spline` gives to `n` distinct points."""
    return default_knot_count(n)


@method('print.smooth.spline(x, digits = getOption("digits"), ...)', visible=False)
def print_smooth_spline(r: Evaluator, x: RList, digits: int) -> Value:
    """Show how smooth a smoothing spline is, and how well it fits."""

    def shown(name: str) -> str:
        return format_number(number(x[name]), digits)

    if x["call"] is not None:
        r.out.line(f"Call:\n{call_lines(x['call'])}")
    count, by_cv = as_integers(x["iparms"])[2], number(x["cv"])
    search = f" ({count} iterations)" if count else ""
    r.out.line(f"\nSmoothing Parameter  spar= {shown('spar')}  lambda= {shown('lambda')}{search}")
    r.out.line(f"Equivalent Degrees of Freedom (Df): {shown('df')}")
    kind = "RSS" if number(x["no.weights"]) else "weighted RSS"
    r.out.line(f"Penalized Criterion ({kind}): {shown('pen.crit')}")
    if not math.isnan(by_cv):
        r.out.line(f"{'PRESS(l.o.o. CV)' if by_cv else 'GCV'}: {shown('cv.crit')}")
    return x


@method("predict.smooth.spline.fit(object, x, deriv = 0, ...)")
def predict_curve(r: Evaluator, object: RList, x: Value, deriv: Count) -> Value:
    """The points of a fitted spline, or of one of its derivatives, at `x`."""
    width = number(object["range"])
    at = r.call("unlist", x) if isinstance(x, RList) else x
    unit = (as_doubles(at) - number(object["min"])) / width
    values = spline_values(as_doubles(object["knot"]), as_doubles(object["coef"]), unit, deriv)
    shaped = r.call("+", r.call("*", x, 0.0), values / width**deriv)
    return named_list({"x": x, "y": shaped})


@method("predict.smooth.spline(object, x, deriv = 0, ...)")
def predict_smooth_spline(r: Evaluator, object: RList, x: Value | Missing, deriv: Count) -> Value:
    """The points of a smoothing spline, or of one of its derivatives, at `x` or at the data."""
    return predict_curve(r, object["fit"], object["x"] if x is MISSING else x, deriv)


def _data(fit: RList) -> RList:
    if fit["data"] is None:
        raise RError("need result of smooth.spline(keep.data = TRUE)")
    return fit["data"]


def _at_data(fit: RList, name: str) -> Array:
    """A component that has an element for each distinct x, spread over the observations."""
    distinct = as_doubles(fit["x"])
    places = np.searchsorted((distinct[1:] + distinct[:-1]) / 2, as_doubles(_data(fit)["x"]))
    return as_doubles(fit[name])[places]


@method("fitted.smooth.spline(object, ...)")
def fitted_smooth_spline(object: RList) -> Array:
    """The smoothing spline at each observation."""
    return _at_data(object, "y")


@method("hatvalues.smooth.spline(model, ...)")
def hatvalues_smooth_spline(model: RList) -> Array:
    """The leverage on a smoothing spline of the responses at each observation's `x`."""
    return _at_data(model, "lev")


@method(
    'residuals.smooth.spline(object, type = c("working", "response", "deviance", "pearson",'
    ' "partial"), ...)'
)
def residuals_smooth_spline(object: RList, type: Choice) -> Array:
    """The observations less the smoothing spline."""
    if type == "partial":
        raise RError('type = "partial" is not yet implemented')
    errors = as_doubles(_data(object)["y"]) - fitted_smooth_spline(object)
    is_weighted = type in ("deviance", "pearson")
    return errors * np.sqrt(as_doubles(_data(object)["w"])) if is_weighted else errors
