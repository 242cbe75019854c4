"""Nonlinear models that find their own starting values, after Pinheiro and Bates (2000)."""

from __future__ import annotations

import numpy as np

from rlite.formula.terms import environment_of
from rlite.library.api import (
    MISSING,
    DataFrame,
    Evaluator,
    Missing,
    RError,
    Value,
    builtin,
    generic,
    method,
)
from rlite.library.stats.nls import self_starter
from rlite.runtime.build import class_attr, doubles, strings
from rlite.runtime.code import Call, Function, Symbol
from rlite.runtime.coerce import as_doubles, as_strings
from rlite.runtime.frames import as_environment, make_frame
from rlite.runtime.values import Array
from rlite.syntax.parser import parse_one

generic(__name__, "getInitial(object, data, ...)")
generic(__name__, "selfStart(model, initial, parameters, template)")


def averaged_ties(x: Array, y: Array) -> tuple[Array, Array]:
    """The distinct `x` in order, and the mean of `y` at each."""
    if len(x) != len(y):
        raise RError("'x' and 'y' lengths differ")
    is_complete = ~np.isnan(x + y)
    distinct, groups = np.unique(x[is_complete], return_inverse=True)
    return distinct, np.bincount(groups, y[is_complete]) / np.bincount(groups)


@method("getInitial.formula(object, data, ...)")
def initial_values(r: Evaluator, object: Call, data: Value) -> Value:
    """Starting values for a formula whose right side calls a self-starting model."""
    if (starter := self_starter(r, object.args[-1], environment_of(object))) is None:
        raise RError("no 'getInitial' method found for \"function\" objects")
    arguments = r.call("as.list", r.call("match.call", starter, object.args[-1]))
    return r.apply(
        starter.attr("initial"), (arguments, data, object.args[0]), ("mCall", "data", "LHS")
    )


@method("selfStart.default(model, initial, parameters, template)", aliases=("selfStart.formula",))
def self_start(
    r: Evaluator,
    model: Value,
    initial: Function,
    parameters: Value | Missing,
    template: Value | Missing,
) -> Value:
    """Make a model self-starting; `initial(mCall, data, LHS, ...)` gives its starting values."""
    names = None if isinstance(parameters, Missing) else parameters
    if isinstance(model, Call):
        variables = [
            name for name in as_strings(r.call("all.vars", model)) if name not in as_strings(names)
        ]
        formals = (
            strings([*variables, *as_strings(names)])
            if template is MISSING or template is None
            else template
        )
        model = r.call("deriv", model, names, formals)
    if not isinstance(model, Function):
        raise RError("'model' must be a function or a formula")
    return model.with_attrs({"initial": initial, "pnames": names, "class": class_attr("selfStart")})


@builtin("sortedXyData(x, y, data)")
def sorted_xy(r: Evaluator, x: Value, y: Value, data: Value | Missing) -> Value:
    """The distinct values of `x` in order, with the mean of `y` at each."""
    scope = as_environment(r.call("as.list", None if data is MISSING else data), r.global_env)
    values = [
        r.call("eval", Symbol(each) if isinstance(each, str) else each, scope) for each in (x, y)
    ]
    frame = make_frame(zip("xy", averaged_ties(*map(as_doubles, values)), strict=True))
    return frame.with_attrs({"class": class_attr(("sortedXyData", "data.frame"))})


def _beyond(xy: DataFrame, end: int) -> float:
    y = as_doubles(xy["y"])
    low, high = float(y.min()), float(y.max())
    return low - (high - low) / 8 if y[end] - low <= high - y[end] else high + (high - low) / 8


@builtin("NLSstLfAsymptote(xy)")
def left_asymptote(xy: DataFrame) -> float:
    """A first guess at the level that the result of `sortedXyData` tends to on the left."""
    return _beyond(xy, 0)


@builtin("NLSstRtAsymptote(xy)")
def right_asymptote(xy: DataFrame) -> float:
    """A first guess at the level that the result of `sortedXyData` tends to on the right."""
    return _beyond(xy, -1)


@builtin("NLSstClosestX(xy, yval)")
def closest_x(xy: DataFrame, yval: float) -> float:
    """Where the line between the points nearest above and below `yval` reaches it."""
    x, gaps = as_doubles(xy["x"]), as_doubles(xy["y"]) - yval
    if not gaps.min() < 0 < gaps.max() or not gaps.all():
        return float(x[abs(gaps).argmin()])
    below, above = (
        np.where(gaps < 0, gaps, -np.inf).argmax(),
        np.where(gaps > 0, gaps, np.inf).argmin(),
    )
    return float(x[below] - gaps[below] * (x[above] - x[below]) / (gaps[above] - gaps[below]))


@builtin("NLSstAsymptotic(xy)")
def asymptotic_start(r: Evaluator, xy: DataFrame) -> Value:
    """The least-squares curve `b0 + b1 * (1 - exp(-exp(lrc) * x))`."""
    formula = r.eval(parse_one("y ~ SSasymp(x, Asym, R0, lrc)"), r.global_env)
    level, start, rate = as_doubles(r.call("getInitial", formula, xy)).tolist()
    return doubles([start, level - start, rate], ("b0", "b1", "lrc"))
