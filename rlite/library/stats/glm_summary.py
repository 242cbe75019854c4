"""Printing and summarising generalized linear models."""

from __future__ import annotations

import math

import numpy as np

from rlite.formula.fits import LinearFit
from rlite.formula.matrices import as_columns
from rlite.library.api import Dots, Evaluator, Value, method, warn
from rlite.library.base.formatting import format_number, format_numbers
from rlite.library.stats.coefficient_tables import SUMMARY_DIGITS, call_lines, print_named, shown
from rlite.library.stats.families import family_name
from rlite.library.stats.glm_parts import fixed_dispersion, glm_residuals
from rlite.library.stats.lm import parts_list
from rlite.library.stats.lm_summary import (
    SUMMARY_OPTIONS,
    aliased_flags,
    correlation_parts,
    full_covariance,
    missingness_note,
    print_coefficients,
    print_correlation,
    print_quartiles,
    t_table,
)
from rlite.library.stats.model_generics import padded
from rlite.library.stats.scalars import number
from rlite.runtime.build import boxed, integers
from rlite.runtime.coerce import as_doubles
from rlite.runtime.deferred import deferred
from rlite.runtime.values import Double, RList, length

_KEPT = (
    "call", "terms", "family", "deviance", "aic", "contrasts", "df.residual", "null.deviance",
    "df.null", "iter", "na.action",
)  # fmt: skip


@method(f"print.glm(x, {SUMMARY_DIGITS}, ...)", visible=False)
def print_glm(r: Evaluator, x: RList, digits: int) -> Value:
    """Show the call, coefficients and deviances of a generalized linear model."""
    r.out.line(f"\nCall:  {call_lines(x['call'])}\n")
    if length(x["coefficients"]):
        r.out.line("Coefficients:")
        print_named(r, x["coefficients"], digits)
    else:
        r.out.line("No coefficients\n")
    total, residual = (format_number(number(x[name])) for name in ("df.null", "df.residual"))
    r.out.line(f"\nDegrees of Freedom: {total} Total (i.e. Null);  {residual} Residual")
    r.out.write(missingness_note(x["na.action"]))
    null, deviance, aic = (
        shown(number(x[n]), digits) for n in ("null.deviance", "deviance", "aic")
    )
    r.out.line(f"Null Deviance:\t    {null} \nResidual Deviance: {deviance} \tAIC: {aic}")
    return x


def _pearson_dispersion(fit: LinearFit) -> float:
    if fit.df <= 0:
        return math.nan
    weights = as_doubles(fit["weights"])
    if not weights.all():
        warn("observations with zero weight not used for calculating dispersion")
    return float((weights * fit.residuals**2)[weights > 0].sum() / fit.df)


@method("summary.glm(object, dispersion = NULL, correlation = FALSE, symbolic.cor = FALSE, ...)")
def summary_glm(
    object: Value, dispersion: float | None, correlation: bool, symbolic_cor: bool
) -> RList:
    """Tests of the coefficients of a generalized linear model, with its deviances."""
    fit = LinearFit(object)
    known = fixed_dispersion(fit["family"]) if dispersion is None else dispersion
    scale = _pearson_dispersion(fit) if known is None else known
    unscaled, kept = fit.unscaled_covariance, fit.kept
    estimates, errors = fit.coefficients[kept], np.sqrt(unscaled.diagonal() * scale)
    residuals = deferred(
        Double,
        length(fit["residuals"]),
        lambda: as_doubles(glm_residuals(fit, "deviance")),
        boxed(fit["residuals"]).attrs,
    )
    parts = dict(zip(_KEPT, map(fit.parts.get, _KEPT), strict=True)) | {
        "deviance.resid": padded(object, residuals),
        "coefficients": t_table(
            estimates, errors, fit.df if known is None else None, fit.kept_labels
        ),
        "aliased": aliased_flags(fit),
        "dispersion": scale,
        "df": integers((fit.rank, fit.df, len(fit.names))),
        "cov.unscaled": fit.square(unscaled),
        "cov.scaled": fit.square(unscaled * scale),
    }
    if correlation and fit.rank:
        parts |= correlation_parts(fit, symbolic_cor, 1.0)
    return parts_list(
        {name: part for name, part in parts.items() if part is not None or name == "contrasts"},
        ("summary.glm",),
    )


@method(f"print.summary.glm(x, {SUMMARY_OPTIONS}, show.residuals = FALSE, ...)", visible=False)
def print_summary_glm(
    r: Evaluator,
    x: RList,
    digits: int,
    symbolic_cor: Value,
    signif_stars: Value,
    show_residuals: bool,
    dots: Dots,
) -> Value:
    """Show the summary of a generalized linear model."""
    r.out.line(f"\nCall:\n{call_lines(x['call'])}")
    if show_residuals:
        r.out.line("\nDeviance Residuals: ")
        if number(x["df.residual"]) > 5:
            print_quartiles(r, x["deviance.resid"], digits, print_gap=2)
        else:
            r.out.show(
                r.call("zapsmall", x["deviance.resid"], digits + 1), digits=digits, print_gap=2
            )
    print_coefficients(r, x, digits, signif_stars, dots)
    dispersion = format_number(number(x["dispersion"]))
    r.out.line(
        f"\n(Dispersion parameter for {family_name(x['family'])} family taken to be {dispersion})\n"
    )
    deviances = format_numbers(
        [number(x["null.deviance"]), number(x["deviance"])], max(5, digits + 1)
    )
    dfs = format_numbers([number(x["df.null"]), number(x["df.residual"])], 15)
    for label, deviance, df in zip(("    Null", "Residual"), deviances, dfs, strict=True):
        r.out.line(f"{label} deviance: {deviance}  on {df}  degrees of freedom")
    r.out.write(missingness_note(x["na.action"]))
    r.out.line(f"AIC: {format_number(number(x['aic']), max(4, digits + 1))}\n")
    r.out.line(f"Number of Fisher Scoring iterations: {int(number(x['iter']))}")
    print_correlation(r, x["correlation"], digits, symbolic_cor)
    r.out.line()
    return x


@method("vcov.summary.glm(object, complete = TRUE, ...)")
def vcov_summary_glm(object: RList, complete: bool) -> Value:
    """The covariance matrix of the coefficients."""
    return full_covariance(as_columns(object["cov.scaled"]), object["aliased"], complete)


@method("vcov.glm(object, complete = TRUE, ...)")
def vcov_glm(r: Evaluator, object: RList, complete: bool, dots: Dots) -> Value:
    """The covariance matrix of the coefficients."""
    return vcov_summary_glm(r.call("summary", object, dots), complete)
