"""The power of t tests, of a comparison of two proportions, and of a one-way design."""

from __future__ import annotations

from math import nan, sqrt

import numpy as np

from rlite.estimation.distributions import pnf, pnorm, qf, qnorm
from rlite.estimation.elementwise import Elementwise
from rlite.estimation.probability import beta, noncentral


def _t_power(
    n: float, delta: float, sd: float, alpha: float, samples: float, tails: float, is_strict: bool
) -> float:
    """`is_strict` also counts a rejection in the wrong direction."""
    df = max(n - 1, 1e-7) * samples
    edge, ncp = beta.qt(alpha / tails, df, False), sqrt(n / samples) * delta / sd
    if edge != edge or ncp != ncp:
        return nan
    power = noncentral.pnt(edge, df, ncp, False)
    return power + noncentral.pnt(-edge, df, ncp) if is_strict and tails == 2 else power


t_power = Elementwise(_t_power, 900)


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
