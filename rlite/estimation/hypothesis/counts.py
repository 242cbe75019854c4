"""Exact and large-sample tests of proportions and rates."""

from __future__ import annotations

import math
from bisect import bisect_left
from collections.abc import Callable
from functools import lru_cache

import numpy as np

from rlite.estimation.arrays import Floats
from rlite.estimation.distributions import dbinom, dpois, pbinom, ppois, qbeta, qgamma, qnorm
from rlite.estimation.hypothesis.outcome import (
    POSITIVE,
    TIE,
    Interval,
    Outcome,
    chi_squared_outcome,
    interval,
)


def _exact_p_value(
    x: int,
    mean: float,
    most: int,
    chance: Callable[[int], float],
    tail: Callable[[int, bool], float],
    alternative: str,
) -> float:
    """Two-sided, it adds the counts beyond the mean that are no more likely than x."""
    if alternative != "two.sided":
        return tail(x, True) if alternative == "less" else tail(x - 1, False)
    if x == mean:
        return 1.0
    limit = chance(x) + math.log(TIE)
    if x < mean:
        first = bisect_left(
            range(most + 1), True, math.ceil(mean), key=lambda k: chance(k) <= limit
        )
        return min(tail(x, True) + tail(first - 1, False), 1.0)
    past = bisect_left(range(math.floor(mean) + 1), True, key=lambda k: chance(k) > limit)
    return min(tail(past - 1, True) + tail(x - 1, False), 1.0)


@lru_cache(maxsize=1024)  # a simulation meets the same few counts again and again
def binomial_p_value(x: int, n: int, p: float, alternative: str) -> float:
    return _exact_p_value(
        x,
        n * p,
        n,
        lambda k: dbinom.of(float(k), float(n), p, True),
        lambda k, lower: pbinom.of(float(k), float(n), p, lower, False),
        alternative,
    )


@lru_cache(maxsize=1024)
def poisson_p_value(x: int, mean: float, alternative: str) -> float:
    return _exact_p_value(
        x,
        mean,
        int(3 * mean) + x + 10,
        lambda k: dpois.of(float(k), mean, True),
        lambda k, lower: ppois.of(float(k), mean, lower, False),
        alternative,
    )


@lru_cache(maxsize=1024)
def clopper_pearson(x: int, n: int, alternative: str, level: float) -> Interval:
    def bound(alpha: float, is_upper: bool) -> float:
        return float(qbeta(alpha, x + is_upper, n - x + 1 - is_upper, not is_upper, False))

    return interval(alternative, level, bound, (0.0, 1.0))


def poisson_interval(x: int, time: float, alternative: str, level: float) -> Interval:
    def bound(alpha: float, is_upper: bool) -> float:
        return float(np.divide(qgamma(alpha, x + is_upper, 1.0, not is_upper, False), time))

    return interval(alternative, level, bound, POSITIVE)


def wilson(x: float, n: float, correction: float, alternative: str, level: float) -> Interval:
    def bound(alpha: float, is_upper: bool) -> float:
        z = qnorm.of(alpha, 0.0, 1.0, not is_upper, False)
        p = (x + correction if is_upper else x - correction) / n
        if p >= 1 if is_upper else p <= 0:
            return float(is_upper)
        pull = z * z / (2 * n)
        return (p + pull + z * math.sqrt(p * (1 - p) / n + pull / (2 * n))) / (1 + 2 * pull)

    return interval(alternative, level, bound, (0.0, 1.0))


def difference_interval(
    shares: list[float], n: list[float], correction: float, alternative: str, level: float
) -> Interval:
    (first, second), (m, k) = shares, n
    error = math.sqrt(first * (1 - first) / m + second * (1 - second) / k)

    def bound(alpha: float, is_upper: bool) -> float:
        width = qnorm.of(alpha, 0.0, 1.0, False, False) * error + correction * (1 / m + 1 / k)
        return min(max(first - second + (width if is_upper else -width), -1.0), 1.0)

    return interval(alternative, level, bound, (-1.0, 1.0))


def proportion_misfit(
    x: list[float], n: list[float], chances: list[float], is_pooled: bool, corrects: bool
) -> tuple[float, float, float]:
    """Pearson's statistic, the correction for continuity in it, and the least expected count."""
    correction = 0.5 * (corrects and len(x) <= 2)
    if len(x) == 1:
        correction = min(correction, abs(x[0] - n[0] * chances[0]))
    elif is_pooled:
        correction = min(correction, abs(x[0] / n[0] - x[1] / n[1]) / (1 / n[0] + 1 / n[1]))
    statistic, fewest = 0.0, math.inf
    for hits, tries, p in zip(x, n, chances, strict=True):
        for seen, expected in ((hits, tries * p), (tries - hits, tries * (1 - p))):
            gap = abs(seen - expected) - correction
            statistic += gap * gap / expected if expected else math.nan
            fewest = min(fewest, expected)
    return statistic, correction, fewest


def proportion_trend(x: Floats, n: Floats, scores: Floats) -> Outcome:
    """Cochran and Armitage's test."""
    p, centred = x.sum() / n.sum(), scores - n @ scores / n.sum()
    return chi_squared_outcome((x @ centred) ** 2 / (p * (1 - p) * (n @ centred**2)), 1.0)
