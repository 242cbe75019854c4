"""Distances between the rows of a matrix, in condensed form: pairs (0, 1), (0, 2), ..., (1, 2)."""

from __future__ import annotations

import math

import numpy as np

from rlite.estimation.arrays import Floats
from rlite.estimation.kernels import kernel

METRICS = ("euclidean", "maximum", "manhattan", "canberra", "binary", "minkowski")
_EUCLIDEAN, _MAXIMUM, _MANHATTAN, _CANBERRA, _BINARY, _MINKOWSKI = range(len(METRICS))
_BLOCK_CELLS = 1 << 14


def _binary_distance(x: Floats, i: int, j: int) -> float:
    usable = either = only_one = 0
    for k in range(x.shape[1]):
        if math.isfinite(x[i, k]) and math.isfinite(x[j, k]):
            usable += 1
            either += 1 if x[i, k] != 0 or x[j, k] != 0 else 0
            only_one += 1 if (x[i, k] != 0) != (x[j, k] != 0) else 0
    return only_one / max(either, 1) if usable else math.nan


def _distance(x: Floats, i: int, j: int, metric: int, power: float) -> float:
    """Columns with a missing value are left out, and the sum scaled up to make good."""
    total, count = 0.0, 0
    for k in range(x.shape[1]):
        gap = abs(x[i, k] - x[j, k])
        if metric == _CANBERRA:
            size = abs(x[i, k]) + abs(x[j, k])
            gap = 1.0 if gap == math.inf else gap / size if size > 0 else math.nan
        if gap == gap:
            count += 1
            if metric == _EUCLIDEAN:
                total += gap * gap
            elif metric == _MAXIMUM:
                total = max(total, gap)
            else:
                total += gap**power if metric == _MINKOWSKI else gap
    if count == 0:
        return math.nan
    if metric != _MAXIMUM and count < x.shape[1]:
        total /= count / x.shape[1]
    if metric == _EUCLIDEAN:
        return math.sqrt(total)
    return total ** (1 / power) if metric == _MINKOWSKI else total


@kernel(cost=lambda x, metric, power, out: 2 * len(out) * x.shape[1])
def _fill(x: Floats, metric: int, power: float, out: Floats) -> None:
    place = 0
    for i in range(x.shape[0]):
        for j in range(i + 1, x.shape[0]):
            if metric == _BINARY:
                out[place] = _binary_distance(x, i, j)
            else:
                out[place] = _distance(x, i, j, metric, power)
            place += 1


def _plain_euclidean(x: Floats, out: Floats) -> None:
    columns, end, step = np.ascontiguousarray(x.T), 0, _BLOCK_CELLS // x.size + 1
    for i in range(0, len(x) - 1, step):
        gaps = columns[:, None, i + 1 :] - columns[:, i : i + step, None]
        squares = np.add.reduce(np.square(gaps, out=gaps), axis=0)
        later = (
            squares[0] if step == 1 else squares[~np.tri(len(squares), squares.shape[1], -1, bool)]
        )
        start, end = end, end + len(later)
        out[start:end] = later
    np.sqrt(out, out=out)


def pairwise(x: Floats, metric: str = "euclidean", power: float = 2.0) -> Floats:
    """The condensed distances; NaN for a pair with no column in common."""
    out = np.empty(len(x) * (len(x) - 1) // 2)
    if metric == "euclidean" and x.size and np.isfinite(x).all():
        _plain_euclidean(x, out)
    else:
        _fill(np.ascontiguousarray(x), METRICS.index(metric), power, out)
    return out


def square_form(condensed: Floats, size: int) -> Floats:
    """The symmetric matrix, with zeros on its diagonal."""
    full, upper = np.zeros((size, size)), ~np.tri(size, dtype=bool)
    full[upper] = full.T[upper] = condensed
    return full


def condensed_form(full: Floats) -> Floats:
    """The lower triangle of a matrix, column by column."""
    return np.asarray(full.T[~np.tri(len(full), dtype=bool)])


def row_square(a: Floats, i: int, b: Floats, j: int) -> float:
    """The squared distance between one row of each matrix, for kernels."""
    total = 0.0
    for k in range(a.shape[1]):
        gap = a[i, k] - b[j, k]
        total += gap * gap
    return total


def double_centre(a: Floats) -> Floats:
    """Each mean is summed in order, since its last bit can decide the sign of an eigenvector."""
    a = a - a.cumsum(axis=1)[:, -1:] / a.shape[1]
    return np.asarray(a - a.cumsum(axis=0)[-1] / len(a))


def additive_constant(d: Floats) -> float:
    """The least constant that makes dissimilarities Euclidean (Cailliez 1983)."""
    size = len(d)
    blocks = [
        [np.zeros((size, size)), -double_centre(d * d)],
        [-np.eye(size), double_centre(2 * d)],
    ]
    return float(np.linalg.eigvals(np.block(blocks)).real.max())
