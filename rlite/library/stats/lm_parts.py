"""The parts of a linear fit, and what follows directly from them."""

from __future__ import annotations

import math
from typing import Literal

import numpy as np

from rlite.estimation.arrays import distinct, ratio
from rlite.formula.design import Design
from rlite.formula.fits import LinearFit
from rlite.formula.matrices import as_columns, axis_labels, axis_names, like
from rlite.formula.terms import plain_formula, terms_of
from rlite.library.api import (
    Dots,
    Evaluator,
    Missing,
    RError,
    Value,
    builtin,
    method,
)
from rlite.library.stats.model_frames import refitted_frame
from rlite.library.stats.model_generics import log_likelihood, padded, wald_limits
from rlite.library.stats.scalars import number
from rlite.runtime.attributes import dim_of, inherits
from rlite.runtime.build import doubles, integers, strings
from rlite.runtime.code import MISSING, Call
from rlite.runtime.coerce import as_doubles
from rlite.runtime.subset import dollar, subset
from rlite.runtime.values import Array, RList


def with_term_effects(r: Evaluator, fit: Value, residuals: Value) -> Value:
    """Partial residuals: a column for each term, with its effect added back."""
    effects = r.call("predict", fit, type="terms")
    return like(effects, as_columns(effects) + as_columns(residuals))


@method(
    'residuals.lm(object, type = c("working", "response", "deviance", "pearson", "partial"), ...)'
)
def residuals_lm(
    r: Evaluator,
    object: RList,
    type: Literal["working", "response", "deviance", "pearson", "partial"],
) -> Value:
    """The residuals of a linear model; those of type deviance or pearson are weighted."""
    residuals = object["residuals"]
    if type in ("deviance", "pearson") and (weights := object["weights"]) is not None:
        residuals = like(residuals, as_columns(residuals) * np.sqrt(as_columns(weights)))
    residuals = padded(object, residuals)
    return with_term_effects(r, object, residuals) if type == "partial" else residuals


@builtin("weighted.residuals(obj, drop0 = TRUE)")
def weighted_residuals(r: Evaluator, obj: Value, drop0: bool) -> Value:
    """Residuals times the square roots of their weights, without the cases of weight zero."""
    residuals, weights = r.call("residuals", obj, type="deviance"), r.call("weights", obj)
    if not drop0 or weights is None or (used := as_doubles(weights) != 0).all():
        return residuals
    index = integers(np.flatnonzero(used) + 1)
    return subset(residuals, (index,) if dim_of(residuals) is None else (index, MISSING))


@method("deviance.lm(object, ...)")
def deviance_lm(object: Value) -> Value:
    """The residual sum of squares, of each response."""
    fit = LinearFit(object)
    if (dim := dim_of(fit["residuals"])) is None or len(dim) == 1:
        return fit.rss
    sums = [fit.sum_of_squares(column) for column in as_columns(fit["residuals"]).T]
    return doubles(sums, axis_names(fit["residuals"], 1))


@method("nobs.lm(object, ...)")
def nobs_lm(object: RList) -> int:
    """The number of cases of positive weight."""
    weights = object["prior.weights" if inherits(object, "glm") else "weights"]
    if weights is None:
        return len(as_columns(object["residuals"]))
    return int(np.count_nonzero(as_doubles(weights)))


@method("logLik.lm(object, REML = FALSE, ...)")
def loglik_lm(object: RList, reml: bool) -> Value:
    """The normal log-likelihood of a linear model, or its restricted form."""
    if inherits(object, "mlm"):
        raise RError("'logLik.lm' does not support multiple responses")
    fit = LinearFit(object)
    weights = fit.weights
    cases = len(fit.residuals) if weights is None else nobs_lm(object)
    count = cases - fit.rank if reml else cases
    of_weights = 0.0 if weights is None else np.log(weights[weights > 0]).sum()
    value = 0.5 * (of_weights - count * (math.log(2 * math.pi) + 1 + np.log(ratio(fit.rss, count))))
    if reml:
        value -= np.log(abs(fit.factor.diagonal())).sum()
    return log_likelihood(value, nall=cases, nobs=count, df=fit.rank + 1.0)


@method("confint.lm(object, parm, level = 0.95, ...)")
def confint_lm(r: Evaluator, object: Value, parm: Value | Missing, level: float) -> Value:
    """Confidence intervals for the coefficients of a linear model, from the t distribution."""
    return wald_limits(r, object, parm, level, number(dollar(object, "df.residual")))


@method("formula.lm(x, ...)")
def formula_lm(x: RList) -> Call:
    """The formula of a fit, with any `.` written out."""
    return plain_formula(terms_of(x))


@method("model.frame.lm(formula, ...)")
def model_frame_lm(r: Evaluator, formula: RList, dots: Dots) -> Value:
    """The model frame of a fit."""
    changes = dots.without(
        *({name or "" for name, _ in dots.items()} - {"data", "na.action", "subset"})
    )
    if not len(changes) and formula["model"] is not None:
        return formula["model"]
    return refitted_frame(r, formula, changes)


@method("model.matrix.lm(object, ...)")
def model_matrix_lm(r: Evaluator, object: RList, dots: Dots) -> Value:
    """The design matrix of a fit."""
    if object["x"] is not None:
        return object["x"]
    return Design(
        terms_of(object), r.call("model.frame", object, dots), object["contrasts"]
    ).matrix()


@method("qr.lm(x, ...)")
def qr_lm(x: RList) -> Value:
    """The QR decomposition of a fit's design matrix."""
    return LinearFit(x).qr


@method("kappa.lm(z, ...)")
def kappa_lm(r: Evaluator, z: RList, dots: Dots) -> Value:
    """The condition number of a fit's design matrix."""
    return r.call("kappa", qr_lm(z), dots)


@method("effects.lm(object, set.sign = FALSE, ...)")
def effects_lm(object: RList, set_sign: bool) -> Value:
    """The response in the orthogonal coordinates of the fit's QR decomposition."""
    fit = LinearFit(object)
    if (effects := fit["effects"]) is None:
        raise RError("'object' has no 'effects' component")
    if set_sign:
        signed = as_columns(effects).copy()
        signs = np.sign(as_columns(fit["coefficients"])[fit.kept])
        signed[: fit.rank] = signs * abs(signed[: fit.rank])
        effects = like(effects, signed)
    return effects.with_attrs({"assign": fit["assign"], "class": "coef"})


@method("labels.lm(object, ...)")
def labels_lm(object: Value) -> Value:
    """The labels of the terms that have a coefficient which is not aliased."""
    fit = LinearFit(object)
    return strings([fit.terms.labels[term - 1] for term in distinct(fit.assign[fit.kept]) if term])


@method("variable.names.lm(object, full = FALSE, ...)")
def variable_names_lm(object: Value, full: bool) -> Array:
    """The names of the coefficients, with the aliased ones only if `full`."""
    fit = LinearFit(object)
    return fit.names[fit.pivot if full else fit.kept]


@method("case.names.lm(object, full = FALSE, ...)")
def case_names_lm(r: Evaluator, object: Value, full: bool) -> Value:
    """The names of the cases, with those of weight zero only if `full`."""
    return axis_labels(
        r.call("residuals", object) if full else weighted_residuals(r, object, True), 0
    )


@method("family.lm(object, ...)")
def family_lm(r: Evaluator, object: RList) -> Value:
    """The error distribution and link of a fit."""
    return object["family"] or r.call("gaussian")


@method("coef.aov(object, complete = FALSE, ...)")
def coef_aov(r: Evaluator, object: RList, complete: bool) -> Value:
    """The coefficients, without the aliased ones unless `complete`."""
    return r.call("coef.default", object, complete=complete or inherits(object, "mlm"))
