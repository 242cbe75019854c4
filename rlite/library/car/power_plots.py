"""Choosing a power of one variable by how straight it makes a plot."""

from __future__ import annotations

from functools import partial
from typing import Any

import numpy as np

from rlite.estimation.distributions import qchisq
from rlite.estimation.hypothesis.regression import regress
from rlite.estimation.optimize.brent import find_minimum
from rlite.formula.frame import model_frame
from rlite.formula.matrices import like
from rlite.interpreter.builtin import Builtin
from rlite.library.api import Dots, Doubles, Evaluator, Lazy, RError, Value, builtin
from rlite.library.car.drawing import PALETTE, label_points, scatter
from rlite.library.car.model_plots import without_padding
from rlite.library.car.transformations import Family
from rlite.library.graphics.passing import with_defaults
from rlite.runtime.attributes import inherits, names_of
from rlite.runtime.build import doubles, named_list
from rlite.runtime.coerce import as_doubles
from rlite.runtime.frames import make_frame
from rlite.runtime.values import Array, RList

_REACH = 10  # of the powers that are searched


@builtin(
    "symbox(x, data = NULL, powers = c(-1, -0.5, 0, 0.5, 1), start = 0, ..., trans, subset)",
    visible=False,
)
def symmetry_boxes(
    r: Evaluator, x: Lazy, data: Value, powers: Doubles, start: float, dots: Dots
) -> Value:
    """Box plots of a variable after each of several powers, to find the most symmetric."""
    name, values = x.text, x.force()
    if inherits(values, "formula"):
        name, values = model_frame(r, values, data).items()[0]
    shifted = as_doubles(values) + start
    boxes = {
        f"{power:g}" if power else "log": as_doubles(
            r.call("scale", r.call("bcPower", shifted, power))
        )
        for power in powers.tolist()
    }
    return r.call("boxplot", named_list(boxes), with_defaults(dots, xlab="Powers", ylab=name))


def _curve(r: Evaluator, x: Array, y: Array, family: str, power: float) -> Array:
    powered = as_doubles(r.call(family, x, power))
    return y - regress(np.column_stack((np.ones(len(x)), powered)), y)[1]


def _squares(r: Evaluator, x: Array, y: Array, family: str, power: float) -> float:
    return float(np.square(y - _curve(r, x, y, family, power)).sum())


def _complete_pairs(x: Array, y: Array) -> tuple[Array, Array]:
    if len(x) != len(y):
        raise RError("'x' and 'y' lengths differ")
    known = ~np.isnan(x + y)
    return x[known], y[known]


def _draw_powers(r: Evaluator, x: Array, y: Array, others: Array, family: str, dots: Dots) -> RList:
    squares = partial(_squares, r, x, y, family)
    powers = [find_minimum(squares, -_REACH, _REACH), *others]
    scatter(r, x, y, dots)
    order, colours = x.argsort(), np.resize(PALETTE[1:], len(powers))
    for power, colour in zip(powers, colours, strict=True):
        r.call("lines", x[order], _curve(r, x, y, family, power)[order], col=colour, lwd=2)
    r.call("legend", "topleft", [f"{power:.2g}" for power in powers], col=colours, lwd=2, bty="n")
    return make_frame({"lambda": doubles(powers), "RSS": doubles(list(map(squares, powers)))})


@builtin(
    'invResPlot(model, lambda = c(-1, 0, 1), robust = FALSE, family = "bcPower", id = FALSE, ...)',
    aliases=("inverseResponsePlot",),
)
def inverse_response_plot(
    r: Evaluator, model: Value, lambda_: Doubles, family: Family, id: Value, dots: Dots
) -> RList:
    """Fitted values against the response, with the power of the response that fits them best."""
    fit = without_padding(model).object
    fitted = as_doubles(r.call("fitted", fit))
    y = fitted + as_doubles(r.call("residuals", fit))
    titles = with_defaults(dots, xlab="Response", ylab="yhat")
    table = _draw_powers(r, y, fitted, lambda_, family, titles)
    label_points(r, y, fitted, names_of(fit["residuals"]), id, ["x"])
    return table


@builtin(
    'invTranPlot(x, y, lambda = c(-1, 0, 1), robust = FALSE, family = "bcPower", data = NULL, ...,'
    " optimal = TRUE, subset)"
)
def predictor_power_plot(
    r: Evaluator, x: Lazy, y: Lazy | None, lambda_: Doubles, family: Family, data: Value, dots: Dots
) -> RList:
    """A response against a predictor, with the power of the predictor that fits it best."""
    if inherits(x.force(), "formula"):
        columns = model_frame(r, x.force(), data if y is None else y.force()).items()
    else:
        columns = [(each.text, each.force()) for each in (y, x) if each is not None]
    if len(columns) != 2:
        raise RError("there must be one response and one predictor")
    (ylab, response), (xlab, predictor) = columns
    pairs = _complete_pairs(as_doubles(predictor), as_doubles(response))
    return _draw_powers(r, *pairs, lambda_, family, with_defaults(dots, xlab=xlab, ylab=ylab))


@builtin('invTranEstimate(x, y, family = "bcPower", confidence = 0.95, robust = FALSE)')
def predictor_power(r: Evaluator, x: Doubles, y: Doubles, family: Family, confidence: float) -> Any:
    """The power of a predictor that fits a response best, with its likelihood interval."""
    x, y = _complete_pairs(x, y)
    squares = partial(_squares, r, x, y, family)
    best = find_minimum(squares, -_REACH, _REACH)
    limit = np.log(squares(best)) + qchisq(confidence, 1.0) / len(x)

    def excess(power: float) -> float:
        return float(np.log(squares(power)) - limit)

    lower, upper = (
        r.call("uniroot", Builtin("f(power)", excess), sorted((best, end)))["root"]
        for end in (-_REACH, _REACH)
    )
    return {"lambda": best, "lowerCI": lower, "upperCI": upper}


@builtin("boxCoxVariable(y)")
def box_cox_variable(y: Value) -> Value:
    """A predictor to add to a model, whose t test is the score test of transforming `y`."""
    if ((values := as_doubles(y)) <= 0).any() or np.isnan(values).all():
        raise RError("response variable must be positive")
    logs = np.log(values)
    return like(y, values * (logs - np.nanmean(logs) - 1))
