"""Least squares on matrices, without a formula."""

from __future__ import annotations

from typing import Any

import numpy as np

from rlite.estimation.blocks import Chosen, Rows, design_columns
from rlite.estimation.distributions import pf, pt
from rlite.formula.matrices import as_columns, axis_names, like
from rlite.formula.qr import qr_of
from rlite.library.api import Doubles, Evaluator, RError, Strings, Value, builtin, warn
from rlite.library.base.formatting import format_number
from rlite.library.stats.coefficient_tables import rounded
from rlite.library.stats.lm import Predictors, fit_linear
from rlite.printing.text import counted
from rlite.runtime.attributes import is_object
from rlite.runtime.build import class_attr, matrix, numbered, shape_attrs, strings
from rlite.runtime.coerce import as_condition, as_doubles
from rlite.runtime.deferred import deferred
from rlite.runtime.values import NA_REAL, Array, Attrs, Double, RList

_QR_PARTS = ("qt", "qr", "qraux", "rank", "pivot", "tol")
_QR_ATTRS: Attrs = {"names": strings(_QR_PARTS), "class": class_attr("qr")}


def _named_columns(r: Evaluator, x: Value, letter: str) -> tuple[Array, list[str]]:
    given = r.call("as.matrix", x) if is_object(x) else x
    values, names = as_columns(given), axis_names(given, 1)
    count = values.shape[1]
    usual = [letter] if count == 1 else numbered(count, letter)
    return values, usual if names is None else names.tolist()


@builtin("lsfit(x, y, wt = NULL, intercept = TRUE, tolerance = 1e-07, yname = NULL)")
def lsfit(
    r: Evaluator,
    x: Value,
    y: Value,
    wt: Doubles | None,
    intercept: bool,
    tolerance: float,
    yname: Strings,
) -> dict[str, Any]:
    """Fit one or more responses to the columns of a matrix by least squares."""
    (columns, names), (responses, titles) = _named_columns(r, x, "X"), _named_columns(r, y, "Y")
    titles = yname.tolist() or titles
    if len(columns) != len(responses):
        raise RError(
            f"'X' matrix has {len(columns)} cases (rows), 'Y' has {len(responses)} cases (rows)"
        )
    if intercept:
        names = ["Intercept", *names]
    totals = np.add.reduce(columns, 1) + np.add.reduce(responses, 1)
    complete = ~np.isnan(totals if wt is None else totals + wt)
    count = int(np.count_nonzero(complete))
    if gone := len(complete) - count:
        warn(f"{counted(gone, 'missing value')} deleted")
    if count < len(names):
        raise RError(f"only {count} cases, but {len(names)} variables")
    rows = axis_names(r.call("as.matrix", x) if is_object(x) else x, 0)
    cases = None if rows is None else rows[complete]
    design: Rows = design_columns(columns, intercept)
    if gone:
        design = Chosen(design, complete)
    predictors = Predictors(design, names, lambda: shape_attrs(design.shape, (cases, names)))
    weights = None if wt is None else wt[complete]
    known = responses[complete] if gone else responses
    kept = matrix(known, None, titles) if len(titles) > 1 else Double(known.ravel())
    fit = fit_linear(predictors, kept, weights, tol=tolerance)
    if fit["rank"] < len(names):
        warn("'X' matrix was collinear")
        fit["coefficients"] = like(fit["coefficients"], np.nan_to_num(fit["coefficients"].data))
    residuals, estimates = as_columns(fit["residuals"]), fit["coefficients"]
    if gone:
        residuals, of_complete = np.full(responses.shape, NA_REAL), residuals
        residuals[complete] = of_complete
    parts = {
        "coefficients": estimates,
        "residuals": matrix(residuals, None, titles) if len(titles) > 1 else residuals[:, 0],
        **({} if wt is None else {"wt": wt}),
        "intercept": intercept,
    }

    def decomposition() -> list[Value]:
        return [fit["effects"].with_attrs({"names": None}), *(fit["qr"][n] for n in _QR_PARTS[1:])]

    return {**parts, "qr": deferred(RList, len(_QR_PARTS), decomposition, _QR_ATTRS)}


class _Fit:
    """The result of `lsfit` for one response, on the cases that it used."""

    def __init__(self, fit: RList) -> None:
        residuals = as_columns(fit["residuals"])
        if residuals.shape[1] > 1:
            raise RError("an 'lsfit' of several responses is not supported here")
        weights = np.ones(len(residuals)) if fit["wt"] is None else as_doubles(fit["wt"])
        self.used = ~np.isnan(residuals[:, 0]) & (weights > 0)
        self.residuals = (residuals[:, 0] * np.sqrt(weights))[self.used]
        self.qr = qr_of(fit["qr"])
        self.names = fit["qr"]["qr"].dimnames[1][: self.qr.rank]
        self.df = len(self.residuals) - self.qr.rank
        self.rss = self.residuals @ self.residuals
        self.sigma = np.sqrt(self.rss / self.df)
        inverse = np.linalg.inv(self.qr.triangle)
        self.unscaled = inverse @ inverse.T
        self.errors = self.sigma * np.sqrt(self.unscaled.diagonal())

    def by_case(self, values: Array) -> Array:
        result = np.full(len(self.used), NA_REAL)
        result[self.used] = values
        return result


@builtin("ls.diag(ls.out)")
def ls_diag(ls_out: RList) -> dict[str, Any]:
    """Leverages, scaled residuals and the covariance of the coefficients, for an `lsfit`."""
    fit = _Fit(ls_out)
    hat = (fit.qr.basis() ** 2).sum(axis=1)
    standardized = fit.residuals / (fit.sigma * np.sqrt(1 - hat))
    studentized = standardized * np.sqrt((fit.df - 1) / (fit.df - standardized**2))
    covariance, names = fit.unscaled * fit.sigma**2, fit.names
    return {
        "std.dev": fit.sigma,
        "hat": fit.by_case(hat),
        "std.res": fit.by_case(standardized),
        "stud.res": fit.by_case(studentized),
        "cooks": fit.by_case(standardized**2 * hat / (fit.qr.rank * (1 - hat))),
        "dfits": fit.by_case(studentized * np.sqrt(hat / (1 - hat))),
        "correlation": matrix(covariance / np.outer(fit.errors, fit.errors), names, names),
        "std.err": matrix(fit.errors[:, None], names),
        "cov.scaled": matrix(covariance, names, names),
        "cov.unscaled": matrix(fit.unscaled, names, names),
    }


@builtin("ls.print(ls.out, digits = 4L, print.it = TRUE)", visible=False)
def ls_print(r: Evaluator, ls_out: RList, digits: int, print_it: bool) -> dict[str, Any]:
    """Show the tests of an `lsfit` and of its coefficients."""
    fit, first = _Fit(ls_out), int(as_condition(ls_out["intercept"]))
    effects = as_doubles(ls_out["qr"]["qt"])[first : fit.qr.rank]
    explained, df = effects @ effects, len(effects)
    ratio = explained / df / fit.sigma**2
    figures = (
        fit.sigma,
        explained / (explained + fit.rss),
        ratio,
        df,
        fit.df,
        pf(ratio, df, fit.df, lower=False),
    )
    texts = [format_number(value) for value in rounded(figures, digits)]
    estimates = as_doubles(ls_out["coefficients"])[fit.qr.pivot[: fit.qr.rank]]
    ratios = estimates / fit.errors
    table = np.array((estimates, fit.errors, ratios, 2 * pt(-abs(ratios), fit.df))).T
    columns = ("Estimate", "Std.Err", "t-value", "Pr(>|t|)")
    if print_it:
        sigma, share, statistic, numerator, denominator, p_value = texts
        r.out.line(f"Residual Standard Error={sigma}\nR-Square={share}")
        r.out.line(f"F-statistic (df={numerator}, {denominator})={statistic}\np-value={p_value}\n")
        r.out.show(matrix(rounded(table, digits), fit.names, columns))
        r.out.line("\n")
    titles = ("Mean Sum Sq", "R Squared", "F-value", "Df 1", "Df 2", "Pr(>F)")
    summary = matrix(strings(texts).data[None], None, titles)
    return {"summary": summary, "coef.table": RList([matrix(table, fit.names, columns)])}
