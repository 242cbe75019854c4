"""What else a generalized linear fit can estimate: a gamma shape, or an effective dose."""

from __future__ import annotations

import math

import numpy as np

from rlite.formula.fits import LinearFit
from rlite.formula.matrices import as_columns
from rlite.library.api import (
    Dots,
    Doubles,
    Evaluator,
    RError,
    Value,
    builtin,
    generic,
    method,
    warn,
)
from rlite.library.base.formatting import format_numbers
from rlite.library.stats.scalars import number
from rlite.runtime.build import doubles, matrix, named_list
from rlite.runtime.coerce import as_doubles
from rlite.runtime.values import RList, Vector

generic(__name__, "gamma.shape(object, ...)")

_EPS = ".Machine$double.eps^0.25"


@method(f"gamma.shape.glm(object, it.lim = 10, eps.max = {_EPS}, verbose = FALSE, ...)")
def gamma_shape(r: Evaluator, object: RList, it_lim: int, eps_max: float) -> RList:
    """The maximum-likelihood shape of the errors of a gamma regression."""
    fit = LinearFit(object)
    weights, ratios = as_doubles(fit["prior.weights"]), as_doubles(fit["y"]) / fit.fitted
    mean_deviance = np.float64(number(fit["deviance"])) / fit.df
    alpha, information = (6 + 2 * mean_deviance) / (mean_deviance * (6 + mean_deviance)), math.nan
    for _ in range(it_lim):
        digamma, trigamma = (
            as_doubles(r.call(name, weights * alpha)) for name in ("digamma", "trigamma")
        )
        score = weights @ (np.log(ratios * weights * alpha) - ratios + 1 - digamma)
        information = weights @ (weights * trigamma - 1 / alpha)
        alpha += score / information
        if not abs(score / information) > eps_max:
            break
    else:
        warn("iteration limit reached")
    return named_list({"alpha": alpha, "SE": np.sqrt(1 / information)}, "gamma.shape")


@method("print.gamma.shape(x, ...)", visible=False)
def print_gamma_shape(r: Evaluator, x: RList) -> Value:
    """Show an estimated shape and its standard error."""
    r.out.show(matrix(np.array([[number(part)] for part in x]), ("Alpha:", "SE:"), [""]))
    return x


@builtin("gamma.dispersion(object, ...)")
def gamma_dispersion(r: Evaluator, object: Value, dots: Dots) -> float:
    """The maximum-likelihood dispersion of a gamma regression."""
    return 1 / number(r.call("gamma.shape", object, dots)["alpha"])


@builtin("dose.p(obj, cf = 1:2, p = 0.5)")
def dose_p(r: Evaluator, obj: RList, cf: Value, p: Doubles) -> Value:
    """The doses at which a fitted response reaches given probabilities, with standard errors."""
    estimates = as_doubles(r.call("[", r.call("coef", obj), cf))
    if len(estimates) != 2:
        raise RError("'cf' must pick the intercept and the slope")
    doses = (as_doubles(r.call(obj["family"]["linkfun"], p)) - estimates[0]) / estimates[1]
    slopes = np.array((np.ones(len(doses)), doses)).T / estimates[1]
    covariance = as_columns(r.call("[", r.call("vcov", obj), cf, cf))
    names = [f"p = {text}:" for text in format_numbers(p)]
    errors = matrix(np.sqrt((slopes @ covariance * slopes).sum(axis=1))[:, None], names)
    return doubles(doses, names).with_attrs({"SE": errors, "p": doubles(p), "class": "glm.dose"})


@method("print.glm.dose(x, ...)", visible=False)
def print_glm_dose(r: Evaluator, x: Vector, dots: Dots) -> Value:
    """Show doses and their standard errors."""
    r.out.show(
        matrix(np.array((x.data, as_doubles(x.attr("SE")))).T, x.names, ("Dose", "SE")), dots
    )
    return x
