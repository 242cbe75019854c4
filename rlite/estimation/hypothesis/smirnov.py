"""The Kolmogorov-Smirnov statistics and their distributions."""

from __future__ import annotations

import math
from functools import lru_cache
from typing import Any

import numpy as np

from rlite.estimation.arrays import Floats, Indices
from rlite.estimation.distributions import dbinom
from rlite.estimation.extremes import greatest, least
from rlite.estimation.kernels import kernel
from rlite.estimation.probability.ranks import check_work
from rlite.estimation.probability.special import stirling_error
from rlite.estimation.random.stream import RandomStream
from rlite.estimation.random.variates import table_batches

_FAR_TAIL = 1e-6  # below this, crossing both boundaries is too rare to count


def _extreme(above: Any, below: Any, alternative: str) -> Any:
    """The distance, from the greatest gaps above and below."""
    if alternative == "two.sided":
        return np.maximum(above, below)
    return above if alternative == "greater" else below


def one_sample_distance(chances: Floats, alternative: str) -> float:
    """From the hypothesised distribution function at the sorted sample."""
    gaps = chances - np.arange(0.0, len(chances)) / len(chances)
    return float(_extreme(1 / len(chances) - least(gaps), greatest(gaps), alternative))


def two_sample_distance(x: Floats, y: Floats, alternative: str) -> float:
    x, y = np.sort(x), np.sort(y)
    # The gap is greatest at the last of some equal x, and least just before the first of them.
    counts, above = np.arange(len(x)) * len(y), y.searchsorted(x, "right")
    is_tied = np.count_nonzero(y.take(above - 1) == x)
    most = greatest(counts - len(x) * above) + len(y)
    fewest = least(counts - len(x) * (y.searchsorted(x, "left") if is_tied else above))
    return float(_extreme(most, -fewest, alternative)) / (len(x) * len(y))


def limiting_tail(z: float, is_two_sided: bool, lower: bool = False) -> float:
    """For the distance times the root of the sample size."""
    if z <= 0 or z != z:
        return float(not lower) if z == z else z
    if not is_two_sided:
        above = math.exp(-2 * z * z)
    elif z < 1:  # the leading term of the theta series, which is all that R takes
        below = math.sqrt(math.tau) / z * math.exp(-(math.pi**2) / (8 * z * z))
        return below if lower else 1 - below
    else:
        above = 2 * sum((-1) ** (k - 1) * math.exp(-2 * k * k * z * z) for k in range(1, 6))
    return 1 - above if lower else above


def _one_sided_tail(d: float, n: int) -> float:
    """Birnbaum and Tingey (1951)."""
    steps = np.arange(math.floor(n * (1 - d)) + 1)
    reach = np.minimum(d + steps / n, 1)
    return float(d * (dbinom(steps, n, reach) / reach).sum()) if d > 0 else 1.0


@lru_cache(maxsize=16)
def _arrival_chances(size: int) -> Floats:
    """The Poisson chance, for a mean of one, of `i - j + 1` in row `i` and column `j`."""
    orders = np.subtract.outer(np.arange(size), np.arange(size)) + 1
    chances = np.cumprod(1 / np.maximum(np.arange(size + 1), 1)) / math.e
    return np.where(orders >= 0, chances[np.maximum(orders, 0)], 0.0)


def _middle_of_power(matrix: Floats, n: int) -> float:
    """The central element of a positive power of a matrix, by repeated squaring."""
    middle = len(matrix) // 2
    row, left = matrix[middle], n - 1
    while left:
        if left & 1:
            row = row.dot(matrix)
        if left := left >> 1:
            matrix = matrix.dot(matrix)
    return row.item(middle)


def _within_band(d: float, n: int) -> float:
    """The chance of a two-sided distance below d, by Marsaglia, Tsang and Wang (2003)."""
    k = int(n * d) + 1
    size, h = 2 * k - 1, k - n * d
    check_work(size * size * n / 10)
    matrix = _arrival_chances(size).copy()
    spared = 1 - h ** np.arange(1.0, size + 1)
    corner = matrix.item(-1, 0) * (1 - 2 * h**size + max(2 * h - 1, 0) ** size)
    matrix[:, 0] *= spared
    matrix[-1] *= spared[::-1]
    matrix[-1, 0] = corner
    return _middle_of_power(matrix, n) * math.exp(stirling_error(n)) * math.sqrt(math.tau * n)


def one_sample_tail(d: float, n: int, is_two_sided: bool) -> float:
    if not d < 1:
        return 0.0 if d == d else d
    if is_two_sided and n * d * d < 4 and d < 0.9:  # surely not in the far tail
        return 1 - _within_band(d, n)
    tail = _one_sided_tail(d, n)
    if not is_two_sided:
        return tail
    return 2 * tail if tail < _FAR_TAIL else 1 - _within_band(d, n)


@kernel(lambda limit, m, n, is_two_sided, lower, steps, row: 2 * m * n)
def _lattice_chance(
    limit: int, m: int, n: int, is_two_sided: bool, lower: bool, steps: Indices, row: Floats
) -> float:
    """Each point holds the share of the paths to it that have reached the limit (Viehmann 2021)."""
    for i in range(m + 1):
        for j in range(n + 1):
            gap = i * n - j * m
            if steps[i + j] and (abs(gap) if is_two_sided else gap) >= limit:
                row[j] = 0.0 if lower else 1.0
            elif i + j == 0:
                row[j] = 1.0 if lower else 0.0
            else:
                row[j] = (i * row[j] + j * row[max(j - 1, 0)]) / (i + j)
    return row[n]


def lattice_limit(d: float, m: int, n: int) -> int:
    """The least multiple of 1 / (m n) that is at least d, give or take rounding error."""
    return math.floor(min(max(d, -1.0), 2.0) * m * n - 1e-7) + 1


def two_sample_tail(
    d: float, sizes: tuple[int, int], ties: Indices, alternative: str, lower: bool = False
) -> float:
    """The exact chance of a distance of at least d, given the sizes of the groups of ties."""
    m, n = sizes[::-1] if alternative == "less" else sizes
    check_work(m * n)
    steps = np.zeros(m + n + 1, dtype=np.int64)
    steps[ties.cumsum()] = 1
    is_two_sided, row = alternative == "two.sided", np.zeros(n + 1)
    return _lattice_chance(lattice_limit(d, m, n), m, n, is_two_sided, lower, steps, row)


def random_distances(
    stream: RandomStream, count: int, sizes: tuple[int, int], ties: Indices, alternative: str
) -> Floats:
    m, n = sizes[::-1] if alternative == "less" else sizes
    side = "two.sided" if alternative == "two.sided" else "greater"
    distances = [np.empty(0)]
    for tables in table_batches(stream, count, ties, np.array([m, n])):
        gaps = (tables[:, :, 0] * n - tables[:, :, 1] * m).cumsum(axis=1)
        distances.append(_extreme(gaps.max(axis=1), -gaps.min(axis=1), side) / (m * n))
    return np.concatenate(distances)
