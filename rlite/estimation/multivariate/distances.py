"""Distances between the rows of a matrix, in condensed form: pairs (0, 1), (0, 2), ..., (1, 2)."""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import lru_cache

import numpy as np

from rlite.estimation.arrays import Floats
from rlite.estimation.extremes import all_finite
from rlite.estimation.kernels import Kernel

METRICS = ("euclidean", "maximum", "manhattan", "canberra", "binary", "minkowski")
_EUCLIDEAN, _MAXIMUM, _MANHATTAN, _CANBERRA, _BINARY, _MINKOWSKI = range(len(METRICS))
_BLOCK_CELLS = 1 << 14
_TASK_ROWS = 256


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


def _above_diagonal(rows: int, columns: int) -> Floats:
    return np.arange(rows, dtype=np.int32)[:, None] < np.arange(columns, dtype=np.int32)


def _start_of(row: int, size: int) -> int:
    """The place of a row's first pair."""
    return row * size - row * (row + 1) // 2


def _fill(x: Floats, first: int, end: int, metric: int, power: float, out: Floats) -> None:
    """The distances from the rows `first` to `end` to all later ones."""
    place = _start_of(first, x.shape[0])
    for i in range(first, end):
        for j in range(i + 1, x.shape[0]):
            if metric == _BINARY:
                out[place] = _binary_distance(x, i, j)
            else:
                out[place] = _distance(x, i, j, metric, power)
            place += 1


def fill_by_blocks(
    x: Floats, first: int, end: int, measure: Callable[[Floats, Floats], Floats], out: Floats
) -> None:
    """As `_fill`, by a function of two arrays that broadcast to (columns, rows, later rows)."""
    columns, step = np.ascontiguousarray(x.T), _BLOCK_CELLS // max(x.size, 1) + 1
    place = _start_of(first, len(x))
    for i in range(first, end, step):
        # Each row meets itself too, as numpy would sum a lone pair's terms in another order.
        block = measure(columns[:, i : min(i + step, end), None], columns[:, None, i:])
        later = block[0, 1:] if step == 1 else block[_above_diagonal(*block.shape)]
        out[place : place + len(later)] = later
        place += len(later)


def _fill_complete(x: Floats, first: int, end: int, out: Floats) -> None:
    """As `_fill`, for Euclidean distances between finite rows."""
    place = _start_of(first, x.shape[0])
    for i in range(first, end):
        for j in range(i + 1, x.shape[0]):
            out[place] = math.sqrt(row_square(x, i, x, j))
            place += 1


def _euclidean(these: Floats, those: Floats) -> Floats:
    gaps = these - those
    return np.sqrt(np.add.reduce(np.square(gaps, out=gaps), axis=0))


def _manhattan(these: Floats, those: Floats) -> Floats:
    return np.add.reduce(np.abs(these - those), axis=0)


def _cells(x: Floats, first: int, end: int, *rest: object) -> int:
    return (_start_of(end, len(x)) - _start_of(first, len(x))) * x.shape[1]


_FILL = Kernel(_fill, lambda *args: 2 * _cells(*args))
_FILL_COMPLETE = Kernel(
    _fill_complete,
    lambda *args: 80 + _cells(*args) / 200,
    instead=lambda x, first, end, out: fill_by_blocks(x, first, end, _euclidean, out),
)


def pairwise(x: Floats, metric: str = "euclidean", power: float = 2.0) -> Floats:
    """The condensed distances; NaN for a pair with no column in common."""
    size, x = len(x), np.ascontiguousarray(x)
    out, code = np.empty(size * (size - 1) // 2), METRICS.index(metric)
    is_plain = code == _EUCLIDEAN and x.size and all_finite(x)
    fill, rest = (_FILL_COMPLETE, (out,)) if is_plain else (_FILL, (code, power, out))
    if code == _MANHATTAN and size <= _TASK_ROWS and x.size and all_finite(x):
        fill_by_blocks(x, 0, size, _manhattan, out)  # as quick as the kernel, and ready at once
    elif size <= _TASK_ROWS:
        fill(x, 0, size, *rest)
    else:
        fill.each([(x, at, min(at + _TASK_ROWS, size), *rest) for at in range(0, size, _TASK_ROWS)])
    return out


def _spread_out(condensed: Floats, size: int) -> Floats:
    full, upper = np.zeros((size, size), condensed.dtype), _above_diagonal(size, size)
    full[upper] = full.T[upper] = condensed
    return full


@lru_cache(maxsize=2)
def _pair_numbers(size: int) -> Floats:
    return _spread_out(np.arange(1, _start_of(size, size) + 1), size)


def square_form(condensed: Floats, size: int) -> Floats:
    """The symmetric matrix, with zeros on its diagonal."""
    if size > _TASK_ROWS:
        return _spread_out(condensed.astype(float, copy=False), size)
    return np.concatenate(((0.0,), condensed)).take(_pair_numbers(size))


def condensed_form(full: Floats) -> Floats:
    """The lower triangle of a matrix, column by column."""
    return np.asarray(full.T[_above_diagonal(len(full), len(full))])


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
