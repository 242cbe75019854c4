"""What can be asked of a nonlinear least-squares fit."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from rlite.estimation.distributions import pf, pt
from rlite.library.api import Choice, Dots, Evaluator, Missing, RError, Value, method
from rlite.library.base.formatting import format_number
from rlite.library.stats.coefficient_tables import SUMMARY_DIGITS, anova_table, shown
from rlite.library.stats.lm_summary import print_correlation
from rlite.library.stats.model_generics import log_likelihood
from rlite.library.stats.scalars import number
from rlite.library.stats.ts_support import columns_of
from rlite.runtime.attributes import inherits, names_of
from rlite.runtime.build import integers, matrix, named_list
from rlite.runtime.code import Call
from rlite.runtime.coerce import as_doubles, as_strings, as_vector
from rlite.runtime.evaluator import current
from rlite.runtime.values import NA_REAL, Array, Double, RList, length
from rlite.syntax.deparse import deparse


def part(fit: RList, name: str) -> Any:
    """What one of the functions in the component `m` gives."""
    return current().call(fit["m"][name])


@method("coef.nls(object, ...)")
def coef_nls(object: RList) -> Value:
    """The estimated parameters of a nonlinear model."""
    return part(object, "getAllPars")


@method("formula.nls(x, ...)")
def formula_nls(x: RList) -> Call:
    """The formula of a nonlinear model."""
    return part(x, "formula")


@method("deviance.nls(object, ...)")
def deviance_nls(object: RList) -> float:
    """The residual sum of squares of a nonlinear model."""
    return number(part(object, "deviance"))


@method("nobs.nls(object, ...)")
def nobs_nls(object: RList) -> int:
    """The number of observations, of positive weight, in a nonlinear model."""
    weights = object["weights"]
    return (
        length(part(object, "resid"))
        if weights is None
        else int(np.count_nonzero(as_doubles(weights)))
    )


@method("df.residual.nls(object, ...)")
def df_residual_nls(object: RList) -> int:
    """The residual degrees of freedom of a nonlinear model."""
    return nobs_nls(object) - length(coef_nls(object))


def _labelled(r: Evaluator, fit: RList, values: Array, label: str) -> Value:
    return as_vector(r.call("naresid", fit["na.action"], values)).with_attrs({"label": label})


@method("fitted.nls(object, ...)")
def fitted_nls(r: Evaluator, object: RList) -> Value:
    """The fitted values of a nonlinear model."""
    return _labelled(r, object, as_doubles(part(object, "fitted")), "Fitted values")


@method('residuals.nls(object, type = c("response", "pearson"), ...)')
def residuals_nls(r: Evaluator, object: RList, type: Choice) -> Value:
    """The residuals of a nonlinear model, or those divided by their standard deviation."""
    if type == "pearson":
        scale = math.sqrt(deviance_nls(object) / df_residual_nls(object))
        return _labelled(
            r, object, as_doubles(part(object, "resid")) / scale, "Standardized residuals"
        )
    errors = as_doubles(part(object, "lhs")) - as_doubles(part(object, "fitted"))
    return _labelled(r, object, errors, "Residuals")


@method(
    "predict.nls(object, newdata, se.fit = FALSE, scale = NULL, df = Inf,"
    ' interval = c("none", "confidence", "prediction"), level = 0.95, ...)',
    ignore=("se.fit", "scale", "df", "interval", "level"),
)
def predict_nls(r: Evaluator, object: RList, newdata: Value | Missing) -> Value:
    """A nonlinear model at new data. As in R, there are no standard errors or intervals."""
    if isinstance(newdata, Missing):
        return Double(as_doubles(fitted_nls(r, object)))
    return r.call(object["m"]["predict"], newdata)


@method("logLik.nls(object, REML = FALSE, ...)")
def log_likelihood_nls(object: RList) -> Value:
    """The normal log likelihood of a nonlinear model."""
    n, weights = nobs_nls(object), as_doubles(object["weights"])
    spread = np.log(2 * math.pi * deviance_nls(object) / n)
    value = (np.log(weights[weights > 0]).sum() - n * (spread + 1)) / 2
    return log_likelihood(value, df=1 + length(coef_nls(object)), nobs=n, nall=n)


@method("summary.nls(object, correlation = FALSE, symbolic.cor = FALSE, ...)")
def summary_nls(object: RList, correlation: bool, symbolic_cor: bool) -> RList:
    """The estimates of a nonlinear model with their approximate standard errors and tests."""
    par, df = coef_nls(object), df_residual_nls(object)
    names, estimates = names_of(par), as_doubles(par)
    inverse = np.linalg.inv(columns_of(part(object, "Rmat")))
    unscaled = inverse @ inverse.T
    sigma = math.sqrt(deviance_nls(object) / df) if df > 0 else math.nan
    spread = np.sqrt(unscaled.diagonal())
    t = estimates / (spread * sigma)
    columns = np.column_stack((estimates, spread * sigma, t, 2 * pt(-np.abs(t), df)))
    table = matrix(columns, names, ("Estimate", "Std. Error", "t value", "Pr(>|t|)"))
    parts = {
        "formula": formula_nls(object), "residuals": as_doubles(part(object, "resid")),
        "sigma": sigma, "df": integers([len(estimates), df]),
        "cov.unscaled": matrix(unscaled, names, names),
        **{name: object[name] for name in ("call", "convInfo", "control", "na.action")},
        "coefficients": table, "parameters": table,
    }  # fmt: skip
    if correlation and df > 0:
        parts["correlation"] = matrix(unscaled / np.outer(spread, spread), names, names)
        parts["symbolic.cor"] = symbolic_cor
    return named_list(parts, "summary.nls")


@method("vcov.nls(object, ...)")
def vcov_nls(r: Evaluator, object: RList) -> Value:
    """The approximate covariance of the estimates of a nonlinear model."""
    summary = summary_nls(object, False, False)
    return r.call("*", summary["cov.unscaled"], summary["sigma"] ** 2)


def _print_ending(r: Evaluator, x: RList, digits: int) -> None:
    info = x["convInfo"]
    if dict(x["call"].items()).get("algorithm") == "port":
        r.out.line(f'\nAlgorithm "port", convergence message: {info["stopMessage"]}')
    else:
        ending = "to convergence" if info["isConv"] else "till stop"
        r.out.line(f"\nNumber of iterations {ending}: {info['finIter']} ")
        r.out.line(f"Achieved convergence tolerance: {format_number(info['finTol'], digits)}")
        if not info["isConv"]:
            r.out.line(f"Reason stopped: {info['stopMessage']}")
    if x["na.action"] is not None:
        r.out.line(f"  ({as_strings(r.call('naprint', x['na.action']))[0]})")


@method(f"print.nls(x, {SUMMARY_DIGITS}, ...)", visible=False)
def print_nls(r: Evaluator, x: RList, digits: int, dots: Dots) -> Value:
    """Show a nonlinear model's estimates and how the search for them ended."""
    r.out.line(f"Nonlinear regression model\n  model: {r.deparse(formula_nls(x))}")
    r.out.line(f"   data: {r.deparse(x['data'])}")
    r.out.show(coef_nls(x), dots, digits=digits)
    is_weighted = x["weights"] is not None and np.ptp(as_doubles(x["weights"])) > 0
    squares = format_number(deviance_nls(x), digits)
    r.out.line(f" {'weighted ' * int(is_weighted)}residual sum-of-squares: {squares}")
    _print_ending(r, x, digits)
    return x


@method(
    f"print.summary.nls(x, {SUMMARY_DIGITS}, symbolic.cor = x$symbolic.cor,"
    ' signif.stars = getOption("show.signif.stars"), ...)',
    visible=False,
)
def print_summary_nls(
    r: Evaluator, x: RList, digits: int, symbolic_cor: Value, signif_stars: Value, dots: Dots
) -> Value:
    """Show the table of a nonlinear model's estimates."""
    r.out.line("\nFormula: " + "\n".join(deparse(x["formula"])) + "\n\nParameters:")
    r.call("printCoefmat", x["coefficients"], dots, digits=digits, signif_stars=signif_stars)
    sigma, df = shown(number(x["sigma"]), digits), as_strings(x["df"])[1]
    r.out.line(f"\nResidual standard error: {sigma} on {df} degrees of freedom")
    if length(x["correlation"]) > 1:
        print_correlation(r, x["correlation"], digits, symbolic_cor, "Parameter Estimates")
    _print_ending(r, x, digits)
    r.out.line()
    return x


@method("anova.nls(object, ...)")
def anova_nls(r: Evaluator, object: RList, dots: Dots) -> Value:
    """F tests between successive nested nonlinear models."""
    fits = [object, *dots]
    if len(fits) < 2 or not all(inherits(fit, "nls") or inherits(fit, "lm") for fit in fits):
        raise RError('anova is only defined for sequences of "nls" objects')
    df, squares = (
        np.array([number(r.call(name, fit)) for fit in fits])
        for name in ("df.residual", "deviance")
    )
    gained, explained = -np.diff(df), -np.diff(squares)
    larger = np.arange(len(gained)) + (gained > 0)
    ratios = np.where(gained == 0, NA_REAL, explained / gained / (squares / df)[larger])
    tests = {"Df": gained, "Sum Sq": explained, "F value": ratios}
    tests["Pr(>F)"] = pf(ratios, np.abs(gained), df[larger], lower=False)
    columns = {"Res.Df": df, "Res.Sum Sq": squares} | {
        k: np.r_[NA_REAL, v] for k, v in tests.items()
    }
    models = (f"Model {i + 1}: {r.deparse(r.call('formula', fit))}" for i, fit in enumerate(fits))
    return anova_table(columns, len(fits), ["Analysis of Variance Table\n", "\n".join(models)])
