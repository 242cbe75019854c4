"""The subsets of predictors that fit best, from the triangular factor of `[x y]`.

The exhaustive search is the leaps and bounds of Furnival and Wilson (1974): dropping a variable
never lowers the residual sum of squares, so a poor subset rules out all of its own subsets.
"""

from __future__ import annotations

import math
from collections.abc import Iterable

import numpy as np

from rlite.estimation.arrays import Floats
from rlite.estimation.blocks import upper_triangle
from rlite.estimation.kernels import Ints, kernel

_COUNT, _NEXT = 0, 1  # the columns of the search's stack
_BLOCK_CELLS = 1 << 18


def _record(bounds: Floats, found: Ints, members: Ints, size: int, rss: float) -> None:
    """Put a subset in its place among the best of its size."""
    width = bounds.shape[1]
    if size >= bounds.shape[0] or not rss < bounds[size, width - 1]:
        return
    place = width - 1
    while place > 0 and rss < bounds[size, place - 1]:
        bounds[size, place] = bounds[size, place - 1]
        for variable in range(len(members)):
            found[size * width + place, variable] = found[size * width + place - 1, variable]
        place -= 1
    bounds[size, place] = rss
    for variable in range(len(members)):
        found[size * width + place, variable] = members[variable]


def _rank_free(work: Floats, ranking: Ints, costs: Floats, level: int, count: int) -> None:
    """Order a level's free variables by what dropping each would cost, dearest first."""
    width = ranking.shape[1]
    for i in range(count):
        row = level * width + i
        cost = work[row, width] * work[row, width] / work[row, i]
        place = i
        while place > 0 and cost > costs[level, place - 1]:
            costs[level, place], ranking[level, place] = (
                costs[level, place - 1],
                ranking[level, place - 1],
            )
            place -= 1
        costs[level, place], ranking[level, place] = cost, i


def _drop(work: Floats, ranking: Ints, names: Ints, level: int, turn: int, count: int) -> None:
    """Fill the next level with the variables ranked after `turn`, once that one is dropped."""
    width = ranking.shape[1]
    base, gone = level * width, ranking[level, turn]
    for i in range(count - turn - 1):
        row = ranking[level, turn + 1 + i]
        names[level + 1, i] = names[level, row]
        ratio = work[base + row, gone] / work[base + gone, gone]
        work[base + width + i, width] = work[base + row, width] - ratio * work[base + gone, width]
        for j in range(i + 1):
            column = ranking[level, turn + 1 + j]
            value = work[base + row, column] - ratio * work[base + gone, column]
            work[base + width + i, j] = value
            work[base + width + j, i] = value


def _loosest(bounds: Floats, smallest: int, largest: int) -> float:
    bound = -math.inf
    for size in range(max(smallest, 1), min(largest + 1, bounds.shape[0])):
        bound = max(bound, bounds[size, bounds.shape[1] - 1])
    return bound


@kernel(lambda work, names, *others: min(1.25 ** names.shape[1], 1e12) * names.shape[1] ** 2)
def _search(
    work: Floats,
    names: Ints,
    ranking: Ints,
    costs: Floats,
    stack: Ints,
    rss: Floats,
    members: Ints,
    bounds: Floats,
    found: Ints,
) -> None:
    """Walk the tree of subsets. At each level `work` holds, for the variables that may still be
    dropped, the inverse of the cross-products beside the coefficients."""
    width, level = len(members), 0
    _record(bounds, found, members, width, rss[0])
    _rank_free(work, ranking, costs, 0, width)
    stack[0, _COUNT], stack[0, _NEXT] = width, width
    while level >= 0:
        count, turn = stack[level, _COUNT], stack[level, _NEXT] - 1
        if turn + 1 < count:
            members[names[level, ranking[level, turn + 1]]] = 1
        if turn < 0:
            level -= 1
            continue
        stack[level, _NEXT] = turn
        members[names[level, ranking[level, turn]]] = 0
        size, free, rest = width - level - 1, count - turn - 1, rss[level] + costs[level, turn]
        _record(bounds, found, members, size, rest)
        if free > 0 and rest < _loosest(bounds, size - free, size - 1):
            _drop(work, ranking, names, level, turn, count)
            level += 1
            _rank_free(work, ranking, costs, level, free)
            stack[level, _COUNT], stack[level, _NEXT], rss[level] = free, free, rest


def _dropping_table(factor: Floats) -> tuple[Floats, Floats, float]:
    """The inverse of the cross-products, the coefficients and the residual sum of squares."""
    width = factor.shape[1] - 1
    inverse = np.linalg.inv(factor[:width, :width])
    return inverse @ inverse.T, inverse @ factor[:width, -1], float((factor[width:, -1] ** 2).sum())


Subset = tuple[int, ...]


def residual_sums(factor: Floats, subsets: list[Subset]) -> list[float]:
    """For each subset of independent columns; many small factorisations are made in one call."""
    width, sums = max(map(len, subsets), default=0) + 1, []
    columns = np.hstack((factor.T, np.zeros((factor.shape[1], 1))))
    step = _BLOCK_CELLS // (width * columns.shape[1]) + 1
    for start in range(0, len(subsets), step):
        part = subsets[start : start + step]
        stack = columns[[[*subset, *[-1] * (width - len(subset))] for subset in part]]
        sizes = list(map(len, part))
        factors = np.linalg.qr(stack.transpose(0, 2, 1), mode="raw")[0]
        sums += np.square(factors[range(len(part)), sizes, sizes]).tolist()
    return sums


def exhaustive(factor: Floats, largest: int, kept: int) -> list[Subset]:
    """The `kept` best subsets of each size up to `largest`; the columns must be independent."""
    width = factor.shape[1] - 1
    work, rss = np.zeros(((width + 1) * width, width + 1)), np.zeros(width + 1)
    work[:width, :width], work[:width, width], rss[0] = _dropping_table(factor)
    names = np.tile(np.arange(width, dtype=np.int64), (width + 1, 1))
    stack, members = np.zeros((width + 1, 2), np.int64), np.ones(width, np.int64)
    bounds = np.full((largest + 1, kept), np.inf)
    found = np.zeros(((largest + 1) * kept, width), np.int64)
    _search(work, names, names.copy(), np.zeros(names.shape), stack, rss, members, bounds, found)
    return [tuple(row.nonzero()[0].tolist()) for row in found[found.any(axis=1)]]


def _additions(factor: Floats, subset: Subset) -> tuple[list[int], Floats]:
    """The variables that could join a subset, best first, and the residual sums with each."""
    rest = factor
    if subset:
        basis = np.linalg.qr(factor[:, list(subset)])[0]
        rest = factor - basis @ (basis.T @ factor)
    squares = (rest**2).sum(axis=0)
    usable = np.flatnonzero(squares[:-1] > 1e-18 * (factor[:, :-1] ** 2).sum(axis=0))
    rss = squares[-1] - (rest[:, -1] @ rest[:, usable]) ** 2 / squares[usable]
    order = rss.argsort(kind="stable")
    return usable[order].tolist(), rss[order]


def _leading(factor: Floats, largest: int) -> list[Subset]:
    """The first two variables, the first three, and so on."""
    every = tuple(range(factor.shape[1] - 1))
    return [every[:size] for size in range(2, largest + 1)]


def forward(factor: Floats, largest: int, kept: int) -> list[Subset]:
    """The subsets met by adding the best variable again and again, with the runners-up."""
    subset: Subset = ()
    found: list[Subset] = []
    while len(subset) < largest and (best := _additions(factor, subset)[0][:kept]):
        found += [(*subset, variable) for variable in best]
        if kept > 1 and not subset:
            found += _leading(factor, largest)
        subset = (*subset, best[0])
    return found


def backward(factor: Floats, largest: int, kept: int) -> list[Subset]:
    """The subsets met by dropping the least useful variable again and again.

    As in Miller (2002), the runners-up are the leading variables of each subset on the way.
    """
    subset = tuple(range(factor.shape[1] - 1))
    found = [subset]
    while len(subset) > 1:
        inverse, coefficients, _ = _dropping_table(upper_triangle(factor[:, [*subset, -1]]))
        place = int((coefficients**2 / inverse.diagonal()).argmin())
        found += [subset[:size] for size in range(1, len(subset)) if kept > 1]
        subset = subset[:place] + subset[place + 1 :]
        found.append(subset)
    return [each for each in found if len(each) <= largest]


def _replaced(factor: Floats, subset: Subset) -> Iterable[Subset]:
    """Better and better subsets, each by the best exchange of one variable."""
    present = math.inf
    while True:
        yield subset
        trials = []
        for place in range(len(subset)):
            others = subset[:place] + subset[place + 1 :]
            variables, rss = _additions(factor, others)
            trials.append((rss[0], (*others, variables[0])))
        best, subset = min(trials)
        if not best < present * (1 - 1e-12):
            return
        present = best


def replacement(factor: Floats, largest: int, kept: int) -> list[Subset]:
    """Miller's sequential replacement: add a variable, then exchange while that helps."""
    subset: Subset = ()
    found: list[Subset] = []
    while len(subset) < largest and (best := _additions(factor, subset)[0][:kept]):
        found += [(*subset, variable) for variable in best]
        if kept > 1 and not subset:
            found += _leading(factor, largest)
        found += _replaced(factor, (*subset, best[0]))
        subset = found[-1]
    return found
