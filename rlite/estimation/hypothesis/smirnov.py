"""The Kolmogorov-Smirnov statistics and their distributions."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from rlite.estimation.arrays import Floats, Indices
from rlite.estimation.extremes import greatest, least
from rlite.estimation.kernels import kernel
from rlite.estimation.probability.ranks import check_work
from rlite.estimation.probability.special import log_binomial_term, stirling_error
from rlite.estimation.random.stream import RandomStream
from rlite.estimation.random.variates import table_batches

EXACT_BELOW = 100  # values in one sample
_CHANCES, _EDGE, WORK_ROWS = range(2, 5)  # after two for the chances before and after a step
_MOST_ARRIVALS = 30  # in a step; the chance of more is lost in rounding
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
        above = 0.0
        for k in range(1, 6):
            above += (2 if k % 2 else -2) * math.exp(-2 * k * k * z * z)
    return 1 - above if lower else above


def _one_sided_tail(d: float, n: int) -> float:
    """Birnbaum and Tingey (1951)."""
    total = 0.0
    for step in range(int(n * (1 - d)) + 1 if d > 0 else 0):
        reach = min(d + step / n, 1.0)
        total += math.exp(log_binomial_term(step, n - step, reach, 1 - reach)) / reach
    return d * total if d > 0 else 1.0


def _within_band(d: float, n: int, work: Floats) -> float:
    """The chance of a two-sided distance below d, by Marsaglia, Tsang and Wang (2003).

    Their matrix has Poisson chances along its diagonals, but for its first column and last row,
    which mirror each other. So does its power, and half of the steps are enough.
    """
    middle = int(n * d)
    last, h, chance = 2 * middle, middle + 1 - n * d, 1 / math.e
    for i in range(last + 1):
        work[_CHANCES, i], work[0, i] = chance, float(i == middle)
        chance /= i + 1
        work[_EDGE, i] = chance * (1 - h ** (i + 1.0))
    work[_EDGE, last] = chance * (1 - 2 * h ** (last + 1.0) + max(2 * h - 1, 0.0) ** (last + 1.0))
    for step in range((n + 1) // 2):
        old = step & 1
        for j in range(last + 1):
            total = work[old, last] * work[_EDGE, last - j]
            for i in range(max(j - 1, 0), min(last, j + _MOST_ARRIVALS)):
                total += work[old, i] * (work[_CHANCES, i - j + 1] if j else work[_EDGE, i])
            work[1 - old, j] = total
    total = 0.0
    for i in range(last + 1):
        total += work[(n + 1) // 2 & 1, i] * work[n // 2 & 1, last - i]
    return total * math.exp(stirling_error(n)) * math.sqrt(math.tau * n)


def _exact_cost(d: float, n: int, is_two_sided: bool, work: Floats) -> float:
    size = 2 * math.sqrt(n) * min(math.sqrt(n) * d, 3)
    return n * (10 + size * min(size, _MOST_ARRIVALS) / 10 * is_two_sided)


@kernel(_exact_cost)
def exact_tail(d: float, n: int, is_two_sided: bool, work: Floats) -> float:
    """For a distance below one. `work` has `WORK_ROWS` rows of 2 n."""
    is_near = is_two_sided and n * d * d < 4 and d < 0.9  # surely not in the far tail
    tail = 1.0 if is_near else _one_sided_tail(d, n)
    if not is_two_sided:
        return tail
    return 2 * tail if tail < _FAR_TAIL else 1 - _within_band(d, n, work)


def one_sample_tail(d: float, n: int, is_two_sided: bool) -> float:
    if not d < 1:
        return 0.0 if d == d else d
    work = np.empty((WORK_ROWS, 2 * n))
    check_work(_exact_cost(d, n, is_two_sided, work))
    return exact_tail(d, n, is_two_sided, work)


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
