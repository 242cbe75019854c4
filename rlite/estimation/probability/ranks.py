"""The exact distributions of Wilcoxon's rank sum and signed rank statistics."""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import lru_cache

import numpy as np

from rlite.estimation.arrays import Floats
from rlite.estimation.errors import EstimationError
from rlite.estimation.probability.discrete import FUZZ, is_count, nearest
from rlite.estimation.probability.tails import (
    EPSILON,
    certain,
    plain_tail,
    scaled,
    tail,
    zero,
)

_MOST_ADDITIONS = 2e9


class Tabulated:
    """A distribution on 0, 1, 2 ... that is symmetric about its middle."""

    def __init__(self, chances: Floats) -> None:
        self.chances = chances
        self.below = chances.cumsum(dtype=np.longdouble).astype(np.float64)
        self.top = len(chances) - 1

    def density(self, x: float, logged: bool) -> float:
        if not is_count(x) or x > self.top + 0.5:
            return zero(logged)
        return scaled(self.chances.item(round(x)), logged)

    def distribution(self, q: float, lower: bool = True, logged: bool = False) -> float:
        if not 0 <= q + FUZZ < self.top:
            return certain(q + FUZZ >= 0, lower, logged)
        at = math.floor(q + FUZZ)
        is_low = at <= self.top / 2
        return tail(self.below.item(at if is_low else self.top - at - 1), is_low == lower, logged)

    def rounded_distribution(self, q: float, lower: bool, logged: bool) -> float:
        return self.distribution(nearest(q + FUZZ), lower, logged)

    def quantile(self, p: float, lower: bool = True, logged: bool = False) -> float:
        below = plain_tail(min(p, 1.0), lower, logged)
        if not (p <= 0 if logged else 0 <= p <= 1):
            return math.nan
        if below <= 0.5:
            return float(self.below.searchsorted(below * (1 - 64 * EPSILON)))
        above = plain_tail(p, not lower, logged)
        slack = 64 * EPSILON * above + (EPSILON if lower and above else 0)
        return float(self.top - self.below.searchsorted(above + slack, "right"))


def check_work(additions: float) -> None:
    if additions > _MOST_ADDITIONS:
        raise EstimationError("the samples are too large for the exact distribution")


@lru_cache(maxsize=16)
def signed_rank(n: int) -> Tabulated:
    check_work(n**3 / 6)
    chances = np.zeros(n * (n + 1) // 2 + 1)
    chances[0] = 1
    for rank in range(1, n + 1):
        reached = chances[: rank * (rank + 1) // 2 + 1]
        reached[rank:] += reached[:-rank]
        reached /= 2
    return Tabulated(chances)


@lru_cache(maxsize=16)
def rank_sum(m: int, n: int) -> Tabulated:
    """The coefficients of a Gaussian binomial, in whole numbers as the recurrence subtracts."""
    m, n = min(m, n), max(m, n)
    check_work(20 * m * m * n)
    half, total = m * n // 2 + 1, math.comb(m + n, m)
    counts = np.zeros(half + m, dtype=np.int64 if total < 2**53 else object)
    counts[0] = 1
    for k in range(1, m + 1):
        counts[n + k :] = counts[n + k :] - counts[: -(n + k)]
        rows = counts[: -(-half // k) * k].reshape(-1, k)
        rows[:] = rows.cumsum(axis=0)
    chances = (counts[:half] / total).astype(np.float64)
    return Tabulated(np.concatenate((chances, chances[: m * n + 1 - half][::-1])))


def tabulated(table: Callable[..., Tabulated], *sizes: float) -> Tabulated | None:
    """The distribution for these sample sizes, unless they are invalid."""
    if not all(0.5 < size < math.inf for size in sizes):
        return None
    return table(*[int(nearest(size)) for size in sizes])
