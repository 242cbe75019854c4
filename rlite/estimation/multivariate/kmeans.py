"""k-means by the methods of Hartigan and Wong (1979), Lloyd (1957) and MacQueen (1967)."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from rlite.estimation.arrays import Floats, Indices
from rlite.estimation.errors import EstimationError
from rlite.estimation.kernels import kernel
from rlite.estimation.multivariate.distances import row_square, squared_distances

OUT_OF_ITERATIONS, OUT_OF_TRANSFERS = 2, 4
TRANSFERS_PER_POINT = 50
# The rows of the table that Hartigan and Wong's method keeps for the clusters.
_SIZE, _CHANGED_AT, _LIVE_UNTIL, _IS_FRESH = range(4)


@dataclass(frozen=True, slots=True)
class Partition:
    cluster: Indices  # from 0
    centres: Floats
    within: Floats
    sizes: Indices
    iterations: int
    fault: int


def _leaving_gain(x: Floats, i: int, centres: Floats, c: int, size: int) -> float:
    return row_square(x, i, centres, c) * (size / (size - 1))


def _transfer(x: Floats, i: int, centres: Floats, table: Indices, old: int, new: int) -> None:
    from_size, to_size = table[_SIZE, old], table[_SIZE, new]
    for k in range(x.shape[1]):
        centres[old, k] = (centres[old, k] * from_size - x[i, k]) / (from_size - 1)
        centres[new, k] = (centres[new, k] * to_size + x[i, k]) / (to_size + 1)
    table[_SIZE, old], table[_SIZE, new] = from_size - 1, to_size + 1


def _best_other(
    x: Floats, i: int, centres: Floats, table: Indices, own: int, second: int
) -> tuple[int, float]:
    """The cluster that point `i` would add least to, among those that may have changed."""
    best, size = second, table[_SIZE, second]
    cost = row_square(x, i, centres, second) * (size / (size + 1))
    for c in range(centres.shape[0]):
        is_live = i + 1 < table[_LIVE_UNTIL, own] or i + 1 < table[_LIVE_UNTIL, c]
        if is_live and c != own and c != second:
            factor, square = table[_SIZE, c] / (table[_SIZE, c] + 1), row_square(x, i, centres, c)
            if square < cost / factor:
                best, cost = c, square * factor
    return best, cost


def _optimal_transfers(
    x: Floats, centres: Floats, table: Indices, first: Indices, second: Indices, idle: int
) -> int:
    """Move each point to its best cluster. Gives the number of steps since the last move."""
    n = len(first)
    for c in range(centres.shape[0]):
        if table[_IS_FRESH, c]:
            table[_LIVE_UNTIL, c] = n + 1
    for i in range(n):
        idle += 1
        own = first[i]
        if table[_SIZE, own] > 1:
            best, cost = _best_other(x, i, centres, table, own, second[i])
            second[i] = best
            if cost < _leaving_gain(x, i, centres, own, table[_SIZE, own]):
                _transfer(x, i, centres, table, own, best)
                first[i], second[i], idle = best, own, 0
                table[_LIVE_UNTIL, own] = table[_LIVE_UNTIL, best] = n + i + 1
                table[_CHANGED_AT, own] = table[_CHANGED_AT, best] = i + 1
        if idle == n:
            return idle
    for c in range(centres.shape[0]):
        table[_IS_FRESH, c] = 0
        table[_LIVE_UNTIL, c] -= n
    return idle


def _quick_transfers(
    x: Floats, centres: Floats, table: Indices, first: Indices, second: Indices
) -> int:
    """Swap points with their second clusters until none gains. Gives the moves, or -1 if stuck."""
    n, idle, moves = len(first), 0, 0
    for step in range(1, TRANSFERS_PER_POINT * n):
        i, idle = (step - 1) % n, idle + 1
        own, other = first[i], second[i]
        has_changed = step < table[_CHANGED_AT, own] or step < table[_CHANGED_AT, other]
        if has_changed and table[_SIZE, own] > 1:
            gain, size = _leaving_gain(x, i, centres, own, table[_SIZE, own]), table[_SIZE, other]
            if row_square(x, i, centres, other) < gain / (size / (size + 1)):
                _transfer(x, i, centres, table, own, other)
                first[i], second[i], idle, moves = other, own, 0, moves + 1
                table[_IS_FRESH, own] = table[_IS_FRESH, other] = 1
                table[_CHANGED_AT, own] = table[_CHANGED_AT, other] = step + n
        if idle == n:
            return moves
    return -1


@kernel(cost=lambda x, centres, *rest: 6 * x.shape[0] * (centres.size + 12))
def _hartigan_wong(
    x: Floats, centres: Floats, table: Indices, first: Indices, second: Indices, limit: int
) -> tuple[int, int]:
    idle = 0
    for iteration in range(1, limit + 1):
        idle = _optimal_transfers(x, centres, table, first, second, idle)
        if idle == len(first):
            return iteration, 0
        moves = _quick_transfers(x, centres, table, first, second)
        if moves < 0:
            return iteration, OUT_OF_TRANSFERS
        if centres.shape[0] == 2:
            return iteration, 0
        idle = 0 if moves else idle
        for c in range(centres.shape[0]):
            table[_CHANGED_AT, c] = 0
    return limit + 1, OUT_OF_ITERATIONS


@kernel(cost=lambda x, centres, *rest: 6 * x.shape[0] * centres.size)
def _macqueen(x: Floats, centres: Floats, table: Indices, cluster: Indices, limit: int) -> int:
    for iteration in range(1, limit + 1):
        has_moved = False
        for i in range(len(cluster)):
            best, least = 0, math.inf
            for c in range(centres.shape[0]):
                square = row_square(x, i, centres, c)
                if square < least:
                    best, least = c, square
            if best != cluster[i] and table[_SIZE, cluster[i]] > 1:
                _transfer(x, i, centres, table, cluster[i], best)
                cluster[i], has_moved = best, True
        if not has_moved:
            return iteration
    return limit + 1


def group_means(x: Floats, groups: Indices, count: int) -> Floats:
    sums = np.array([np.bincount(groups, column, count) for column in x.T]).T
    return np.ascontiguousarray(sums / np.bincount(groups, minlength=count)[:, None])


def _lloyd(x: Floats, cluster: Indices, count: int, limit: int) -> int:
    for iteration in range(2, limit + 1):
        squares = squared_distances(x, group_means(x, cluster, count))
        nearest = np.nan_to_num(squares, nan=np.inf).argmin(axis=1)
        if np.array_equal(nearest, cluster):
            return iteration
        cluster[:] = nearest
    return limit + 1


def k_means(x: Floats, start: Floats, algorithm: str, limit: int) -> Partition:
    """Improve the partition around these centres, for at most `limit` iterations."""
    x, count = np.ascontiguousarray(x), len(start)
    squares = squared_distances(x, start)
    cluster = squares.argmin(axis=1)
    table = np.zeros((4, count), dtype=np.int64)
    table[_SIZE], table[_IS_FRESH] = np.bincount(cluster, minlength=count), 1
    centres = group_means(x, cluster, count)
    if algorithm == "Hartigan-Wong" and count > 1:
        if not table[_SIZE].all():
            raise EstimationError("empty cluster: try a better set of initial centers")
        squares[np.arange(len(x)), cluster] = np.inf
        iterations, fault = _hartigan_wong(
            x, centres, table, cluster, squares.argmin(axis=1), limit
        )
    else:
        if algorithm in ("Lloyd", "Forgy") and count > 1:
            iterations = _lloyd(x, cluster, count, limit)
        else:
            iterations = _macqueen(x, centres, table, cluster, limit)
        fault = OUT_OF_ITERATIONS * (iterations > limit)
    centres = group_means(x, cluster, count)
    within = np.bincount(
        np.tile(cluster, x.shape[1]), np.square(x - centres[cluster]).ravel("F"), count
    )
    sizes = np.bincount(cluster, minlength=count)
    return Partition(cluster, centres, within, sizes, iterations, fault)
