"""Tests and intervals for single coefficients, with any covariance matrix."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from rlite.estimation.distributions import pt, qt
from rlite.formula.inference import Estimates, estimates_of, residual_df
from rlite.formula.matrices import as_columns, axis_names
from rlite.library.api import Dots, Evaluator, Value, generic, method
from rlite.library.stats.htest import joined
from rlite.library.stats.model_generics import chosen_coefficients, percent_labels
from rlite.runtime.attributes import attr, dispatch_classes, inherits
from rlite.runtime.build import class_attr, doubles, matrix, strings
from rlite.runtime.code import MISSING
from rlite.runtime.coerce import as_doubles
from rlite.runtime.values import NA_REAL, Array, Vector

generic(__name__, "coeftest(x, vcov. = NULL, df = NULL, ...)")
generic(__name__, "coefci(x, parm = NULL, level = 0.95, vcov. = NULL, df = NULL, ...)")


def _optional(r: Evaluator, name: str, fit: Value) -> Value:
    return r.call(name, fit) if r.find_method(name, dispatch_classes(fit)) else None


def _coefficients(r: Evaluator, fit: Value) -> Value:
    """A matrix of them as a vector, class by class or response by response; else NULL."""
    if inherits(fit, "multinom"):
        table = r.call("t", r.call("coef", fit))
    elif inherits(fit, "mlm"):
        table = r.call("coef", fit)
    else:
        return None
    return doubles(as_doubles(table), axis_names(r.call("vcov", fit), 0))


def _estimates(
    r: Evaluator, fit: Value, vcov: Value, df: float | None, dots: Dots
) -> tuple[Estimates, float]:
    """With the degrees of freedom; 0 or infinity stands for the normal distribution."""
    estimates = estimates_of(r, fit, vcov, dots, _coefficients(r, fit), may_lack=True)
    if df is None:
        df = math.inf if inherits(fit, "glm") else residual_df(r, fit) or 0.0
    return estimates if vcov is None and not inherits(fit, "aov") else estimates.defined(), df


@method("coeftest.default(x, vcov. = NULL, df = NULL, ..., save = FALSE)")
def coeftest(r: Evaluator, x: Value, vcov: Value, df: float | None, dots: Dots, save: bool) -> Any:
    """A t or z test of each coefficient. `vcov.` is a covariance matrix, or a function for one."""
    estimates, df = _estimates(r, x, vcov, df, dots)
    letter, errors = "t" if 0 < df < math.inf else "z", np.sqrt(estimates.covariance.diagonal())
    ratios = estimates.values / errors
    p_values = 2 * pt(-np.abs(ratios), df if letter == "t" else math.inf)
    columns = ("Estimate", "Std. Error", f"{letter} value", f"Pr(>|{letter}|)")
    table = matrix(
        np.array((estimates.values, errors, ratios, p_values)).T, estimates.names, columns
    )
    return table.with_attrs(
        {
            "class": class_attr("coeftest"),
            "method": f"{letter} test of coefficients",
            "df": int(df) if letter == "t" and df % 1 == 0 else df,
            "nobs": _optional(r, "nobs", x),
            "logLik": None if inherits(x, "mlm") else _optional(r, "logLik", x),
            "object": x if save else None,
        }
    )


@method("print.coeftest(x, ...)", visible=False)
def print_coeftest(r: Evaluator, x: Value, dots: Dots) -> Value:
    """Show a table of tests of coefficients."""
    r.out.line(f"\n{joined(attr(x, 'method')) or 'Test of coefficients'}:\n")
    r.call("printCoefmat", x, dots)
    r.out.line()
    return x


@method("coef.coeftest(object, ...)")
def coef_coeftest(object: Vector) -> Value:
    """The estimates in a table of tests."""
    return doubles(as_columns(object)[:, 0], axis_names(object, 0))


@method("df.residual.coeftest(object, ...)")
def df_residual_coeftest(object: Value) -> Any:
    """The degrees of freedom of a table of t tests."""
    return attr(object, "df") if 0 < as_doubles(attr(object, "df"))[0] < math.inf else None


@method("nobs.coeftest(object, ...)")
def nobs_coeftest(object: Value) -> Any:
    """The number of cases in the model that was tested."""
    return attr(object, "nobs")


@method("logLik.coeftest(object, ...)")
def loglik_coeftest(object: Value) -> Any:
    """The log-likelihood of the model that was tested."""
    return attr(object, "logLik")


def _intervals(table: Array, known: Any, df: float, parm: Value, level: float) -> Value:
    """From a column of estimates and one of standard errors."""
    places, names = chosen_coefficients(known, MISSING if parm is None else parm)
    rows = np.concatenate((table, [[NA_REAL] * 2]))[places]
    reach = qt(np.array([1 - level, 1 + level]) / 2, df or math.inf)
    return matrix(rows[:, :1] + rows[:, 1:] * reach, names, percent_labels(level))


@method("confint.coeftest(object, parm = NULL, level = 0.95, ...)")
def confint_coeftest(object: Vector, parm: Value, level: float) -> Value:
    """Wald intervals from a table of tests."""
    df = as_doubles(attr(object, "df"))[0]
    return _intervals(as_columns(object)[:, :2], axis_names(object, 0), df, parm, level)


@method("coefci.default(x, parm = NULL, level = 0.95, vcov. = NULL, df = NULL, ...)")
def coefci(
    r: Evaluator, x: Value, parm: Value, level: float, vcov: Value, df: float | None, dots: Dots
) -> Value:
    """Wald intervals for coefficients. `vcov.` is a covariance matrix, or a function for one."""
    (values, covariance, names), df = _estimates(r, x, vcov, df, dots)
    table = np.array((values, np.sqrt(covariance.diagonal()))).T
    return _intervals(table, strings(names).data, df, parm, level)
