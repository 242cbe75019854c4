"""Comparing the predictors of a linear model: Beta, elasticity and tolerance."""

from __future__ import annotations

import math
from typing import Annotated

import numpy as np

from rlite.estimation.correlation_regression import tolerances
from rlite.estimation.distributions import pf, pt, qt
from rlite.library.api import Between, Count, Dots, Evaluator, Value, builtin, method
from rlite.library.graphics.passing import with_defaults
from rlite.library.rlite.regression_data import RegressionData, data_of
from rlite.library.rlite.ridge import by_penalty
from rlite.library.stats.coefficient_tables import SUMMARY_DIGITS, shown
from rlite.library.stats.scalars import with_na
from rlite.runtime.attributes import attr, inherits
from rlite.runtime.build import class_attr, doubles, matrix, named_list, shape_of
from rlite.runtime.coerce import as_doubles, as_strings
from rlite.runtime.values import NA_REAL, Array, RList, Vector


def _scaled_slopes(fit: RList, data: RegressionData, factors: Array) -> Vector:
    penalties = as_doubles(fit["lambda"] if inherits(fit, "ridge") else 0.0)
    slopes = as_doubles(fit["coefficients"]).reshape(len(penalties), -1, order="F")[:, data.start :]
    return by_penalty(slopes * factors, penalties, data.names)


@builtin("std.coef(fit)")
def standardized_coefficients(fit: RList) -> Value:
    """Beta: each slope times sd(x) / sd(y). Its `summary` sets Beta beside B, with tests."""
    data = data_of(fit)
    betas = _scaled_slopes(fit, data, data.spread_ratios)
    return (
        betas.with_attrs({"fit": fit, "class": class_attr("std.coef")})
        if betas.dim is None
        else betas
    )


@builtin("elasticity(fit)")
def elasticity(fit: RList) -> Value:
    """Each slope times mean(x) / mean(y): the % change in y for 1% in x, at the means."""
    data = data_of(fit)
    return _scaled_slopes(fit, data, data.means[:-1] / data.means[-1])


@builtin("tolerance(fit)")
def tolerance(fit: RList) -> Value:
    """For each predictor, 1 - R-squared of its regression on the others; NA if it is aliased."""
    data = data_of(fit)
    if inherits(fit, "ridge"):
        return fit["tolerance"]
    kept = (~np.isnan(as_doubles(fit["coefficients"])[data.start :])).nonzero()[0]
    values = np.full(len(data.names), NA_REAL)
    values[kept] = tolerances(data.moments(kept))
    return doubles(values, data.names)


@method("print.std.coef(x, ...)", visible=False)
def print_betas(r: Evaluator, x: Vector, dots: Dots) -> Value:
    """Show standardized coefficients."""
    r.out.show(x.replace_attrs(shape_of(x)), dots)
    return x


@method("as.data.frame.std.coef(x, ...)")
def betas_as_frame(r: Evaluator, x: Vector, dots: Dots) -> Value:
    """Standardized coefficients as a column."""
    return r.call("as.data.frame", x.replace_attrs(shape_of(x)), dots, nm="Beta")


@method("plot.std.coef(x, ...)", visible=False)
def plot_betas(r: Evaluator, x: Vector, dots: Dots) -> Value:
    """Draw standardized coefficients as bars."""
    return r.call("barplot", x.replace_attrs(shape_of(x)), with_defaults(dots, ylab="Beta"))


@method("summary.std.coef(object, level = 0.95, ...)")
def summarise_betas(r: Evaluator, object: Value, level: Annotated[float, Between(0, 1)]) -> RList:
    """Beta and B with standard errors, t, p and intervals, under the fit's R, R-squared and F."""
    fit = attr(object, "fit")
    data = data_of(fit)
    whole = fit if inherits(fit, "ridge") else r.call("summary.lm", fit)
    df, slopes = float(as_doubles(fit["df.residual"])[0]), as_doubles(fit["coefficients"])
    errors = np.sqrt(as_doubles(r.call("vcov", fit))[:: len(slopes) + 1])
    ratios = np.concatenate(([np.nan] * data.start, data.spread_ratios))
    t, margin = slopes / errors, errors * qt((1 + level) / 2, df)
    table = (slopes * ratios, errors * ratios, slopes, errors, t, 2 * pt(-abs(t), df))
    limits = np.column_stack((slopes - margin, slopes + margin))
    heads = [
        f"{name} {shown(50 + side * 50 * level, 4)} %" for name in ("Beta", "B") for side in (-1, 1)
    ]
    names = data.design.names
    parts = {
        "coefficients": matrix(
            with_na(np.column_stack(table)), names, ["Beta", "SE Beta", "B", "SE B", "t", "p"]
        ),
        "conf.int": matrix(with_na(np.hstack((limits * ratios[:, None], limits))), names, heads),
        "response": data.frame.items()[0][0],
        "lambda": fit["lambda"] if inherits(fit, "ridge") else None,
    }
    parts |= {name: whole[name] for name in ("r.squared", "adj.r.squared", "fstatistic", "sigma")}
    return named_list(parts, "summary.std.coef")


@method("as.data.frame.summary.std.coef(x, ...)")
def summary_as_frame(r: Evaluator, x: RList, dots: Dots) -> Value:
    """The table of Beta and B, with their intervals."""
    return r.call("as.data.frame", r.call("cbind", x["coefficients"], x["conf.int"]), dots)


def _print_columns(r: Evaluator, table: Vector, digits: int) -> None:
    rows, heads = table.dimnames or (None, None)
    columns = as_doubles(table).reshape(table.dim or -1, order="F").T
    texts = np.full(columns.shape, "", dtype=object)
    for place, column in enumerate(columns):
        known = ~np.isnan(column)
        formatter = "format.pval" if heads is not None and heads[place] == "p" else "format"
        texts[place, known] = as_strings(r.call(formatter, column[known], digits=digits))
    r.out.show(matrix(texts.T, rows, heads), quote=False, right=True)


def print_fit(r: Evaluator, x: RList, digits: int) -> None:
    """The overall statistics and the table of Beta and B."""
    fit, adjusted, sigma = (as_doubles(x[k])[0] for k in ("r.squared", "adj.r.squared", "sigma"))
    r.out.line(
        f"Multiple R: {shown(math.sqrt(max(fit, 0)), digits)},  R-squared: {shown(fit, digits)},"
        f"  Adjusted R-squared: {shown(adjusted, digits)}"
    )
    test = ""
    if (
        x["fstatistic"] is not None
        and min((values := as_doubles(x["fstatistic"]).tolist())[1:]) > 0
    ):
        p = r.call("format.pval", pf(*values, lower=False), digits=digits)
        test = f"F({values[1]:.0f}, {values[2]:.0f}): {shown(values[0], digits)},  p: {p},  "
    r.out.line(f"{test}Standard error of estimate: {shown(sigma, digits)}\n")
    if len(x["coefficients"]):
        _print_columns(r, x["coefficients"], digits)


@method(f"print.summary.std.coef(x, {SUMMARY_DIGITS}, ...)", visible=False)
def print_beta_summary(r: Evaluator, x: RList, digits: Count) -> Value:
    """Show a regression summary with standardized coefficients."""
    ridge = "" if x["lambda"] is None else f", ridge lambda = {shown(as_doubles(x['lambda'])[0])}"
    r.out.line(f"\nRegression of {as_strings(x['response'])[0]}{ridge}\n")
    print_fit(r, x, digits)
    r.out.line("\nConfidence intervals:")
    _print_columns(r, x["conf.int"], digits)
    return x
