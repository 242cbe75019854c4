"""Nearest neighbours."""

from __future__ import annotations

import math

import numpy as np

from rlite.estimation.abreast import abreast
from rlite.estimation.arrays import Floats, Indices
from rlite.estimation.kernels import Kernel, kernel
from rlite.estimation.random.stream import RandomStream
from rlite.estimation.threads import in_threads

_TIE = 1 + 1e-4  # squared distances within this ratio of the k-th count as equal to it
_ROUND_OFF = 1e-14
_FEW, _PAIR_SAVING = 24, 4.0  # columns and neighbours, for which the kernel saves these nanoseconds
_FEW_CELLS, _BLOCK_CELLS, _TASK_CELLS = 1 << 15, 1 << 17, 1 << 24


def _fill_squares(columns: Floats, test: Floats, row: int, gaps: Floats) -> None:
    """The squared distances from a test row to all training rows, which come by column."""
    for i in abreast(len(gaps)):
        gaps[i] = 0.0
    for column in range(len(columns)):
        own = test[row, column]
        for i in abreast(len(gaps)):
            gaps[i] += (own - columns[column, i]) * (own - columns[column, i])


def _nearest(gaps: Floats, skip: int, k: int, squares: Floats, rows: Indices) -> int:
    """Sort the nearest rows into a list that grows whenever its last place ties with the k-th."""
    size, limit = k, math.inf
    for place in range(k + 1):
        squares[place] = math.inf
    for candidate in range(len(gaps)):
        square = gaps[candidate]
        if square <= limit and candidate != skip:
            place = size
            while place > 0 and square < squares[place - 1]:
                squares[place], rows[place] = squares[place - 1], rows[place - 1]
                place -= 1
            squares[place], rows[place] = square, candidate
            if squares[size] <= squares[k - 1]:
                size += 1
            squares[size], limit = math.inf, squares[k - 1] * _TIE
    return size


def _add_neighbours(
    columns: Floats,
    test: Floats,
    values: Floats,
    asked: Indices,
    options: tuple[int, bool, bool],
    work: tuple[Floats, Floats, Indices],
    totals: Floats,
) -> None:
    (k, leaves_out, with_ties), (gaps, squares, rows) = options, work
    for row in asked:
        _fill_squares(columns, test, row, gaps)
        size = _nearest(gaps, row if leaves_out else -1, k, squares, rows)
        for place in range(size if with_ties else k):
            if squares[place] <= squares[k - 1] * _TIE and squares[place] < math.inf:
                for column in range(values.shape[1]):
                    totals[row, column] += values[rows[place], column]


_ADD_NEIGHBOURS = Kernel(
    _add_neighbours,
    lambda columns, test, values, asked, *rest: len(asked) * (columns.size + len(values)) // 2,
)


def _add_clear_neighbours(
    train: Floats, test: Floats, values: Floats, k: int, leaves_out: bool, totals: Floats
) -> Indices:
    """Find neighbours by a matrix product. Gives the rows where round-off or ties leave a doubt."""
    centre = train.mean(axis=0)
    train, test = train - centre, test - centre
    own, lengths = np.square(test).sum(axis=1), np.square(train).sum(axis=1)
    left, right = np.column_stack((-2 * test, np.ones(len(test)))), np.vstack((train.T, lengths))
    errors = _ROUND_OFF * len(right) * (own + lengths.max())
    step = max(_BLOCK_CELLS // len(train), 16)

    def add_block(start: int) -> Indices:
        rows = np.arange(start, min(start + step, len(test)))
        squares = left[rows] @ right  # less `own`, which changes no order
        if leaves_out:
            squares[rows - start, rows] = np.inf
        last = np.partition(squares, k - 1, axis=1)[:, k - 1]
        limits = (last + own[rows]) * _TIE + errors[rows] - own[rows]
        asker, found = np.divmod(np.flatnonzero(squares <= limits[:, None]), len(train))
        is_clear = np.bincount(asker, minlength=len(rows)) == k
        totals[rows[is_clear]] = values[found[is_clear[asker]].reshape(-1, k)].sum(axis=1)
        return rows[~is_clear]

    return np.concatenate(in_threads(add_block, range(0, len(test), step)))


def neighbour_totals(
    train: Floats, values: Floats, test: Floats | None, k: int, with_ties: bool = True
) -> Floats:
    """For each test row, the sums of the columns of `values` over its nearest training rows.

    With no test rows, each training row is left out in turn. `k` is at most the rows available.
    """
    leaves_out, are_counts = test is None, values.dtype.kind == "b"
    columns, values = np.ascontiguousarray(train.T, float), np.ascontiguousarray(values, float)
    test = np.ascontiguousarray(train if test is None else test, float)
    totals, asked = np.zeros((len(test), values.shape[1])), np.arange(len(test))
    # Only counts have the same totals in any order, so only for them may the clock pick the way.
    is_narrow = are_counts and max(len(columns), k) <= _FEW
    if len(test) * train.size > _FEW_CELLS and not (
        is_narrow and _ADD_NEIGHBOURS.repays(_PAIR_SAVING * len(test) * len(train))
    ):
        asked = _add_clear_neighbours(columns.T, test, values, k, leaves_out, totals)
    room, step = len(train) + k + 1, _TASK_CELLS // max(train.size, 1) + 1
    options, calls = (k, leaves_out, with_ties), []
    for start in range(0, len(asked), step):
        work = np.empty(len(train)), np.empty(room), np.zeros(room, np.int64)
        calls.append((columns, test, values, asked[start : start + step], options, work, totals))
    _ADD_NEIGHBOURS.each(calls)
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
