"""Negative binomial regression."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from rlite.estimation.distributions import pchisq
from rlite.estimation.families import Family, negative_binomial_errors
from rlite.estimation.irls import Estimate
from rlite.formula import frame as frames
from rlite.formula.design import Design
from rlite.interpreter.builtin import Builtin
from rlite.library.api import (
    Dots,
    Doubles,
    Evaluator,
    Lazy,
    MatchedCall,
    Missing,
    Quoted,
    RError,
    Value,
    builtin,
    method,
    warn,
)
from rlite.library.base.formatting import format_number, format_numbers
from rlite.library.MASS.theta import likeliest_shape
from rlite.library.stats.coefficient_tables import rounded
from rlite.library.stats.families import chosen_link, family_object
from rlite.library.stats.glm import (
    Model,
    complete_control,
    frame_estimate,
    frame_model,
    frame_parts,
)
from rlite.library.stats.lm import Predictors, fit_list
from rlite.library.stats.lm_anova import after_na, response_label
from rlite.library.stats.model_frames import with_arguments
from rlite.library.stats.model_generics import log_likelihood
from rlite.library.stats.scalars import number
from rlite.runtime.attributes import inherits
from rlite.runtime.build import class_attr, doubles, strings
from rlite.runtime.code import Symbol
from rlite.runtime.coerce import as_doubles
from rlite.runtime.frames import make_frame
from rlite.runtime.subassign import with_parts
from rlite.runtime.values import Array, RList

_LINKS = ("log", "identity", "sqrt")


@builtin("rnegbin(n, mu = n, theta)")
def rnegbin(r: Evaluator, n: Doubles, mu: Doubles, theta: Doubles) -> Value:
    """Negative binomial counts, as Poisson counts whose means are drawn from a gamma law."""
    count = len(n) if len(n) > 1 else number(doubles(n))
    gammas = as_doubles(r.call("rgamma", count, theta))
    means, shapes = (x if len(x) == 1 else np.resize(x, len(gammas)) for x in (mu, theta))
    return r.call("rpois", count, means * gammas / shapes)


def _family(theta: float, link: RList) -> RList:
    def simulate(r: Evaluator, object: RList, nsim: int) -> Value:
        fitted = as_doubles(object["fitted.values"])
        return rnegbin(r, np.array([nsim * len(fitted)]), fitted, np.array([theta]))

    name = f"Negative Binomial({format_number(float(rounded(theta, 4)))})"
    draws = Builtin("simulate(object, nsim)", simulate)
    return family_object(
        name, link, negative_binomial_errors(theta), "negative binomial", simulate=draws
    )


@builtin('negative.binomial(theta, link = "log")')
def negative_binomial(theta: float, link: Lazy) -> RList:
    """The negative binomial family with a known shape `theta`, for `glm`."""
    if not theta > 0:
        raise RError("'theta' must be positive")
    return _family(theta, chosen_link(link, "negative binomial", _LINKS))


def _with_shape(model: Model, theta: float) -> Model:
    family = Family(
        "negative binomial", model.response.family.link, negative_binomial_errors(theta)
    )
    return replace(model, response=replace(model.response, family=family))


def _quieter(control: RList) -> RList:
    """Each fit for a fixed shape reports its steps only at the second level of `trace`."""
    return (
        with_parts(control, {"trace": number(control["trace"]) > 1})
        if control["trace"]
        else control
    )


def _alternate(
    r: Evaluator, model: Model, x: Predictors, estimate: Estimate
) -> tuple[Estimate, Any]:
    """Estimate the shape and the coefficients in turn, until neither changes."""
    response, control = model.response, model.control

    def shape_for(mu: Array) -> Any:
        return likeliest_shape(r, response.y, mu, response.weights, control.maxit, 2.0**-13)

    def likelihood() -> float:
        return estimate.rank - _with_shape(model, number(theta)).aic(estimate) / 2

    theta = shape_for(estimate.point.mu)
    scale = math.sqrt(2 * max(1, len(response.y) - estimate.rank))
    for _ in range(control.maxit):
        before, mu, old = likelihood(), estimate.point.mu, number(theta)
        estimate = _with_shape(model, old).fit(x.rows, response.family.link.linkfun(mu))
        theta = shape_for(mu)
        if abs(before - likelihood()) / scale + abs(old - number(theta)) <= control.epsilon:
            return estimate, theta
    warn("alternation limit reached")
    return estimate, theta.with_attrs({"warn": "alternation limit reached"})


@builtin(
    "glm.nb(formula, data, weights, subset, na.action, start = NULL, etastart, mustart,"
    ' control = glm.control(...), method = "glm.fit", model = TRUE, x = FALSE, y = TRUE,'
    ' contrasts = NULL, ..., init.theta, link = "log")',
)
def glm_nb(
    r: Evaluator,
    call: MatchedCall,
    formula: Value,
    data: Value | Missing,
    weights: Quoted | None,
    subset: Quoted | None,
    na_action: Value | Missing,
    start: Doubles | None,
    etastart: Quoted | None,
    mustart: Quoted | None,
    control: RList | Missing,
    model_: bool,
    x: bool,
    y: bool,
    contrasts: Value,
    dots: Dots,
    init_theta: float | None,
    link: Lazy,
) -> RList:
    """Fit a negative binomial regression, estimating its shape `theta` too."""
    extras = {"weights": weights, "etastart": etastart, "mustart": mustart}
    frame = frames.model_frame(r, formula, data, subset, na_action, extras, True)
    terms, chosen = frame.attr("terms"), chosen_link(link, "negative binomial", _LINKS)
    settings = (
        r.call("glm.control", dots)
        if isinstance(control, Missing)
        else complete_control(r, control)
    )
    first = r.call("poisson", link=chosen) if init_theta is None else _family(init_theta, chosen)
    design, model = (
        Design(terms, frame, contrasts),
        frame_model(r, frame, first, _quieter(settings)),
    )
    columns = Predictors.of_design(design)
    estimate, shape = _alternate(r, model, columns, frame_estimate(model, columns, frame, start))
    theta = number(shape)
    parts = frame_parts(_with_shape(model, theta), estimate, columns, frame, _family(theta, chosen))
    twice, parts["aic"] = 2 * estimate.rank - parts["aic"], parts["aic"] + 2
    settled: dict[str, Value] = {
        "init.theta": float(f"{theta:.10g}"),
        "link": Symbol(chosen["name"]),
    }
    parts |= {
        "th.warn": shape.attr("warn"),
        "terms": terms,
        "call": with_arguments(call, settled),
        "model": frame if model_ else None,
        "y": parts["y"] if y else None,
        "na.action": frame.attr("na.action"),
        "x": design.matrix() if x else None,
        "theta": theta,
        "SE.theta": shape.attr("SE"),
        "twologlik": twice,
        "contrasts": design.contrasts,
        "xlevels": frames.predictor_levels(terms, frame),
        "method": "glm.fit",
        "control": settings,
    }
    offset = frames.model_offset(frame)
    return fit_list(
        {**parts, "offset": None if offset is None else doubles(offset)}, ("negbin", "glm", "lm")
    )


@method("summary.negbin(object, dispersion = 1, correlation = FALSE, ...)")
def summary_negbin(
    r: Evaluator, object: RList, dispersion: float | None, correlation: bool
) -> RList:
    """The summary of a generalized linear model, with the estimated shape."""
    summary = r.call("summary.glm", object, dispersion=dispersion or 1.0, correlation=correlation)
    own = {name: object[name] for name in ("theta", "SE.theta", "twologlik", "th.warn")}
    return fit_list(dict(summary.items()) | own, ("summary.negbin", "summary.glm"))


@method("print.summary.negbin(x, ...)", visible=False)
def print_summary_negbin(r: Evaluator, x: RList, dots: Dots) -> Value:
    """Show the summary of a negative binomial regression."""
    r.call("print.summary.glm", x, dots)
    error = number(x["SE.theta"])
    decimals = max(2 - math.floor(math.log10(error)), 0) if 0 < error < math.inf else 0

    def text(value: Value, places: int) -> str:
        return format_numbers(rounded(number(value), places), nsmall=min(decimals, 20))[0]

    r.out.line(f"\n              Theta:  {text(x['theta'], decimals)} ")
    r.out.line(f"          Std. Err.:  {text(error, decimals)} ")
    if x["th.warn"] is not None:
        r.out.line(f"Warning while fitting theta: {x['th.warn']} ")
    r.out.line(f"\n 2 x log-likelihood:  {text(x['twologlik'], 3)} ")
    return x


@method("logLik.negbin(object, ...)")
def loglik_negbin(object: RList) -> Value:
    """The log-likelihood; the shape counts as a parameter."""
    count = len(as_doubles(object["residuals"]))
    return log_likelihood(number(object["twologlik"]) / 2, df=int(object["rank"]) + 1, nobs=count)


@method("extractAIC.negbin(fit, scale, k = 2, ...)", ignore=("scale",))
def extract_aic_negbin(fit: RList, k: float) -> list[float]:
    """The number of coefficients, and the AIC without the penalty for the shape."""
    edf = len(as_doubles(fit["residuals"])) - number(fit["df.residual"])
    return [edf, k * edf - number(fit["twologlik"])]


def likelihood_ratio_table(
    r: Evaluator, fits: Sequence[RList], title: str, columns: dict[str, Any], deviances: Array
) -> RList:
    """Tests between successive models, which are sorted from the smallest up."""
    df = -np.diff([number(fit["df.residual"]) for fit in fits])
    gains = -np.diff(deviances)
    table = {"Model": [r.deparse(r.call("formula", fit).args[-1]) for fit in fits], **columns}
    table |= {
        "Test": ["", *(f"{i} vs {i + 1}" for i in range(1, len(fits)))],
        "   Df": after_na(df),
    }
    table |= {"LR stat.": after_na(gains), "Pr(Chi)": after_na(1 - pchisq(gains, df))}
    heading = strings(
        (f"Likelihood ratio tests of {title}\n", f"Response: {response_label(fits[0])}")
    )
    return make_frame(table).with_attrs(
        {"class": class_attr(("Anova", "data.frame")), "heading": heading}
    )


def by_size(fits: Sequence[Any], kind: str) -> list[RList]:
    if not all(inherits(fit, kind) for fit in fits):
        raise RError(f'not all objects are of class "{kind}"')
    return sorted(fits, key=lambda fit: -number(fit["df.residual"]))


@method('anova.negbin(object, ..., test = "Chisq")')
def anova_negbin(r: Evaluator, object: RList, dots: Dots, test: Value) -> Value:
    """Likelihood-ratio tests of terms in turn, at a fixed shape, or between models."""
    if not len(dots):
        warn("tests made without re-estimating 'theta'")
        return r.call("anova.glm", object, test=test)
    fits = by_size([object, *dots], "negbin")
    theta, df, twice = (
        np.array([number(fit[n]) for fit in fits]) for n in ("theta", "df.residual", "twologlik")
    )
    columns = {"theta": theta, "Resid. df": df, "   2 x log-lik.": twice}
    table = likelihood_ratio_table(r, fits, "Negative Binomial Models", columns, -twice)
    return table.with_attrs(
        {"names": strings([name.replace("Df", "df") for name, _ in table.items()])}
    )
