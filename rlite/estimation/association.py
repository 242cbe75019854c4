"""Covariances and correlations between the columns of two tables, or within one."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from functools import reduce

import numpy as np

from rlite.estimation.arrays import Floats, Indices
from rlite.estimation.blocks import Columns, Dense, Rows, block_rows, blocks, whole
from rlite.estimation.hypothesis.ranks import midranks

# Takes x, y or None for x again, and whether to scale; gives the matrix, and whether a correlation
# is undefined because a column is constant.
Measure = Callable[[Rows, Rows | None, bool], tuple[Floats, bool]]

# Up to this many products, sums keep R's extended precision. The last bit of a correlation matrix
# can decide the signs of its eigenvectors.
_EXTENDED_WORK = 1 << 19
_PAIR = 2048
_DIRECT_PAIRS = 200
_LEAST_SPREAD = 1e-2  # the share of a sum of squares that centring must leave, or digits are lost


def of_pair(x: Floats, y: Floats, scaled: bool) -> float:
    """`pearson` of two short vectors, with little overhead; NaN if `pearson` must decide."""
    count = len(x)
    if count != len(y) or not 1 < count <= _PAIR:
        return math.nan
    a, b = x.astype(np.longdouble), y.astype(np.longdouble)
    a -= float(np.add.reduce(a) / count)
    b -= float(np.add.reduce(b) / count)
    covariance = float(a.dot(b) / (count - 1))
    if not scaled:
        return covariance
    scale = float(np.sqrt(a.dot(a) / (count - 1))) * float(np.sqrt(b.dot(b) / (count - 1)))
    return max(min(covariance / scale, 1.0), -1.0) if 0 < scale < math.inf else math.nan


def _deviations(x: Rows, size: int | None) -> Iterator[Floats]:
    """Transposed blocks whose products add up to those of the centred columns.

    Each block is centred on its own means, and a last one holds the spread of those means (Chan,
    Golub and LeVeque, 1983). With no `size` there is one block, in extended precision.
    """
    if size is None:
        wide = whole(x).T.astype(np.longdouble, order="C")
        wide -= (np.add.reduce(wide, 1, keepdims=True) / x.shape[0]).astype(np.float64)
        yield wide
        return
    origin, means, counts = np.empty((x.shape[1], 1)), [], []
    x.fill(slice(1), origin)
    for _, block in blocks(x, size=size):
        block -= origin  # which makes a constant column exactly zero
        means.append(block.mean(axis=1))
        counts.append(block.shape[1])
        block -= means[-1][:, None]
        yield block
    if len(means) > 1:
        yield (means - np.average(means, 0, counts)).T * np.sqrt(counts)


def _cross_products(rows: Floats) -> Floats:
    if rows.dtype == np.float64 or rows.size < 1000:
        return rows.dot(rows.T)
    products = np.empty((len(rows), len(rows)), rows.dtype)  # only BLAS spares the other triangle
    for place, row in enumerate(rows):
        products[place, place:] = products[place:, place] = rows[place:].dot(row)
    return products


def pearson(x: Rows, y: Rows | None, scaled: bool = False) -> tuple[Floats, bool]:
    """The `Measure` of covariance, which scaled is Pearson's correlation."""
    is_small = math.prod(x.shape) * (y or x).shape[1] <= _EXTENDED_WORK
    size, degrees = None if is_small else min(block_rows(x), block_rows(y or x)), x.shape[0] - 1
    if y is None:
        total = reduce(np.add, map(_cross_products, _deviations(x, size)))
        products = np.asarray(total / degrees, dtype=np.float64)
        across = down = np.sqrt(products.diagonal())
    else:
        parts = [
            (a.dot(b.T), np.einsum("ij,ij->i", a, a), np.einsum("ij,ij->i", b, b))
            for a, b in zip(_deviations(x, size), _deviations(y, size), strict=True)
        ]
        total, *variances = (reduce(np.add, each) / degrees for each in zip(*parts, strict=True))
        products = np.asarray(total, dtype=np.float64)
        down, across = np.sqrt(variances[0]).astype(float), np.sqrt(variances[1]).astype(float)
    return _to_correlation(products, down, across) if scaled else (products, False)


def _to_correlation(products: Floats, rows: Floats, columns: Floats) -> tuple[Floats, bool]:
    scales = rows[:, None] * columns
    return np.minimum(np.maximum(products / scales, -1), 1), not scales.all()


def _pair_signs(x: Floats) -> Floats:
    return (x[:, None] > x).astype(np.float64) - (x[:, None] < x)


def kendall_of_pair(x: Floats, y: Floats, scaled: bool) -> float:
    """As `of_pair`, for `kendall` of vectors without NaN."""
    if len(x) != len(y) or not 1 < len(x) <= _DIRECT_PAIRS:
        return math.nan
    a, b = _pair_signs(x).ravel(), _pair_signs(y).ravel()
    scale = math.sqrt(a.dot(a)) * math.sqrt(b.dot(b)) if scaled else 1.0
    score = float(a.dot(b)) / scale if scale else math.nan
    return min(max(score, -1.0), 1.0) if scaled else score


def spearman_of_pair(x: Floats, y: Floats, scaled: bool) -> float:
    """As `of_pair`, for `spearman` of vectors without NaN."""
    return of_pair(midranks(x)[0], midranks(y)[0], scaled) if len(x) <= _PAIR else math.nan


def _untied_pairs(data: Floats) -> float:
    counts = midranks(data)[1]
    return float(len(data) ** 2 - counts.dot(counts))


def _inversions(ranks: Indices) -> int:
    """The pairs in strictly falling order, counted at the highest bit in which they differ."""
    total = 0
    for bit in reversed(range(int(ranks.max()).bit_length())):
        leading = ranks >> bit
        ones, groups = leading & 1, leading >> 1
        before = ones.cumsum() - ones
        total += int((before - before[groups.searchsorted(groups)]) @ (1 - ones))
        ranks = ranks[leading.argsort(kind="stable")]
    return total


def _concordance(x: Floats, y: Floats) -> float:
    """Concordant less discordant ordered pairs."""
    if np.isnan(x).any() or np.isnan(y).any():
        return math.nan
    if len(x) <= _DIRECT_PAIRS:
        return kendall_of_pair(x, y, False)
    a, b = (midranks(each)[0].astype(np.int64) - 1 for each in (x, y))
    both = np.sort(a * len(x) + b)
    differing = _untied_pairs(x) + _untied_pairs(y) - _untied_pairs(both)
    return differing - 4 * _inversions(both % len(x))


def kendall(x: Rows, y: Rows | None, scaled: bool = False) -> tuple[Floats, bool]:
    """The `Measure` of Kendall's score, which scaled is tau-b."""
    left, right = whole(x).T, whole(y or x).T
    scores = np.array([[_concordance(a, b) for b in right] for a in left])
    if not scaled:
        return scores, False
    rows, columns = (np.sqrt(list(map(_untied_pairs, side))) for side in (left, right))
    return _to_correlation(scores, rows, columns)


def _ranked(x: Rows) -> Rows:
    return Columns([np.where(np.isnan(each), each, midranks(each)[0]) for each in whole(x).T])


def spearman(x: Rows, y: Rows | None, scaled: bool = False) -> tuple[Floats, bool]:
    """The `Measure` of `pearson` on the ranks within each column."""
    return pearson(_ranked(x), None if y is None else _ranked(y), scaled)


def _gapless(x: Floats) -> tuple[Floats, Floats, Floats]:
    """Where a matrix is known; its centred values, with zero elsewhere; and their squares."""
    is_known = ~np.isnan(x)
    values = np.where(is_known, x, 0.0)
    values -= values.sum(axis=0) / np.maximum(is_known.sum(axis=0), 1)
    values *= is_known
    return is_known.astype(np.float64), values, values**2


def _pairwise_pearson(x: Floats, y: Floats, scaled: bool) -> Floats:
    """All pairs at once, from sums over the cases that each has; NaN where rounding could show."""
    known, values, squares = left = _gapless(x)
    known_y, values_y, squares_y = left if y is x else _gapless(y)
    counts, sums, raw = known.T @ known_y, values.T @ known_y, squares.T @ known_y
    sums_y, raw_y = (sums.T, raw.T) if y is x else (known.T @ values_y, known.T @ squares_y)
    products = values.T @ values_y - sums * sums_y / counts
    spread, spread_y = raw - sums**2 / counts, raw_y - sums_y**2 / counts
    ratios = products / np.sqrt(spread) / np.sqrt(spread_y)
    is_exact = (abs(ratios) < 1e-9) | (abs(ratios) > 1 - 1e-9)
    if y is x:
        np.fill_diagonal(is_exact, False)
        np.fill_diagonal(ratios, 1.0)
    is_sound = (spread > _LEAST_SPREAD * raw) & (spread_y > _LEAST_SPREAD * raw_y) & ~is_exact
    return np.where(is_sound, ratios if scaled else products / (counts - 1), np.nan)


def pairwise(
    measure: Measure, x: Floats, y: Floats, scaled: bool, undefined: float
) -> tuple[Floats, bool]:
    """A measure of each pair of columns on the cases where neither is NaN."""
    result, any_constant = np.full((x.shape[1], y.shape[1]), np.nan), False
    if measure is pearson:
        result = _pairwise_pearson(x, y, scaled)
    for i, j in np.argwhere(np.isnan(result)).tolist():
        if x is y and j < i:
            result[i, j] = result[j, i]
        elif np.count_nonzero(both := ~(np.isnan(x[:, i]) | np.isnan(y[:, j]))) > 1:
            cell, is_constant = measure(Dense(x[both, i, None]), Dense(y[both, j, None]), scaled)
            result[i, j] = undefined if is_constant else cell.item()
            any_constant |= is_constant
        else:
            result[i, j] = undefined
    return result, any_constant
