"""The best way to split a node of a tree on one variable, and to imitate a split with another.

These are parts of a kernel. A node's cases are `work.orders[variable, start:end]`, sorted by that
variable, with NaN and weights of 0 last.
Each search fills one row of `tree.splits`, and gives its merit.
Round-off decides between splits that are equally good, so the order of the sums is that which
gives the same bits as R.
"""

from __future__ import annotations

import math
from typing import NamedTuple

from rlite.estimation.arrays import Floats, Indices

LEFT, UNKNOWN, RIGHT = -1, 0, 1
SQUARES, GINI, INFORMATION = range(3)
# The columns of `Tree.splits`. BELOW is the side for values below the cut; 0 for a set of levels.
VARIABLE, CUT, BELOW, MERIT, CASES, ADJUSTED = range(6)
_BEFORE, _AFTER, _LEVEL = range(3)  # the rows of `Work.sums`: each side of a cut, then each level


class Data(NamedTuple):
    x: Floats  # (variables, rows); a factor's codes count from 0, and NaN is missing
    levels: Indices  # of each variable; 0 if it is ordered
    y: Floats
    weights: Floats
    criterion: int
    loss: Floats  # by true and predicted class, times the true one's weight; empty for regression
    costs: Floats  # of each variable, which divide its merits as a primary split


class Tree(NamedTuple):
    nodes: Floats
    splits: Floats
    subsets: Indices  # for each split on a factor, the side of each level


class Shares(NamedTuple):
    """What each row adds to `Work.sums`."""

    masses: Floats  # to the first column
    columns: Indices  # the other one, which gets `(value - mean) * weight`
    values: Floats  # 1 for a class, whose mean is taken as 0


class Work(NamedTuple):
    shares: Shares
    orders: Indices
    spare: Indices
    sides: Indices  # of each row, at the node being split
    priors: Floats  # what a unit of each class's weight counts for
    sums: Floats  # what the cases count for, then each class's weight or the weighted residuals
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
    """Where the cases end that have some weight, and a value of this variable."""
    while end > start:
        row = work.orders[variable, end - 1]
        if data.weights[row] and not math.isnan(data.x[variable, row]):
            break
        end -= 1
    return end


def _class_impurity(mass: float, total: float, criterion: int) -> float:
    if mass <= 0 or total <= 0:
        return 0.0
    share = mass / total
    return total * (share * (1 - share) if criterion == GINI else -share * math.log(share))


def _impurity(work: Work, criterion: int) -> float:
    """What a split lowers: of both its sides, or of all the cases while none is before it."""
    sums, total = work.sums, 0.0
    if criterion == SQUARES:
        before, after = sums[_BEFORE, 1], sums[_AFTER, 1]
        if sums[_BEFORE, 0] > 0 and sums[_AFTER, 0] > 0:
            total -= before * before / sums[_BEFORE, 0] + after * after / sums[_AFTER, 0]
        return total
    before, after = sums[_BEFORE, 0], sums[_AFTER, 0]
    for k in range(len(work.priors)):
        prior = work.priors[k]
        total += _class_impurity(prior * sums[_BEFORE, 1 + k], before, criterion)
        total += _class_impurity(prior * sums[_AFTER, 1 + k], after, criterion)
    return total


def _score(work: Work, group: int, criterion: int) -> float:
    """What orders groups from left to right: the mean of the response, or of the class number."""
    moment = work.sums[group, 1] if criterion == SQUARES else 0.0
    for k in range(len(work.priors)):
        moment += k * work.priors[k] * work.sums[group, 1 + k]
    return moment / work.sums[group, 0] if work.sums[group, 0] > 0 else 0.0


def _first_side(work: Work, criterion: int) -> int:
    return LEFT if _score(work, _BEFORE, criterion) < _score(work, _AFTER, criterion) else RIGHT


def _clear(work: Work, levels: int) -> None:
    for group in range(_LEVEL + levels):
        for k in range(work.sums.shape[1]):
            work.sums[group, k] = 0
        work.counts[group] = 0


def _add_up(data: Data, work: Work, variable: int, start: int, end: int) -> float:
    """Put all the cases on the far side of a split, and sum them by level if there are levels.

    Gives the mean of a numeric response, from which residuals are measured so that they sum to 0.
    """
    sums, orders, weights = work.sums, work.orders, data.weights
    masses, columns, values = work.shares
    levels, weight, total = data.levels[variable], 0.0, 0.0
    _clear(work, levels)
    is_numeric = data.criterion == SQUARES
    for place in range(start, end):
        row = orders[variable, place]
        weight += masses[row]
        if is_numeric:
            total += values[row] * weights[row]
        else:
            sums[_AFTER, columns[row]] += weights[row]
    sums[_AFTER, 0], work.counts[_AFTER] = weight, end - start
    mean = total / weight if weight > 0 else 0.0
    for place in range(start, end if levels else start):
        row = orders[variable, place]
        group = _LEVEL + int(data.x[variable, row])
        work.counts[group] += 1
        sums[group, 0] += masses[row]
        sums[group, columns[row]] += (values[row] - mean) * weights[row]
    return mean


def best_cut(
    data: Data, work: Work, tree: Tree, split: int, start: int, end: int, least: int
) -> float:
    """The cut that gains most, with at least `least` cases on each side."""
    variable, sums, criterion = int(tree.splits[split, VARIABLE]), work.sums, data.criterion
    mean = _add_up(data, work, variable, start, end)
    whole = best = _impurity(work, criterion)
    x, weights, orders, (masses, columns, values) = data.x, data.weights, work.orders, work.shares
    before, after, next_row = 0.0, sums[_AFTER, 0], orders[variable, start]
    following = x[variable, next_row]
    for place in range(start + 1, end - least + 1):
        row, next_row = next_row, orders[variable, place]
        value, following = following, x[variable, next_row]
        before, after = before + masses[row], after - masses[row]
        column, amount = columns[row], (values[row] - mean) * weights[row]
        sums[_BEFORE, column] += amount
        sums[_AFTER, column] -= amount
        if value < following and place - start >= least:
            sums[_BEFORE, 0], sums[_AFTER, 0] = before, after
            impurity = _impurity(work, criterion)
            if impurity < best:
                best, tree.splits[split, CUT] = impurity, (value + following) / 2
                tree.splits[split, BELOW] = _first_side(work, criterion)
    return whole - best


def _shift(work: Work, group: int, side: int, sign: int) -> None:
    for k in range(work.sums.shape[1]):
        work.sums[side, k] += sign * work.sums[group, k]
    work.counts[side] += sign * work.counts[group]


def _rank_levels(work: Work, levels: int, criterion: int, by_score: bool) -> int:
    """List the levels that are present, and give their number."""
    present = 0
    for group in range(_LEVEL, _LEVEL + levels):
        if work.counts[group]:
            place, score = present, _score(work, group, criterion)
            while by_score and place > 0:
                if _score(work, work.ranked[place - 1], criterion) <= score:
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
    variable, criterion = int(tree.splits[split, VARIABLE]), data.criterion
    _add_up(data, work, variable, start, end)
    by_score = len(work.priors) <= 2
    present = _rank_levels(work, data.levels[variable], criterion, by_score)
    whole = best = _impurity(work, criterion)
    best_step, first_side = 0, LEFT
    for step in range(1, present if by_score else 1 << (present - 1)):
        place, sign = step - 1 if by_score else 0, 1
        if not by_score:  # in a Gray code, each set differs from the last by one level
            while not (step >> place) & 1:
                place += 1
            sign = -1 if (step >> (place + 1)) & 1 else 1
        _shift(work, work.ranked[place], _BEFORE, sign)
        _shift(work, work.ranked[place], _AFTER, -sign)
        if min(work.counts[_BEFORE], work.counts[_AFTER]) >= least:
            impurity = _impurity(work, criterion)
            if impurity < best:
                best, best_step, first_side = impurity, step, _first_side(work, criterion)
    for level in range(data.levels[variable]):
        tree.subsets[split, level] = UNKNOWN
    for place in range(present):
        is_first = place < best_step if by_score else (best_step ^ (best_step >> 1)) >> place & 1
        tree.subsets[split, work.ranked[place] - _LEVEL] = first_side if is_first else -first_side
    return whole - best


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
        if max(agreeing, total - agreeing) > best and 2 <= passed <= remaining - 2:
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
