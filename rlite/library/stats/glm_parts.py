"""Residuals, predictions and likelihoods of generalized linear models."""

from __future__ import annotations

from typing import Any

import numpy as np

from rlite.formula.fits import LinearFit
from rlite.formula.matrices import like, optional_doubles
from rlite.library.api import (
    Choice,
    Evaluator,
    Value,
    method,
)
from rlite.library.stats.families import family_name, numerical_family
from rlite.library.stats.lm_parts import with_term_effects
from rlite.library.stats.model_generics import log_likelihood, padded
from rlite.library.stats.scalars import number
from rlite.runtime.build import named_list
from rlite.runtime.coerce import as_doubles
from rlite.runtime.values import Double, RList


def glm_residuals(fit: LinearFit, kind: str) -> Value:
    """Residuals for the rows that were fitted."""
    if kind in ("working", "partial"):
        return fit["residuals"]
    family, mu = numerical_family(fit["family"]), fit.fitted
    weights, y = as_doubles(fit["prior.weights"]), optional_doubles(fit["y"])
    if y is None:
        y = mu + fit.residuals * family.link.mu_eta(as_doubles(fit["linear.predictors"]))
    values = y - mu
    if kind == "pearson":
        values *= np.sqrt(weights / family.errors.variance(mu))
    elif kind == "deviance":
        if not fit.df > 0:
            return Double(np.zeros(len(mu)))
        sizes = np.sqrt(np.maximum(family.errors.dev_resids(y, mu, weights), 0))
        values = np.copysign(sizes, values)
    return like(fit["residuals"], values)


@method(
    'residuals.glm(object, type = c("deviance", "pearson", "working", "response", "partial"), ...)'
)
def residuals_glm(r: Evaluator, object: Value, type: Choice) -> Value:
    """The residuals of a generalized linear model, of one of five kinds."""
    residuals = padded(object, glm_residuals(LinearFit(object), type))
    return with_term_effects(r, object, residuals) if type == "partial" else residuals


@method('weights.glm(object, type = c("prior", "working"), ...)')
def weights_glm(object: RList, type: Choice) -> Value:
    """The weights that were given, or those of the last iteration."""
    return padded(object, object["prior.weights" if type == "prior" else "weights"])


@method("deviance.glm(object, ...)")
def deviance_glm(object: RList) -> Value:
    """The residual deviance."""
    return object["deviance"]


def fixed_dispersion(family: RList) -> float | None:
    """The dispersion, if the family does not leave it to be estimated."""
    if (given := family["dispersion"]) is not None and not np.isnan(number(given)):
        return number(given)
    return 1.0 if family_name(family) in ("binomial", "poisson") else None


@method("sigma.glm(object, ...)")
def sigma_glm(r: Evaluator, object: RList) -> float:
    """The square root of the dispersion."""
    return float(np.sqrt(number(r.call("summary", object)["dispersion"])))


@method("logLik.glm(object, ...)")
def loglik_glm(object: RList) -> Value:
    """The log-likelihood of a generalized linear model."""
    fit = LinearFit(object)
    family = object["family"]
    if family["dispersion"] is None:
        has_scale = family_name(family) in ("gaussian", "Gamma", "inverse.gaussian")
    else:
        has_scale = np.isnan(number(family["dispersion"]))
    df = fit.rank + 1.0 if has_scale else fit.rank
    return log_likelihood(df - number(object["aic"]) / 2, nobs=len(fit.residuals), df=df)


@method(
    'predict.glm(object, newdata = NULL, type = c("link", "response", "terms"), se.fit = FALSE,'
    " dispersion = NULL, terms = NULL, na.action = na.pass, ...)"
)
def predict_glm(
    r: Evaluator,
    object: RList,
    newdata: Value,
    type: Choice,
    se_fit: bool,
    dispersion: Value,
    terms: Value,
    na_action: Value,
) -> Value:
    """Predictions on the scale of the linear predictor or of the response."""
    if newdata is None and not se_fit and type != "terms":
        return padded(object, object["linear.predictors" if type == "link" else "fitted.values"])
    options: dict[str, Any] = {"type": "terms" if type == "terms" else "response", "terms": terms}
    if se_fit:
        summary = r.call("summary", object, dispersion=dispersion)
        options |= {"se_fit": True, "scale": np.sqrt(number(summary["dispersion"]))}
    linear = r.call("predict.lm", object, newdata, na_action=na_action, **options)
    centre = linear["fit"] if se_fit else linear
    family = object["family"]
    values = r.call(family["linkinv"], centre) if type == "response" else centre
    if not se_fit:
        return values
    errors = linear["se.fit"]
    if type == "response":
        errors = like(
            centre, as_doubles(errors) * abs(as_doubles(r.call(family["mu.eta"], centre)))
        )
    return named_list({"fit": values, "se.fit": errors, "residual.scale": options["scale"]})
