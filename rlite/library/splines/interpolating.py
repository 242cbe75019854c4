"""Cubic splines through given points, as polynomial pieces or as sums of B-splines."""

from __future__ import annotations

from typing import Any

import numpy as np

from rlite.estimation import bsplines
from rlite.estimation.smoothing.interpolation import Cubics, cubic_spline, hermite_cubics
from rlite.formula.frame import data_scope
from rlite.formula.terms import environment_of, make_formula
from rlite.library.api import (
    Caller,
    Count,
    Doubles,
    Evaluator,
    Lazy,
    LazyDots,
    Missing,
    RError,
    Value,
    builtin,
    generic,
    method,
    not_supported,
)
from rlite.library.graphics.passing import with_defaults
from rlite.library.stats.scalars import number, with_na
from rlite.runtime.attributes import inherits
from rlite.runtime.build import doubles, matrix, named_list
from rlite.runtime.code import Call, Function
from rlite.runtime.coerce import as_doubles, as_strings
from rlite.runtime.frames import make_frame
from rlite.runtime.values import NA_REAL, Array, RList

generic(__name__, "splineKnots(object)")
generic(__name__, "splineOrder(object)")
generic(__name__, "polySpline(object, ...)", aliases=("as.polySpline",))


def _points(
    r: Evaluator, caller: Caller, first: Lazy, second: Lazy | Missing
) -> tuple[Array, Array, Call]:
    """From two vectors, or a formula and its data; in increasing order."""
    if isinstance(formula := first.force(), Call):
        if len(formula.args) != 2:
            raise RError("'formula' must be of the form \"y ~ x\"")
        scope = data_scope(None if isinstance(second, Missing) else second.force(), formula)
        y, x = (r.eval(side, scope) for side in formula.args)
    elif isinstance(second, Missing):
        raise RError('argument "obj2" is missing, with no default')
    else:
        x, y, formula = formula, second.force(), make_formula(second.expr, first.expr, caller)
    xs, ys = as_doubles(x), as_doubles(y)
    if len(xs) != len(ys):
        raise RError("lengths of 'x' and 'y' must match")
    return xs, ys, formula


def _in_order(x: Array, y: Array) -> tuple[Array, Array]:
    if not np.isfinite(x + y).all():
        raise RError("missing values in object")
    order = x.argsort()
    if not np.diff(x[order]).all():
        raise RError("values of 'x' must be distinct")
    if len(x) < 4:
        raise RError("must have at least 'ord'=4 points")
    return x[order], y[order]


def _spline(
    parts: dict[str, Any], period: float | None, kind: str, form: str, formula: Value
) -> RList:
    """`kind` is "n" for natural, "p" for periodic, or empty."""
    classes = dict.fromkeys((kind + form, form, "spline"))
    parts |= {} if period is None else {"period": period}
    return named_list(parts, tuple(classes)).with_attrs({"formula": formula})


def _of_pieces(pieces: Cubics, period: float | None, kind: str, formula: Value) -> RList:
    parts = {"knots": pieces.x, "coefficients": with_na(np.column_stack(pieces[1:]))}
    return _spline(parts, period, kind, "polySpline", formula)


def _of_basis(pieces: Cubics, knots: Array, period: float | None, formula: Value) -> RList:
    """A coefficient is a piece's blossom at three knots in a row (de Boor and Fix, 1973)."""
    count = len(knots) - 4
    piece = np.clip(np.arange(count) - 2, 0, len(pieces.x) - 2)
    u, v, w = (knots[k : k + count] - pieces.x[piece] for k in (1, 2, 3))
    level, b, c, d = (part[piece] for part in pieces[1:])
    weights = level + b * (u + v + w) / 3 + c * (u * v + u * w + v * w) / 3 + d * u * v * w
    parts = {"knots": knots, "coefficients": weights, "order": 4}
    return _spline(parts, period, "n" if period is None else "p", "bSpline", formula)


def _pieces(spline: RList) -> Cubics:
    knots, weights = as_doubles(spline["knots"]), as_doubles(spline["coefficients"])
    if not inherits(spline, "bSpline"):
        return Cubics(knots, *weights.reshape(4, -1))
    x = knots[3:-3]
    y, b, c, d = (
        bsplines.design(knots, x, 4, k) @ weights / scale for k, scale in enumerate((1, 1, 2, 6))
    )
    if spline["period"] is None:
        c[0] = c[-1] = 0
    return Cubics(x, y, b, c, np.append(d[:-1], 0))


def _check_cubic(order: int) -> None:
    if order != 4:
        raise not_supported("'ord' other than 4")


@builtin("interpSpline(obj1, obj2, bSpline = FALSE, period = NULL, ord = 4L, na.action = na.fail)")
def interp_spline(
    r: Evaluator, caller: Caller, obj1: Lazy, obj2: Lazy | Missing, bspline: bool, ord: int,
    na_action: Function,
) -> RList:  # fmt: skip
    """The natural cubic spline through points, given as `x, y` or as `y ~ x, data`."""
    _check_cubic(ord)
    x, y, formula = _points(r, caller, obj1, obj2)
    x, y = _in_order(
        *map(as_doubles, r.call(na_action, make_frame([("x", doubles(x)), ("y", doubles(y))])).data)
    )
    pieces = cubic_spline(x, y, "natural")
    if not bspline:
        return _of_pieces(pieces, None, "n", formula)
    knots = np.r_[x[:3] - (x[3] - x[0]), x, x[-3:] + (x[-1] - x[-4])]
    return _of_basis(pieces, knots, None, formula)


@builtin("periodicSpline(obj1, obj2, knots, period = 2 * pi, ord = 4L)")
def periodic_spline(
    r: Evaluator, caller: Caller, obj1: Lazy, obj2: Lazy | Missing, period: float, ord: int
) -> RList:
    """The cubic spline through points that repeats itself after a period."""
    _check_cubic(ord)
    x, y, formula = _points(r, caller, obj1, obj2)
    x, y = _in_order(x, y)
    if x[-1] - x[0] > period * (1 + 1e-12):
        raise RError("the range of x values exceeds the period")
    if x[-1] - x[0] < period * (1 - 1e-12):
        x, y = np.append(x, x[0] + period), np.append(y, y[0])
    knots = np.r_[x[-4:-1] - period, x, x[1:4] + period]
    return _of_basis(cubic_spline(x, np.append(y[:-1], y[0]), "periodic"), knots, period, formula)


@method("polySpline.spline(object, ...)")
def poly_spline(object: RList) -> RList:
    """A spline as a cubic polynomial for each interval."""
    if inherits(object, "polySpline"):
        return object
    period = None if object["period"] is None else number(object["period"])
    return _of_pieces(_pieces(object), period, object.classes[0][0], object.attr("formula"))


@builtin("backSpline(object)")
def back_spline(object: RList) -> RList:
    """Nearly the inverse of a monotone natural spline: it has the inverse slopes at the knots."""
    pieces, formula = _pieces(object), object.attr("formula")
    if object["period"] is not None or abs(np.sign(np.diff(pieces.y)).sum()) < len(pieces.y) - 1:
        raise RError("spline must be monotone")
    order = pieces.y.argsort()
    y, x, slopes = pieces.y[order], pieces.x[order], 1 / pieces.b[order]
    _, _, b, c, d = (part.copy() for part in hermite_cubics(y, x, slopes))
    for end, inner in ((0, 1), (-2, -2)):  # parabolas that steepen outwards, or else lines
        gap = y[end + 1] - y[end]
        secant = (x[end + 1] - x[end]) / gap
        bend = secant - slopes[inner] if slopes[inner] / secant < 1 else 0.0
        c[end], d[end] = (bend if end else -bend) / gap, 0
        b[end] = secant - c[end] * gap
    b[-1] = c[-1] = d[-1] = NA_REAL
    swapped = make_formula(formula.args[1], formula.args[0], environment_of(formula))
    return _of_pieces(Cubics(y, x, b, c, d), None, "", swapped)


@method("splineKnots.spline(object)")
def spline_knots(object: RList) -> Value:
    """The knots of a spline."""
    return object["knots"]


@method("splineOrder.spline(object)")
def spline_order(object: RList) -> Any:
    """The number of coefficients in each piece of a spline: one more than the degree."""
    return object["order"] or object["coefficients"].dim[1]


@builtin("xyVector(x, y)")
def xy_vector(x: Doubles, y: Doubles) -> RList:
    """Pairs of coordinates, as `predict` of a spline gives them."""
    if len(x) != len(y):
        raise RError("lengths of 'x' and 'y' must be the same")
    return named_list({"x": x, "y": y}, "xyVector")


@builtin("asVector(object)")
def y_values(object: RList) -> Value:
    """The `y` of an `xyVector`."""
    return object["y"]


@method("as.data.frame.xyVector(x, ...)")
def xy_frame(x: RList) -> Value:
    """A data frame of the coordinates."""
    return make_frame([("x", x["x"]), ("y", x["y"])])


@method("predict.spline(object, x, nseg = 50, deriv = 0, ...)")
def predict_spline(object: RList, x: Doubles | Missing, nseg: Count, deriv: Count) -> RList:
    """A spline, or a derivative of it, at `x` or at equal steps across its knots."""
    if deriv > 3:
        raise RError("'deriv' must be between 0 and 3")
    pieces = _pieces(object)
    low, high = pieces.x[0], pieces.x[-1]
    at = x = np.linspace(low, high, nseg + 1) if isinstance(x, Missing) else x
    if object["period"] is not None:
        at = np.where((x < low) | (x > high), low + (x - low) % number(object["period"]), x)
    if deriv == 3:  # which jumps at a knot, where the piece on the left counts
        at = np.where(at > low, np.nextafter(at, -np.inf), at)
    if object.classes[0] != "polySpline":
        return xy_vector(x, pieces(at, deriv, straight_start=True))
    inner = Cubics(*(part[:-1] for part in pieces))
    return xy_vector(x, np.where((x < low) | (x > high), NA_REAL, inner(at, deriv)))


@method("print.spline(x, ...)", visible=False)
def print_spline(r: Evaluator, x: RList, dots: LazyDots) -> Value:
    """Show a spline's coefficients beside its knots."""
    weights, is_periodic = as_doubles(x["coefficients"]), inherits(x, "ppolySpline")
    if inherits(x, "polySpline"):
        title, terms = "periodic " * is_periodic + "polynomial", "constant linear quadratic cubic"
        table = matrix(
            weights.reshape(4, -1).T, as_strings(r.call("format", x["knots"])), terms.split()
        )
    else:
        knots = r.call("format", x["knots"], digits=5)
        title, table = "bSpline", doubles(np.r_[[NA_REAL] * 4, weights], as_strings(knots))
    r.out.line(f"{title} representation of spline for {r.deparse(x.attr('formula'))}")
    r.call("print", table, dots)
    if is_periodic:
        r.out.line(f"\nPeriod: {r.call('format', x['period'])} ")
    return x


@method("plot.spline(x, ...)", visible=False)
def plot_spline(r: Evaluator, x: RList, dots: LazyDots) -> None:
    """Draw a spline across its knots."""
    curve, (ylab, xlab) = r.call("predict", x), map(r.deparse, x.attr("formula").args)
    r.call("plot", curve["x"], curve["y"], with_defaults(dots, type="l", xlab=xlab, ylab=ylab))
