"""Multivariate analysis of variance."""

from __future__ import annotations

from typing import Any, Literal

import numpy as np

from rlite.estimation.householder import decompose
from rlite.estimation.regression.multivariate import characteristic_roots, multivariate_test
from rlite.formula.fits import LinearFit
from rlite.formula.matrices import as_columns, axis_names, like
from rlite.library.api import (
    Caller,
    Dots,
    Evaluator,
    LazyDots,
    RError,
    ThisCall,
    Value,
    builtin,
    generic,
    method,
)
from rlite.library.stats.coefficient_tables import anova_table
from rlite.library.stats.lm_anova import (
    Columns,
    after_na,
    comparable_fits,
    f_p_values,
    model_list,
    term_sums,
)
from rlite.library.stats.model_generics import number
from rlite.runtime.attributes import inherits
from rlite.runtime.build import class_attr, matrix, named_list, strings
from rlite.runtime.subassign import assign_dollar
from rlite.runtime.values import NA_REAL, Array, RList

generic(__name__, "SSD(object, ...)")
generic(__name__, "estVar(object, ...)")

Test = Literal["Pillai", "Wilks", "Hotelling-Lawley", "Roy"]
_TESTS = 'test = c("Pillai", "Wilks", "Hotelling-Lawley", "Roy")'


def _as_manova(fit: RList) -> RList:
    if not inherits(fit, "mlm"):
        raise RError("need multiple responses")
    return fit.with_attrs({"class": class_attr(("manova", *fit.classes))})


@builtin("manova(...)")
def manova(r: Evaluator, caller: Caller, call: ThisCall, dots: LazyDots) -> Value:
    """Fit an analysis of variance to several responses at once."""
    fit = r.apply(r.find_function("aov"), dots.values, dots.names, call, caller)
    if inherits(fit, "aovlist"):
        return RList(list(map(_as_manova, fit)), fit.attrs).with_attrs({"call": call})
    return assign_dollar(_as_manova(fit), "call", call)


def _error_products(fit: LinearFit) -> Array:
    residuals, weights = as_columns(fit["residuals"]), fit.weights
    return residuals.T @ (residuals if weights is None else residuals * weights[:, None])


def _by_response(fit: LinearFit, products: Array) -> Value:
    names = axis_names(fit["residuals"], 1)
    return matrix(products, names, names)


@method("SSD.mlm(object, ...)")
def ssd_mlm(object: Value) -> RList:
    """The sums of squares and products of the residuals of several responses."""
    fit = LinearFit(object)
    products = _by_response(fit, _error_products(fit))
    return named_list({"SSD": products, "call": fit["call"], "df": fit.df}, "SSD")


@method("estVar.SSD(object, ...)", aliases=("estVar.mlm",))
def est_var(object: RList) -> Value:
    """The estimated covariance matrix of the errors of several responses."""
    sums = object if inherits(object, "SSD") else ssd_mlm(object)
    return like(sums["SSD"], as_columns(sums["SSD"]) / number(sums["df"]))


def _roots(hypotheses: list[Array], error: Array, tol: float) -> list[Array]:
    spread = np.sqrt(error.diagonal())
    scaled = np.nan_to_num(error / np.outer(spread, spread))
    if (rank := decompose(scaled, tol).rank) < len(error):
        raise RError(f"residuals have rank {rank} < {len(error)}")
    return [characteristic_roots(hypothesis, error) for hypothesis in hypotheses]


def _test_columns(test: str, roots: list[Array], df: Array, error_df: int) -> Columns:
    rows = [multivariate_test(test, *each, error_df) for each in zip(roots, df, strict=True)]
    value, ratio, numerator, denominator = np.array(rows).reshape(-1, 4).T
    columns = {test: value, "approx F": ratio, "num Df": numerator, "den Df": denominator}
    return {**columns, "Pr(>F)": f_p_values(ratio, numerator, denominator)}


def _term_tests(fit: LinearFit, test: str, intercept: bool, tol: float) -> tuple[Any, ...]:
    labels, df, effects = term_sums(fit, intercept) if fit.rank else ([], np.empty(0), [])
    products = [each.T @ each for each in effects] + [_error_products(fit)]
    roots = _roots(products[:-1], products[-1], tol) if labels else []
    tests = _test_columns(test, roots, df, fit.df)
    columns = {name: np.append(column, NA_REAL) for name, column in tests.items()}
    return [*labels, "Residuals"], products, roots, {"Df": np.append(df, fit.df) * 1.0, **columns}


@method(f"summary.manova(object, {_TESTS}, intercept = FALSE, tol = 1e-07, ...)")
def summary_manova(object: Value, test: Test, intercept: bool, tol: float) -> RList:
    """A multivariate test of each term."""
    if not inherits(object, "maov"):
        raise RError('object must be of class "manova" or "maov"')
    fit = LinearFit(object)
    labels, products, roots, columns = _term_tests(fit, test, intercept, tol)
    sums = {label: _by_response(fit, each) for label, each in zip(labels, products, strict=True)}
    parts = {"row.names": strings(labels), "SS": named_list(sums)}
    parts["Eigenvalues"] = matrix(np.array(roots).reshape(-1, len(products[0])), labels[:-1])
    parts["stats"] = matrix(np.array(list(columns.values())).T, labels, list(columns))
    return named_list(parts, "summary.manova")


@method(
    'print.summary.manova(x, digits = getOption("digits"), ...)', visible=False, ignore=("digits",)
)
def print_summary_manova(r: Evaluator, x: RList) -> Value:
    """Show multivariate tests."""
    r.call("print.anova", x["stats"])
    return x


def _compare(r: Evaluator, models: list[Any], test: str, tol: float) -> RList:
    fits = list(map(LinearFit, models))
    df, errors = np.array([fit.df for fit in fits]), list(map(_error_products, fits))
    changes, largest = np.diff(df), df.argmin()
    hypotheses = [
        (b - a) * np.sign(d) for a, b, d in zip(errors, errors[1:], changes, strict=False)
    ]
    tests = _test_columns(test, _roots(hypotheses, errors[largest], tol), abs(changes), df[largest])
    variances = np.linalg.det(errors) ** (1 / len(errors[0])) / df
    columns = {"Res.Df": df * 1.0, "Df": after_na(changes), "Gen.var.": variances}
    columns |= {name: after_na(column) for name, column in tests.items()}
    rows = [str(i + 1) for i in range(len(fits))]
    return anova_table(columns, rows, ("Analysis of Variance Table\n", model_list(r, models)))


@method(f"anova.mlm(object, ..., {_TESTS}, Sigma, T, M, X, idata, tol = 1e-07)")
def anova_mlm(r: Evaluator, object: RList, dots: Dots, test: Test, tol: float) -> RList:
    """Multivariate tests of each term in turn, or between nested models."""
    if len(dots):
        return _compare(r, comparable_fits(r, [object, *dots]), test, tol)
    labels, _, _, columns = _term_tests(LinearFit(object), test, True, tol)
    return anova_table(columns, labels, ["Analysis of Variance Table\n"])
