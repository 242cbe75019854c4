"""Estimates of the shape of negative binomial counts whose means are given."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from rlite.estimation.families import negative_binomial_errors, tally
from rlite.library.api import (
    Doubles,
    Evaluator,
    Missing,
    RError,
    Value,
    builtin,
    warn,
)
from rlite.library.stats.scalars import number
from rlite.runtime.build import doubles
from rlite.runtime.coerce import as_doubles
from rlite.runtime.values import Array, Double, RList

_MOST_SUMMED = 100_000
_EPS = ".Machine$double.eps^0.25"


def likeliest_shape(
    r: Evaluator,
    y: Array,
    mu: Array,
    weights: Array,
    limit: int,
    eps: float,
    n: float | None = None,
) -> Double:
    """The maximum-likelihood shape for given means, by Newton's method from a moment estimate."""
    counts, totals = tally(y, weights)

    def rise(function: str, theta: float) -> float:
        if not (counts % 1).any() and counts.min() >= 0 and counts.max() <= _MOST_SUMMED:
            steps = 1 / (theta + np.arange(counts.max()))  # each function's recurrence
            sums = np.append(0, steps if function == "digamma" else -(steps**2)).cumsum()
            return float(totals @ sums[counts.astype(np.intp)])
        values = as_doubles(r.call(function, np.append(theta + counts, theta)))
        return float(totals @ (values[:-1] - values[-1]))

    theta: Any = (weights.sum() if n is None else n) / (weights @ (y / mu - 1) ** 2)
    step = 1.0
    information = math.nan
    note = None
    for _ in range(limit - 1):
        if not abs(step) > eps:
            break
        theta = abs(theta)
        score = rise("digamma", theta) + weights @ ((mu - y) / (mu + theta) - np.log1p(mu / theta))
        curvature = 2 / (mu + theta) - 1 / theta - (y + theta) / (mu + theta) ** 2
        information = weights @ curvature - rise("trigamma", theta)
        step = score / information
        theta += step
    else:
        note = "iteration limit reached"
        warn(note)
    if not np.isfinite(theta):
        raise RError("the shape cannot be estimated from these counts")
    if theta < 0:
        theta = 0.0
        note = "estimate truncated at zero"
        warn(note)
    return doubles([theta]).with_attrs({"warn": note, "SE": float(np.sqrt(1 / information))})


@builtin(
    f"theta.ml(y, mu, n = sum(weights), weights, limit = 10, eps = {_EPS}, trace = FALSE)",
)
def theta_ml(
    r: Evaluator,
    y: Value,
    mu: Doubles | None,
    n: float | Missing,
    weights: Doubles | None,
    limit: int,
    eps: float,
) -> Value:
    """The maximum-likelihood shape of negative binomial counts with given means."""
    if isinstance(y, RList):
        mu, y = as_doubles(y["fitted.values"]), y["y"]
    if mu is None:
        raise RError('argument "mu" is missing, with no default')
    counts = as_doubles(y)
    given = np.ones(len(counts)) if weights is None else weights
    cases = None if isinstance(n, Missing) else n
    return likeliest_shape(r, counts, np.resize(mu, len(counts)), given, limit, eps, cases)


def _declare_matching_estimator(name: str, statistic: str, limit: int) -> None:
    @builtin(f"{name}(y, mu, dfr, weights, limit = {limit}, eps = {_EPS})")
    def theta_by_matching(
        y: Value,
        mu: Doubles | None,
        dfr: float | None,
        weights: Doubles | None,
        limit: int,
        eps: float,
    ) -> float:
        """The negative binomial shape that makes a fit statistic equal its degrees of freedom."""
        if isinstance(y, RList):
            mu, dfr, y = as_doubles(y["fitted.values"]), number(y["df.residual"]), y["y"]
        if mu is None or dfr is None:
            raise RError("'mu' and 'dfr' are needed unless 'y' is a fit")
        counts = as_doubles(y)
        mu, weights = (
            np.resize(each, len(counts)) for each in (mu, 1.0 if weights is None else weights)
        )
        theta = weights.sum() / (weights @ (counts / mu - 1) ** 2)
        for _ in range(limit - 1):
            theta = abs(theta)
            value, slope = _fit_statistic(statistic, counts, mu, weights, theta)
            step = (value - dfr) / slope
            theta -= step
            if not abs(step) > eps:
                break
        if theta < 0:
            warn("estimate truncated at zero")
        return max(theta, 0.0)


def _fit_statistic(kind: str, y: Array, mu: Array, weights: Array, theta: float) -> tuple[Any, Any]:
    """The deviance or Pearson's statistic, and its derivative by the shape."""
    if kind == "pearson":
        squares = weights * (y - mu) ** 2
        return squares @ (1 / (mu + mu**2 / theta)), squares @ (mu + theta) ** -2
    ratios = (y + theta) / (mu + theta)
    deviance = negative_binomial_errors(theta).dev_resids(y, mu, weights).sum()
    return deviance, 2 * weights @ (ratios - 1 - np.log(ratios))


_declare_matching_estimator("theta.md", "deviance", 20)
_declare_matching_estimator("theta.mm", "pearson", 10)
