"""Classification and regression trees (Breiman and others 1984; Therneau and Atkinson 1997)."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace

import numpy as np

from rlite.estimation.arrays import Floats, Indices
from rlite.estimation.learning import splitting
from rlite.estimation.learning.splitting import LEFT, RIGHT, UNKNOWN, Criterion, Split

_BLOCK_CELLS = 1 << 13


@dataclass(frozen=True, slots=True)
class Control:
    minsplit: int
    minbucket: int
    cp: float
    maxcompete: int
    maxsurrogate: int
    usesurrogate: int
    maxdepth: int


@dataclass(frozen=True, slots=True)
class Data:
    x: Floats  # (variables, rows); a factor's codes count from 0, and NaN is missing
    levels: list[int]  # of each variable; 0 if it is ordered
    y: Floats
    weights: Floats
    criterion: Criterion
    loss: Floats | None = None  # by true and predicted class; None for regression
    class_weights: Floats | None = None  # which turn the classes' frequencies into their priors

    def losses(self, rows: Indices, value: float) -> Floats:
        """The cost, before weights, of predicting `value` for these rows."""
        if self.loss is None or self.class_weights is None:
            return (self.y[rows] - value) ** 2
        return (self.loss[:, int(value)] * self.class_weights)[self.y[rows].astype(np.intp)]


@dataclass(slots=True)
class Node:
    count: int
    weight: float
    risk: float
    value: float
    frequencies: Floats | None = None  # of the classes
    complexity: float = 0.0  # the cost of a split above which this one is pruned
    splits: list[Split] = field(default_factory=list)  # the one used, then its competitors
    surrogates: list[Split] = field(default_factory=list)
    children: tuple[Node, ...] = ()
    usual: int = UNKNOWN  # the side that most of the weight took

    def walk(self, number: int = 1) -> Iterator[tuple[int, Node]]:
        """Each node before its children, which are numbered 2n and 2n + 1."""
        yield number, self
        for side, child in enumerate(self.children):
            yield from child.walk(2 * number + side)

    def send(self, x: Floats, rows: Indices, policy: int, tally: bool = False) -> Indices:
        """The side for each row: by the split, then by surrogates, then (policy 2) the usual."""
        sides = self.splits[0].send(x[self.splits[0].variable, rows])
        for place, surrogate in enumerate(self.surrogates if policy else ()):
            if not len(lost := (sides == UNKNOWN).nonzero()[0]):
                break
            sides[lost] = surrogate.send(x[surrogate.variable, rows[lost]])
            if tally:
                self.surrogates[place] = replace(
                    surrogate, count=int(np.count_nonzero(sides[lost]))
                )
        if policy == 2:
            sides[sides == UNKNOWN] = self.usual
        return sides


def _leaf(data: Data, rows: Indices) -> Node:
    y, weights, frequencies = data.y[rows], data.weights[rows], None
    if data.loss is None or data.class_weights is None:
        value = float(y @ weights / weights.sum())
    else:
        frequencies = np.bincount(y.astype(np.intp), weights, len(data.loss))
        value = float(np.argmin((frequencies * data.class_weights) @ data.loss))
    return Node(
        len(rows), weights.sum(), float(data.losses(rows, value) @ weights), value, frequencies
    )


class _Grower:
    def __init__(self, data: Data, control: Control, threshold: float) -> None:
        self.data, self.control, self.threshold = data, control, threshold
        self.has_gaps = [bool(np.isnan(values).any()) for values in data.x]
        self.ordered = np.flatnonzero(np.equal(data.levels, 0))
        self.sides = np.zeros(len(data.y), dtype=np.int8)
        self.stats = np.array([data.weights, data.weights])
        if data.loss is not None:
            costs = data.class_weights * data.loss.sum(axis=1)  # the altered priors
            totals = np.bincount(data.y.astype(np.intp), data.weights, len(costs))
            shares = costs * totals.sum() / (costs @ totals)
            self.stats = np.diag(shares).take(data.y.astype(np.intp), axis=1) * data.weights

    def _columns(
        self, orders: Indices, variables: Iterable[int]
    ) -> Iterator[tuple[int, Indices, Floats]]:
        """For each variable, the rows where it is known, sorted by it, and its values."""
        for variable in variables:
            values = self.data.x[variable].take(rows := orders[variable])
            known = np.count_nonzero(values == values) if self.has_gaps[variable] else len(rows)
            if known > 1:
                yield variable, rows[:known], values[:known]

    def _candidates(self, node: Node, orders: Indices) -> list[Split]:
        data, least, count = self.data, max(self.control.minbucket, 1), self.control.maxcompete + 1
        if node.count < 2 * least:
            return []
        if data.loss is None:
            self.stats[1, orders[0]] = (data.y[orders[0]] - node.value) * data.weights[orders[0]]
        found: list[Split] = []
        # Small nodes take all their variables at once; large ones, as many as fit in the cache.
        step = max(1, _BLOCK_CELLS // node.count)
        for start in range(0, len(self.ordered), step):
            rows = orders[variables := self.ordered[start : start + step]]
            values, stats = (
                data.x.take(rows + len(data.y) * variables[:, None]),
                self.stats.take(rows, axis=1),
            )
            found += splitting.best_cuts(variables, values, stats, data.criterion, least, count)
        for variable, rows, values in self._columns(orders, np.flatnonzero(data.levels).tolist()):
            rest = data.levels[variable], self.stats.take(rows, axis=1), data.criterion, least
            if split := splitting.best_subset(variable, values.astype(np.intp), *rest):
                found.append(split)
        scale = node.risk if data.loss is None else 1.0
        useful = sorted((s for s in found if s.merit > 1e-10 * scale), key=lambda s: s.variable)
        places = splitting.ranking(np.array([s.merit for s in useful]), count) if useful else []
        return [replace(useful[place], merit=useful[place].merit / scale) for place in places]

    def _surrogates(
        self, node: Node, orders: Indices, total: float, majority: float
    ) -> list[Split]:
        found = []
        for variable, rows, values in self._columns(orders, range(len(orders))):
            rest = self.sides.take(rows), self.data.weights.take(rows)
            if variable == node.splits[0].variable:
                continue
            if levels := self.data.levels[variable]:
                codes = values.astype(np.intp)
                found.append(
                    splitting.imitating_subset(variable, codes, levels, *rest, node.usual or RIGHT)
                )
            else:
                found.append(splitting.imitating_cut(variable, values, *rest))
        useful = [splitting.as_surrogate(s, total, majority) for s in found if s]
        useful = sorted((s for s in useful if s.adjusted > 1e-10), key=lambda s: -s.merit)
        return useful[: self.control.maxsurrogate]

    def _divide(self, node: Node, orders: Indices) -> list[Indices]:
        rows, split = orders[0], node.splits[0]
        self.sides[rows] = sides = split.send(self.data.x[split.variable, rows])
        left, right = (self.data.weights[rows] @ (sides == side) for side in (LEFT, RIGHT))
        node.usual = int(np.sign(right - left))
        if self.control.maxsurrogate:
            node.surrogates = self._surrogates(node, orders, left + right, max(left, right))
        self.sides[rows] = node.send(self.data.x, rows, self.control.usesurrogate, tally=True)
        marks = self.sides.take(orders)
        return [orders[marks == side].reshape(len(orders), -1) for side in (LEFT, RIGHT)]

    def grow(self, orders: Indices, depth: int, bound: float) -> tuple[Node, int, float]:
        """A subtree, its splits and its risk. `bound` is the most that its complexity can be."""
        node, control, threshold = _leaf(self.data, orders[0]), self.control, self.threshold
        node.complexity, reach = threshold, min(node.risk, bound)
        if node.count >= control.minsplit and reach > threshold and depth < control.maxdepth:
            node.splits = self._candidates(node, orders)
        if not node.splits:
            return node, 0, node.risk
        left_rows, right_rows = self._divide(node, orders)
        left = self.grow(left_rows, depth + 1, reach - threshold)
        reach = min(max((node.risk - left[2]) / (left[1] + 1), node.risk - left[0].risk), bound)
        right = self.grow(right_rows, depth + 1, reach - threshold)
        # A child that would be pruned before this node counts as a leaf.
        parts = sorted((left, right), key=lambda part: part[0].complexity)
        for place in range(3):
            splits, risk = parts[0][1] + parts[1][1] + 1, parts[0][2] + parts[1][2]
            complexity = (node.risk - risk) / splits
            if place == 2 or complexity <= parts[place][0].complexity:
                break
            parts[place] = parts[place][0], 0, parts[place][0].risk
        if complexity <= threshold:
            node.splits, node.surrogates = [], []
            return node, 0, node.risk
        node.complexity, node.children = complexity, (left[0], right[0])
        return node, splits, risk


def _grown(data: Data, control: Control, orders: Indices, threshold: float) -> Node:
    root = _Grower(data, control, threshold).grow(orders, 0, np.inf)[0]
    for _, node in root.walk():
        for child in node.children:
            child.complexity = min(child.complexity, node.complexity)
    return root


def fit_tree(data: Data, control: Control) -> Node:
    """The tree, pruned of splits that remove less than `control.cp` of the root's risk."""
    orders = np.argsort(data.x, axis=1, kind="stable")
    return _grown(data, control, orders, control.cp * _leaf(data, orders[0]).risk)


def pruning_sequence(root: Node, cp: float) -> Floats:
    """For each subtree from the root alone to the whole: its complexity, splits and risk."""
    forks = [node for _, node in root.walk() if node.children]
    levels = np.array(sorted({node.complexity for node in forks} | {cp * root.risk}, reverse=True))
    kept = np.array([node.complexity for node in forks]) > levels[:, None]
    savings = [node.risk - sum(child.risk for child in node.children) for node in forks]
    return np.column_stack((levels, kept.sum(axis=1), root.risk - kept @ savings))


def visits(
    node: Node, x: Floats, rows: Indices, policy: int, above: float = np.inf
) -> Iterator[tuple[Node, Indices, Indices, float]]:
    """Each node, the rows that reach it, those that end there, and its parent's complexity."""
    sides = node.send(x, rows, policy) if node.children else np.zeros(len(rows))
    yield node, rows, rows[sides == UNKNOWN], above
    for child, side in zip(node.children, (LEFT, RIGHT), strict=False):
        if len(reaching := rows[sides == side]):
            yield from visits(child, x, reaching, policy, node.complexity)


def cross_validate(
    data: Data, control: Control, root: Node, levels: Floats, groups: Indices
) -> tuple[Floats, Floats]:
    """The held-out risk of each subtree in the pruning sequence, and its standard error."""
    typical = np.append(10 * root.risk, np.sqrt(levels[:-1] * levels[1:]))
    orders, sums = np.argsort(data.x, axis=1, kind="stable"), np.zeros((2, len(levels)))
    needs_surrogates = any(data.levels) or bool(np.isnan(data.x).any())
    control = replace(control, maxcompete=0, maxsurrogate=control.maxsurrogate * needs_surrogates)
    for group in np.unique(groups):
        is_kept = groups != group
        share = data.weights[is_kept].sum() / root.weight
        kept = orders[is_kept[orders]].reshape(len(orders), -1)
        tree = _grown(data, control, kept, control.cp * root.risk * share)
        held = np.flatnonzero(~is_kept)
        for node, rows, ending, above in visits(tree, data.x, held, control.usesurrogate):
            is_reached, is_leaf = typical * share < above, typical * share >= node.complexity
            for chosen, where in ((rows, is_reached & is_leaf), (ending, is_reached & ~is_leaf)):
                if len(chosen) and np.count_nonzero(where):
                    losses, weights = data.losses(chosen, node.value), data.weights[chosen]
                    sums += np.outer((losses @ weights, losses**2 @ weights), where)
    return sums[0], np.sqrt(np.maximum(sums[1] - sums[0] ** 2 / root.weight, 0))
