"""Spline bases for model formulas."""

from __future__ import annotations

from typing import Any

import numpy as np

from rlite.estimation import bsplines
from rlite.estimation.extremes import greatest, least
from rlite.library.api import (
    MISSING,
    Doubles,
    Evaluator,
    Integers,
    Missing,
    RError,
    Value,
    builtin,
    method,
    warn,
)
from rlite.library.stats.model_frames import with_arguments
from rlite.runtime.attributes import attr, names_of
from rlite.runtime.build import class_attr, doubles, matrix, numbered
from rlite.runtime.code import Call
from rlite.runtime.coerce import as_doubles
from rlite.runtime.environment import Dots
from rlite.runtime.errors import check_length
from rlite.runtime.values import NA_REAL, Array, Attrs

_SETTINGS = {
    "bs": ("degree", "knots", "Boundary.knots", "intercept"),
    "ns": ("knots", "Boundary.knots", "intercept"),
}


def _boundary(points: Array, given: Array | Missing) -> Array:
    if isinstance(given, Missing):
        if not len(points):
            raise RError("'x' has no values that are not missing")
        given = np.array([least(points), greatest(points)])
    if len(given) != 2 or not np.isfinite(given).all():
        raise RError("'Boundary.knots' must be two finite numbers")
    return np.sort(given)


def _off_the_boundary(knots: Array, boundary: Array) -> Array:
    """Knots that ties put on a boundary, moved an eighth of the way to the next one."""
    if set(knots.tolist()).isdisjoint(boundary.tolist()):
        return knots
    moved = knots.copy()
    for edge, side in zip(boundary, ("left", "right"), strict=True):
        if not len(others := moved[moved != edge]):
            warn(f"all interior knots match {side} boundary knot")
            return moved
        moved[moved == edge] += (others[abs(others - edge).argmin()] - edge) / 8
    warn("shoving 'interior' knots matching boundary knots to inside")
    return moved


def _interior(
    r: Evaluator, points: Array, boundary: Array, knots: Array | None, df: int | None, spent: int
) -> Array:
    """The knots that were given, or else quantiles enough to make up `df`."""
    if knots is not None or df is None:
        knots = np.empty(0) if knots is None else knots
        if not np.isfinite(knots).all():
            raise RError("non-finite knots")
        return knots
    if df < spent:
        warn(f"'df' was too small; have used {spent}")
    check_length(df * len(points))
    inside = points[(points >= boundary[0]) & (points <= boundary[1])]
    pieces = max(df - spent, 0) + 1
    shares = np.arange(1, pieces) * (1 / pieces)
    return _off_the_boundary(as_doubles(r.call("quantile", inside, shares, names=False)), boundary)


def _basis(
    kind: str, x: Value, values: Array, degree: int, knots: Array, boundary: Array, intercept: bool
) -> Value:
    if np.count_nonzero(is_missing := np.isnan(as_doubles(x))):
        values[is_missing] = NA_REAL
    basis = matrix(values, names_of(x), numbered(values.shape[1]))
    settings: Attrs = {
        "degree": degree,
        "knots": doubles(knots),
        "Boundary.knots": doubles(boundary),
    }
    classes = class_attr((kind, "basis", "matrix"))
    return basis.with_attrs({**settings, "intercept": intercept, "class": classes})


@builtin(
    "bs(x, df = NULL, knots = NULL, degree = 3, intercept = FALSE, Boundary.knots = range(x),"
    " warn.outside = TRUE)"
)
def bs(
    r: Evaluator,
    x: Value,
    df: int | None,
    knots: Doubles | None,
    degree: int,
    intercept: bool,
    boundary_knots: Doubles | Missing,
    warn_outside: bool,
) -> Value:
    """A B-spline basis for the piecewise polynomials of a degree."""
    if degree < 1:
        raise RError("'degree' must be integer >= 1")
    points = as_doubles(x)
    boundary = _boundary(points[~np.isnan(points)], boundary_knots)
    interior = _interior(r, points, boundary, knots, df, degree + intercept)
    if warn_outside and ((points < boundary[0]) | (points > boundary[1])).any():
        warn("some 'x' values beyond boundary knots may cause ill-conditioned bases")
    values = bsplines.design(bsplines.clamped(interior, boundary, degree + 1), points, degree + 1)
    return _basis("bs", x, values[:, int(not intercept) :], degree, interior, boundary, intercept)


@builtin("ns(x, df = NULL, knots = NULL, intercept = FALSE, Boundary.knots = range(x))")
def ns(
    r: Evaluator,
    x: Value,
    df: int | None,
    knots: Doubles | None,
    intercept: bool,
    boundary_knots: Doubles | Missing,
) -> Value:
    """A basis for the natural cubic splines, which are straight beyond the boundary knots."""
    points = as_doubles(x)
    if len(points) == 1 and isinstance(boundary_knots, Missing):
        boundary_knots = points * np.array([7, 9]) / 8
    boundary = _boundary(points[~np.isnan(points)], boundary_knots)
    interior = _interior(r, points, boundary, knots, df, 1 + intercept)
    values = bsplines.natural_design(interior, boundary, points, intercept)
    return _basis("ns", x, values, 3, interior, boundary, intercept)


def _declare_methods(kind: str, names: tuple[str, ...]) -> None:
    @method(f"predict.{kind}(object, newx, ...)")
    def predict(r: Evaluator, object: Value, newx: Value | Missing) -> Value:
        """The same basis at new values."""
        settings = Dots([attr(object, name) for name in names], names)
        return object if newx is MISSING else r.call(kind, newx, settings)

    @method(f"makepredictcall.{kind}(var, call)")
    def makepredictcall(r: Evaluator, var: Value, call: Call) -> Call:
        """The call that made a basis, with the knots that it chose."""
        if r.deparse(call.function).removeprefix("splines::") != kind:
            return call
        x = dict(call.items()).get("x", call.args[0])
        return with_arguments(Call(call.function, (x,)), {name: attr(var, name) for name in names})


for _kind, _names in _SETTINGS.items():
    _declare_methods(_kind, _names)


@builtin("splineDesign(knots, x, ord = 4L, derivs = 0L, outer.ok = FALSE, sparse = FALSE)")
def spline_design(knots: Doubles, x: Doubles, ord: int, derivs: Integers, outer_ok: bool) -> Array:
    """The B-splines on a full sequence of knots, or their derivatives, at `x`."""
    if not 1 <= ord <= len(knots):
        raise RError("'ord' must be positive integer, at most the number of knots")
    if not len(derivs) or derivs.min() < 0 or derivs.max() >= ord:
        raise RError(f"derivs must be in {{0,..,ord-1}}, with ord = {ord}")
    knots = np.sort(knots)
    low, high = knots[ord - 1], knots[-ord]
    spare = (ord - 1) * int(((x < low) | (x > high)).any())
    if spare and not outer_ok:
        raise RError(
            f"the 'x' data must be in the range {low:g} to {high:g}"
            " unless you set 'outer.ok = TRUE'"
        )
    padded, orders = np.pad(knots, spare, mode="edge"), np.resize(derivs, len(x))
    result = np.zeros((len(x), len(knots) - ord))
    for derivative in set(orders.tolist()):
        rows = (orders == derivative) & ~((x < knots[0]) | (x > knots[-1]))
        values = bsplines.design(padded, x[rows], ord, derivative)
        result[rows] = values[:, spare : spare + result.shape[1]]
    return result


@builtin("spline.des(knots, x, ord = 4L, derivs = integer(length(x)), outer.ok = FALSE)")
def spline_des(
    knots: Doubles, x: Doubles, ord: int, derivs: Integers, outer_ok: bool
) -> dict[str, Any]:
    """What `splineDesign` gives, in a list with its arguments."""
    values = spline_design(knots, x, ord, derivs, outer_ok)
    return {"knots": np.sort(knots), "order": ord, "derivs": derivs, "design": values}
