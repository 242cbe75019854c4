"""Breiman's (2001) random forests. scikit-learn grows each tree; here they are kept as arrays."""

from __future__ import annotations

import itertools
from collections.abc import Sequence
from random import Random
from typing import Any, NamedTuple

import numpy as np

from rlite.estimation.arrays import Floats, Indices
from rlite.estimation.learning.scikit import compiled_part
from rlite.estimation.random.sampling import sample_positions, weighted
from rlite.estimation.random.stream import RandomStream
from rlite.estimation.threads import BLOCK, in_threads

LEFT, RIGHT, VARIABLE, SPLIT, PREDICTION = range(5)  # the columns of a tree; a leaf has left -1
_FIELDS = ("left_child", "right_child", "feature", "threshold")  # scikit-learn's names for them
_BATCH = 25
_LARGE = 250  # rows times tries; below it threads mostly wait for each other at Python's lock
_SHARED_NODES = 256
_ANY_DEPTH = 2**31 - 1


class Settings(NamedTuple):
    classes: int  # 0 for regression
    tries: int
    node_size: int
    leaves: int | None = None


class Forest(NamedTuple):
    trees: list[Floats]  # each (nodes, 5)
    purity: Floats  # for each variable, the impurity that its splits remove from a tree


def standardised(x: Floats, centre: Floats, spread: Floats) -> Floats:
    """Predictors in the single precision, and near the unit scale, that trees are grown in."""
    return np.ascontiguousarray(((x - centre) / spread).astype(np.float32), dtype=np.float64)


def draw_bags(
    stream: RandomStream,
    shape: tuple[int, int],
    strata: Sequence[tuple[Indices, int]],
    again: bool,
    chances: Floats | None = None,
) -> Indices:
    """How often each tree draws each row, taking so many of each stratum's rows."""
    in_bag = np.zeros(shape, np.int32)
    for rows, size in strata:
        step = BLOCK // size + 1 if again else 1
        for start in range(0, len(in_bag), step):
            block = in_bag[start : start + step]
            trees = len(block)
            if chances is None:
                draws = sample_positions(stream, len(rows), trees * size, again)
            else:
                draws = weighted(stream, chances[rows] / chances[rows].sum(), trees * size, again)
            cells = draws.reshape(trees, size) + len(rows) * np.arange(trees)[:, None]
            block[:, rows] = np.bincount(cells.ravel(), None, trees * len(rows)).reshape(trees, -1)
    return in_bag


class _Grower:
    """Drives scikit-learn's builder itself: an estimator's checks cost more than a small tree."""

    def __init__(self, x: Floats, target: Floats, weights: Floats | None, settings: Settings):
        self.x, self.target, self.weights, self.settings = x, target, weights, settings
        self.classes = np.full(target.shape[1], settings.classes or 1, np.intp)
        self.trees, self.splitters, self.criteria = map(
            compiled_part, ("tree._tree", "tree._splitter", "tree._criterion")
        )

    def _builder(self, seed: int) -> Any:
        classes, tries, node_size, leaves = self.settings
        if classes:
            criterion = self.criteria.Gini(1, self.classes)
        else:
            criterion = self.criteria.MSE(len(self.classes), len(self.x))
        splitter = self.splitters.BestSplitter(criterion, tries, 1, 0.0, Random(seed), None)
        # To be split, a node needs the first number of rows, and twice the last in weight.
        least = (2, 1, (node_size + 1) / 2) if self.weights is None else (node_size + 1, 1, 0.0)
        if leaves is None:
            return self.trees.DepthFirstTreeBuilder(splitter, *least, _ANY_DEPTH, 0.0)
        return self.trees.BestFirstTreeBuilder(splitter, *least, _ANY_DEPTH, leaves, 0.0)

    def _build(self, builder: Any, table: Any, counts: Floats) -> None:
        if self.weights is None:
            builder.build(table, self.x, self.target, counts)
        elif self.settings.node_size == 1:
            builder.build(table, self.x, self.target, counts * self.weights)
        else:  # a node's size cannot be told from its weight, so rows are repeated
            rows = np.repeat(np.arange(len(counts)), counts.astype(np.intp))
            builder.build(table, self.x[rows], self.target[rows], self.weights[rows])

    def _tables(self, in_bag: Indices, seed: int) -> tuple[list[Any], list[int], list[int]]:
        """Objects that hold the trees; where each tree starts in its own; and its count of nodes.

        Small trees share one, as it costs a fifth as much to make and read as a tree does to grow.
        """
        builder, tables, roots, sizes, used = self._builder(seed), [], [], [], _SHARED_NODES
        can_share = self.weights is None and self.settings.leaves is None
        for counts in in_bag.astype(float):
            if used >= _SHARED_NODES or not can_share:
                tables.append(self.trees.Tree(self.x.shape[1], self.classes, len(self.classes)))
                used = 0
            # The builder first cuts the table to as many nodes as this depth can hold.
            tables[-1].max_depth = used.bit_length()
            self._build(builder, tables[-1], counts)
            roots.append(used)
            sizes.append(tables[-1].node_count - used)
            used += sizes[-1]
        return tables, roots, sizes

    def batch(self, in_bag: Indices, seed: int) -> tuple[Floats, list[int], Floats]:
        """The nodes of all trees, how many each has, and the sum of their purities."""
        tables, roots, sizes = self._tables(in_bag, seed)
        states = [table.__getstate__() for table in tables]
        joined = b"".join([state["nodes"].tobytes() for state in states])  # numpy is slow at this
        records = np.frombuffer(joined, states[0]["nodes"].dtype)
        values = np.concatenate([state["values"] for state in states])[:, 0]
        predictions = values.argmax(axis=1) if self.settings.classes else values[:, 0]
        nodes = np.column_stack([*(records[field] for field in _FIELDS), predictions])
        nodes[:, :VARIABLE] -= (np.repeat(roots, sizes) * (nodes[:, LEFT] >= 0))[:, None]
        purity = in_bag[0].sum() * sum(table.compute_feature_importances(False) for table in tables)
        return nodes, sizes, purity


def grow(
    x: Floats, y: Floats, weights: Floats | None, in_bag: Indices, settings: Settings, seed: int
) -> Forest:
    """A tree for each row of `in_bag`. Each batch has its own seed, so threads change nothing.

    A numeric `y` may have several columns, which all shape the trees; they predict the first.
    """
    centre, spread = (0.0, 1.0) if settings.classes else (y.mean(), y.std() or 1.0)
    target = np.ascontiguousarray((y.reshape(len(y), -1) - centre) / spread)
    grower = _Grower(np.asfortranarray(x, np.float32), target, weights, settings)

    def batch(start: int) -> Forest:
        nodes, sizes, purity = grower.batch(in_bag[start : start + _BATCH], seed + start)
        nodes[:, PREDICTION] = nodes[:, PREDICTION] * spread + centre
        edges = itertools.pairwise(itertools.accumulate(sizes, initial=0))
        return Forest([nodes[first:end] for first, end in edges], purity)

    mapped = in_threads if len(x) * settings.tries > _LARGE else map
    trees, purities = zip(*mapped(batch, range(0, len(in_bag), _BATCH)), strict=True)
    return Forest(list(itertools.chain(*trees)), np.sum(purities, axis=0) * spread**2 / len(in_bag))


def level_ranks(codes: Indices, levels: int, y: Floats, classes: int) -> Floats:
    """An order for a factor's levels along which the response changes most."""
    targets = (y[:, None] == np.arange(classes)) if classes else y[:, None]
    counts = np.bincount(codes, minlength=levels)[:, None]
    sums = np.array([np.bincount(codes, column - column.mean(), levels) for column in targets.T]).T
    means = sums / np.maximum(counts, 1)
    direction = np.linalg.svd(means * np.sqrt(counts), full_matrices=False)[2][0]
    return np.argsort(np.argsort(means @ direction)).astype(float)
