"""Quantiles and variances of samples without missing values."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from rlite.estimation.arrays import EPSILON, Floats
from rlite.estimation.sorting import sorted_copy
from rlite.estimation.threads import in_blocks

FUZZ = 4 * EPSILON
# The plotting positions (k - a) / (n + 1 - a - b) of Hyndman and Fan (1996), by type.
_POSITIONS = {4: (0, 1), 5: (0.5, 0.5), 6: (0, 0), 8: (1 / 3, 1 / 3), 9: (3 / 8, 3 / 8)}


def _quantile_place(count: int, p: float, kind: int, fuzz: float) -> tuple[int, float]:
    """The rank just below a quantile, and the weight of the next one."""
    if kind <= 3:
        place = count * p - 0.5 * (kind == 3)
        rank = math.floor(place * (1 + fuzz))
        if kind == 3:
            return rank, float(place != rank or rank % 2 == 1)
        return rank, 1.0 if place > rank * (1 + fuzz) else 0.5 * (kind == 2)
    a, b = _POSITIONS.get(kind, (1, 1))
    place = a + p * (count + 1 - a - b)
    rank = math.floor(place * (1 + fuzz))
    return rank, 0.0 if abs(place - rank) < fuzz or place < rank else place - rank


def quantiles(
    data: Floats, probs: Sequence[float], kind: int = 7, fuzz: float | None = None
) -> list[float]:
    """Sample quantiles of one of the nine types of Hyndman and Fan; `data` is not empty."""
    count, item = len(data), sorted_copy(data).item
    fuzz = FUZZ * (kind != 7) if fuzz is None else fuzz
    results = []
    for p in probs:
        rank, weight = _quantile_place(count, p, kind, fuzz)
        low, high = item(min(max(rank, 1), count) - 1), item(min(max(rank, 0), count - 1))
        is_exact = weight == 0 or low == high
        results.append(
            low if is_exact else high if weight == 1 else (1 - weight) * low + weight * high
        )
    return results


def median(data: Floats) -> float:
    """The middle value; NaN if there is none, or if any value is NaN."""
    count = len(data)
    half = count // 2
    if count > 1024:
        parts = np.partition(data, half)
        low, high, top = float(parts[:half].max()), parts.item(half), float(parts[half:].max())
    elif count:
        ordered = data.copy()
        ordered.sort()
        low, high, top = ordered.item(half - 1), ordered.item(half), ordered.item(-1)
    if not count or top != top:
        return math.nan
    return high if count % 2 else low / 2 + high / 2


def five_numbers(data: Floats) -> Floats:
    """Tukey's extremes, hinges and median; `data` is not empty."""
    ordered, count = sorted_copy(data), len(data)
    hinge = (count + 3) // 2 / 2
    depths, at = (1, hinge, (count + 1) / 2, count + 1 - hinge, count), ordered.item
    return np.array([0.5 * (at(math.floor(d) - 1) + at(math.ceil(d) - 1)) for d in depths])


def _sums_of_powers(data: Floats) -> tuple[float, float]:
    return float(data.sum()), float(np.einsum("i,i", data, data))


def variance(data: Floats) -> float:
    """The unbiased variance of two or more values."""
    count = len(data)
    if count > 512:
        mean = data.sum() / count
        parts = in_blocks(lambda part: _sums_of_powers(data[part] - mean), count)
        first, second = map(sum, zip(*parts, strict=True))
        return (second - first * first / count) / (count - 1)
    wide = data.astype(np.longdouble)
    wide -= float(np.add.reduce(wide) / count)
    return float(wide.dot(wide) / (count - 1))
