"""Classification and regression trees (Breiman and others 1984; Therneau and Atkinson 1997)."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from rlite.estimation.arrays import Floats, Indices, distinct
from rlite.estimation.errors import EstimationError
from rlite.estimation.learning import growing
from rlite.estimation.learning.growing import (
    COMPLEXITY,
    FIRST_SPLIT,
    FREQUENCIES,
    PRIMARIES,
    RIGHT_CHILD,
    RISK,
    USUAL,
    VALUE,
    WEIGHT,
    Control,
)
from rlite.estimation.learning.splitting import (
    ADJUSTED,
    MERIT,
    SQUARES,
    VARIABLE,
    Data,
    Shares,
    Tree,
    Work,
)
from rlite.estimation.sorting import stable_order

_MAX_SUBSET_LEVELS = 30  # every subset of the levels is tried when there are over two classes
_BLOCK_CELLS, _BATCH_CELLS = 1 << 18, 1 << 22


class Split(NamedTuple):
    variable: int
    cut: float
    below: int  # the side for values below the cut
    sides: Indices | None  # for a factor, the side of each level instead
    merit: float  # the improvement, or a surrogate's agreement
    cases: int
    adjusted: float


class Node(NamedTuple):
    """A tree's tables in a form that is easy to walk."""

    cases: int
    weight: float
    risk: float
    value: float
    complexity: float  # the cost of a split above which this one is pruned
    splits: list[Split]  # the one used, then its competitors
    surrogates: list[Split]
    children: tuple[Node, ...]

    def walk(self, number: int = 1) -> Iterator[tuple[int, Node]]:
        """Each node before its children, which are numbered 2n and 2n + 1."""
        yield number, self
        for side, child in enumerate(self.children):
            yield from child.walk(2 * number + side)


def linked(tree: Tree, levels: Indices) -> Node:
    """The root of a tree whose variables have these numbers of levels."""
    splits, rows = [], tree.nodes[:, :USUAL].tolist()
    for row, sides in zip(tree.splits.tolist(), tree.subsets, strict=True):
        variable, cut, below, merit, cases, adjusted = row
        chosen = None if below else sides[: levels[int(variable)]]
        splits.append(Split(int(variable), cut, int(below), chosen, merit, int(cases), adjusted))

    def node(place: int) -> Node:
        count, weight, risk, value, complexity = rows[place][:FIRST_SPLIT]
        first, primaries, surrogates, right = map(int, rows[place][FIRST_SPLIT:])
        own = splits[first : first + primaries + surrogates]
        below = (node(place + 1), node(right)) if own else ()
        return Node(
            int(count), weight, risk, value, complexity, own[:primaries], own[primaries:], below
        )

    return node(0)


def importances(tree: Tree, is_regression: bool) -> dict[int, float]:
    """For each variable in use: what its splits gain, and its shares as a surrogate."""
    totals: dict[int, float] = {}
    splits = tree.splits.tolist()
    for node in tree.nodes.tolist():
        first, primaries, surrogates = map(int, node[FIRST_SPLIT:RIGHT_CHILD])
        if primaries:
            gain = splits[first][MERIT] * (node[RISK] if is_regression else 1)
            for split in (first, *range(first + primaries, first + primaries + surrogates)):
                variable, share = int(splits[split][VARIABLE]), splits[split][ADJUSTED]
                totals[variable] = totals.get(variable, 0) + gain * (1 if split == first else share)
    return totals


def _order(values: Floats) -> Indices:
    """With NaN last."""
    return values.argsort(kind="stable") if np.isnan(values.min()) else stable_order(values)


def _altered_priors(data: Data) -> Floats:
    """What a unit of each class's weight counts for, given what it costs to mistake that class."""
    totals = np.bincount(data.y.astype(np.intp), data.weights, len(data.loss))
    shares = totals / totals.sum()
    costs = shares[:, None] * data.loss
    return costs.cumsum(axis=1)[:, -1] / (costs.cumsum()[-1] * np.where(shares > 0, shares, 1))


class Grower:
    """Grows a tree on all the cases, and others on parts of them to cross-validate it."""

    def __init__(self, data: Data, control: Control) -> None:
        self.data, self.control = data, control._replace(minbucket=max(control.minbucket, 1))
        classes, self.most_levels = len(data.loss), int(data.levels.max())
        if classes > 2 and self.most_levels > _MAX_SUBSET_LEVELS:
            raise EstimationError(
                f"a factor has too many levels to split: over {_MAX_SUBSET_LEVELS}"
            )
        self.orders = np.array(list(map(_order, data.x)), np.int32)
        self.priors = _altered_priors(data) if classes else np.empty(0)
        if classes:
            codes = data.y.astype(np.int32)
            self.shares = Shares(self.priors[codes] * data.weights, codes + 1, np.ones(len(codes)))
        else:
            self.shares = Shares(data.weights, np.ones(len(data.y), np.int32), data.y)

    def _room(self, control: Control, orders: Indices) -> tuple[Any, ...]:
        """The arguments that grow a tree on the cases of `orders`, with tables of its own."""
        data, count = self.data, orders.shape[1]
        classes, most, rows = len(data.loss), self.most_levels, len(data.y)
        sums = np.empty((most + 2, 1 + max(classes, 1)))
        counts, ranked = np.empty((2, most + 2), np.int64)
        spare, sides = np.empty(rows + 1, np.int32), np.empty(rows, np.int8)
        work = Work(self.shares, orders, spare, sides, self.priors, sums, counts, ranked)
        leaves = count // control.minbucket + 1
        splits = leaves * min(control.maxcompete + control.maxsurrogate + 1, 2 * len(data.x))
        tables = Tree(
            np.empty((2 * leaves, FREQUENCIES + classes)),
            np.empty((splits + 1, ADJUSTED + 1)),
            np.empty((splits + 1, most), np.int8),
        )
        return data, control, work, tables, count

    def _grown(self, plans: list[tuple[Control, Indices]], rounds: int = 1) -> Iterator[Tree]:
        calls = [self._room(*plan) for plan in plans]
        for call, (size, used) in zip(calls, growing.GROW.each(calls, rounds), strict=True):
            nodes, splits, subsets = call[3]
            yield Tree(nodes[:size].copy(), splits[:used].copy(), subsets[:used].copy())

    def tree(self, folds: int = 0) -> Tree:
        """The tree, pruned of splits that remove less than `control.cp` of the root's risk.

        `folds` is how many more are to be grown, which may be a reason to compile at once.
        """
        _, _, y, weights, criterion, loss, _ = self.data
        if criterion == SQUARES:
            risk = np.square(y - y @ weights / weights.sum()) @ weights
        else:
            risk = (np.bincount(y.astype(np.intp), weights, len(loss)) @ loss).min()
        threshold = self.control.cp * float(risk)
        plan = self.control._replace(cp=threshold), self.orders.copy()
        return next(self._grown([plan], 1 + folds))

    def _guesses(self, tree: Tree, rows: Indices, levels: Floats) -> Floats:
        ends = _ends(tree, self.data.x, rows, levels, self.control.usesurrogate)
        return np.asarray(tree.nodes[:, VALUE][ends])

    def _losses(self, tree: Tree, rows: Indices, levels: Floats) -> Floats:
        """For each row, the cost of its prediction when the tree is pruned at each level."""
        data, guesses = self.data, self._guesses(tree, rows, levels)
        if data.criterion == SQUARES:
            return np.square(data.y[rows, None] - guesses)
        return data.loss[data.y[rows, None].astype(np.intp), guesses.astype(np.intp)]

    def _folds(self, tree: Tree, groups: Indices) -> Iterator[tuple[Tree, Indices, float]]:
        """For each group: a tree grown without it, its rows, and the share of weight left."""
        data, control, (risk, weight) = self.data, self.control, tree.nodes[0, [RISK, WEIGHT]]
        needs_surrogates = bool(data.levels.any() or np.isnan(data.x).any())
        rules = control._replace(maxcompete=0, maxsurrogate=control.maxsurrogate * needs_surrogates)
        numbers, sorted_groups = distinct(groups).tolist(), groups[self.orders].ravel()
        at_once = max(_BATCH_CELLS // data.x.size, 2)
        for first in range(0, len(numbers), at_once):
            plans, helds, shares = [], [], []
            for group in numbers[first : first + at_once]:
                helds.append((groups == group).nonzero()[0])
                shares.append(1 - data.weights[helds[-1]].sum() / weight)
                kept = self.orders.compress(sorted_groups != group).reshape(len(data.x), -1)
                plans.append((rules._replace(cp=float(control.cp * risk * shares[-1])), kept))
            yield from zip(self._grown(plans), helds, shares, strict=True)

    def held_out_values(self, tree: Tree, levels: Floats, groups: Indices) -> Floats:
        """Each row's prediction by a tree grown without its group, pruned at each level."""
        values = np.empty((len(groups), len(levels)))
        for part, held, share in self._folds(tree, groups):
            values[held] = self._guesses(part, held, levels * share)
        return values

    def cross_validate(self, tree: Tree, levels: Floats, groups: Indices) -> tuple[Floats, Floats]:
        """The held-out risk of each subtree in the pruning sequence, and its standard error."""
        weights, (risk, weight) = self.data.weights, tree.nodes[0, [RISK, WEIGHT]]
        typical = np.append(10 * risk, np.sqrt(levels[:-1] * levels[1:]))
        (sums, squares), step = np.zeros((2, len(levels))), _BLOCK_CELLS // len(levels) + 1
        for part, held, share in self._folds(tree, groups):
            for start in range(0, len(held), step):
                losses = self._losses(part, rows := held[start : start + step], typical * share)
                sums += weights[rows] @ losses
                squares += weights[rows] @ np.square(losses)
        return sums, np.sqrt(np.maximum(squares - sums**2 / weight, 0))


def pruning_sequence(tree: Tree, cp: float) -> Floats:
    """For each subtree from the root alone to the whole: its complexity, splits and risk."""
    forks, risks = tree.nodes[:, PRIMARIES].nonzero()[0], tree.nodes[:, RISK]
    strengths, rights = tree.nodes[forks, COMPLEXITY], tree.nodes[forks, RIGHT_CHILD].astype(int)
    levels = np.array(sorted({*strengths.tolist(), cp * risks[0]}, reverse=True))
    order = np.argsort(-strengths, kind="stable")
    kept = np.searchsorted(-strengths[order], -levels)
    saved = np.append(0, np.cumsum((risks[forks] - risks[forks + 1] - risks[rights])[order]))
    return np.column_stack((levels, kept, risks[0] - saved[kept]))


def _ends(tree: Tree, x: Floats, rows: Indices, levels: Floats, policy: int) -> Indices:
    ends = np.empty((len(rows), len(levels)), dtype=np.int64)
    growing.descend(tree, x, rows, levels, policy, ends)
    return ends


def final_nodes(tree: Tree, x: Floats, policy: int) -> Indices:
    """For each case, the row of `tree.nodes` where it ends."""
    return _ends(tree, x, np.arange(x.shape[1]), np.array([-np.inf]), policy).ravel()
