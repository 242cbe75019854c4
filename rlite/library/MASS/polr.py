"""Ordered logistic and probit regression."""

from __future__ import annotations

import math
from itertools import pairwise
from typing import Any

import numpy as np

from rlite.estimation.distributions import qchisq
from rlite.estimation.optimize.nash import variable_metric
from rlite.estimation.optimize.problem import Minimum, Stopping, central_hessian
from rlite.estimation.regression import ordinal
from rlite.estimation.regression.ordinal import OrdinalModel
from rlite.formula import frame as frames
from rlite.formula.design import Design
from rlite.formula.matrices import as_columns
from rlite.library.api import (
    Choice,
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
from rlite.library.base.formatting import format_numbers
from rlite.library.MASS.negative_binomial import by_size, likelihood_ratio_table
from rlite.library.stats.coefficient_tables import SUMMARY_DIGITS, call_lines
from rlite.library.stats.glm_inference import profile_list, trace_profile
from rlite.library.stats.lm import fit_list
from rlite.library.stats.lm_predict import new_design
from rlite.library.stats.lm_summary import print_correlation
from rlite.library.stats.model_generics import (
    chosen_coefficients,
    log_likelihood,
    naprint_default,
    padded,
)
from rlite.library.stats.scalars import number
from rlite.runtime.build import doubles, integers, matrix, strings
from rlite.runtime.coerce import as_doubles, as_integers, as_strings
from rlite.runtime.errors import not_supported
from rlite.runtime.factors import factor_codes, is_factor, levels_of, make_factor
from rlite.runtime.frames import row_names
from rlite.runtime.values import Array, RList, length

_START_LINKS = {"logistic": "logit", "probit": "probit", "cauchit": "cauchit"}


def _chosen_columns(design: Design, names: Any) -> Array:
    return design.array()[:, [design.names.index(name) for name in names]]


def _model(design: Design, names: Any, method: str) -> OrdinalModel:
    frame = design.frame
    weights, offset = frames.model_weights(frame), frames.model_offset(frame)
    return OrdinalModel(
        _chosen_columns(design, names),
        factor_codes(frames.model_response(frame)),
        np.ones(design.rows) if weights is None else weights,
        np.zeros(design.rows) if offset is None else offset,
        method,
    )


def _starting_values(r: Evaluator, model: OrdinalModel, levels: int) -> tuple[Array, Array]:
    """Coefficients from a binary regression at the middle cut, and evenly spread cut points."""
    middle, family = levels // 2, r.call("binomial", _START_LINKS.get(model.method, "probit"))
    x = np.column_stack((np.ones(len(model.x)), model.x))
    fit = r.call(
        "glm.fit", x, model.codes >= middle, model.weights, family=family, offset=model.offset
    )
    if not fit["converged"]:
        raise RError("attempt to find suitable starting values failed")
    estimates, ranks = as_doubles(fit["coefficients"]), np.arange(1, levels)
    spacing = np.log(ranks / (levels - ranks)) / (1 if model.method == "logistic" else 1.7)
    return estimates[1:], spacing - spacing[middle - 1] - estimates[0]


def _minimum(
    model: OrdinalModel, coefficients: Array, cuts: Array, stop: Stopping | None = None
) -> Minimum:
    start = np.append(coefficients, ordinal.free_parameters(cuts))
    return variable_metric(model.loss, model.gradient, start, stop or Stopping())


@builtin(
    "polr(formula, data, weights, start, ..., subset, na.action, contrasts = NULL, Hess = FALSE,"
    ' model = TRUE, method = c("logistic", "probit", "loglog", "cloglog", "cauchit"))',
    ignore=("model",),
)
def polr(
    r: Evaluator,
    call: MatchedCall,
    formula: Value,
    data: Lazy | Missing,
    weights: Quoted | None,
    start: Doubles | None,
    dots: Dots,
    subset: Quoted | None,
    na_action: Value | Missing,
    contrasts: Value,
    hess: bool,
    method: Choice,
) -> RList:
    """Fit a proportional-odds or another cumulative link model to an ordered response."""
    frame = frames.model_frame(
        r, formula, frames.readings(r, data)[-1], subset, na_action, {"weights": weights}
    )
    terms, y = frame.attr("terms"), frames.model_response(frame)
    if not is_factor(y):
        raise RError("response must be a factor")
    if len(levels := levels_of(y)) < 3:
        raise RError("response must have 3 or more levels")
    design = Design(terms, frame, contrasts)
    if not design.intercept:
        warn("an intercept is needed and assumed")
    names = design.names[design.intercept :]
    if start is not None and len(start) != len(names) + len(levels) - 1:
        raise RError("'start' is not of the correct length")
    model = _model(design, names, method)
    estimates, cuts = (
        _starting_values(r, model, len(levels)) if start is None else np.split(start, [len(names)])
    )
    if not (kept := ~np.isnan(estimates)).all():
        warn("design appears to be rank-deficient, so dropping some coefs")
        names, estimates = strings(names).data[kept].tolist(), estimates[kept]
        model = _model(design, names, method)
    best = _minimum(model, estimates, cuts, _stopping(dots))
    estimates, cuts = best.x[: len(names)], ordinal.cut_points(best.x[len(names) :])
    eta = model.offset + model.x @ estimates
    rows, count = row_names(frame), float(model.weights.sum())
    cut_names = [f"{low}|{high}" for low, high in pairwise(levels)]
    parts: dict[str, Any] = {
        "coefficients": doubles(estimates, names),
        "zeta": doubles(cuts, cut_names),
        "deviance": 2 * best.value,
        "fitted.values": matrix(ordinal.probabilities(method, cuts, eta), rows, levels),
        "lev": strings(levels),
        "terms": terms,
        "df.residual": count - len(best.x),
        "edf": len(best.x),
        "n": count,
        "nobs": count,
        "call": call,
        "method": method,
        "convergence": best.code,
    }
    parts["niter"] = integers(
        (best.evaluations, best.gradients), ("f.evals.function", "g.evals.gradient")
    )
    parts["lp"] = doubles(eta, rows)
    if hess:
        parts["Hessian"] = matrix(
            central_hessian(model.gradient, best.x), names + cut_names, names + cut_names
        )
    parts |= {"model": frame, "na.action": frame.attr("na.action"), "contrasts": design.contrasts}
    return fit_list({**parts, "xlevels": frames.predictor_levels(terms, frame)}, ["polr"])


def _stopping(dots: Dots) -> Stopping:
    control = dots.get("control") or RList([])
    settings = {"maxit": "limit", "reltol": "relative"}
    unknown = [n for n, _ in dots.without("control").items()] + [
        n for n, _ in control.items() if n not in settings
    ]
    if unknown:
        raise not_supported(f"argument '{unknown[0]}'")
    stop = Stopping()
    limit, relative = control["maxit"] or stop.limit, control["reltol"] or stop.relative
    return stop._replace(limit=int(number(limit)), relative=number(relative))


def _model_of(fit: RList) -> OrdinalModel:
    design = Design(fit["terms"], fit["model"], fit["contrasts"])
    return _model(design, as_strings(fit["coefficients"].attr("names")), fit["method"])


@method("vcov.polr(object, ...)")
def vcov_polr(r: Evaluator, object: RList) -> Value:
    """The covariance matrix of the coefficients and the cut points."""
    estimates, cuts = as_doubles(object["coefficients"]), as_doubles(object["zeta"])
    if object["Hessian"] is None:
        r.message("\nRe-fitting to get Hessian\n")
        model = _model_of(object)
        hessian = central_hessian(model.gradient, _minimum(model, estimates, cuts).x)
    else:
        hessian = as_columns(object["Hessian"])
    jacobian = np.eye(len(hessian))
    jacobian[len(estimates) :, len(estimates) :] = ordinal.cut_jacobian(
        ordinal.free_parameters(cuts)
    )
    names = [*as_strings(object["coefficients"].attr("names")), *object["zeta"].names]
    return matrix(jacobian @ as_columns(r.call("ginv", hessian)) @ jacobian.T, names, names)


def _print_parts(r: Evaluator, x: RList, coefficients: Value, cuts: Value, **options: Any) -> None:
    r.out.line(f"Call:\n{call_lines(x['call'])}")
    r.out.line("\nCoefficients:" if length(coefficients) else "\nNo coefficients")
    if length(coefficients):
        r.out.show(coefficients, **options)
    r.out.line("\nIntercepts:")
    r.out.show(cuts, **options)
    deviance = number(x["deviance"])
    r.out.line(f"\nResidual Deviance: {format_numbers(deviance, nsmall=2)[0]} ")
    r.out.line(f"AIC: {format_numbers(deviance + 2 * number(x['edf']), nsmall=2)[0]} ")
    if note := naprint_default(x["na.action"]):
        r.out.line(f"({note})")


@method("print.polr(x, ...)", visible=False)
def print_polr(r: Evaluator, x: RList) -> Value:
    """Show the coefficients and cut points of an ordered regression."""
    _print_parts(r, x, x["coefficients"], x["zeta"])
    if number(x["convergence"]):
        r.out.line("Warning: did not converge as iteration limit reached")
    return x


@method(f"summary.polr(object, {SUMMARY_DIGITS}, correlation = FALSE, ...)")
def summary_polr(r: Evaluator, object: RList, digits: int, correlation: bool) -> RList:
    """The coefficients and cut points with their standard errors."""
    covariance: Any = vcov_polr(r, object)
    estimates = np.append(as_doubles(object["coefficients"]), as_doubles(object["zeta"]))
    errors = np.sqrt(covariance.shaped().diagonal())
    table = np.array((estimates, errors, estimates / errors)).T
    parts = {
        "coefficients": matrix(table, covariance.dimnames[0], ("Value", "Std. Error", "t value"))
    }
    extra = {"pc": length(object["coefficients"]), "digits": digits}
    if correlation:
        parts["correlation"] = r.call("cov2cor", covariance)
    return fit_list(dict(object.items()) | parts | extra, ["summary.polr"])


@method("print.summary.polr(x, digits = x$digits, ...)", visible=False)
def print_summary_polr(r: Evaluator, x: RList, digits: int) -> Value:
    """Show the summary of an ordered regression."""
    table, count = x["coefficients"], x["pc"]
    rows, columns = table.dimnames
    cells = r.call("format", r.call("round", table, digits)).shaped()
    slopes, cuts = (
        matrix(table.shaped()[:count], rows[:count], columns),
        matrix(cells[count:], rows[count:], columns),
    )
    _print_parts(r, x, slopes, cuts, quote=False, digits=digits)
    print_correlation(r, x["correlation"], digits, False, decimals=digits)
    return x


@method('predict.polr(object, newdata = NULL, type = c("class", "probs"), ...)')
def predict_polr(r: Evaluator, object: RList, newdata: Value, type: Choice) -> Value:
    """Each case's most probable category, or its probability of each."""
    levels = as_strings(object["lev"])
    if newdata is None:
        chances = padded(object, object["fitted.values"])
    else:
        design = new_design(object, newdata)
        x, offset = (
            _chosen_columns(design, as_strings(object["coefficients"].attr("names"))),
            frames.model_offset(design.frame),
        )
        eta = x @ as_doubles(object["coefficients"]) + (0 if offset is None else offset)
        values = ordinal.probabilities(object["method"], as_doubles(object["zeta"]), eta)
        chances = matrix(values, row_names(design.frame), levels)
    if type == "probs":
        return r.call("drop", chances)
    return make_factor(np.maximum(as_integers(r.call("max.col", chances)), 0) - 1, levels)


@method("logLik.polr(object, ...)")
def loglik_polr(object: RList) -> Value:
    """The log-likelihood of an ordered regression."""
    return log_likelihood(-number(object["deviance"]) / 2, df=object["edf"], nobs=object["nobs"])


@method("extractAIC.polr(fit, scale = 0, k = 2, ...)", ignore=("scale",))
def extract_aic_polr(fit: RList, k: float) -> list[float]:
    """The number of parameters and the AIC."""
    return [number(fit["edf"]), number(fit["deviance"]) + k * number(fit["edf"])]


@method('anova.polr(object, ..., test = "Chisq")')
def anova_polr(r: Evaluator, object: RList, dots: Dots) -> Value:
    """Likelihood-ratio tests between ordered regressions."""
    if not len(dots):
        raise RError('anova is not implemented for a single "polr" object')
    fits = by_size([object, *dots], "polr")
    if len({length(fit["fitted.values"]) for fit in fits}) > 1:
        raise RError("models were not all fitted to the same size of dataset")
    df, deviances = (
        np.array([number(fit[n]) for fit in fits]) for n in ("df.residual", "deviance")
    )
    columns = {"Resid. df": df, "Resid. Dev": deviances}
    return likelihood_ratio_table(r, fits, "ordinal regression models", columns, deviances)


@method(
    "profile.polr(fitted, which, alpha = 0.01, maxsteps = 10, del = zmax/5, trace = FALSE, ...)"
)
def profile_polr(
    r: Evaluator,
    fitted: RList,
    which: Value | Missing,
    alpha: float,
    maxsteps: int,
    del_: float | Missing,
) -> RList:
    """The signed root of the deviance as each coefficient moves away from its estimate."""
    model, estimates = _model_of(fitted), as_doubles(fitted["coefficients"])
    names, limit = as_strings(fitted["coefficients"].attr("names")), math.sqrt(qchisq(1 - alpha, 1))
    errors = np.sqrt(as_columns(vcov_polr(r, fitted)).diagonal())

    def refit(place: int, value: float, is_first: bool) -> tuple[float, Array]:
        offset = model.offset + model.x[:, place] * value
        reduced = model._replace(x=np.delete(model.x, place, axis=1), offset=offset)
        best = _minimum(reduced, np.delete(estimates, place), as_doubles(fitted["zeta"]))
        return 2 * best.value - number(fitted["deviance"]), np.insert(
            best.x[: len(names) - 1], place, value
        )

    spacing = limit / 5 if isinstance(del_, Missing) else del_
    profiles = {
        names[place]: trace_profile(
            refit, estimates, place, spacing * errors[place], limit, maxsteps
        )
        for place in chosen_coefficients(names, which)[0].tolist()
        if place >= 0
    }
    return profile_list(
        profiles, names, "z", ("profile.polr", "profile"), **{"original.fit": fitted}
    )


@method("confint.polr(object, parm, level = 0.95, trace = FALSE, ...)", ignore=("trace",))
def confint_polr(r: Evaluator, object: RList, parm: Value | Missing, level: float) -> Value:
    """Confidence intervals for the coefficients, from the profile likelihood."""
    return r.call("confint.glm", object, parm, level)
