"""Intervals for coefficients and predictions, with any covariance matrix."""

from __future__ import annotations

from typing import Any

import numpy as np

from rlite.estimation.distributions import qnorm, qt
from rlite.formula.design import Design
from rlite.formula.frame import prediction_frame
from rlite.formula.inference import estimates_of, single_fit
from rlite.formula.matrices import as_columns, axis_names
from rlite.formula.terms import delete_response
from rlite.library.api import (
    Choice,
    Dots,
    Evaluator,
    Lazy,
    Missing,
    RError,
    Value,
    builtin,
)
from rlite.library.lmtest.coefficients import coefci
from rlite.library.stats.model_generics import percent_labels
from rlite.runtime.attributes import attr, dim_of, inherits, names_of
from rlite.runtime.build import doubles, from_array, make_call, matrix, shape_attrs
from rlite.runtime.coerce import as_doubles, as_strings
from rlite.runtime.values import RList


@builtin(
    "Confint(object, estimate = TRUE, level = 0.95, vcov., exponentiate = FALSE, ..., dispersion)"
)
def confint_with_estimates(
    r: Evaluator, object: Value, estimate: bool, level: float, vcov: Lazy | Missing,
    exponentiate: bool, dots: Dots,
) -> Any:  # fmt: skip
    """Confidence intervals for a model's coefficients, beside the estimates."""
    if not isinstance(vcov, Missing):
        r.out.line(f"Standard errors computed by {vcov.text} ")
    covariance = None if isinstance(vcov, Missing) else vcov.force()
    if covariance is None and dots.get("type") == "Wald":
        covariance = r.call("vcov", object)
    limits = confidence_limits(r, object, estimate, level, covariance, dots)
    if exponentiate:
        r.out.line("\nExponentiated Coefficients and Confidence Bounds")
    return r.call("exp", limits) if exponentiate else limits


def _by_class(r: Evaluator, fit: Value, limits: Any) -> Value:
    """A multinomial model's layers of limits, with the estimates."""
    layers = np.concatenate((as_columns(r.call("coef", fit)).T[:, None], limits.shaped()), axis=1)
    rows, titles, classes = limits.dimnames
    return from_array(layers, shape_attrs(layers.shape, (rows, ["Estimate", *titles], classes)))


def _with_thresholds(r: Evaluator, fit: Any, limits: Value, level: float) -> Value:
    """An ordinal model's limits, and Wald's for its thresholds."""
    zeta, slopes = as_doubles(fit["zeta"]), fit["coefficients"]
    errors = np.sqrt(as_columns(r.call("vcov", fit)).diagonal()[-len(zeta) :])
    ends = zeta[:, None] + np.outer(errors, qnorm(np.array([1 - level, 1 + level]) / 2))
    table = np.vstack((as_doubles(limits).reshape(2, -1).T, ends))
    return matrix(table, [*slopes.names, *fit["zeta"].names], percent_labels(level))


def confidence_limits(
    r: Evaluator, object: Value, estimate: bool, level: float, vcov: Value, dots: Dots
) -> Any:
    if vcov is None:
        profiling = make_call("do.call", "confint", r.call("list", object, dots, level=level))
        limits = r.eval(make_call("suppressMessages", profiling), r.global_env)
    else:
        limits = coefci(r, object, dots.get("parm"), level, vcov, None, Dots([]))
    if inherits(object, "polr"):
        limits = _with_thresholds(r, object, limits, level)
    if not estimate:
        return limits
    if len(dim_of(limits) or ()) == 3:
        return _by_class(r, object, limits)
    if inherits(object, "boot"):
        estimates = as_doubles(attr(limits, "estimates"))
        table = np.column_stack((estimates, as_columns(limits)))
        names = axis_names(limits, 0), ["Estimate", *as_strings(r.call("colnames", limits))]
        return matrix(table, *names).with_attrs({k: attr(limits, k) for k in ("type", "class")})
    values = r.call("c", r.call("coef", object), r.call("[[", object, "zeta"))
    return r.call(
        "cbind", r.call("cbind", Estimate=r.call("[", values, axis_names(limits, 0))), limits
    )


@builtin(
    'Predict(object, newdata, se.fit = FALSE, interval = c("none", "confidence", "prediction"),'
    " level = 0.95, vcov. = NULL, ...)"
)
def predict_with_covariance(
    r: Evaluator, object: RList, newdata: Value, se_fit: bool, interval: Choice, level: float,
    vcov: Value, dots: Dots,
) -> Any:  # fmt: skip
    """`predict` for a linear model, with errors from `vcov.`: a matrix, or a function for one."""
    if vcov is None:
        return r.call(
            "predict", object, newdata, dots, se_fit=se_fit, interval=interval, level=level
        )
    if (fit := single_fit(object)).is_glm or len(dots):
        raise RError("'vcov.' needs a linear model, and no further arguments")
    result = r.call("predict", object, newdata, se_fit=True)
    terms = delete_response(object["terms"])
    frame = prediction_frame(terms, newdata, object["xlevels"])
    x = Design(terms, frame, object["contrasts"]).array()[:, ~np.isnan(fit.coefficients)]
    variances = (x @ estimates_of(r, object, vcov).defined().covariance * x).sum(axis=1)
    parts, names = dict(result.items()), names_of(result["fit"])
    parts["se.fit"] = doubles(np.sqrt(variances), names)
    if interval != "none":
        spread = np.sqrt(variances + fit.rss / fit.df * (interval == "prediction"))
        reach = np.outer(spread, np.array([0, -1, 1]) * qt((1 + level) / 2, fit.df))
        parts["fit"] = matrix(as_columns(result["fit"]) + reach, names, ("fit", "lwr", "upr"))
    return parts if se_fit else parts["fit"]
