"""The best way to split a node of a tree on one variable, and to imitate a split with another.

These are parts of a kernel. A node's cases are `work.orders[variable, start:end]`, sorted by that
variable with NaN last. Each search fills one row of `tree.splits`, and gives its merit.
"""

from __future__ import annotations

import math
from typing import NamedTuple

from rlite.estimation.arrays import Floats, Indices

LEFT, UNKNOWN, RIGHT = -1, 0, 1
SQUARES, GINI, INFORMATION = range(3)
# The columns of `Tree.splits`. BELOW is the side for values below the cut; 0 for a set of levels.
VARIABLE, CUT, BELOW, MERIT, CASES, ADJUSTED = range(6)
TIE = 1 + 1e-12  # merits within this ratio differ by round-off, and the first of them wins
_BEFORE, _AFTER, _LEVEL = range(3)  # the rows of `Work.sums`: each side of a cut, then each level


class Data(NamedTuple):
    x: Floats  # (variables, rows); a factor's codes count from 0, and NaN is missing
    levels: Indices  # of each variable; 0 if it is ordered
    y: Floats
    weights: Floats
    criterion: int
    loss: Floats  # by true and predicted class, times the true one's weight; empty for regression


class Tree(NamedTuple):
    nodes: Floats
    splits: Floats
    subsets: Indices  # for each split on a factor, the side of each level


class Work(NamedTuple):
    orders: Indices
    spare: Indices
    sides: Indices  # of each row, at the node being split
    amounts: Floats  # of each row: its weighted residual, or its weight under the altered priors
    sums: Floats  # by class; for regression, the weight and the weighted residual
    counts: Indices  # of each level
    ranked: Indices  # the levels that are present


def side_of(tree: Tree, split: int, value: float) -> int:
    if value != value:
        return UNKNOWN
    below = int(tree.splits[split, BELOW])
    if below == 0:
        return int(tree.subsets[split, int(value)])
    return below if value < tree.splits[split, CUT] else -below


def known_end(data: Data, work: Work, variable: int, start: int, end: int) -> int:
    """Where the cases end that have a value of this variable."""
    while end > start and math.isnan(data.x[variable, work.orders[variable, end - 1]]):
        end -= 1
    return end


def _purity(sums: Floats, group: int, criterion: int) -> float:
    """What a split raises, when added over its two sides."""
    if criterion == SQUARES:
        return sums[group, 1] * sums[group, 1] / sums[group, 0]
    total = purity = 0.0
    for k in range(sums.shape[1]):
        mass = sums[group, k]
        if mass > 0:
            total += mass
            purity += mass * (mass if criterion == GINI else math.log(mass))
    return purity / total if criterion == GINI else purity - total * math.log(total)


def _score(sums: Floats, group: int, criterion: int) -> float:
    """What orders groups from left to right: the mean of the response, or of the class number."""
    total = moment = 0.0
    for k in range(sums.shape[1]):
        total += sums[group, k]
        moment += k * sums[group, k]
    return moment / (sums[group, 0] if criterion == SQUARES else total)


def _first_side(sums: Floats, criterion: int) -> int:
    return LEFT if _score(sums, _BEFORE, criterion) < _score(sums, _AFTER, criterion) else RIGHT


def _clear(work: Work, levels: int) -> None:
    for group in range(_LEVEL + levels):
        for k in range(work.sums.shape[1]):
            work.sums[group, k] = 0
        work.counts[group] = 0


def _add_up(data: Data, work: Work, variable: int, start: int, end: int) -> None:
    """Sum the cases by level, or else all of them on the far side of a cut."""
    sums, levels = work.sums, data.levels[variable]
    _clear(work, levels)
    for place in range(start, end):
        row = work.orders[variable, place]
        group = _LEVEL + int(data.x[variable, row]) if levels else _AFTER
        work.counts[group] += 1
        if data.criterion == SQUARES:
            sums[group, 0] += data.weights[row]
        sums[group, 1 if data.criterion == SQUARES else int(data.y[row])] += work.amounts[row]


def best_cut(
    data: Data, work: Work, tree: Tree, split: int, start: int, end: int, least: int
) -> float:
    """The cut that gains most, with at least `least` cases on each side."""
    variable, sums, criterion = int(tree.splits[split, VARIABLE]), work.sums, data.criterion
    _add_up(data, work, variable, start, end)
    whole, best = _purity(sums, _AFTER, criterion), 0.0
    following = data.x[variable, work.orders[variable, start]]
    for place in range(start, end - least):
        row, value = work.orders[variable, place], following
        following = data.x[variable, work.orders[variable, place + 1]]
        if criterion == SQUARES:
            sums[_BEFORE, 0] += data.weights[row]
            sums[_AFTER, 0] -= data.weights[row]
        k = 1 if criterion == SQUARES else int(data.y[row])
        sums[_BEFORE, k] += work.amounts[row]
        sums[_AFTER, k] -= work.amounts[row]
        if value < following and place + 1 - start >= least:
            gain = _purity(sums, _BEFORE, criterion) + _purity(sums, _AFTER, criterion) - whole
            if gain > best * TIE:
                best, tree.splits[split, CUT] = gain, (value + following) / 2
                tree.splits[split, BELOW] = _first_side(sums, criterion)
    return best


def _shift(work: Work, group: int, side: int, sign: int) -> None:
    for k in range(work.sums.shape[1]):
        work.sums[side, k] += sign * work.sums[group, k]
    work.counts[side] += sign * work.counts[group]


def _rank_levels(work: Work, levels: int, criterion: int, by_score: bool) -> int:
    """List the levels that are present, all on the far side, and give their number."""
    present = 0
    for group in range(_LEVEL, _LEVEL + levels):
        if work.counts[group]:
            _shift(work, group, _AFTER, 1)
            place, score = present, _score(work.sums, group, criterion)
            while by_score and place > 0:
                if _score(work.sums, work.ranked[place - 1], criterion) <= score:
                    break
                work.ranked[place] = work.ranked[place - 1]
                place -= 1
            work.ranked[place] = group
            present += 1
    return present


def best_subset(
    data: Data, work: Work, tree: Tree, split: int, start: int, end: int, least: int
) -> float:
    """The best set of levels. It follows their means; with over two classes, each set is tried."""
    variable, sums, criterion = int(tree.splits[split, VARIABLE]), work.sums, data.criterion
    _add_up(data, work, variable, start, end)
    by_score = sums.shape[1] == 2
    present = _rank_levels(work, data.levels[variable], criterion, by_score)
    whole, best, best_step, first_side = _purity(sums, _AFTER, criterion), 0.0, 0, LEFT
    for step in range(1, present if by_score else 1 << (present - 1)):
        place, sign = step - 1 if by_score else 0, 1
        if not by_score:  # in a Gray code, each set differs from the last by one level
            while not (step >> place) & 1:
                place += 1
            sign = -1 if (step >> (place + 1)) & 1 else 1
        _shift(work, work.ranked[place], _BEFORE, sign)
        _shift(work, work.ranked[place], _AFTER, -sign)
        if min(work.counts[_BEFORE], work.counts[_AFTER]) >= least:
            gain = _purity(sums, _BEFORE, criterion) + _purity(sums, _AFTER, criterion) - whole
            if gain > best * TIE:
                best, best_step, first_side = gain, step, _first_side(sums, criterion)
    for level in range(data.levels[variable]):
        tree.subsets[split, level] = UNKNOWN
    for place in range(present):
        is_first = place < best_step if by_score else (best_step ^ (best_step >> 1)) >> place & 1
        tree.subsets[split, work.ranked[place] - _LEVEL] = first_side if is_first else -first_side
    return best


def imitating_cut(data: Data, work: Work, tree: Tree, split: int, start: int, end: int) -> float:
    """The cut that agrees with `work.sides` on most weight; each side gets two cases or more."""
    variable, total, agreeing, remaining = int(tree.splits[split, VARIABLE]), 0.0, 0.0, 0
    for place in range(start, end):
        row = work.orders[variable, place]
        if work.sides[row] != UNKNOWN:
            total += data.weights[row]
            agreeing += data.weights[row] * (work.sides[row] == RIGHT)
            remaining += 1
    best, passed = 0.0, 0
    for place in range(start, end - 1):
        row = work.orders[variable, place]
        agreeing -= data.weights[row] * work.sides[row]
        passed += work.sides[row] != UNKNOWN
        if max(agreeing, total - agreeing) > best * TIE and 2 <= passed <= remaining - 2:
            following = data.x[variable, work.orders[variable, place + 1]]
            if data.x[variable, row] < following:
                best = max(agreeing, total - agreeing)
                tree.splits[split, CUT] = (data.x[variable, row] + following) / 2
                tree.splits[split, BELOW] = LEFT if agreeing >= total - agreeing else RIGHT
    return best


def imitating_subset(
    data: Data, work: Work, tree: Tree, split: int, start: int, end: int, usual: int
) -> float:
    """Each level goes with most of its weight, or on a tie to the `usual` side.

    As in R, such a split counts only if it sends two cases or more the wrong way.
    """
    variable, sums = int(tree.splits[split, VARIABLE]), work.sums
    _clear(work, data.levels[variable])
    for place in range(start, end):
        row = work.orders[variable, place]
        if work.sides[row] != UNKNOWN:
            group = _LEVEL + int(data.x[variable, row])
            sums[group, int(work.sides[row] == RIGHT)] += data.weights[row]
    agreeing, strays = 0.0, 0
    for level in range(data.levels[variable]):
        left, right = sums[_LEVEL + level, 0], sums[_LEVEL + level, 1]
        side = usual * (left > 0) if left == right else LEFT if left > right else RIGHT
        tree.subsets[split, level] = side
        agreeing += max(left, right)
    for place in range(start, end):
        row = work.orders[variable, place]
        strays += work.sides[row] == -tree.subsets[split, int(data.x[variable, row])] != UNKNOWN
    return agreeing if strays >= 2 else 0.0
