"""Printing, summarising, predicting from and profiling a `polr` fit."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from rlite.estimation.distributions import qchisq
from rlite.estimation.optimize.problem import central_hessian
from rlite.estimation.regression import ordinal
from rlite.estimation.regression.ordinal import OrdinalModel
from rlite.formula import frame as frames
from rlite.formula.design import Design
from rlite.formula.matrices import as_columns
from rlite.library.api import (
    Choice,
    Dots,
    Evaluator,
    Missing,
    RError,
    Value,
    method,
)
from rlite.library.base.formatting import format_numbers
from rlite.library.MASS.negative_binomial import by_size, likelihood_ratio_table
from rlite.library.MASS.polr import best_fit, chosen_columns, cumulative_model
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
from rlite.runtime.build import matrix
from rlite.runtime.coerce import as_doubles, as_integers, as_strings
from rlite.runtime.evaluator import current
from rlite.runtime.factors import make_factor
from rlite.runtime.frames import row_names
from rlite.runtime.values import Array, RList, length


def ordinal_model(fit: RList) -> OrdinalModel:
    design = Design(fit["terms"], current().call("model.frame", fit), fit["contrasts"])
    return cumulative_model(design, as_strings(fit["coefficients"].attr("names")), fit["method"])


@method("vcov.polr(object, ...)")
def vcov_polr(r: Evaluator, object: RList) -> Value:
    """The covariance matrix of the coefficients and the cut points."""
    estimates, cuts = as_doubles(object["coefficients"]), as_doubles(object["zeta"])
    if object["Hessian"] is None:
        r.message("\nRe-fitting to get Hessian\n")
        model = ordinal_model(object)
        hessian = central_hessian(model.gradient, best_fit(model, estimates, cuts).x)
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
    slopes = matrix(table.shaped()[:count], rows[:count], columns)
    cuts = matrix(cells[count:], rows[count:], columns)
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
        x = chosen_columns(design, as_strings(object["coefficients"].attr("names")))
        offset = frames.model_offset(design.frame)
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
    model, estimates = ordinal_model(fitted), as_doubles(fitted["coefficients"])
    names, limit = as_strings(fitted["coefficients"].attr("names")), math.sqrt(qchisq(1 - alpha, 1))
    errors = np.sqrt(as_columns(vcov_polr(r, fitted)).diagonal())

    def refit(place: int, value: float, is_first: bool) -> tuple[float, Array]:
        offset = model.offset + model.x[:, place] * value
        reduced = model._replace(x=np.delete(model.x, place, axis=1), offset=offset)
        best = best_fit(reduced, np.delete(estimates, place), as_doubles(fitted["zeta"]))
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
