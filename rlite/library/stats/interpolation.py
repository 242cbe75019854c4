"""Interpolation by lines, steps and splines."""

from __future__ import annotations

from functools import cache
from typing import Any

import numpy as np

from rlite.estimation.extremes import has_nan
from rlite.estimation.smoothing import interpolation
from rlite.estimation.smoothing.interpolation import Cubics
from rlite.estimation.sorting import stable_order
from rlite.interpreter.matching import match_choice
from rlite.interpreter.parameters import to_function
from rlite.library.api import (
    MISSING,
    Choice,
    Doubles,
    Environment,
    Evaluator,
    Missing,
    RError,
    Value,
    builtin,
    warn,
)
from rlite.library.stats.scalars import number
from rlite.runtime.attributes import is_numeric
from rlite.runtime.build import named_list, to_value
from rlite.runtime.code import Closure
from rlite.runtime.coerce import as_doubles, as_strings
from rlite.runtime.values import NA_REAL, Array, Double, RList, length
from rlite.syntax.parser import parse_one

_JOINING = "function(v) .approxfun(x, y, v, method, yleft, yright, f)"
_SPLINES = ("periodic", "natural", "fmm", "hyman", "monoH.FC")


def xy_pair(r: Evaluator, x: Value, y: Value) -> tuple[Array, Array]:
    """Coordinates given in any of the ways that `xy.coords` takes."""
    if not (is_numeric(x) and is_numeric(y) and length(x) == length(y)):
        points = r.call("xy.coords", x, y)
        x, y = points["x"], points["y"]
    return as_doubles(x), as_doubles(y)


def _distinct_points(
    r: Evaluator, x_: Value, y_: Value, ties: Any, na_rm: bool = True
) -> tuple[Array, Array]:
    """Complete points in order of x, with the y of each tie merged by the function `ties`."""
    x, y = xy_pair(r, x_, y_)
    if not na_rm and np.isnan(x).any():
        raise RError("'x' must not contain NA when 'na.rm' is false")
    if na_rm and (has_nan(x) or has_nan(y)):
        is_missing = np.isnan(x) | np.isnan(y)
        x, y = x[~is_missing], y[~is_missing]
    if (isinstance(ties, str) and ties == "ordered") or (x[1:] > x[:-1]).all():
        return x, y
    order = stable_order(x)
    x, y = x[order], y[order]
    if np.count_nonzero(is_new := x[1:] != x[:-1]) == len(is_new):
        return x, y
    starts = np.append(True, is_new).nonzero()[0]
    if ties is MISSING:
        warn("collapsing to unique 'x' values")
        return x[starts], np.add.reduceat(y, starts) / np.diff(starts, append=len(x))
    merge = to_function(ties.data[-1] if isinstance(ties, RList) else ties, r.global_env)
    return x[starts], np.array([number(r.call(merge, tie)) for tie in np.split(y, starts[1:])])


def _evaluating(r: Evaluator, code: str, **parts: Any) -> Closure:
    """The function that `code` defines, in an environment that holds `parts`."""
    values = {name: to_value(part) for name, part in parts.items()}
    return r.eval(_template(code), Environment(r.global_env.parent, values))


@cache  # functions from one template share their compiled code
def _template(code: str) -> Value:
    expr = parse_one(code)
    expr.source = None
    return expr


def _line_parts(
    points: tuple[Array, Array], method: str, yleft: Any, yright: Any, rule: Array, f: float
) -> dict[str, Any]:
    x, y = points
    if not (names := [name for name in ("linear", "constant") if name.startswith(method)]):
        raise RError("invalid interpolation method")
    if len(rule) not in (1, 2):
        raise RError("'rule' must have length 1 or 2")
    if names[0] == "linear" and np.count_nonzero(~np.isnan(y)) < 2:
        raise RError("need at least two non-NA values to interpolate")
    if not len(x):
        raise RError("zero non-NA points")
    if names[0] == "constant" and not 0 <= f <= 1:
        raise RError("approx(): invalid f value")
    left = (NA_REAL if rule[0] == 1 else y[0]) if yleft is MISSING else yleft
    right = (NA_REAL if rule[-1] == 1 else y[-1]) if yright is MISSING else yright
    kind = 1 if names[0] == "linear" else 2
    return {"x": x, "y": y, "method": kind, "yleft": left, "yright": right, "f": f}


@builtin(".approxfun(x, y, v, method, yleft, yright, f)")
def interpolated(
    x: Doubles, y: Doubles, v: Doubles, method: int, yleft: float, yright: float, f: float
) -> Array:
    """The values at `v` of a function made by `approxfun`."""
    return interpolation.interpolate(x, y, v, (yleft, yright), None if method == 1 else f)


def _grid(low: float, high: float, n: float) -> Array:
    if not n >= 1:
        raise RError("'n' must be at least 1")
    return np.linspace(low, high, int(np.ceil(n)))


@builtin(
    'approx(x, y = NULL, xout, method = "linear", n = 50, yleft, yright, rule = 1, f = 0,'
    " ties = mean, na.rm = TRUE)"
)
def approx(
    r: Evaluator,
    x: Value,
    y: Value,
    xout: Value | Missing,
    method: str,
    n: float,
    yleft: float | Missing,
    yright: float | Missing,
    rule: Doubles,
    f: float,
    ties: Value | Missing,
    na_rm: bool,
) -> Value:
    """Points on the lines or steps that join given points."""
    parts = _line_parts(_distinct_points(r, x, y, ties, na_rm), method, yleft, yright, rule, f)
    if xout is MISSING:
        xout = to_value(_grid(parts["x"][0], parts["x"][-1], n))
    return named_list({"x": xout, "y": interpolated(v=as_doubles(xout), **parts)})


@builtin(
    'approxfun(x, y = NULL, method = "linear", yleft, yright, rule = 1, f = 0, ties = mean,'
    " na.rm = TRUE)"
)
def approxfun(
    r: Evaluator,
    x: Value,
    y: Value,
    method: str,
    yleft: float | Missing,
    yright: float | Missing,
    rule: Doubles,
    f: float,
    ties: Value | Missing,
    na_rm: bool,
) -> Value:
    """The function that joins given points by lines or steps."""
    points = _distinct_points(r, x, y, ties, na_rm)
    return _evaluating(r, _JOINING, **_line_parts(points, method, yleft, yright, rule, f))


def rising_steps(r: Evaluator, x: Array, shares: Array, count: int) -> Closure:
    """What `approxfun` gives for a distribution function with jumps at increasing `x`."""
    parts = {
        "x": Double(x),
        "y": Double(shares),
        "method": 2,
        "yleft": 0.0,
        "yright": 1.0,
        "f": 0.0,
    }
    return r.eval(_template(_JOINING), Environment(r.global_env.parent, {**parts, "nobs": count}))


def _spline_list(cubics: Cubics, method: str) -> RList:
    knots = {"method": _SPLINES.index(method) + 1, "n": len(cubics.x), "x": cubics.x}
    return named_list({**knots, "y": cubics.y, "b": cubics.b, "c": cubics.c, "d": cubics.d})


def _fitted_spline(x: Array, y: Array, method: str) -> RList:
    if not len(x):
        raise RError("zero non-NA points")
    if not (np.diff(x) > 0).all() or not np.isfinite(x).all():
        raise RError("'x' must be finite and strictly increasing")
    if method == "periodic" and y[0] != y[-1]:
        warn("spline: first and last y values differ - using y[1] for both")
        y = np.append(y[:-1], y[0])
    if len(x) < 2 or method in _SPLINES[:3]:
        return _spline_list(interpolation.cubic_spline(x, y, method), method)
    if method == "monoH.FC":
        slopes = interpolation.monotone_slopes(x, y)
        return _spline_list(interpolation.hermite_cubics(x, y, slopes), method)
    if not ((np.diff(y) >= 0).all() or (np.diff(y) <= 0).all()):
        raise RError("'y' must be increasing or decreasing")
    return _spline_list(interpolation.hyman_spline(x, y), method)


@builtin(".splinefun(z, x, deriv = 0L)")
def spline_values(z: RList, x: Doubles, deriv: int) -> Array:
    """The values or derivatives at `x` of a function made by `splinefun`."""
    if not 0 <= deriv <= 3:
        raise RError("'deriv' must be between 0 and 3")
    cubics = Cubics(*(as_doubles(z[name]) for name in "xybcd"))
    method, knots = _SPLINES[int(number(z["method"])) - 1], cubics.x
    if method == "periodic" and len(knots) > 1:
        x = (x - knots[0]) % (knots[-1] - knots[0]) + knots[0]
    return cubics(x, deriv, straight_start=method in ("natural", "monoH.FC"))


def _spline_function(r: Evaluator, z: RList) -> Closure:
    return _evaluating(r, "function(x, deriv = 0L) .splinefun(z, x, deriv)", z=z)


@builtin(
    'spline(x, y = NULL, n = 3 * length(x), method = "fmm", xmin = min(x), xmax = max(x), xout,'
    " ties = mean)"
)
def spline(
    r: Evaluator,
    x: Value,
    y: Value,
    n: float | Missing,
    method: Value,
    xmin: float | Missing,
    xmax: float | Missing,
    xout: Value | Missing,
    ties: Value | Missing,
) -> Value:
    """Points on the cubic spline through given points."""
    knots, heights = _distinct_points(r, x, y, ties)
    try:
        kind = match_choice(as_strings(method)[0], _SPLINES[:4])
    except RError:
        raise RError("invalid interpolation method") from None
    fitted = _fitted_spline(knots, heights, kind)
    if xout is MISSING:
        low = knots[0] if isinstance(xmin, Missing) else xmin
        high = knots[-1] if isinstance(xmax, Missing) else xmax
        xout = to_value(_grid(low, high, 3 * len(knots) if isinstance(n, Missing) else n))
    return named_list({"x": xout, "y": spline_values(fitted, as_doubles(xout), 0)})


@builtin(
    'splinefun(x, y = NULL, method = c("fmm", "periodic", "natural", "monoH.FC", "hyman"),'
    " ties = mean)"
)
def splinefun(r: Evaluator, x: Value, y: Value, method: Choice, ties: Value | Missing) -> Value:
    """The cubic spline through given points, as a function of `x` and `deriv`."""
    return _spline_function(r, _fitted_spline(*_distinct_points(r, x, y, ties), method))


@builtin("splinefunH(x, y, m)")
def splinefun_hermite(r: Evaluator, x: Doubles, y: Doubles, m: Doubles) -> Value:
    """The cubic spline with values `y` and slopes `m` at `x`, as a function."""
    if not len(x) == len(y) == len(m) or len(x) < 2 or np.isnan(x).any():
        raise RError("'x', 'y' and 'm' must be complete and have the same length, at least 2")
    order = np.argsort(x)
    cubics = interpolation.hermite_cubics(x[order], y[order], m[order])
    return _spline_function(r, _spline_list(cubics, "monoH.FC"))
