"""Likelihood-ratio and Wald tests between models, and the test of Granger causality."""

from __future__ import annotations

from itertools import pairwise
from typing import Any

import numpy as np

from rlite.estimation.distributions import pchisq, pf
from rlite.estimation.hypothesis.regression import error_sum, nested_f, wald
from rlite.formula.frame import model_frame
from rlite.formula.inference import cases_less_coefficients, estimates_of, residual_df
from rlite.formula.matrices import as_columns
from rlite.formula.terms import make_formula, read_terms, sum_of, terms_of
from rlite.library.api import (
    Caller,
    Choice,
    Count,
    Dots,
    Environment,
    Evaluator,
    Lazy,
    Missing,
    RError,
    Value,
    generic,
    method,
    warn,
)
from rlite.library.stats.coefficient_tables import anova_table
from rlite.library.stats.lm_anova import after_na
from rlite.library.stats.model_generics import updated_call
from rlite.runtime.attributes import attr, dispatch_classes, inherits, is_numeric
from rlite.runtime.build import boxed, make_call, numbered
from rlite.runtime.code import Function, Symbol
from rlite.runtime.coerce import as_doubles, as_integers, as_strings
from rlite.runtime.frames import row_count
from rlite.runtime.values import Array, Character, RList, length

generic(__name__, "lrtest(object, ...)")
generic(__name__, "waldtest(object, ...)")
generic(__name__, "grangertest(x, ...)")


def _without_terms(fit: Value, dropped: Value, env: Environment) -> Value:
    """The formula that updates a fit to leave out terms, given by name or by place."""
    labels = read_terms(terms_of(fit)).labels
    known = dict(enumerate(labels, 1)) | {label: label for label in labels}
    wanted = (np.abs(as_integers(dropped)) if is_numeric(dropped) else as_strings(dropped)).tolist()
    if unknown := [str(term) for term in wanted if term not in known]:
        warn(f"terms specified that are not in the model: {', '.join(unknown)}")
    if len(unknown) == len(wanted):
        raise RError("empty model specification")
    terms = sum_of([known[term] for term in wanted if term in known])
    return make_formula(Symbol("."), make_call("-", Symbol("."), make_call("(", terms)), env)


def _case_count(r: Evaluator, fit: Value) -> float:
    if r.find_method("nobs", dispatch_classes(fit)):
        return as_doubles(r.call("nobs", fit)).item()
    return row_count(r.call("residuals", fit))


def _changed(r: Evaluator, env: Environment, fit: Value, change: Value) -> Value:
    """A fit with an updated formula, kept to the same cases if fewer are now incomplete."""
    changed = r.eval(updated_call(r, fit, change, {}), env)
    if _case_count(r, changed) <= _case_count(r, fit):
        return changed
    cases = r.call("rownames", r.call("model.frame", fit))
    return r.eval(updated_call(r, fit, change, {"subset": cases}), env)


def _models(r: Evaluator, env: Environment, first: Value, others: Dots) -> list[Value]:
    """Each later model is a fit, or a change to the one before it."""
    fits = [first]
    for given in others.values or [make_formula(Symbol("."), 1.0, env)]:
        if is_numeric(given) or isinstance(boxed(given), Character):
            given = _without_terms(fits[-1], given, env)
        fits.append(_changed(r, env, fits[-1], given) if inherits(given, "formula") else given)
    if len({_case_count(r, fit) for fit in fits}) > 1:
        raise RError("models were not all fitted to the same size of dataset")
    return fits


def _table(title: str, columns: dict[str, Any], models: list[str]) -> RList:
    listed = "\n".join(f"Model {place}: {text}" for place, text in enumerate(models, 1))
    return anova_table(columns, numbered(len(models)), [title + "\n", listed])


def _described(r: Evaluator, fits: list[Value], name: Value) -> list[str]:
    texts = [
        r.call("deparse", r.call("formula", fit)) if name is None else r.call(name, fit)
        for fit in fits
    ]
    return ["\n".join(as_strings(text)) for text in texts]


def _from_formula(r: Evaluator, env: Environment, formula: Value, data: Value) -> Any:
    named = {} if isinstance(data, Missing) else {"data": data}
    return r.eval(make_call("lm", formula, **named), env)


@method("lrtest.default(object, ..., name = NULL)")
def lrtest(r: Evaluator, caller: Caller, object: Value, dots: Dots, name: Value) -> RList:
    """Likelihood-ratio tests between successive nested models.

    A later model may be given as a formula that updates the one before, or as terms to drop.
    """
    fits = _models(r, caller, object, dots)
    likelihoods = [r.call("logLik", fit) for fit in fits]
    sizes = np.array([as_doubles(attr(each, "df")).item() for each in likelihoods])
    values = np.array([as_doubles(each).item() for each in likelihoods])
    df, statistics = after_na(np.diff(sizes)), after_na(2 * np.abs(np.diff(values)))
    columns = {"#Df": sizes, "LogLik": values, "Df": df, "Chisq": statistics}
    columns["Pr(>Chisq)"] = pchisq(statistics, np.round(np.abs(df)), lower=False)
    return _table("Likelihood ratio test", columns, _described(r, fits, name))


@method("lrtest.formula(object, ..., data = list())")
def lrtest_formula(
    r: Evaluator, caller: Caller, object: Value, dots: Dots, data: Value | Missing
) -> Any:
    """Likelihood-ratio tests, starting from the linear model of a formula."""
    return lrtest(
        r, caller, _from_formula(r, caller, object, data), dots.without("name"), dots.get("name")
    )


def _coefficient_names(r: Evaluator, fit: Value) -> set[str]:
    """An ordinal model with only thresholds has none."""
    return set(estimates_of(r, fit).defined().names) if length(r.call("coef", fit)) else set()


def _wald_step(r: Evaluator, pair: tuple[Value, Value], vcov: Value) -> tuple[float, float]:
    """The change in the number of coefficients, and the chi-squared statistic for it."""
    before, after = (_coefficient_names(r, fit) for fit in pair)
    if not (before < after or after < before):
        raise RError("nesting of models cannot be determined")
    larger = estimates_of(r, pair[before < after], vcov).defined()
    tested = larger.at(np.array([name in before ^ after for name in larger.names]))
    return len(after) - len(before), wald(tested.values, tested.covariance)


def _wald_columns(left: Array, df: Array, statistics: Array, test: str) -> dict[str, Array]:
    if test == "F":
        statistics = statistics / np.abs(df)
        p_values = pf(statistics, np.abs(df), np.minimum(left[1:], left[:-1]), lower=False)
    else:
        p_values = pchisq(statistics, np.abs(df), lower=False)
    tests = {"Df": df, test: statistics, f"Pr(>{test})": p_values}
    return {"Res.Df": left} | {name: after_na(column) for name, column in tests.items()}


@method('waldtest.default(object, ..., vcov = NULL, test = c("Chisq", "F"), name = NULL)')
@method('waldtest.lm(object, ..., vcov = NULL, test = c("F", "Chisq"), name = NULL)')
def waldtest(
    r: Evaluator, caller: Caller, object: Value, dots: Dots, vcov: Value, test: Choice, name: Value
) -> RList:
    """Wald tests between successive nested models, with any covariance matrix.

    A later model may be given as a formula that updates the one before, or as terms to drop.
    """
    fits = _models(r, caller, object, dots)
    if len(fits) > 2 and vcov is not None and not isinstance(vcov, Function):
        raise RError("to compare more than 2 models `vcov' needs to be a function")
    df, statistics = np.array([_wald_step(r, pair, vcov) for pair in pairwise(fits)]).T
    left = np.array(
        [residual_df(r, fit) or cases_less_coefficients(r, fit) for fit in fits], dtype=np.float64
    )
    return _table("Wald test", _wald_columns(left, df, statistics, test), _described(r, fits, name))


@method("waldtest.formula(object, ..., data = list())")
def waldtest_formula(
    r: Evaluator, caller: Caller, object: Value, dots: Dots, data: Value | Missing
) -> Any:
    """Wald tests, starting from the linear model of a formula."""
    return r.call("waldtest", _from_formula(r, caller, object, data), dots)


def _granger(x: Array, y: Array, order: int, names: tuple[str, str], test: str) -> RList:
    if len(x) != len(y) or not 0 < 3 * order + 1 < len(y) or not order:
        raise RError("the series must have the same length, and be long enough for the order")
    y = np.where(np.isnan(x), x, y)  # a time at which either is missing is lost to both
    lags = [series[order - lag : -lag] for series in (y, x) for lag in range(1, order + 1)]
    rows = np.column_stack((y[order:], np.ones(len(y) - order), *lags))
    rows = rows[~np.isnan(rows).any(axis=1)]
    full, own = error_sum(rows[:, 1:], rows[:, 0]), error_sum(rows[:, 1 : order + 2], rows[:, 0])
    if own[1] - full[1] != order:
        raise RError("there are aliased coefficients in the model")
    statistic = np.array([nested_f(own, full).statistic * order])
    columns = _wald_columns(
        np.array([full[1], own[1]], float), np.array([-order], float), statistic, test
    )
    smaller = f"{names[1]} ~ Lags({names[1]}, 1:{order})"
    return _table(
        "Granger causality test", columns, [f"{smaller} + Lags({names[0]}, 1:{order})", smaller]
    )


@method(
    'grangertest.default(x, y, order = 1, na.action = na.omit, test = c("F", "Chisq"), vcov = NULL)'
)
def grangertest(r: Evaluator, x: Lazy, y: Lazy | None, order: Count, test: Choice) -> RList:
    """The test of whether the past of `x` helps to predict `y`, beyond the past of `y` itself."""
    if y is not None and inherits(x.force(), "ts") and inherits(y.force(), "ts"):
        first, second = as_columns(r.call("ts.intersect", x.force(), y.force())).T
    elif y is not None:
        first, second = as_doubles(x.force()), as_doubles(y.force())
    else:
        both = boxed(r.call("as.matrix", x.force()))
        if both.dim[1] != 2:
            raise RError("without 'y', 'x' must have two columns")
        names = as_strings(r.call("colnames", both, do_NULL=False))
        first, second = both.shaped().T
        return _granger(first, second, order, (names[0], names[1]), test)
    return _granger(first, second, order, (x.text, y.text), test)


@method(
    'grangertest.formula(formula, data = list(), order = 1, test = c("F", "Chisq"), vcov = NULL)'
)
def grangertest_formula(
    r: Evaluator, formula: Value, data: Value, order: Count, test: Choice
) -> RList:
    """For `y ~ x`, the test of whether the past of `x` helps to predict `y`."""
    frame = model_frame(r, formula, data)
    if len(frame) != 2:
        raise RError("'formula' must be of the form y ~ x")
    (response, y), (cause, x) = frame.items()
    return _granger(as_doubles(x), as_doubles(y), order, (cause, response), test)
