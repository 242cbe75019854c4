"""Tests of a linear model's assumptions: constant variance, independence and linearity."""

from __future__ import annotations

import math
from typing import Any, NamedTuple

import numpy as np

from rlite.estimation.distributions import pf
from rlite.estimation.hypothesis import regression
from rlite.estimation.hypothesis.outcome import Outcome, chi_squared_outcome, sided, t_p_value
from rlite.estimation.hypothesis.regression import error_sum, nested_f, regress
from rlite.estimation.random.variates import batch_sizes
from rlite.formula.design import Design
from rlite.formula.fits import LinearFit
from rlite.formula.frame import model_frame, model_offset, model_response
from rlite.formula.inference import case_order, frame_beside
from rlite.formula.matrices import as_columns
from rlite.library.api import (
    Choice,
    Count,
    Doubles,
    Evaluator,
    Lazy,
    Promise,
    RError,
    Value,
    builtin,
    method,
    not_supported,
    warn,
)
from rlite.library.stats.htest import all_named, htest, named, with_parts
from rlite.runtime.attributes import inherits, is_numeric
from rlite.runtime.build import class_attr, doubles, matrix, numbered
from rlite.runtime.coerce import as_doubles
from rlite.runtime.frames import row_count
from rlite.runtime.seed import random_stream
from rlite.runtime.values import NA_REAL, Array, RList, length
from rlite.syntax.deparse import deparse

_ALTERNATIVE = 'alternative = c("greater", "two.sided", "less")'
_EXACT_BELOW = 100


class Model(NamedTuple):
    x: Array
    y: Array
    weights: Array | None
    frame: RList
    design: Design


def read_model(r: Evaluator, formula: Value, data: Value) -> Model:
    if inherits(formula, "formula"):
        frame, weights = model_frame(r, formula, data), None
        design = Design(frame.attr("terms"), frame)
    else:
        fit = LinearFit(formula)
        frame, design, weights = fit.frame, fit.design, None if fit.is_glm else fit.weights
    if not row_count(frame) or len(y := as_doubles(model_response(frame))) != row_count(frame):
        raise RError("the model must have one response, and at least one case")
    if not design.shape[1]:
        raise RError("the model has no coefficients")
    offset = model_offset(frame)
    return Model(design.array(), y if offset is None else y - offset, weights, frame, design)


def _ordered(
    r: Evaluator, formula: Promise, order_by: Value, data: Value, takes_unweighted: bool = True
) -> Model:
    model = read_model(r, formula.force(), data)
    if model.weights is not None and np.ptp(model.weights):
        if not takes_unweighted:
            raise RError("weighted regressions are not supported")
        warn("as in lmtest, the test is of the model fitted without its weights")
    if order_by is None:
        return model
    order = case_order(r, order_by, data, len(model.y))
    return model._replace(x=model.x[order], y=model.y[order])


def _result(outcome: Outcome, statistic: str, title: str, formula: Promise, **more: Any) -> RList:
    names = ((), ("df",), ("df1", "df2"))[len(outcome.df)]
    parts: dict[str, Any] = {"parameter": all_named(names, outcome.df)} if names else {}
    parts |= {"method": title, **more, "p_value": more.get("p_value", outcome.p_value)}
    name = deparse(formula.expr)
    return htest(statistic=named(statistic, float(outcome.statistic)), **parts, data_name=name)


@builtin("bptest(formula, varformula = NULL, studentize = TRUE, data = list(), weights = NULL)")
def bptest(
    r: Evaluator,
    formula: Lazy,
    varformula: Value,
    studentize: bool,
    data: Value,
    weights: Doubles | None,
) -> RList:
    """The Breusch-Pagan test that the error variance does not depend on the predictors.

    `varformula` names other variables for it to depend on.
    """
    fit = formula.force()
    model = read_model(r, fit, data)
    z, weights = model.x, model.weights if weights is None else weights
    if varformula is not None:
        own = data if length(data) else None
        frame = (
            frame_beside(r, fit, varformula, own)
            if isinstance(fit, RList)
            else model_frame(r, varformula, data)
        )
        z = Design(frame.attr("terms"), frame).array()
    if len(z) != len(model.y) or (weights is not None and len(weights) != len(z)):
        raise RError("the variables of the model and of the variance must have the same cases")
    if z.shape[1] < 2:
        raise RError(
            "the auxiliary variance regression requires at least an intercept and a regressor"
        )
    used = slice(None) if weights is None else weights > 0
    weights = None if weights is None else weights[used]
    residuals = regress(model.x[used], model.y[used], weights)[1]
    outcome = regression.breusch_pagan(residuals, z[used], studentize, weights)
    title = "studentized Breusch-Pagan test" if studentize else "Breusch-Pagan test"
    return _result(outcome, "BP", title, formula, p_value=named("BP", outcome.p_value))


@builtin(
    f"dwtest(formula, order.by = NULL, {_ALTERNATIVE}, iterations = 15, exact = NULL, tol = 1e-10,"
    " data = list())",
    ignore=("iterations", "tol"),
)
def dwtest(
    r: Evaluator,
    formula: Lazy,
    order_by: Value,
    alternative: Choice,
    exact: bool | None,
    data: Value,
) -> RList:
    """The Durbin-Watson test that successive errors are uncorrelated; exact below 100 cases."""
    x, y, *_ = _ordered(r, formula, order_by, data, takes_unweighted=False)
    solution, residuals = regress(x, y)
    if len(y) - solution.rank < 2:
        raise RError("not enough observations for computing a p value")
    statistic = float(regression.durbin_watson(residuals))
    is_exact = len(y) < _EXACT_BELOW if exact is None else exact
    below, above = regression.durbin_watson_tails(statistic, x, is_exact)
    relation = "not" if alternative == "two.sided" else f"{alternative} than"
    outcome = Outcome(statistic, (), sided(alternative, above, below))
    claim = f"true autocorrelation is {relation} 0"
    return _result(outcome, "DW", "Durbin-Watson test", formula, alternative=claim)


@builtin(
    'bgtest(formula, order = 1, order.by = NULL, type = c("Chisq", "F"), data = list(), fill = 0)'
)
def bgtest(
    r: Evaluator,
    formula: Lazy,
    order: Count,
    order_by: Value,
    type: Choice,
    data: Value,
    fill: float,
) -> RList:
    """The Breusch-Godfrey test that the errors have no autocorrelation up to lag `order`."""
    model = _ordered(r, formula, order_by, data)
    if not 0 < order < len(model.y):
        raise RError("'order' must be positive, and less than the number of observations")
    first, residuals = regress(model.x, model.y)
    padded, start = np.concatenate((np.full(order, fill), residuals)), order * math.isnan(fill)
    lags = [padded[order - lag : -lag] for lag in range(1, order + 1)]
    z, residuals = np.column_stack((model.x, *lags))[start:], residuals[start:]
    solution, left = regress(z, residuals)
    total, rss, df = float(residuals @ residuals), float(left @ left), len(z) - first.rank - order
    if type == "F":
        outcome = nested_f((total, df + order), (rss, df))
    else:
        outcome = chi_squared_outcome(len(z) * (1 - np.divide(rss, total)), order)
    title = f"Breusch-Godfrey test for serial correlation of order up to {order}"
    names = [*model.design.names, *numbered(order, "lag(resid)_")]
    kept = [names[place] for place in solution.pivot[: solution.rank]]
    return with_parts(
        _result(outcome, "LM test", title, formula),
        coefficients=doubles(solution.coefficients[solution.pivot[: solution.rank]], kept),
        vcov=matrix(solution.inverse @ solution.inverse.T * rss / np.float64(df), kept, kept),
    ).with_attrs({"class": class_attr(("bgtest", "htest"))})


@method("vcov.bgtest(object, ...)")
def vcov_bgtest(object: RList) -> Any:
    """The covariance of the coefficients in the test's auxiliary regression."""
    return object["vcov"]


@method("df.residual.bgtest(object, ...)")
def df_residual_bgtest(object: RList) -> Value:
    """The residual degrees of freedom of the test's auxiliary regression, in its F form."""
    return as_doubles(object["parameter"]).item(1) if len(object["parameter"]) > 1 else None


@builtin(
    f"gqtest(formula, point = 0.5, fraction = 0, {_ALTERNATIVE}, order.by = NULL, data = list())"
)
def gqtest(
    r: Evaluator,
    formula: Lazy,
    point: float,
    fraction: float,
    alternative: Choice,
    order_by: Value,
    data: Value,
) -> RList:
    """The Goldfeld-Quandt test that the error variance is the same before and after `point`."""
    x, y, *_ = _ordered(r, formula, order_by, data)
    n, k = x.shape
    if point > 1:
        half = (math.floor(fraction * n) if fraction < 1 else fraction) / 2
        end, start = int(point) - math.ceil(half), int(point) + math.ceil(half + 0.01) - 1
    else:
        half = (fraction if fraction < 1 else fraction / n) / 2
        end, start = math.floor((point - half) * n), math.ceil((point + half) * n + 0.01) - 1
    if end < k or start > n - k:
        raise RError("inadmissable breakpoint/too many central observations omitted")
    df1, df2 = n - start - k, end - k
    statistic = np.divide(
        error_sum(x[start:], y[start:])[0] * df2, error_sum(x[:end], y[:end])[0] * df1
    )
    p_value = sided(alternative, *(pf(statistic, df1, df2, lower) for lower in (True, False)))
    change = {"greater": "increases", "less": "decreases"}.get(alternative, "changes")
    outcome = Outcome(statistic, (float(df1), float(df2)), p_value)
    claim = f"variance {change} from segment 1 to 2"
    return _result(outcome, "GQ", "Goldfeld-Quandt test", formula, alternative=claim)


def _numeric_regressors(model: Model) -> Array:
    columns = [as_columns(column) for column in model.frame.data[1:] if is_numeric(column)]
    if not columns:
        raise RError("the model has no numeric regressors")
    return np.hstack(columns)


@builtin(
    'resettest(formula, power = 2:3, type = c("fitted", "regressor", "princomp"), data = list(),'
    " vcov = NULL, ...)",
    aliases=("reset",),
)
def resettest(r: Evaluator, formula: Lazy, power: Doubles, type: Choice, data: Value) -> RList:
    """Ramsey's test of whether powers of the fitted values, or of the regressors, improve a fit."""
    model = _ordered(r, formula, None, data)
    if type == "fitted":
        base = (model.y - regress(model.x, model.y)[1])[:, None]
    else:
        base = _numeric_regressors(model)
    if type == "princomp":
        base = base @ np.linalg.svd(base - base.mean(axis=0), full_matrices=False)[2][:1].T
    wider = np.hstack((model.x, *(base**each for each in power)))
    (before, df), (after, left) = error_sum(model.x, model.y), error_sum(wider, model.y)
    after = after if left < df else before  # not even by round-off do aliased powers gain
    # As in R, every column takes a degree of freedom, aliased or not.
    rows = len(wider)
    outcome = nested_f((before, rows - model.x.shape[1]), (after, rows - wider.shape[1]))
    return _result(outcome, "RESET", "RESET test", formula)


@builtin("raintest(formula, fraction = 0.5, order.by = NULL, center = NULL, data = list())")
def raintest(
    r: Evaluator, formula: Lazy, fraction: float, order_by: Value, center: float | None, data: Value
) -> RList:
    """Utts's rainbow test of whether a line fits all the cases as well as the middle ones."""
    if order_by == "mahalanobis":
        raise not_supported('order.by = "mahalanobis"')
    x, y, *_ = _ordered(r, formula, order_by, data)
    n, middle = len(y), 0.5 if center is None else center / len(y) if center > 1 else center
    start = math.ceil((n - 1) * (middle - fraction / 2))
    inner = slice(start, start + math.floor(fraction * n))
    if start < 0 or inner.stop > n or inner.stop - start <= x.shape[1]:
        raise RError("not enough observations in subset")
    outcome = nested_f(error_sum(x, y), error_sum(x[inner], y[inner]))
    return _result(outcome, "Rain", "Rainbow test", formula)


@builtin("harvtest(formula, order.by = NULL, data = list())")
def harvtest(r: Evaluator, formula: Lazy, order_by: Value, data: Value) -> RList:
    """The Harvey-Collier test of linearity: whether the recursive residuals have mean zero."""
    residuals = regression.recursive_residuals(*_ordered(r, formula, order_by, data)[:2])
    df = len(residuals) - 1.0
    if df < 1:
        raise RError("not enough observations")
    t = abs(residuals.mean()) / residuals.std(ddof=1) * math.sqrt(len(residuals))
    if t != t:
        warn("the first cases do not determine the coefficients")
        t = NA_REAL
    outcome = Outcome(t, (df,), t_p_value(t, df, "two.sided"))
    return _result(
        outcome, "HC", "Harvey-Collier test", formula, p_value=named("HC", outcome.p_value)
    )


@builtin(
    "hmctest(formula, point = 0.5, order.by = NULL, simulate.p = TRUE, nsim = 1000, plot = FALSE,"
    " data = list())"
)
def hmctest(
    r: Evaluator,
    formula: Lazy,
    point: float,
    order_by: Value,
    simulate_p: bool,
    nsim: Count,
    data: Value,
) -> RList:
    """The Harrison-McCabe test of constant variance, by the share of the errors before `point`."""
    x, y, *_ = _ordered(r, formula, order_by, data)
    n, end = len(y), int(point * len(y) if point < 1 else point)
    if not x.shape[1] <= end <= n - x.shape[1]:
        raise RError("inadmissable breakpoint")
    squares = regress(x, y)[1] ** 2
    statistic, smaller = squares[:end].sum() / squares.sum(), 0
    for count in batch_sizes(nsim if simulate_p else 0, n):
        errors = random_stream(r).normals(count * n).reshape(count, n)
        squares = (errors - errors.mean(axis=1, keepdims=True)) ** 2
        smaller += int(
            np.count_nonzero(squares[:, :end].sum(axis=1) / squares.sum(axis=1) <= statistic)
        )
    outcome = Outcome(statistic, (), smaller / nsim if simulate_p and nsim else NA_REAL)
    return _result(outcome, "HMC", "Harrison-McCabe test", formula)
