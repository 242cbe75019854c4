"""The exact distributions of Wilcoxon's rank sum and signed rank statistics.

A `Table` is of a distribution on 0, 1, 2 ... that is symmetric about its middle. It holds the
chance of each value, and then their running totals.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import lru_cache
from typing import Any, TypeAlias

import numpy as np

from rlite.estimation.arrays import Floats
from rlite.estimation.errors import EstimationError
from rlite.estimation.kernels import kernel
from rlite.estimation.probability.discrete import FUZZ, is_count, nearest
from rlite.estimation.probability.tails import (
    EPSILON,
    LOG_2,
    certain,
    plain_tail,
    scaled,
    tail,
    zero,
)

Table: TypeAlias = Floats

_MOST_ADDITIONS = 2e9
_FEW_RANKS = 9
MOST_PAIRS = 2500  # up to here, counting rank sums in floats loses only the last digit


def density(x: float, table: Table, logged: bool) -> float:
    if not is_count(x) or x > len(table) // 2 - 0.5:
        return zero(logged)
    return scaled(float(table[int(x + 0.5)]), logged)


def distribution(q: float, table: Table, lower: bool = True, logged: bool = False) -> float:
    top = len(table) // 2 - 1
    if not 0 <= q + FUZZ < top:
        return certain(q + FUZZ >= 0, lower, logged)
    at = int(q + FUZZ)
    is_low = at <= top / 2
    return tail(float(table[top + 1 + at if is_low else 2 * top - at]), is_low == lower, logged)


def rounded_distribution(q: float, table: Table, lower: bool, logged: bool) -> float:
    return distribution(nearest(q + FUZZ), table, lower, logged)


def _totals_below(table: Table, chance: float, takes_equal: bool) -> int:
    size = len(table) // 2
    low, high = size, 2 * size
    while low < high:
        middle = (low + high) >> 1
        if table[middle] < chance or (takes_equal and table[middle] == chance):
            low = middle + 1
        else:
            high = middle
    return low - size


def quantile(p: float, table: Table, lower: bool = True, logged: bool = False) -> float:
    if not (p <= 0 if logged else 0 <= p <= 1):
        return math.nan
    below, above = plain_tail(p, lower, logged), plain_tail(p, not lower, logged)
    if below <= 0.5:
        return float(_totals_below(table, below * (1 - 64 * EPSILON), False))
    slack = 64 * EPSILON * above + (EPSILON if lower and above > 0 else 0.0)
    return float(len(table) // 2 - 1 - _totals_below(table, above + slack, True))


def _complete(table: Any) -> None:
    """From counts in the lower half, fill in the chances and their compensated totals."""
    size = len(table) // 2
    for at in range(size // 2):
        table[size - 1 - at] = table[at]
    total = lost = 0.0
    for at in range(size):
        before, total = total, total + table[at]
        lost += min(before, table[at]) - (total - max(before, table[at]))
        table[size + at] = total + lost
    for at in range(2 * size):
        table[at] /= total + lost


def table_of(ways: Any) -> Table:
    """From numbers that are in proportion to the chances."""
    _complete((table := np.concatenate((ways, ways))).data)
    return table


def check_work(additions: float) -> None:
    if additions > _MOST_ADDITIONS:
        raise EstimationError("the samples are too large for the exact distribution")


@kernel(lambda table, n: n * len(table) / 16)
def fill_signed_rank(table: Table, n: int) -> None:
    half = len(table) // 4 + 1
    for at in range(half):
        table[at] = float(at == 0)
    for rank in range(1, n + 1):
        for at in range(min(rank * (rank + 1) // 2, half - 1), -1, -1):
            table[at] = (table[at] + (table[at - rank] if at >= rank else 0.0)) / 2
    _complete(table)
    # So few chances can lie halfway between printed values, and this decides those as R does.
    for at in range(len(table) if n <= _FEW_RANKS else 0):
        table[at] *= math.exp(-n * LOG_2) * 2.0**n


@lru_cache(maxsize=16)
def signed_rank(n: int) -> Table:
    check_work(n**3 / 6)
    fill_signed_rank(table := np.empty(n * (n + 1) + 2), n)
    return table


def _count_rank_sums(ways: Any, m: int, n: int) -> None:
    """The lower half of the coefficients of a Gaussian binomial."""
    half = m * n // 2 + 1
    for at in range(half):
        ways[at] = int(at == 0)
    for k in range(1, min(m, n) + 1):
        reach, lag = min(k * max(m, n) + 1, half), max(m, n) + k
        for at in range(reach - 1, lag - 1, -1):
            ways[at] -= ways[at - lag]
        for at in range(k, reach):
            ways[at] += ways[at - k]


@kernel(lambda table, m, n: min(m, n) * len(table) / 8)
def fill_rank_sum(table: Table, m: int, n: int) -> None:
    _count_rank_sums(table, m, n)
    _complete(table)


@lru_cache(maxsize=16)
def rank_sum(m: int, n: int) -> Table:
    check_work(20 * min(m, n) * m * n)
    if m * n <= MOST_PAIRS:
        fill_rank_sum(table := np.empty(2 * m * n + 2), m, n)
        return table
    _count_rank_sums(ways := [0] * (m * n + 1), m, n)  # in whole numbers, as it subtracts
    total = math.comb(m + n, m)
    return table_of([count / total for count in ways])


def tabulated(table: Callable[..., Table], *sizes: float) -> Table | None:
    """The distribution for these sample sizes, unless they are invalid."""
    if not all(0.5 < size < math.inf for size in sizes):
        return None
    return table(*[int(nearest(size)) for size in sizes])
