"""The kernels that grow a tree into tables, prune it as it grows, and send cases down it."""

from __future__ import annotations

import math
from typing import NamedTuple

from rlite.estimation.arrays import Floats, Indices
from rlite.estimation.kernels import Kernel, kernel
from rlite.estimation.learning.splitting import (
    ADJUSTED,
    BELOW,
    CASES,
    LEFT,
    MERIT,
    RIGHT,
    SQUARES,
    UNKNOWN,
    VARIABLE,
    Data,
    Tree,
    Work,
    best_cut,
    best_subset,
    imitating_cut,
    imitating_subset,
    known_end,
    side_of,
)

# The columns of `Tree.nodes`. A node's left child is the next row. Its splits start at the row
# FIRST_SPLIT: the one used and its competitors (none for a leaf), then the surrogates. USUAL is
# the side that most of the weight took, and the classes' weights start at FREQUENCIES.
COUNT, WEIGHT, RISK, VALUE, COMPLEXITY = range(5)
FIRST_SPLIT, PRIMARIES, SURROGATES, RIGHT_CHILD, USUAL, FREQUENCIES = range(5, 11)
_NEGLIGIBLE = 1e-10


class Control(NamedTuple):
    minsplit: int
    minbucket: int
    cp: float
    maxcompete: int
    maxsurrogate: int
    usesurrogate: int
    maxdepth: int


class Folds(NamedTuple):
    """Groups of cases, each held out from one tree and then sent down it."""

    orders: Indices  # of all cases, as in `Work`
    groups: Indices  # of each case, from 0
    shares: Floats  # of the weight that is left without each group
    levels: Floats  # the decreasing complexities at which a tree is pruned
    losses: Floats  # for each group and level, the weighted sums of the losses and their squares
    values: Floats  # each case's prediction at each level; with no rows if they are not wanted


def _describe(data: Data, work: Work, nodes: Floats, node: int, start: int, end: int) -> None:
    """Fill in a node as a leaf."""
    for column in range(nodes.shape[1]):
        nodes[node, column] = 0
    weight = total = value = risk = 0.0
    for place in range(start, end):
        row = work.orders[0, place]
        weight += data.weights[row]
        total += data.weights[row] * data.y[row]
        if data.criterion != SQUARES:
            nodes[node, FREQUENCIES + int(data.y[row])] += data.weights[row]
    if data.criterion == SQUARES:
        value = total / weight if weight > 0 else math.nan
        for place in range(start, end):
            row = work.orders[0, place]
            risk += (data.y[row] - value) * (data.y[row] - value) * data.weights[row]
    for guess in range(len(data.loss)):
        cost = 0.0
        for truth in range(len(data.loss)):
            cost += nodes[node, FREQUENCIES + truth] * data.loss[truth, guess]
        if guess == 0 or cost < risk:
            value, risk = guess, cost
    nodes[node, COUNT], nodes[node, WEIGHT] = end - start, weight
    nodes[node, VALUE], nodes[node, RISK] = value, risk


def _promote(tree: Tree, first: int, split: int) -> None:
    """Move a new split up past those with less merit."""
    splits, subsets = tree.splits, tree.subsets
    while split > first and splits[split, MERIT] > splits[split - 1, MERIT]:
        for k in range(splits.shape[1]):
            splits[split, k], splits[split - 1, k] = splits[split - 1, k], splits[split, k]
        for k in range(subsets.shape[1]):
            subsets[split, k], subsets[split - 1, k] = subsets[split - 1, k], subsets[split, k]
        split -= 1


def _find_primaries(
    data: Data, rules: Control, work: Work, tree: Tree, node: int, start: int, end: int
) -> int:
    first, found = int(tree.nodes[node, FIRST_SPLIT]), 0
    scale = tree.nodes[node, RISK] if data.criterion == SQUARES else 1.0
    for variable in range(len(data.levels)):
        split, known = first + found, known_end(data, work, variable, start, end)
        if known - start < 2 * rules.minbucket:
            continue
        tree.splits[split, VARIABLE], tree.splits[split, CASES] = variable, known - start
        tree.splits[split, BELOW] = tree.splits[split, ADJUSTED] = 0
        if data.levels[variable]:
            gain = best_subset(data, work, tree, split, start, known, rules.minbucket)
        else:
            gain = best_cut(data, work, tree, split, start, known, rules.minbucket)
        if gain > _NEGLIGIBLE * scale:
            tree.splits[split, MERIT] = gain / scale / data.costs[variable]
            _promote(tree, first, split)
            found = min(found, rules.maxcompete) + 1
    return found


def _find_surrogates(
    data: Data, most: int, work: Work, tree: Tree, node: int, start: int, end: int
) -> int:
    """Also marks each case with its side under the primary split, and finds the usual side."""
    primary, left, right = int(tree.nodes[node, FIRST_SPLIT]), 0.0, 0.0
    used = int(tree.splits[primary, VARIABLE])
    for place in range(start, end):
        row = work.orders[used, place]
        work.sides[row] = side = side_of(tree, primary, data.x[used, row])
        left += data.weights[row] * (side == LEFT)
        right += data.weights[row] * (side == RIGHT)
    tree.nodes[node, USUAL] = LEFT if left > right else RIGHT if right > left else UNKNOWN
    first, found = primary + int(tree.nodes[node, PRIMARIES]), 0
    for variable in range(len(data.levels) if most else 0):
        if variable == used:
            continue
        split, known = first + found, known_end(data, work, variable, start, end)
        tree.splits[split, VARIABLE] = variable
        tree.splits[split, BELOW] = tree.splits[split, CASES] = 0
        if data.levels[variable]:
            usual = LEFT if left > right else RIGHT
            agreeing = imitating_subset(data, work, tree, split, start, known, usual)
        else:
            agreeing = imitating_cut(data, work, tree, split, start, known)
        tree.splits[split, MERIT] = agreeing / (left + right)
        tree.splits[split, ADJUSTED] = (agreeing - max(left, right)) / min(left, right)
        if tree.splits[split, ADJUSTED] > _NEGLIGIBLE:
            _promote(tree, first, split)
            found = min(found + 1, most)
    return found


def _send(tree: Tree, node: int, x: Floats, row: int, policy: int) -> tuple[int, int]:
    """A case's side: by the split, by a surrogate, or (policy 2) the usual. Then which, or -1."""
    first = int(tree.nodes[node, FIRST_SPLIT])
    for turn in range(1 + int(tree.nodes[node, SURROGATES]) * (policy > 0)):
        split = first + int(tree.nodes[node, PRIMARIES]) + turn - 1 if turn else first
        side = side_of(tree, split, x[int(tree.splits[split, VARIABLE]), row])
        if side != UNKNOWN:
            return side, split
    return int(tree.nodes[node, USUAL]) * (policy == 2), -1


def _divide(
    data: Data, policy: int, work: Work, tree: Tree, node: int, start: int, end: int
) -> tuple[int, int]:
    """Put the cases that go left before those that go right, and give where each group ends."""
    orders, sides, middle, rights = work.orders, work.sides, start, 0
    used = int(tree.splits[int(tree.nodes[node, FIRST_SPLIT]), VARIABLE])
    for place in range(start, end):
        row = orders[0, place]
        if math.isnan(data.x[used, row]):  # a level that had no weight here goes no further
            sides[row], split = _send(tree, node, data.x, row, policy)
            if split >= 0:
                tree.splits[split, CASES] += 1
    for variable in range(len(orders)):
        middle, rights = start, 0
        for place in range(start, end):  # with no branch, since it could not be predicted
            row = orders[variable, place]
            orders[variable, middle] = work.spare[rights] = row
            middle += sides[row] == LEFT
            rights += sides[row] == RIGHT
        for place in range(rights):
            orders[variable, middle + place] = work.spare[place]
    return middle, middle + rights


def _link_strength(
    nodes: Floats, node: int, left: tuple[int, float], right: tuple[int, float]
) -> tuple[int, float]:
    """The splits and risk of a subtree, where a child that would be pruned first is a leaf."""
    (splits, risk), (right_splits, right_risk) = left, right
    weaker, stronger = node + 1, int(nodes[node, RIGHT_CHILD])
    if nodes[stronger, COMPLEXITY] < nodes[weaker, COMPLEXITY]:
        weaker, stronger = stronger, weaker
        splits, risk, right_splits, right_risk = right_splits, right_risk, splits, risk
    own = nodes[node, RISK]
    if (own - (risk + right_risk)) / (splits + right_splits + 1) > nodes[weaker, COMPLEXITY]:
        splits, risk = 0, nodes[weaker, RISK]
        if (own - (risk + right_risk)) / (right_splits + 1) > nodes[stronger, COMPLEXITY]:
            right_splits, right_risk = 0, nodes[stronger, RISK]
    return splits + right_splits + 1, risk + right_risk


def _grow(
    data: Data, rules: Control, work: Work, tree: Tree,
    free: tuple[int, int], cases: tuple[int, int], depth: int, cp: float, bound: float,
) -> tuple[int, int, int, float]:  # fmt: skip
    """Grow a subtree into the `free` rows of nodes and splits. `bound` limits its complexity.

    Gives the rows that are then free, and the subtree's splits and risk.
    """
    (node, first), (start, end), nodes = free, cases, tree.nodes
    _describe(data, work, nodes, node, start, end)
    risk, nodes[node, COMPLEXITY], nodes[node, FIRST_SPLIT] = nodes[node, RISK], cp, first
    reach = min(risk, bound)
    if end - start >= rules.minsplit and reach > cp and depth < rules.maxdepth:
        nodes[node, PRIMARIES] = _find_primaries(data, rules, work, tree, node, start, end)
        nodes[node, COMPLEXITY] = 0
    if nodes[node, PRIMARIES] == 0:
        return node + 1, first, 0, risk
    nodes[node, SURROGATES] = _find_surrogates(
        data, rules.maxsurrogate, work, tree, node, start, end
    )
    middle, end = _divide(data, rules.usesurrogate, work, tree, node, start, end)
    after = node + 1, first + int(nodes[node, PRIMARIES] + nodes[node, SURROGATES])
    left = _grow(data, rules, work, tree, after, (start, middle), depth + 1, cp, reach - cp)
    nodes[node, RIGHT_CHILD] = left[0]
    reach = min(max((risk - left[3]) / (left[2] + 1), risk - nodes[node + 1, RISK]), bound)
    right = _grow(
        data, rules, work, tree, (left[0], left[1]), (middle, end), depth + 1, cp, reach - cp
    )
    splits, rest = _link_strength(nodes, node, (left[2], left[3]), (right[2], right[3]))
    nodes[node, COMPLEXITY] = (risk - rest) / splits
    if nodes[node, COMPLEXITY] <= cp:
        nodes[node, PRIMARIES] = nodes[node, SURROGATES] = 0
        return node + 1, first, 0, risk
    return right[0], right[1], splits, rest


def _pruned_end(tree: Tree, node: int, x: Floats, row: int, level: float, policy: int) -> int:
    """Where a row ends from a node, when the tree is pruned at some complexity."""
    nodes = tree.nodes
    while nodes[node, PRIMARIES] and level < nodes[node, COMPLEXITY]:
        side = _send(tree, node, x, row, policy)[0]
        if side == UNKNOWN:
            break
        node = node + 1 if side == LEFT else int(nodes[node, RIGHT_CHILD])
    return node


def _test(data: Data, policy: int, tree: Tree, folds: Folds, group: int) -> None:
    for row in range(len(data.y)):
        if folds.groups[row] != group:
            continue
        node, y, weight = 0, data.y[row], data.weights[row]
        for step in range(len(folds.levels)):
            level = folds.levels[step] * folds.shares[group]
            node = _pruned_end(tree, node, data.x, row, level, policy)
            value = tree.nodes[node, VALUE]
            loss = data.loss[int(y), int(value)] if len(data.loss) else (y - value) * (y - value)
            folds.losses[group, 0, step] += weight * loss
            folds.losses[group, 1, step] += weight * (loss * loss)
            if len(folds.values):
                folds.values[row, step] = value


def _grow_without(
    data: Data, rules: Control, work: Work, tree: Tree, folds: Folds, first: int, end: int
) -> tuple[int, int]:
    """Grow and test a tree for each of some groups. Gives the last's numbers of nodes and splits.

    `rules.cp` is absolute.
    """
    size = splits = count = 0
    nodes, orders, groups = tree.nodes, folds.orders, folds.groups
    for group in range(first, end):
        for variable in range(len(orders)):
            count = 0
            for place in range(orders.shape[1]):
                work.orders[variable, count] = row = orders[variable, place]
                count += groups[row] != group
        cp = rules.cp * folds.shares[group]
        size, splits, _, _ = _grow(data, rules, work, tree, (0, 0), (0, count), 0, cp, math.inf)
        for node in range(size):
            if nodes[node, PRIMARIES]:
                limit, right = nodes[node, COMPLEXITY], int(nodes[node, RIGHT_CHILD])
                nodes[node + 1, COMPLEXITY] = min(nodes[node + 1, COMPLEXITY], limit)
                nodes[right, COMPLEXITY] = min(nodes[right, COMPLEXITY], limit)
        _test(data, rules.usesurrogate, tree, folds, group)
    return size, splits


def tree_cost(data: Data) -> float:
    """With more cases a tree is deeper, and each step misses the cache more often."""
    return data.x.size * len(data.y).bit_length() ** 3 / 32


GROW = Kernel(_grow_without, lambda data, *rest: tree_cost(data) * (rest[-1] - rest[-2]))


@kernel(cost=lambda tree, x, *rest: 25 * x.shape[1])
def descend(tree: Tree, x: Floats, policy: int, ends: Indices) -> None:
    """The node where each case ends."""
    for row in range(len(ends)):
        ends[row] = _pruned_end(tree, 0, x, row, -math.inf, policy)
