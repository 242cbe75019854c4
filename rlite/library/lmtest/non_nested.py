"""Tests between two linear models of which neither contains the other."""

from __future__ import annotations

from typing import Any

import numpy as np

from rlite.estimation.hypothesis.outcome import normal_p_value, t_p_value
from rlite.estimation.hypothesis.regression import error_sum, nested_f, regress
from rlite.formula.terms import read_terms
from rlite.library.api import Evaluator, RError, Value, builtin
from rlite.library.lmtest.diagnostics import Model, read_model
from rlite.library.stats.coefficient_tables import anova_table
from rlite.runtime.values import Array, RList

_FORMALS = "formula1, formula2, data = list(), vcov. = NULL, ..."
_T_TEST = ("Estimate", "Std. Error", "t value", "Pr(>|t|)")


def _gain(own: Model, extra: Array) -> tuple[float, float, float, float]:
    """The coefficient of one more regressor, with its t test."""
    added = regress(own.x, extra)[1]
    rss, df = error_sum(np.column_stack((own.x, added)), own.y)
    slope, error = added @ own.y / (added @ added), np.sqrt(rss / df / (added @ added))
    return slope, error, slope / error, t_p_value(slope / error, df, "two.sided")


def _fitted(model: Model) -> Array:
    return model.y - regress(model.x, model.y)[1]


def _rivals(r: Evaluator, first: Value, second: Value, data: Value) -> tuple[Model, Model]:
    a, b = read_model(r, first, data), read_model(r, second, data)
    if a.weights is not None or b.weights is not None or not np.array_equal(a.y, b.y):
        raise RError("the models must be unweighted fits of the same response on the same cases")
    return a, b


def _heading(r: Evaluator, title: str, models: tuple[Model, Model], last: str = "") -> list[str]:
    first, second = (r.deparse(model.frame.attr("terms").replace_attrs(None)) for model in models)
    return [title + "\n", f"Model 1: {first}\nModel 2: {second}{last}"]


def _columns(names: tuple[str, ...], rows: list[Any]) -> dict[str, Array]:
    return dict(zip(names, np.array(rows, dtype=np.float64).T, strict=True))


@builtin(f"jtest({_FORMALS})")
def jtest(r: Evaluator, formula1: Value, formula2: Value, data: Value) -> RList:
    """Davidson and MacKinnon's test of whether each model gains from the other's fitted values."""
    models = _rivals(r, formula1, formula2, data)
    columns = _columns(
        _T_TEST, [_gain(own, _fitted(other)) for own, other in (models, models[::-1])]
    )
    return anova_table(
        columns, ["M1 + fitted(M2)", "M2 + fitted(M1)"], _heading(r, "J test", models)
    )


@builtin(f"petest({_FORMALS})")
def petest(r: Evaluator, formula1: Value, formula2: Value, data: Value) -> RList:
    """MacKinnon, White and Davidson's test between models of a response and of its logarithm."""
    models = read_model(r, formula1, data), read_model(r, formula2, data)
    for step, (own, other) in ((1, ("M1", "M2")), (-1, ("M2", "M1"))):
        plain, logged = models[::step]
        if plain.y.shape != logged.y.shape or not np.allclose(np.log(plain.y), logged.y):
            continue
        if plain.weights is not None or logged.weights is not None or min(_fitted(plain)) <= 0:
            raise RError("the models must be unweighted, with positive fitted values")
        rows = [
            _gain(plain, np.log(_fitted(plain)) - _fitted(logged)),
            _gain(logged, _fitted(plain) - np.exp(_fitted(logged))),
        ]
        names = [f"{own} + log(fit({own}))-fit({other})", f"{other} + fit({own})-exp(fit({other}))"]
        return anova_table(
            _columns(_T_TEST, rows[::step]), names[::step], _heading(r, "PE test", models)
        )
    raise RError("one model's response must be the logarithm of the other's, on the same cases")


@builtin("coxtest(formula1, formula2, data = list())")
def coxtest(r: Evaluator, formula1: Value, formula2: Value, data: Value) -> RList:
    """Cox's test of each model, by how much worse the other fits than it then should."""
    models, rows = _rivals(r, formula1, formula2, data), []
    for own, other in (models, models[::-1]):
        n, residuals = len(own.y), regress(own.x, own.y)[1]
        missed = regress(other.x, own.y - residuals)[1]
        expected = residuals @ residuals + missed @ missed
        statistic = n / 2 * np.log(error_sum(other.x, own.y)[0] / expected)
        error = np.sqrt(n * (residuals @ residuals) * error_sum(own.x, missed)[0]) / expected
        rows.append(
            (statistic, error, statistic / error, normal_p_value(statistic / error, "two.sided"))
        )
    columns = _columns(("Estimate", "Std. Error", "z value", "Pr(>|z|)"), rows)
    return anova_table(
        columns, ["fitted(M1) ~ M2", "fitted(M2) ~ M1"], _heading(r, "Cox test", models)
    )


@builtin(f"encomptest({_FORMALS})")
def encomptest(r: Evaluator, formula1: Value, formula2: Value, data: Value) -> RList:
    """An F test of each model against one that has the terms of both."""
    models = _rivals(r, formula1, formula2, data)
    both = error_sum(np.hstack([model.x for model in models]), models[0].y)
    outcomes = [nested_f(error_sum(model.x, model.y), both) for model in models]
    rows = [(both[1], -df[0], statistic, p_value) for statistic, df, p_value in outcomes]
    terms = [read_terms(model.frame.attr("terms")) for model in models]
    labels = " + ".join(dict.fromkeys(terms[0].labels + terms[1].labels))
    heading = _heading(r, "Encompassing test", models, f"\nModel E: {terms[0].names[0]} ~ {labels}")
    return anova_table(
        _columns(("Res.Df", "Df", "F", "Pr(>F)"), rows), ["M1 vs. ME", "M2 vs. ME"], heading
    )
