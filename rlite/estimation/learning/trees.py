"""Classification and regression trees (Breiman and others 1984; Therneau and Atkinson 1997)."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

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
    WEIGHT,
    Control,
    Folds,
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
_TASK_STEPS, _BATCH_CELLS = 300_000, 1 << 22
_NO_VALUES = np.empty((0, 0))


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
        known = data.x if data.weights.all() else np.where(data.weights, data.x, np.nan)
        self.orders = np.array(list(map(_order, known)), np.int32)
        self.priors = _altered_priors(data) if classes else np.empty(0)
        if classes:
            codes = data.y.astype(np.int32)
            self.shares = Shares(self.priors[codes] * data.weights, codes + 1, np.ones(len(codes)))
        else:
            self.shares = Shares(data.weights, np.ones(len(data.y), np.int32), data.y)

    def _room(self, control: Control) -> tuple[Data, Control, Work, Tree]:
        """The arguments that grow a tree, with tables of its own."""
        data = self.data
        classes, most, rows = len(data.loss), self.most_levels, len(data.y)
        sums = np.empty((most + 2, 1 + max(classes, 1)))
        counts, ranked = np.empty((2, most + 2), np.int64)
        spare, sides = np.empty(rows + 1, np.int32), np.empty(rows, np.int8)
        orders = np.empty_like(self.orders)
        work = Work(self.shares, orders, spare, sides, self.priors, sums, counts, ranked)
        leaves = rows // control.minbucket + 1
        splits = leaves * min(control.maxcompete + control.maxsurrogate + 1, 2 * len(data.x))
        tables = Tree(
            np.empty((2 * leaves, FREQUENCIES + classes)),
            np.empty((splits + 1, ADJUSTED + 1)),
            np.empty((splits + 1, most), np.int8),
        )
        return data, control, work, tables

    def _folds(self, groups: Indices, shares: Floats, levels: Floats, values: Floats) -> Folds:
        losses = np.zeros((len(shares), 2, len(levels)))
        return Folds(self.orders, groups, shares, levels, losses, values)

    def tree(self, folds: int = 0) -> Tree:
        """The tree, pruned of splits that remove less than `control.cp` of the root's risk.

        `folds` is how many more are to be grown, which may be a reason to compile at once.
        """
        _, _, y, weights, criterion, loss, _ = self.data
        if criterion == SQUARES:
            risk = np.square(y - y @ weights / weights.sum()) @ weights
        else:
            risk = (np.bincount(y.astype(np.intp), weights, len(loss)) @ loss).min()
        room = self._room(self.control._replace(cp=self.control.cp * float(risk)))
        none_held = self._folds(np.ones(len(y), np.int32), np.ones(1), np.empty(0), _NO_VALUES)
        ((size, used),) = growing.GROW.each([(*room, none_held, 0, 1)], 1 + folds)
        nodes, splits, subsets = room[-1]
        return Tree(nodes[:size].copy(), splits[:used].copy(), subsets[:used].copy())

    def _held_out(self, tree: Tree, levels: Floats, groups: Indices, values: Floats) -> Floats:
        """Fill in any `values`, and give the sums of the losses and of their squares."""
        data, control, root = self.data, self.control, tree.nodes[0].tolist()
        rules = control._replace(
            cp=control.cp * root[RISK],
            maxcompete=0,
            maxsurrogate=control.maxsurrogate if self.most_levels or np.isnan(data.x).any() else 0,
        )
        codes = distinct(groups).searchsorted(groups).astype(np.int32)
        shares = 1 - np.bincount(codes, data.weights) / root[WEIGHT]
        folds = self._folds(codes, shares, levels, values)
        step, at_once = int(_TASK_STEPS // growing.tree_cost(data)) + 1, _BATCH_CELLS // data.x.size
        tasks = [(at, min(at + step, len(shares))) for at in range(0, len(shares), step)]
        while tasks:
            batch, tasks = tasks[: max(at_once, 2)], tasks[max(at_once, 2) :]
            growing.GROW.each([(*self._room(rules), folds, *task) for task in batch])
        return folds.losses.sum(axis=0)

    def held_out_values(self, tree: Tree, levels: Floats, groups: Indices) -> Floats:
        """Each row's prediction by a tree grown without its group, pruned at each level."""
        values = np.empty((len(groups), len(levels)))
        self._held_out(tree, levels, groups, values)
        return values

    def cross_validate(self, tree: Tree, levels: Floats, groups: Indices) -> tuple[Floats, Floats]:
        """The held-out risk of each subtree in the pruning sequence, and its standard error."""
        typical = np.concatenate(([10 * tree.nodes[0, RISK]], np.sqrt(levels[:-1] * levels[1:])))
        sums, squares = self._held_out(tree, typical, groups, _NO_VALUES)
        return sums, np.sqrt(np.maximum(squares - sums**2 / tree.nodes[0, WEIGHT], 0))


def pruning_sequence(tree: Tree, cp: float) -> Floats:
    """For each subtree from the root alone to the whole: its complexity, splits and risk."""
    forks, risks = tree.nodes[:, PRIMARIES].nonzero()[0], tree.nodes[:, RISK]
    strengths, rights = tree.nodes[forks, COMPLEXITY], tree.nodes[forks, RIGHT_CHILD].astype(int)
    levels = np.array(sorted({*strengths.tolist(), cp * risks[0]}, reverse=True))
    order = np.argsort(-strengths, kind="stable")
    kept = np.searchsorted(-strengths[order], -levels)
    saved = np.append(0, np.cumsum((risks[forks] - risks[forks + 1] - risks[rights])[order]))
    return np.column_stack((levels, kept, risks[0] - saved[kept]))


def final_nodes(tree: Tree, x: Floats, policy: int) -> Indices:
    """For each case, the row of `tree.nodes` where it ends."""
    ends = np.empty(x.shape[1], np.int64)
    growing.descend(tree, x, policy, ends)
    return ends
