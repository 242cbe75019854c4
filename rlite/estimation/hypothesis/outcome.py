"""What a test finds, and the p-values and intervals that follow from an alternative."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import NamedTuple

from rlite.estimation.distributions import pchisq, pf, pnorm, pt

Interval = tuple[float, float]
WHOLE_LINE = (-math.inf, math.inf)
POSITIVE = (0.0, math.inf)
TIE = 1 + 1e-7  # chances within this ratio count as equal


class Outcome(NamedTuple):
    statistic: float
    df: tuple[float, ...]
    p_value: float


def chi_squared_outcome(statistic: float, df: float) -> Outcome:
    return Outcome(statistic, (df,), pchisq.of(float(statistic), float(df), False, False))


def f_outcome(statistic: float, df1: float, df2: float) -> Outcome:
    p_value = pf.of(float(statistic), float(df1), float(df2), False, False)
    return Outcome(statistic, (df1, df2), p_value)


def sided(alternative: str, below: float, above: float) -> float:
    """The p-value from the chances of a statistic at most, and at least, the one seen."""
    if alternative == "two.sided":
        return min(2 * min(below, above), 1.0)
    return below if alternative == "less" else above


def _oriented(statistic: float, alternative: str) -> tuple[float, int]:
    if alternative == "two.sided":
        return -abs(statistic), 2
    return statistic if alternative == "less" else -statistic, 1


def normal_p_value(z: float, alternative: str) -> float:
    at, tails = _oriented(z, alternative)
    return tails * pnorm.of(float(at), 0.0, 1.0, True, False)


def t_p_value(t: float, df: float, alternative: str) -> float:
    at, tails = _oriented(t, alternative)
    return tails * pt.of(float(at), float(df), True, False)


def interval(
    alternative: str,
    level: float,
    bound: Callable[[float, bool], float],
    limits: Interval = WHOLE_LINE,
) -> Interval:
    """`bound(alpha, is_upper)` is the confidence limit that leaves out `alpha` on its side."""
    alpha = (1 - level) / (2 if alternative == "two.sided" else 1)
    return (
        limits[0] if alternative == "less" else bound(alpha, False),
        limits[1] if alternative == "greater" else bound(alpha, True),
    )
