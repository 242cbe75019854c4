"""Tests of association between two variables, and along one time series."""

from __future__ import annotations

import math
from functools import partial
from typing import Any

from rlite.estimation.arrays import distinct
from rlite.estimation.hypothesis import correlation, pivots, serial
from rlite.estimation.hypothesis.outcome import normal_p_value, sided, t_p_value
from rlite.estimation.hypothesis.pivots import SIDES
from rlite.estimation.hypothesis.wilcoxon import exact_p_value
from rlite.library.api import Choice, Count, Evaluator, Lazy, RError, Value, builtin, method, warn
from rlite.library.stats import samples
from rlite.library.stats.data_names import data_name
from rlite.library.stats.htest import (
    ALTERNATIVE,
    confidence,
    confidence_level,
    htest,
    named,
    outcome_parts,
)
from rlite.library.stats.scalars import number
from rlite.runtime.attributes import dim_of
from rlite.runtime.frames import is_frame
from rlite.runtime.values import NA_REAL, Array, Double, RList, length

# The names of the estimate, of its true value, and of the test.
_TITLES = {
    "pearson": ("cor", "correlation", "Pearson's product-moment correlation"),
    "kendall": ("tau", "tau", "Kendall's rank correlation tau"),
    "spearman": ("rho", "rho", "Spearman's rank correlation rho"),
}
_EXACT_KENDALL_BELOW = 50

samples.formula_test(__name__, "cor.test", samples.by_columns)


def _pearson(estimate: float, n: int, alternative: str) -> dict[str, Any]:
    t = pivots.correlation_t(estimate, n - 2)
    p_value = t_p_value(t, n - 2, alternative)
    return {"statistic": named("t", t), "parameter": named("df", n - 2), "p_value": p_value}


def _fisher_interval(estimate: float, n: int, alternative: str, level: float) -> Value:
    limit = partial(pivots.correlation_limit, estimate, n - 2, level, pivots.SIDES[alternative])
    return confidence(lambda: (limit(False), limit(True)), level)


def _by_ranks(
    x: Array, y: Array, estimate: float, kind: str, side: str, exact: bool | None, corrects: bool
) -> dict[str, Any]:
    n, name = len(x), "S" if kind == "spearman" else "T"
    exact = kind == "spearman" or n < _EXACT_KENDALL_BELOW if exact is None else exact
    if exact and estimate == estimate and min(len(distinct(x)), len(distinct(y))) < n:
        warn("Cannot compute exact p-value with ties")
        exact = False
    if estimate != estimate:
        statistic = p_value = NA_REAL
    elif kind == "spearman":
        statistic = (n**3 - n) * (1 - estimate) / 6
        tails = (
            correlation.spearman_tail(statistic, n, low, exact, corrects) for low in (False, True)
        )
        p_value = sided(side, *tails)
    elif exact:
        statistic = float(round((estimate + 1) * n * (n - 1) / 4))
        p_value = exact_p_value(statistic, correlation.concordant_pairs(n), SIDES[side])
    else:
        name, statistic = "z", correlation.kendall_z(x, y, estimate, corrects)
        p_value = normal_p_value(statistic, side)
    return {"statistic": named(name, statistic), "parameter": None, "p_value": p_value}


@method(
    f'cor.test.default(x, y, {ALTERNATIVE}, method = c("pearson", "kendall", "spearman"),'
    " exact = NULL, conf.level = 0.95, continuity = FALSE, ...)"
)
def cor_test(
    r: Evaluator,
    x: Lazy,
    y: Lazy,
    alternative: Choice,
    method: Choice,
    exact: bool | None,
    conf_level: Value,
    continuity: bool,
) -> RList:
    """The test that Pearson's, Kendall's or Spearman's correlation of two variables is zero."""
    if length(x.force()) != length(y.force()):
        raise RError("'x' and 'y' must have the same length")
    first, second = samples.complete_pairs(
        samples.strictly_numbers(x.force(), "'x' must be a numeric vector"),
        samples.strictly_numbers(y.force(), "'y' must be a numeric vector"),
    )
    n, extra = len(first), {}
    if n < (3 if method == "pearson" else 2):
        raise RError("not enough finite observations")
    options = {} if method == "pearson" else {"method": method}
    estimate = number(r.call("cor", Double(first), Double(second), **options))
    if method != "pearson":
        parts = _by_ranks(first, second, estimate, method, alternative, exact, continuity)
    else:
        parts = _pearson(estimate, n, alternative)
        if n > 3:
            extra["conf_int"] = _fisher_interval(
                estimate, n, alternative, confidence_level(conf_level)
            )
    name, quantity, title = _TITLES[method]
    return htest(
        **parts,
        estimate=named(name, estimate),
        null_value=named(quantity, 0.0),
        alternative=alternative,
        method=title,
        data_name=data_name(x, y),
        **extra,
    )


def _one_series(x: Value) -> Array:
    if (length(x) if is_frame(x) else math.prod((dim_of(x) or ())[1:])) > 1:
        raise RError("x is not a vector or univariate time series")
    if not len(values := samples.numbers(x)):
        raise RError("'ts' object must have one or more observations")
    return values


@builtin('Box.test(x, lag = 1, type = c("Box-Pierce", "Ljung-Box"), fitdf = 0)')
def box_test(x: Lazy, lag: Count, type: Choice, fitdf: float) -> RList:
    """The test that a series has no autocorrelation up to `lag`.

    For residuals, `fitdf` is the number of ARMA coefficients that were fitted.
    """
    outcome = serial.portmanteau(_one_series(x.force()), lag, fitdf, type == "Ljung-Box")
    return htest(
        **outcome_parts(outcome, "X-squared"),
        method="Box-Ljung test" if type == "Ljung-Box" else "Box-Pierce test",
        data_name=data_name(x),
    )


@builtin("PP.test(x, lshort = TRUE)")
def pp_test(x: Lazy, lshort: bool) -> RList:
    """The Phillips-Perron test of a unit root in a series, against stationarity about a trend."""
    outcome = serial.phillips_perron(_one_series(x.force()), lshort)
    return htest(
        **outcome_parts(outcome, "Dickey-Fuller", "Truncation lag parameter"),
        method="Phillips-Perron Unit Root Test",
        data_name=data_name(x),
    )
