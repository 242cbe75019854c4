"""Power transformations, and choosing their powers by maximum likelihood."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, Literal

import numpy as np

from rlite.estimation import power_transforms as families
from rlite.estimation.distributions import pchisq, qchisq
from rlite.estimation.hypothesis.regression import orthonormal_basis
from rlite.formula.design import Design
from rlite.formula.fits import LinearFit
from rlite.formula.frame import model_frame, model_response, model_weights
from rlite.formula.matrices import as_columns, axis_names, like
from rlite.library.api import (
    MISSING,
    Doubles,
    Evaluator,
    Invisible,
    Lazy,
    Missing,
    Quoted,
    RError,
    Value,
    builtin,
    generic,
    method,
    option,
    warn,
)
from rlite.library.base.formatting import format_p_values
from rlite.library.car.drawing import draw_grid
from rlite.library.stats.htest import joined
from rlite.library.stats.samples import numbers
from rlite.printing.text import plural
from rlite.runtime.attributes import dim_of, inherits, names_of
from rlite.runtime.build import boxed, doubles, matrix, named_list, numbered, strings
from rlite.runtime.coerce import as_doubles
from rlite.runtime.frames import is_frame, make_frame, row_count
from rlite.runtime.number_text import number_text
from rlite.runtime.values import Array, RList

Family = Literal["bcPower", "yjPower"]

generic(__name__, "powerTransform(object, ...)")


def _transformed(
    r: Evaluator,
    u: Value,
    powers: Array,
    transform: Callable[[Array, float], Array],
    log_name: str = "{}^0",
) -> Value:
    """A vector under one power, or each column of a matrix or data frame under its own."""
    if not is_frame(u) and len(dim_of(u) or ()) != 2:
        if len(powers) != 1:
            raise RError("a vector needs a single value of 'lambda'")
        return like(u, transform(numbers(u, "U"), powers.item()))
    table = r.call("as.matrix", u)
    columns = numbers(table, "U").reshape(table.dim, order="F").T
    if len(powers) != len(columns):
        raise RError("a matrix or data frame needs a value of 'lambda' for each column")
    names = axis_names(table, 1)
    stems = numbered(len(columns), "Z") if names is None else names
    results = [
        (
            f"{stem}^{number_text(round(power, 2))}" if power else log_name.format(stem),
            transform(column, power),
        )
        for stem, column, power in zip(stems, columns, powers.tolist(), strict=True)
    ]
    if is_frame(u):
        return make_frame(results, boxed(u).attr("row.names"))
    return matrix(
        np.column_stack([each for _, each in results]), axis_names(u, 0), [n for n, _ in results]
    )


@builtin("bcPower(U, lambda, jacobian.adjusted = FALSE, gamma = NULL)")
def bc_power(
    r: Evaluator, u: Value, lambda_: Doubles, jacobian_adjusted: bool, gamma: float | None
) -> Any:
    """The Box-Cox transformation `(U^lambda - 1) / lambda`, or the logarithm for zero."""
    return _transformed(
        r, u, lambda_, lambda x, power: families.box_cox(x + (gamma or 0), power, jacobian_adjusted)
    )


@builtin("yjPower(U, lambda, jacobian.adjusted = FALSE)")
def yj_power(r: Evaluator, u: Value, lambda_: Doubles, jacobian_adjusted: bool) -> Any:
    """The Yeo-Johnson transformation, which extends Box and Cox's to values of either sign."""
    return _transformed(
        r, u, lambda_, lambda x, power: families.yeo_johnson(x, power, jacobian_adjusted)
    )


@builtin("basicPower(U, lambda, gamma = NULL)")
def basic_power(r: Evaluator, u: Value, lambda_: Doubles, gamma: float | None) -> Any:
    """The power `U^lambda`, or the logarithm for zero."""
    return _transformed(
        r, u, lambda_, lambda x, power: families.basic_power(x + (gamma or 0), power), "log({})"
    )


def _likelihood(y: Array, x: Array, weights: Array | None, family: str) -> families.Likelihood:
    scale = np.ones(len(y)) if weights is None else np.sqrt(weights)
    if not len(y) or not np.isfinite(y).all():
        raise RError("the response must have values, all finite")
    return families.Likelihood(y, orthonormal_basis(x * scale[:, None]), scale, family)


def _estimate(y: Array, names: Any, x: Array, weights: Array | None, family: str) -> RList:
    names = numbered(y.shape[1], "Y") if names is None else names
    start, best, hessian = _likelihood(y, x, weights, family).maximise()
    if best.code:
        warn(f"Convergence failure: return code = {best.code}")
    covariance = np.linalg.inv(hessian)
    plain = list(map(families.plain_power, best.x, np.sqrt(covariance.diagonal())))
    parts = {"value": best.value, "convergence": best.code, "hessian": hessian, "start": start}
    parts |= {
        "lambda": doubles(best.x, names),
        "roundlam": doubles(plain, names),
        "invHess": covariance,
    }
    parts |= {
        "llik": best.value,
        "family": family,
        "y": matrix(y, None, names),
        "x": x,
        "weights": weights,
    }
    return named_list(parts, "powerTransform")


def _frame_estimate(frame: RList, design: Design, family: str) -> RList:
    response = model_response(frame)
    return _estimate(
        as_columns(response), axis_names(response, 1), design.array(), model_weights(frame), family
    )


@method('powerTransform.default(object, family = "bcPower", ..., lower, upper)')
def power_transform(r: Evaluator, object: Lazy, family: Family) -> RList:
    """The powers that make variables most nearly normal, or a model's errors most nearly so."""
    is_table = is_frame(object.force()) or len(dim_of(object.force()) or ()) == 2
    table = r.call("as.matrix", object.force())
    y = numbers(table, "object").reshape(table.dim, order="F")
    y = y[~np.isnan(y).any(axis=1)]
    return _estimate(
        y, axis_names(table, 1) if is_table else [object.text], np.ones((len(y), 1)), None, family
    )


@method('powerTransform.lm(object, family = "bcPower", ..., lower, upper)')
def power_transform_lm(object: Value, family: Family) -> RList:
    """The power of a linear model's response that makes its errors most nearly normal."""
    fit = LinearFit(object)
    return _frame_estimate(fit.frame, fit.design, family)


@method(
    'powerTransform.formula(object, data, subset, weights, na.action, family = "bcPower",'
    " ..., lower, upper)"
)
def power_transform_formula(
    r: Evaluator,
    object: Value,
    data: Value | Missing,
    subset: Quoted | None,
    weights: Quoted | None,
    na_action: Value | Missing,
    family: Family,
) -> RList:
    """The powers of a formula's responses that make their errors most nearly normal."""
    frame = model_frame(r, object, data, subset, na_action, {"weights": weights})
    return _frame_estimate(frame, Design(frame.attr("terms"), frame), family)


@method("coef.powerTransform(object, round = FALSE, ...)")
def coef_power_transform(object: RList, round: bool) -> Any:
    """The estimated powers, or familiar ones near them."""
    return object["roundlam" if round else "lambda"]


@method("vcov.powerTransform(object, ...)")
def vcov_power_transform(object: RList) -> Value:
    """The covariance of the estimated powers."""
    names = names_of(object["lambda"])
    return matrix(as_columns(object["invHess"]), names, names)


@method("print.powerTransform(x, ...)", visible=False)
def print_power_transform(r: Evaluator, x: RList) -> Value:
    """Show the estimated powers."""
    r.out.line(f"Estimated transformation {plural('parameter', len(x['lambda']))} ")
    r.out.show(x["lambda"])
    return x


@builtin("testTransform(object, lambda = 1)")
def likelihood_ratio_test(object: RList, lambda_: Doubles) -> RList:
    """The likelihood-ratio test that the powers are `lambda`."""
    y, weights = (
        as_columns(object["y"]),
        None if object["weights"] is None else as_doubles(object["weights"]),
    )
    powers = np.resize(lambda_, y.shape[1])
    lack = _likelihood(y, as_columns(object["x"]), weights, joined(object["family"])).lack(powers)
    statistic, listed = (
        2 * (lack - object["value"]),
        " ".join(number_text(round(p, 2)) for p in powers.tolist()),
    )
    digits = max(1, option("digits", 7) - 2)
    p_value = format_p_values(pchisq(statistic, len(powers), lower=False), digits)
    columns = {"LRT": statistic, "df": len(powers), "pval": p_value}
    return make_frame(columns, strings([f"LR test, lambda = ({listed})"]))


@method("summary.powerTransform(object, ...)")
def summary_power_transform(r: Evaluator, object: RList) -> RList:
    """The powers with Wald intervals, and tests of the logarithm and of no transformation."""
    powers, family = as_doubles(object["lambda"]), joined(object["family"])
    reach = 1.96 * np.sqrt(as_columns(object["invHess"]).diagonal())
    table = np.column_stack(
        (powers, as_doubles(object["roundlam"]).round(2), powers - reach, powers + reach)
    )
    columns = ("Est Power", "Rounded Pwr", "Wald Lwr Bnd", "Wald Upr Bnd")
    aim = "Transformation to Normality" if len(powers) == 1 else "Transformations to Multinormality"
    tests = r.call(
        "rbind", *(likelihood_ratio_test(object, np.array([power])) for power in (0.0, 1.0))
    )
    result = matrix(table, names_of(object["lambda"]), columns)
    parts = {"label": f"{family} {aim}", "result": result, "tests": tests, "family": family}
    return named_list(parts, "summary.powerTransform")


@method("print.summary.powerTransform(x, digits = 4, ...)", visible=False)
def print_power_summary(r: Evaluator, x: RList, digits: int) -> Value:
    """Show the summary of estimated powers."""
    r.out.line(f"{joined(x['label'])} ")
    r.out.show(r.call("round", x["result"], digits))
    is_one = row_count(x["result"]) == 1
    zero = f"transformation parameter{' is' if is_one else 's are'} equal to 0"
    titles = [f" Likelihood ratio test that {'' if is_one else 'all '}{zero}"]
    if joined(x["family"]) == "bcPower":
        titles = [
            f"Likelihood ratio test that {zero}\n"
            f" ({'log transformation' if is_one else 'all log transformations'})",
            f"Likelihood ratio test that no transformation{' is' if is_one else 's are'} needed",
        ]
    for row, title in enumerate(titles, 1):
        r.out.line("\n" + title)
        r.out.show(r.call("[", x["tests"], row, MISSING))
    return x


@builtin(
    "boxCox(object, lambda = seq(-2, 2, 1/10), plotit = TRUE, interp = plotit, eps = 1/50,"
    ' xlab = expression(lambda), ylab = "log-likelihood", main = "Profile Log-likelihood",'
    ' family = "bcPower", grid = TRUE, data = NULL)',
    ignore=("eps",),
)
def box_cox(
    r: Evaluator,
    object: Value,
    lambda_: Doubles,
    plotit: bool,
    interp: bool,
    xlab: Value,
    ylab: Value,
    main: Value,
    family: Family,
    grid: bool,
    data: Value,
) -> Any:
    """The profile log-likelihood of the power of a linear model's response."""
    frame = model_frame(r, object, data) if inherits(object, "formula") else LinearFit(object).frame
    y, x = as_columns(model_response(frame)), Design(frame.attr("terms"), frame).array()
    likelihood = _likelihood(y, x, model_weights(frame), family)
    profile = [
        -likelihood.lack(np.array([power])) - len(y) / 2 * np.log(len(y)) for power in lambda_
    ]
    curve = (
        r.call("spline", lambda_, profile, n=100)
        if interp
        else named_list({"x": lambda_, "y": profile})
    )
    if not plotit:
        return curve
    powers, heights = as_doubles(curve["x"]), as_doubles(curve["y"])
    limit = heights.max() - qchisq(0.95, 1.0) / 2
    r.call("plot", powers, heights, type="l", xlab=xlab, ylab=ylab, main=main)
    draw_grid(r, grid)
    inside = powers[heights >= limit]
    r.call("abline", h=limit, v=[inside.min(), powers[heights.argmax()], inside.max()], lty=2)
    r.call("text", powers.min(), limit, " 95%", adj=[0.0, -0.5])
    return Invisible(curve)
