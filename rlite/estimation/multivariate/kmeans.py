"""k-means by the methods of Hartigan and Wong (1979), Lloyd (1957) and MacQueen (1967)."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from rlite.estimation.arrays import Floats, Indices
from rlite.estimation.errors import EstimationError
from rlite.estimation.kernels import Kernel
from rlite.estimation.multivariate.distances import row_square

_EMPTY_CLUSTER, OUT_OF_ITERATIONS, OUT_OF_TRANSFERS = 1, 2, 4
TRANSFERS_PER_POINT = 50
_BATCH_CELLS = 1 << 20
# The rows of the table that Hartigan and Wong's method keeps for the clusters.
_SIZE, _CHANGED_AT, _LIVE_UNTIL, _IS_FRESH = range(4)


class Partition(NamedTuple):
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
    i = -1
    for step in range(1, TRANSFERS_PER_POINT * n):
        i, idle = i + 1 if i + 1 < n else 0, idle + 1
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


def _hartigan_wong(
    x: Floats, centres: Floats, table: Indices, first: Indices, second: Indices, limit: int
) -> tuple[int, int]:
    idle = 0
    for c in range(centres.shape[0]):
        if table[_SIZE, c] == 0:
            return 0, _EMPTY_CLUSTER
        table[_IS_FRESH, c] = 1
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


def _nearest_two(x: Floats, i: int, centres: Floats) -> tuple[int, int]:
    best, second, least, next_least = 0, 0, math.inf, math.inf
    for c in range(centres.shape[0]):
        square = row_square(x, i, centres, c)
        if square < least:
            best, second, least, next_least = c, best, square, least
        elif square < next_least:
            second, next_least = c, square
    return best, second


def _find_means(x: Floats, centres: Floats, table: Indices, cluster: Indices) -> None:
    """The centre of an empty one is NaN."""
    for c in range(centres.shape[0]):
        table[_SIZE, c] = 0
        for k in range(x.shape[1]):
            centres[c, k] = 0
    for i in range(len(cluster)):
        table[_SIZE, cluster[i]] += 1
        for k in range(x.shape[1]):
            centres[cluster[i], k] += x[i, k]
    for c in range(centres.shape[0]):
        for k in range(x.shape[1]):
            centres[c, k] = centres[c, k] / table[_SIZE, c] if table[_SIZE, c] else math.nan


def _reassign(
    x: Floats, centres: Floats, table: Indices, cluster: Indices, at_once: bool, limit: int
) -> tuple[int, int]:
    """Move points to the nearest centre, which follows at once or after each pass."""
    for iteration in range(2 - at_once, limit + 1):
        has_moved = False
        for i in range(len(cluster)):
            best = _nearest_two(x, i, centres)[0]
            if best != cluster[i] and (not at_once or table[_SIZE, cluster[i]] > 1):
                if at_once:
                    _transfer(x, i, centres, table, cluster[i], best)
                cluster[i], has_moved = best, True
        if not has_moved:
            return iteration, 0
        if not at_once:
            _find_means(x, centres, table, cluster)
    return limit + 1, OUT_OF_ITERATIONS


def _lloyd(
    x: Floats, centres: Floats, table: Indices, first: Indices, second: Indices, limit: int
) -> tuple[int, int]:
    return _reassign(x, centres, table, first, False, limit)


def _macqueen(
    x: Floats, centres: Floats, table: Indices, first: Indices, second: Indices, limit: int
) -> tuple[int, int]:
    return _reassign(x, centres, table, first, True, limit)


_METHODS = {"Hartigan-Wong": _hartigan_wong, "MacQueen": _macqueen}


def _improve(
    x: Floats,
    centres: Floats,
    table: Indices,
    nearest: tuple[Indices, Indices],
    within: Floats,
    method: Any,
    limit: int,
) -> tuple[int, int]:
    first, second = nearest
    for i in range(len(first)):
        first[i], second[i] = _nearest_two(x, i, centres)
    _find_means(x, centres, table, first)
    iterations, fault = method(x, centres, table, first, second, limit)
    _find_means(x, centres, table, first)
    for k in range(x.shape[1]):
        for i in range(len(first)):
            gap = x[i, k] - centres[first[i], k]
            within[first[i]] += gap * gap
    return iterations, fault


# More points take more passes to settle.
_IMPROVE = Kernel(_improve, lambda x, centres, *rest: len(x) ** 1.5 * (centres.size + 12) / 4)


def k_means(x: Floats, starts: Floats, algorithm: str, limit: int) -> Iterator[Partition]:
    """Improve the partition around each set of centres, for at most `limit` iterations."""
    x, step = np.ascontiguousarray(x), max(_BATCH_CELLS // len(x), 4)
    method = _METHODS.get(algorithm, _lloyd) if starts.shape[1] > 1 else _macqueen
    for first in range(0, len(starts), step):
        centres = np.array(starts[first : first + step], order="C")
        runs, count, _ = centres.shape
        best, second = np.empty((2, runs, len(x)), np.int32)
        tables, within = np.zeros((runs, 4, count), np.int64), np.zeros((runs, count))
        calls = [
            (x, centres[run], tables[run], (best[run], second[run]), within[run], method, limit)
            for run in range(runs)
        ]
        for args, (iterations, fault) in zip(calls, _IMPROVE.each(calls), strict=True):
            if fault == _EMPTY_CLUSTER:
                raise EstimationError("empty cluster: try a better set of initial centers")
            yield Partition(args[3][0], args[1], args[4], args[2][_SIZE], iterations, fault)
