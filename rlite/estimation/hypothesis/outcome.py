"""What a test finds, and the p-values and intervals that follow from an alternative."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import NamedTuple

from rlite.estimation.distributions import pchisq, pf, pnorm
from rlite.estimation.hypothesis.pivots import SIDES, by_side, left_out, t_chance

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
    return by_side(SIDES[alternative], below, above)


def normal_p_value(z: float, alternative: str) -> float:
    side = SIDES[alternative]
    chance = pnorm.of(float(-side * z if side else -abs(z)), 0.0, 1.0, True, False)
    return chance if side else 2 * chance


def t_p_value(t: float, df: float, alternative: str) -> float:
    return t_chance.of(float(t), float(df), SIDES[alternative])


def interval(
    alternative: str,
    level: float,
    bound: Callable[[float, bool], float],
    limits: Interval = WHOLE_LINE,
) -> Interval:
    """`bound(alpha, is_upper)` is the confidence limit that leaves out `alpha` on its side."""
    alpha = left_out(level, SIDES[alternative], alternative == "less")
    return (
        limits[0] if alternative == "less" else bound(alpha, False),
        limits[1] if alternative == "greater" else bound(alpha, True),
    )
