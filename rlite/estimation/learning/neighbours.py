"""Nearest neighbours."""

from __future__ import annotations

import math

import numpy as np

from rlite.estimation.arrays import Floats, Indices
from rlite.estimation.kernels import kernel
from rlite.estimation.multivariate.distances import row_square
from rlite.estimation.random.stream import RandomStream

_TIE = 1 + 1e-4  # squared distances within this ratio of the k-th count as equal to it


def _nearest(
    train: Floats, test: Floats, row: int, skip: int, k: int, squares: Floats, rows: Indices
) -> int:
    """Sort the nearest rows into a list that grows whenever its last place ties with the k-th."""
    size = k
    for place in range(k + 1):
        squares[place] = math.inf
    for candidate in range(train.shape[0]):
        square = row_square(test, row, train, candidate)
        if square <= squares[k - 1] * _TIE and candidate != skip:
            place = size
            while place > 0 and square < squares[place - 1]:
                squares[place], rows[place] = squares[place - 1], rows[place - 1]
                place -= 1
            squares[place], rows[place] = square, candidate
            if squares[size] <= squares[k - 1]:
                size += 1
            squares[size] = math.inf
    return size


@kernel(cost=lambda train, test, *rest: len(test) * (train.size + 2 * len(train)))
def _add_neighbours(
    train: Floats,
    test: Floats,
    values: Floats,
    options: tuple[int, bool, bool],
    work: tuple[Floats, Indices],
    totals: Floats,
) -> None:
    (k, leaves_out, with_ties), (squares, rows) = options, work
    for row in range(test.shape[0]):
        size = _nearest(train, test, row, row if leaves_out else -1, k, squares, rows)
        for place in range(size if with_ties else k):
            if squares[place] <= squares[k - 1] * _TIE and squares[place] < math.inf:
                for column in range(values.shape[1]):
                    totals[row, column] += values[rows[place], column]


def neighbour_totals(
    train: Floats, values: Floats, test: Floats | None, k: int, with_ties: bool = True
) -> Floats:
    """For each test row, the sums of the columns of `values` over its nearest training rows.

    With no test rows, each training row is left out in turn. `k` is at most the rows available.
    """
    arrays = [
        np.ascontiguousarray(a, float) for a in (train, train if test is None else test, values)
    ]
    totals = np.zeros((len(arrays[1]), values.shape[1]))
    work = np.empty(len(train) + k + 1), np.zeros(len(train) + k + 1, dtype=np.int64)
    _add_neighbours(arrays[0], arrays[1], arrays[2], (k, test is None, with_ties), work, totals)
    return totals


@kernel(cost=lambda stream, votes, *rest: 2 * votes.size)
def _elect(stream: RandomStream, votes: Floats, floors: Floats, least: int, out: Indices) -> None:
    for row in range(len(out)):
        best, most, ties = -1, floors[row], 1
        for column in range(votes.shape[1]):
            count = votes[row, column]
            if count > most:
                best, most, ties = column, count, 1
            elif count == most and count >= least:
                ties += 1
                best = column if ties * stream.uniform() < 1 else best
        out[row] = best


def winners(votes: Floats, floors: Floats, least: int, stream: RandomStream) -> Indices:
    """The column with most votes, ties falling at random; -1 if none beats its floor."""
    out = np.empty(len(votes), dtype=np.int64)
    _elect(stream, np.ascontiguousarray(votes), floors, least, out)
    return out
