"""The null distributions of rank correlations."""

from __future__ import annotations

import math
from functools import lru_cache

import numpy as np

from rlite.estimation.arrays import Floats
from rlite.estimation.distributions import pnorm, pt
from rlite.estimation.hypothesis.ranks import midranks
from rlite.estimation.probability.ranks import Table, check_work, distribution, table_of

_ENUMERATED_UP_TO = 9
_EDGEWORTH_UP_TO = 1290


@lru_cache(maxsize=8)
def concordant_pairs(n: int) -> Table:
    """The distribution of Kendall's count, without ties."""
    check_work(n**4 / 8)
    chances = np.ones(1)
    for k in range(2, n + 1):
        chances = np.convolve(chances, np.full(k, 1 / k))
    return table_of(chances)


def kendall_z(x: Floats, y: Floats, tau: float, is_corrected: bool) -> float:
    n, ties = len(x), (midranks(x)[1], midranks(y)[1])
    pairs, (x_pairs, y_pairs) = n * (n - 1), (float(t @ (t - 1)) for t in ties)
    score = tau * math.sqrt((pairs - x_pairs) * (pairs - y_pairs)) / 2
    variance = (pairs * (2 * n + 5) - sum(t * (t - 1) @ (2 * t + 5) for t in ties)) / 18
    variance += x_pairs * y_pairs / (2 * pairs)
    variance += np.prod([t * (t - 1) @ (t - 2) for t in ties]) / (9 * pairs * (n - 2))
    if is_corrected:
        score = np.sign(score) * (abs(score) - 1)
    return float(score / np.sqrt(variance))


@lru_cache(maxsize=_ENUMERATED_UP_TO)
def _squared_differences(n: int) -> Table:
    """The distribution of Spearman's S, built up over the sets of ranks already used."""
    size = (n**3 - n) // 3 + 1
    ways = np.zeros((2**n, size))
    ways[0, 0] = 1
    for used in range(1, 2**n):
        for rank in range(n):
            if used >> rank & 1:
                square = (used.bit_count() - 1 - rank) ** 2
                ways[used, square:] += ways[used ^ 1 << rank, : size - square]
    return table_of(ways[-1])


def _edgeworth_above(s: float, n: int, lower: bool) -> float:
    """The chance that S is at least s, or else below it, by Best and Roberts's AS 89."""
    b = 1 / n
    x = (6 * (s - 1) * b / (n * n - 1) - 1) * math.sqrt(n - 1)
    y = x * x
    high = 0.0879 + 0.0151 * b - y * (0.0072 - 0.0831 * b + y * b * (0.0131 - 4.6e-4 * y))
    middle = -0.0758 + b * (0.1033 + 0.3932 * b) - y * b * high
    term = x * b * (0.2274 + b * (0.2531 + 0.1745 * b) + y * middle) * math.exp(-y / 2)
    return min(max(pnorm.of(x, 0.0, 1.0, lower, False) + (-term if lower else term), 0.0), 1.0)


def spearman_tail(s: float, n: int, lower: bool, is_exact: bool, is_corrected: bool) -> float:
    """The chance of a sum of squared rank differences at most `s`, or else at least `s`."""
    if not is_exact or n > _EDGEWORTH_UP_TO:
        rho = np.float64(1 - s / ((n**3 - n) / 6 + is_corrected))
        return float(pt(rho / np.sqrt((1 - rho * rho) / (n - 2)), n - 2, lower=not lower))
    if n <= _ENUMERATED_UP_TO:
        return distribution(round(s) - (not lower), _squared_differences(n), lower)
    edge = round(s) + 2 * lower
    return _edgeworth_above(edge, n, lower) if 0 < edge <= (n**3 - n) / 3 else 1.0
