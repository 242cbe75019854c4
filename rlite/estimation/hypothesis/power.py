"""The power of t tests, of a comparison of two proportions, and of a one-way design."""

from __future__ import annotations

import numpy as np

from rlite.estimation.distributions import pnf, pnorm, pnt, qf, qnorm, qt


def t_power(
    n: float, delta: float, sd: float, alpha: float, samples: int, tails: int, is_strict: bool
) -> float:
    """`is_strict` also counts a rejection in the wrong direction."""
    df = np.maximum(n - 1, 1e-7) * samples
    edge, ncp = qt(alpha / tails, df, False, False), np.sqrt(n / samples) * delta / sd
    power = pnt(edge, df, ncp, False, False)
    return power + pnt(-edge, df, ncp) if is_strict and tails == 2 else power


def proportion_power(
    n: float, p1: float, p2: float, alpha: float, tails: int, is_strict: bool
) -> float:
    pooled = (p1 + p2) / 2
    edge = qnorm(alpha / tails, lower=False) * np.sqrt(2 * pooled * (1 - pooled))
    gap, sd = np.sqrt(n) * abs(p1 - p2), np.sqrt(p1 * (1 - p1) + p2 * (1 - p2))
    power = pnorm((gap - edge) / sd)
    return power + pnorm((-gap - edge) / sd) if is_strict and tails == 2 else power


def one_way_power(groups: float, n: float, between: float, within: float, alpha: float) -> float:
    df1, df2 = groups - 1, (n - 1) * groups
    edge = qf(alpha, df1, df2, lower=False)
    return pnf(edge, df1, df2, np.divide(df1 * n * between, within), lower=False)
