"""Quantiles, variances and correlations of samples without missing values."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

FUZZ = 4 * 2.0**-52
# The plotting positions (k - a) / (n + 1 - a - b) of Hyndman and Fan (1996), by type.
_POSITIONS = {4: (0, 1), 5: (0.5, 0.5), 6: (0, 0), 8: (1 / 3, 1 / 3), 9: (3 / 8, 3 / 8)}
_EXTENDED_WORK = 1 << 20  # up to this many products, sums keep R's extended precision
_DIRECT_PAIRS = 200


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
    count, item = len(data), np.sort(data).item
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
    ordered, count = np.sort(data), len(data)
    hinge = (count + 3) // 2 / 2
    depths = np.array([1, hinge, (count + 1) / 2, count + 1 - hinge, count]) - 1
    return 0.5 * (ordered[np.floor(depths).astype(int)] + ordered[np.ceil(depths).astype(int)])


def variance(data: Floats) -> float:
    """The unbiased variance of two or more values."""
    count = len(data)
    if count > 512:
        centred = data - data.mean()
        return float(centred.dot(centred) - centred.sum() ** 2 / count) / (count - 1)
    wide = data.astype(np.longdouble)
    wide -= float(np.add.reduce(wide) / count)
    return float(wide.dot(wide) / (count - 1))


def correlation(x: Floats, y: Floats) -> float:
    """Pearson's r of two short vectors, with little overhead; NaN if `covariance` must decide."""
    count = len(x)
    if count != len(y) or not 1 < count <= 512:
        return math.nan
    wide = np.array((x, y), dtype=np.longdouble)
    wide -= (np.add.reduce(wide, 1, keepdims=True) / count).astype(np.float64)
    (xx, xy), (_, yy) = (wide.dot(wide.T) / (count - 1)).astype(np.float64).tolist()
    scale = math.sqrt(xx) * math.sqrt(yy)
    return max(min(xy / scale, 1.0), -1.0) if 0 < scale < math.inf else math.nan


def _centred(x: Floats, extended: bool) -> NDArray[np.floating]:
    if extended:
        wide = x.astype(np.longdouble)
        wide -= (np.add.reduce(wide) / len(x)).astype(np.float64)
        return wide
    centred = x - x.mean(axis=0)
    centred -= centred.mean(axis=0)
    return centred


def covariance(x: Floats, y: Floats | None, scaled: bool = False) -> tuple[Floats, bool]:
    """Covariances, or correlations if `scaled`, between the columns of (n, p) and (n, q) arrays.

    Also says whether a correlation is undefined because a column is constant.
    """
    extended = x.size * (x if y is None else y).shape[1] <= _EXTENDED_WORK
    left = _centred(x, extended)
    right = left if y is None else _centred(y, extended)
    degrees = len(x) - 1
    products = (left.T.dot(right) / degrees).astype(np.float64)
    if not scaled:
        return products, False
    if y is None:
        rows = columns = np.sqrt(products.diagonal())
    else:
        rows, columns = (
            np.sqrt(np.einsum("ij,ij->j", side, side) / degrees).astype(np.float64)
            for side in (left, right)
        )
    return _to_correlation(products, rows, columns)


def _to_correlation(products: Floats, rows: Floats, columns: Floats) -> tuple[Floats, bool]:
    scales = rows[:, None] * columns
    return np.minimum(np.maximum(products / scales, -1), 1), not scales.all()


def average_ranks(data: Floats) -> Floats:
    """Ranks from 1, with their mean for ties; NaN stays NaN."""
    _, places, counts = np.unique(data, return_inverse=True, return_counts=True)
    return np.where(np.isnan(data), data, (np.cumsum(counts) - (counts - 1) / 2)[places])


def _untied_pairs(data: Floats) -> float:
    counts = np.unique(data, return_counts=True)[1].astype(np.float64)
    return float(len(data) ** 2 - counts.dot(counts))


def _concordance(x: Floats, y: Floats) -> float:
    """Concordant less discordant ordered pairs."""
    if np.isnan(x).any() or np.isnan(y).any():
        return math.nan
    if len(x) <= _DIRECT_PAIRS:
        a, b = average_ranks(x), average_ranks(y)
        return float(np.vdot(np.sign(a[:, None] - a), np.sign(b[:, None] - b)))
    from scipy.stats import kendalltau  # O(n log n)

    scale = math.sqrt(_untied_pairs(x) * _untied_pairs(y))
    return float(round(kendalltau(x, y).statistic * scale)) if scale else 0.0


def kendall(x: Floats, y: Floats | None, scaled: bool = False) -> tuple[Floats, bool]:
    """As `covariance`, for Kendall's score; scaled it is tau-b."""
    y = x if y is None else y
    scores = np.array([[_concordance(a, b) for b in y.T] for a in x.T])
    if not scaled:
        return scores, False
    rows, columns = (np.sqrt([_untied_pairs(column) for column in side.T]) for side in (x, y))
    return _to_correlation(scores, rows, columns)


def spearman(x: Floats, y: Floats | None, scaled: bool = False) -> tuple[Floats, bool]:
    """As `covariance`, on the ranks within each column."""
    left = np.apply_along_axis(average_ranks, 0, x)
    return covariance(left, None if y is None else np.apply_along_axis(average_ranks, 0, y), scaled)
