"""Ridge regression on the correlation matrix."""

from __future__ import annotations

from typing import Any

import numpy as np

from rlite.estimation import correlation_regression as estimates
from rlite.formula import frame as frames
from rlite.formula.design import Design
from rlite.formula.terms import delete_response
from rlite.library.api import (
    Console,
    Count,
    Dots,
    Doubles,
    Evaluator,
    MatchedCall,
    Missing,
    Quoted,
    RError,
    Value,
    builtin,
    method,
)
from rlite.library.graphics.passing import with_defaults
from rlite.library.rlite.regression_data import RegressionData, data_of
from rlite.library.stats.coefficient_tables import SUMMARY_DIGITS, call_lines, print_named, shown
from rlite.library.stats.lm import fit_list
from rlite.library.stats.model_generics import padded
from rlite.runtime.build import doubles, matrix
from rlite.runtime.coerce import as_doubles, as_strings
from rlite.runtime.frames import row_names
from rlite.runtime.values import Array, Double, RList, Vector


def check_penalties(penalties: Array) -> None:
    if not len(penalties) or not (np.isfinite(penalties) & (penalties >= 0)).all():
        raise RError("'lambda' must be 0 or more")


def by_penalty(values: Array, penalties: Array, names: Any) -> Vector:
    """A named vector for one penalty, and a matrix with a row for each of several."""
    if len(penalties) == 1:
        return doubles(values, names)
    return matrix(values.reshape(len(penalties), -1), as_strings(Double(penalties)), names)


def _by_case(values: Array, frame: RList, penalties: Array) -> Vector:
    if len(penalties) == 1:
        return doubles(values, row_names(frame))
    return matrix(values, row_names(frame), as_strings(Double(penalties)))


def _predictions(design: Design, coefficients: Array) -> Array:
    offset = frames.model_offset(design.frame)
    return design.array() @ coefficients.T + (0 if offset is None else offset[:, None])


def ridge_parts(frame: RList, penalties: Array, call: Value) -> dict[str, Any]:
    """The components of a ridge fit, from its model frame."""
    data, terms = RegressionData(frame), frame.attr("terms")
    moments = data.moments()
    if constant := [
        name for name, size in zip(data.names, moments.lengths, strict=False) if not size
    ]:
        raise RError(f"'{constant[0]}' is constant, so it has no correlation with the response")
    fits = [estimates.ridge(moments, penalty) for penalty in penalties.tolist()]
    coefficients = np.array([fit.coefficients for fit in fits])
    fitted, df = _predictions(data.design, coefficients), moments.residual_df(len(data.names))
    tests = np.array([[fit.f_statistic, len(data.names), df] for fit in fits])
    return {
        "coefficients": by_penalty(coefficients, penalties, data.design.names),
        "residuals": _by_case(data.y[:, None] - fitted, frame, penalties),
        "fitted.values": _by_case(fitted, frame, penalties),
        "lambda": Double(penalties),
        "r.squared": doubles([fit.r_squared for fit in fits]),
        "adj.r.squared": doubles([fit.adj_r_squared for fit in fits]),
        "fstatistic": by_penalty(tests, penalties, ["value", "numdf", "dendf"]),
        "sigma": doubles([fit.sigma for fit in fits]),
        "tolerance": by_penalty(np.array([fit.tolerance for fit in fits]), penalties, data.names),
        "rank": len(data.design.names),
        "df.residual": df,
        "weights": None if data.weights is None else Double(data.weights),
        "na.action": frame.attr("na.action"),
        "contrasts": data.design.contrasts,
        "xlevels": frames.predictor_levels(terms, frame),
        "call": call,
        "terms": terms,
        "model": frame,
    }


@builtin("ridge(formula, data, lambda = 0.1, subset, weights, na.action)")
def ridge(
    r: Evaluator,
    call: MatchedCall,
    formula: Value,
    data: Value | Missing,
    lambda_: Doubles,
    subset: Quoted | None,
    weights: Quoted | None,
    na_action: Value | Missing,
) -> RList:
    """Ridge regression: add `lambda` to the diagonal of the predictors' correlation matrix.

    R-squared, F, standard errors and tolerances come from (R + lambda I) / (1 + lambda), the
    response included. Give several values of `lambda` to see their trace with `plot`.
    """
    check_penalties(lambda_)
    frame = frames.model_frame(r, formula, data, subset, na_action, {"weights": weights}, True)
    parts = ridge_parts(frame, lambda_, call)
    return fit_list(parts, ("ridge", "lm") if len(lambda_) == 1 else ("ridge",))


def only_penalty(fit: RList) -> float:
    penalties = as_doubles(fit["lambda"])
    if len(penalties) != 1:
        raise RError("this needs a ridge fit with one value of 'lambda'")
    return float(penalties[0])


@method("predict.ridge(object, newdata = NULL, interval, se.fit = FALSE, type, ...)")
def predict_ridge(object: RList, newdata: Value) -> Value:
    """Predictions from a ridge fit, with a column for each of several values of `lambda`."""
    if newdata is None:
        return padded(object, object["fitted.values"])
    terms, penalties = delete_response(object["terms"]), as_doubles(object["lambda"])
    frame = frames.prediction_frame(terms, newdata, object["xlevels"])
    coefficients = as_doubles(object["coefficients"]).reshape(len(penalties), -1, order="F")
    values = _predictions(Design(terms, frame, object["contrasts"]), coefficients)
    return _by_case(values, frame, penalties)


@method("vcov.ridge(object, ...)")
def vcov_ridge(object: RList) -> Value:
    """The covariance of the coefficients that the damped correlation matrix implies."""
    data = data_of(object)
    fit = estimates.ridge(data.moments(), only_penalty(object))
    return matrix(fit.covariance, data.design.names, data.design.names)


@method("sigma.ridge(object, ...)")
def sigma_ridge(object: RList) -> Value:
    """The standard error of estimate that the ridge R-squared implies."""
    return object["sigma"]


@method("hatvalues.ridge(model, ...)")
def hatvalues_ridge(model: RList) -> Value:
    """The weight of each case in its own ridge prediction."""
    data = data_of(model)
    values = estimates.ridge_leverage(data.moments(), only_penalty(model), data.x)
    weights = 1 if data.weights is None else data.weights
    return padded(model, doubles(values * weights, row_names(data.frame)))


@method("anova.ridge(object, ...)", ignore=("object",))
def anova_ridge() -> Value:
    """Ridge estimates do not split a sum of squares into parts."""
    raise RError("a ridge fit has no analysis of variance: summary() gives its F and t tests")


@method("summary.ridge(object, ...)")
def summary_ridge(r: Evaluator, object: RList, dots: Dots) -> Value:
    """Beta and B with their standard errors, tests and intervals."""
    only_penalty(object)
    return r.call("summary", r.call("std.coef", object), dots)


@method(f"print.ridge(x, {SUMMARY_DIGITS}, ...)", visible=False)
def print_ridge(r: Evaluator, out: Console, x: RList, digits: Count) -> Value:
    """Show the coefficients of a ridge fit."""
    penalties = as_doubles(x["lambda"])
    out.line(f"\nCall:\n{call_lines(x['call'])}\n")
    if len(penalties) > 1:
        out.line("Ridge coefficients, by lambda:")
        out.show(
            r.call("cbind", x["coefficients"], Dots([x["r.squared"]], ("R-squared",))),
            digits=digits,
        )
    else:
        out.line(f"Ridge coefficients, lambda = {shown(penalties[0])}:")
        print_named(r, x["coefficients"], digits)
        fit, adjusted = (shown(as_doubles(x[k])[0], digits) for k in ("r.squared", "adj.r.squared"))
        out.line(f"\nR-squared: {fit},  Adjusted R-squared: {adjusted}")
    out.line()
    return x


@method("plot.ridge(x, ...)", visible=False)
def plot_ridge(r: Evaluator, x: RList, dots: Dots) -> Value:
    """Draw the ridge trace: each Beta against `lambda`, or around the one value that was fitted."""
    data, given = data_of(x), np.sort(as_doubles(x["lambda"]))
    if not data.names:
        raise RError("the model has no predictors to trace")
    penalties = given if len(given) > 1 else np.linspace(0, 2 * given[0] or 0.5, 101)[1:]
    moments = data.moments()
    slopes = [estimates.ridge(moments, k).coefficients[data.start :] for k in penalties.tolist()]
    betas = np.array(slopes) * data.spread_ratios
    low, high = penalties[[0, -1]]
    settings = with_defaults(
        dots, type="l", lty=1, xlab="lambda", ylab="Beta", main="Ridge trace",
        xlim=[low, high + 0.15 * (high - low)], col=np.arange(len(data.names)) + 1,
    )  # fmt: skip
    r.call("matplot", penalties, betas, settings)
    r.call("abline", h=0, v=given if len(given) == 1 else None, lty=3)
    r.call("text", high, betas[-1], data.names, pos=4, cex=0.8, col=settings.get("col"))
    return matrix(betas, as_strings(Double(penalties)), data.names)
