"""The arithmetic of t, F and correlation tests, in the Python that kernels can share.

A `side` is one of the values of `SIDES`.
"""

from __future__ import annotations

from math import inf, log1p, nan, sqrt, tanh

from rlite.estimation.elementwise import Elementwise
from rlite.estimation.probability.beta import pf, pt, qf, qt
from rlite.estimation.probability.normal import qnorm

SIDES = {"two.sided": 0.0, "less": -1.0, "greater": 1.0}


def by_side(side: float, below: float, above: float) -> float:
    """The p-value from the chances of a statistic at most, and at least, the one seen."""
    return min(2 * min(below, above), 1.0) if side == 0 else below if side < 0 else above


def left_out(level: float, side: float, is_upper: bool) -> float:
    """The chance beyond one end of a confidence interval; zero for an end that is open."""
    if side == 0:
        return (1 - level) / 2
    return 1 - level if is_upper == (side < 0) else 0.0


def mean_error(n: float, variance: float, m: float, other: float, pools: bool) -> float:
    """The standard error of a mean of `n` or, with `m` more, of a difference of two means."""
    if m == 0:
        return sqrt(variance / n)
    if pools:
        return sqrt(((n - 1) * variance + (m - 1) * other) / (n + m - 2) * (1 / n + 1 / m))
    return sqrt(variance / n + other / m)


def mean_df(n: float, variance: float, m: float, other: float, pools: bool) -> float:
    """The degrees of freedom of `mean_error`; unless it pools, Satterthwaite's."""
    if m == 0 or pools:
        return n - 1 + max(m - 1, 0.0)
    first, second = variance / n, other / m
    share = first / (first + second) if first + second else nan
    return 1 / (share * share / (n - 1) + (1 - share) * (1 - share) / (m - 1))


def correlation_t(r: float, df: float) -> float:
    return sqrt(df) * r / sqrt(1 - r * r) if abs(r) < 1 else r * inf


def _t_chance(t: float, df: float, side: float) -> float:
    return pt(-abs(t) if side == 0 else -side * t, df) * (2 if side == 0 else 1)


def _t_margin(df: float, level: float, side: float, is_upper: bool) -> float:
    """How many standard errors a confidence limit is above the estimate."""
    return qt(left_out(level, side, is_upper), df, not is_upper)


def _f_chance(f: float, df1: float, df2: float, side: float) -> float:
    return by_side(side, pf(f, df1, df2), pf(f, df1, df2, False))


def _f_margin(df1: float, df2: float, level: float, side: float, is_upper: bool) -> float:
    """What a ratio of variances is divided by to give a confidence limit."""
    return qf(left_out(level, side, is_upper), df1, df2, is_upper)


def correlation_limit(r: float, df: float, level: float, side: float, is_upper: bool) -> float:
    """By Fisher's z."""
    margin = qnorm(left_out(level, side, is_upper), 0.0, 1.0, not is_upper) / sqrt(df - 1)
    if abs(margin) == inf:
        return tanh(margin)
    return tanh((log1p(r) - log1p(-r)) / 2 + margin) if abs(r) < 1 else r


t_chance, t_margin = Elementwise(_t_chance, 30), Elementwise(_t_margin, 200)
f_chance, f_margin = Elementwise(_f_chance, 60), Elementwise(_f_margin, 200)
