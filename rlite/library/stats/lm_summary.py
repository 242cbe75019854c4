"""Printing and summarising linear models."""

from __future__ import annotations

import math
from functools import lru_cache
from typing import Any

import numpy as np

from rlite.estimation.arrays import EPSILON, ratio
from rlite.estimation.distributions import pf, pnorm, pt
from rlite.formula.algebra import is_call_to
from rlite.formula.fits import LinearFit
from rlite.formula.matrices import as_columns, axis_labels, axis_names, like
from rlite.formula.terms import terms_of
from rlite.library.api import Dots, Evaluator, RError, Value, method, warn
from rlite.library.base.formatting import format_p_values
from rlite.library.stats.coefficient_tables import (
    SHOW_STARS,
    SUMMARY_DIGITS,
    call_lines,
    print_named,
    rounded,
    shown,
    zapped,
)
from rlite.library.stats.lm import fit_list
from rlite.library.stats.model_frames import with_arguments
from rlite.library.stats.model_generics import naprint_default
from rlite.library.stats.scalars import number
from rlite.runtime.attributes import dim_of, inherits, names_of
from rlite.runtime.build import (
    boxed,
    doubles,
    integers,
    logicals,
    matrix,
    name_attrs,
    named_list,
    shape_attrs,
    strings,
)
from rlite.runtime.code import Call, Symbol
from rlite.runtime.coerce import as_doubles, as_integers
from rlite.runtime.deferred import deferred
from rlite.runtime.subassign import assign_dollar
from rlite.runtime.values import NA_REAL, Array, Attrs, Character, Double, Logical, RList, length

T_COLUMNS = strings(("Estimate", "Std. Error", "t value", "Pr(>|t|)"))
_Z_COLUMNS = strings(("Estimate", "Std. Error", "z value", "Pr(>|z|)"))
_F_ATTRS = name_attrs(("value", "numdf", "dendf"))
SUMMARY_OPTIONS = f"{SUMMARY_DIGITS}, symbolic.cor = x$symbolic.cor, {SHOW_STARS}"


@method(f"print.lm(x, {SUMMARY_DIGITS}, ...)", visible=False)
def print_lm(r: Evaluator, x: RList, digits: int) -> Value:
    """Show the call and the coefficients of a linear model."""
    r.out.line(f"\nCall:\n{call_lines(x['call'])}\n")
    if length(coefficients := r.call("coef", x)):
        r.out.line("Coefficients:")
        print_named(r, coefficients, digits)
    else:
        r.out.line("No coefficients")
    r.out.line()
    return x


@lru_cache(maxsize=16)
def _table_attrs(names: Character, is_normal: bool) -> Attrs:
    return shape_attrs((len(names), 4), (names, _Z_COLUMNS if is_normal else T_COLUMNS))


def t_table(estimates: Array, errors: Array, df: float | None, names: Character) -> Double:
    """Estimates with their standard errors and t tests, worked out if something reads them.

    With no `df` the tests are normal ones.
    """

    def make() -> Array:
        ratios = estimates / errors
        if df is None:
            tails = pnorm.along(abs(ratios), (0.0, 1.0, False, False))[0]
        elif df > 0:
            tails = pt.along(abs(ratios), (float(df), False, False))[0]
        else:
            tails = np.full(len(ratios), np.nan)
        return np.concatenate((estimates, errors, ratios, 2 * tails))

    if isinstance(names, Character):
        attrs = _table_attrs(names, df is None)
    else:
        attrs = shape_attrs((len(errors), 4), (names, _Z_COLUMNS if df is None else T_COLUMNS))
    return deferred(Double, 4 * len(errors), make, attrs)


def correlation_parts(fit: LinearFit, symbolic: bool, scale: float) -> dict[str, Value]:
    covariance = fit.unscaled_covariance * scale
    spread = np.sqrt(covariance.diagonal())
    return {
        "correlation": fit.square(covariance / np.outer(spread, spread)),
        "symbolic.cor": symbolic,
    }


def aliased_flags(fit: LinearFit) -> Logical:
    flags = np.isnan(fit.coefficients).view(np.int8)
    return Logical(flags, {"names": fit.labels} if len(flags) else None)


def residual_variance(fit: LinearFit, rss: float) -> float:
    """The estimate of the error variance, with a warning if it is nothing but rounding."""
    variance, fitted = rss / df if (df := fit.df) else math.nan, fit.fitted
    if fit.rank and variance < float(fitted.dot(fitted)) / len(fitted) * 1e-30:
        warn("essentially perfect fit: summary may be unreliable")
    return variance


def _explained(fit: LinearFit, rss: float, variance: float) -> dict[str, Value]:
    has_intercept = fit.terms.intercept
    if fit.rank <= has_intercept:
        return {"adj.r.squared": 0.0, "r.squared": 0.0}
    fitted, weights, offset = fit.fitted, fit.weights, fit.offset
    if offset is not None:
        fitted = fitted - offset
    if has_intercept:
        centre = (
            np.add.reduce(fitted) / len(fitted)
            if weights is None
            else weights @ fitted / weights.sum()
        )
        fitted = fitted - centre
    explained, terms, df = fit.sum_of_squares(fitted), fit.rank - has_intercept, fit.df
    share = ratio(explained, explained + rss)
    return {
        "r.squared": share,
        "adj.r.squared": 1 - ratio((1 - share) * (df + terms), df),
        "fstatistic": Double(np.array((ratio(explained / terms, variance), terms, df)), _F_ATTRS),
    }


@method("summary.lm(object, correlation = FALSE, symbolic.cor = FALSE, ...)")
def summary_lm(object: Value, correlation: bool, symbolic_cor: bool) -> RList:
    """Tests of the coefficients of a linear model, and how well it fits."""
    fit = LinearFit(object)
    if inherits(object, "mlm"):
        raise RError("summary.lm() takes one response; use summary() for several")
    rss, weights, estimates, kept = fit.rss, fit.weights, fit.coefficients, fit.kept
    variance, covariance = residual_variance(fit, rss), fit.unscaled_covariance
    residuals = fit["residuals"]
    if weights is not None:
        residuals = like(residuals, fit.residuals * np.sqrt(weights))
    errors, df = np.sqrt(covariance.diagonal() * variance), fit.df
    parts = {
        "call": fit["call"],
        "terms": fit["terms"],
        "weights": fit["weights"],
        "residuals": residuals,
        "coefficients": t_table(estimates[kept], errors, df, fit.kept_labels),
        "aliased": aliased_flags(fit),
        "sigma": math.sqrt(variance),
        "df": integers((fit.rank, df, len(estimates))),
        **_explained(fit, rss, variance),
        "cov.unscaled": fit.square(covariance),
    }
    if correlation:
        parts |= correlation_parts(fit, symbolic_cor, variance)
    omitted = fit["na.action"] if fit.rank else None
    return fit_list({**parts, "na.action": omitted}, ("summary.lm",))


def print_quartiles(r: Evaluator, residuals: Value, digits: int, **options: Value) -> None:
    quartiles = as_doubles(r.call("quantile", as_doubles(residuals), names=False, na_rm=True))
    names = ("Min", "1Q", "Median", "3Q", "Max")
    r.out.show(doubles(zapped(quartiles, digits + 1), names), digits=digits, **options)


def coefficients_title(aliased: Array) -> str:
    note = f" ({aliased.sum()} not defined because of singularities)" if aliased.any() else ""
    return f"Coefficients:{note}"


def print_coefficients(r: Evaluator, x: RList, digits: int, stars: Value, dots: Dots) -> None:
    """The table of a summary, with a row of NA for each aliased coefficient."""
    aliased, table = as_integers(x["aliased"]) != 0, x["coefficients"]
    if not len(aliased):
        r.out.line("\nNo Coefficients")
        return
    r.out.line("\n" + coefficients_title(aliased))
    if aliased.any():
        full = np.full((len(aliased), table.dim[1]), NA_REAL)
        full[~aliased] = table.shaped()
        table = matrix(full, names_of(x["aliased"]), table.dimnames[1])
    r.call("printCoefmat", table, dots, digits=digits, signif_stars=stars, na_print="NA")


def print_correlation(
    r: Evaluator,
    correlation: Any,
    digits: int,
    symbolic: Value,
    subject: str = "Coefficients",
    decimals: int = 2,
) -> None:
    if correlation is None or correlation.dim[0] < 2:
        return
    r.out.line(f"\nCorrelation of {subject}:")
    if symbolic is True:
        r.out.show(r.call("symnum", correlation, abbr_colnames=None))
        return
    values, names = correlation.shaped(), correlation.dimnames[0]
    cells = r.call("format", rounded(values, decimals), nsmall=2, digits=digits).shaped().copy()
    cells[np.triu_indices(len(cells))] = ""
    r.out.show(matrix(cells[1:, :-1], names[1:], names[:-1]), quote=False)


def missingness_note(omitted: Value) -> str:
    return f"  ({note})\n" if (note := naprint_default(omitted)) else ""


def _print_fit_quality(r: Evaluator, x: RList, digits: int) -> None:
    value, numerator, denominator = as_doubles(x["fstatistic"]).tolist()
    share, adjusted, statistic = (
        r.call("formatC", each, digits=digits)
        for each in (x["r.squared"], x["adj.r.squared"], value)
    )
    p_value = pf(value, numerator, denominator, lower=False) if denominator else math.nan
    r.out.line(f"Multiple R-squared:  {share},\tAdjusted R-squared:  {adjusted} ")
    r.out.line(
        f"F-statistic: {statistic} on {shown(numerator)} and {shown(denominator)} DF,"
        f"  p-value: {format_p_values(np.array([p_value]), digits, EPSILON)[0]}"
    )


@method(f"print.summary.lm(x, {SUMMARY_OPTIONS}, ...)", visible=False)
def print_summary_lm(
    r: Evaluator, x: RList, digits: int, symbolic_cor: Value, signif_stars: Value, dots: Dots
) -> Value:
    """Show the summary of a linear model."""
    rank, df, _ = as_integers(x["df"]).tolist()
    is_weighted = bool(np.diff(as_doubles(x["weights"])).any())
    r.out.line(
        f"\nCall:\n{call_lines(x['call'])}\n\n{'Weighted ' if is_weighted else ''}Residuals:"
    )
    if df > 5:
        print_quartiles(r, x["residuals"], digits)
    elif df > 0:
        r.out.show(x["residuals"], digits=digits)
    else:
        r.out.line(f"ALL {rank} residuals are 0: no residual degrees of freedom!")
    print_coefficients(r, x, digits, signif_stars, dots)
    sigma = shown(number(x["sigma"]), digits)
    r.out.line(f"\nResidual standard error: {sigma} on {df} degrees of freedom")
    r.out.write(missingness_note(x["na.action"]))
    if x["fstatistic"] is not None:
        _print_fit_quality(r, x, digits)
    print_correlation(r, x["correlation"], digits, symbolic_cor)
    r.out.line()
    return x


def full_covariance(covariance: Array, aliased: Value, complete: bool) -> Value:
    """A covariance matrix with names; if `complete`, with NA for the aliased coefficients."""
    kept, names = as_integers(aliased) == 0, names_of(aliased)
    if not complete or kept.all():
        names = None if names is None else names[kept]
        return matrix(covariance, names, names)
    full = np.full((len(kept), len(kept)), NA_REAL)
    full[np.ix_(kept, kept)] = covariance
    return matrix(full, names, names)


@method("vcov.summary.lm(object, complete = TRUE, ...)")
def vcov_summary_lm(object: RList, complete: bool) -> Value:
    """The covariance matrix of the coefficients."""
    covariance = as_columns(object["cov.unscaled"]) * number(object["sigma"]) ** 2
    return full_covariance(covariance, object["aliased"], complete)


@method("vcov.lm(object, complete = TRUE, ...)")
def vcov_lm(object: Value, complete: bool) -> Value:
    """The covariance matrix of the coefficients."""
    fit = LinearFit(object)
    covariance = fit.unscaled_covariance * residual_variance(fit, fit.rss)
    if fit.rank == len(fit.coefficients):
        return fit.square(covariance)
    return full_covariance(covariance, aliased_flags(fit), complete and not inherits(object, "aov"))


def response_names(fit: RList) -> list[str]:
    """A name for each response of a fit that has several."""
    coefficients, written = boxed(fit["coefficients"]), terms_of(fit).args[0]
    count = coefficients.dim[1]
    names = axis_names(coefficients, 1)
    if names is None and is_call_to(written, "cbind") and len(written.args) == count:
        return [call_lines(each) for each in written.args]
    return [name or f"Y{i + 1}" for i, name in enumerate([""] * count if names is None else names)]


def _column_later(x: Value, column: int) -> Double:
    """One column of a matrix, taken only if it is used, since effects are dear to work out."""
    count, attrs = (dim_of(x) or ())[0], name_attrs(axis_labels(x, 0))
    return deferred(Double, count, lambda: as_columns(x)[:, column].copy(), attrs)


def single_response(fit: RList, column: int, name: str) -> RList:
    """The `lm` of one of a fit's responses."""
    single = fit.with_attrs({"class": "lm"})
    for part in ("coefficients", "residuals", "fitted.values", "effects"):
        single = assign_dollar(single, part, _column_later(fit[part], column))
    call = fit["call"]
    if isinstance(formula := dict(call.items()).get("formula"), Call) and len(formula.args) == 2:
        renamed = Call(formula.function, (Symbol(name), formula.args[1]))
        single = assign_dollar(single, "call", with_arguments(call, {"formula": renamed}))
    return single


@method("summary.mlm(object, ny = ncol(coef), names = TRUE, ...)")
def summary_mlm(r: Evaluator, object: RList, dots: Dots) -> RList:
    """A summary for each response."""
    summaries = {
        f"Response {name}": r.call("summary", single_response(object, column, name), dots)
        for column, name in enumerate(response_names(object))
    }
    return named_list(summaries, "listof")


@method("vcov.mlm(object, complete = TRUE, ...)")
def vcov_mlm(r: Evaluator, object: RList, complete: bool) -> Value:
    """The covariance matrix of the coefficients of all the responses."""
    fit, errors = LinearFit(object), r.call("estVar", object)
    responses = errors.dimnames[0] if errors.dimnames else [""] * errors.dim[0]
    names = [f"{response}:{name}" for response in responses for name in fit.names]
    aliased = logicals(np.isnan(fit.coefficients), names)
    return full_covariance(np.kron(errors.shaped(), fit.unscaled_covariance), aliased, complete)
