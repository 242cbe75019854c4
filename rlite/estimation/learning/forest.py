"""Breiman's (2001) random forests. scikit-learn grows each tree; here they are kept as arrays."""

from __future__ import annotations

import os
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np

from rlite.estimation.arrays import Floats, Indices
from rlite.estimation.kernels import kernel
from rlite.estimation.random.sampling import sample_positions
from rlite.estimation.random.stream import RandomStream

LEFT, RIGHT, VARIABLE, SPLIT, PREDICTION = range(5)  # the columns of a tree; a leaf has left -1
_BATCH = 10
_THREADED_CELLS = 5000  # below this, Python takes most of the time, and threads only contend


@dataclass(frozen=True, slots=True)
class Settings:
    classes: int  # 0 for regression
    tries: int
    node_size: int
    leaves: int | None = None


@dataclass(frozen=True, slots=True)
class Grown:
    tree: Floats  # (nodes, 5)
    in_bag: Indices  # how often each row was drawn
    purity: Floats  # for each variable, the impurity that its splits removed


def standardised(x: Floats, centre: Floats, spread: Floats) -> Floats:
    """Predictors in the single precision, and near the unit scale, that trees are grown in."""
    return np.ascontiguousarray(((x - centre) / spread).astype(np.float32), dtype=np.float64)


def _grow_batch(
    x: Floats, y: Floats, weights: Floats | None, bags: list[Indices], settings: Settings, seed: int
) -> Iterator[Grown]:
    from sklearn import config_context
    from sklearn.tree import DecisionTreeRegressor

    learner = DecisionTreeRegressor(
        max_features=settings.tries,
        min_samples_split=settings.node_size + 1,
        max_leaf_nodes=settings.leaves,
        random_state=np.random.RandomState(seed % 2**32),
    )
    single = x.astype(np.float32)
    if settings.classes:
        # The squared error of indicators is Gini's index, and a classifier is slow to set up.
        target, scale = np.eye(settings.classes)[y.astype(np.intp)], float(settings.classes)
    else:
        centre, spread = y.mean(), y.std() or 1.0
        target, scale = (y - centre) / spread, spread**2
    with config_context(skip_parameter_validation=True, assume_finite=True):
        for rows in bags:
            own = None if weights is None else weights[rows]
            fit = learner.fit(single[rows], target[rows], own, check_input=False).tree_
            means = fit.value[:, :, 0]
            predictions = (
                means.argmax(axis=1) if settings.classes else means[:, 0] * spread + centre
            )
            parts = fit.children_left, fit.children_right, fit.feature, fit.threshold, predictions
            purity = fit.compute_feature_importances(normalize=False) * len(rows) * scale
            yield Grown(np.array(parts).T.copy(), np.bincount(rows, minlength=len(y)), purity)


def grow(
    x: Floats, y: Floats, weights: Floats | None, bags: list[Indices], settings: Settings, seed: int
) -> list[Grown]:
    """A tree for each bag of rows. Each batch has its own seed, so threads change nothing."""

    def batch(start: int) -> list[Grown]:
        part = bags[start : start + _BATCH]
        return list(_grow_batch(x, y, weights, part, settings, seed + start))

    starts = range(0, len(bags), _BATCH)
    trees = batch(0)  # which imports scikit-learn on this thread
    with ThreadPoolExecutor(os.cpu_count() if x.size > _THREADED_CELLS else 1) as pool:
        for grown in pool.map(batch, starts[1:]):
            trees += grown
    return trees


@kernel(cost=lambda tree, x, out: 20 * len(x))
def _descend(tree: Floats, x: Floats, out: Indices) -> None:
    for row in range(len(out)):
        node = 0
        while tree[node, LEFT] >= 0:
            goes_left = x[row, int(tree[node, VARIABLE])] <= tree[node, SPLIT]
            node = int(tree[node, LEFT] if goes_left else tree[node, RIGHT])
        out[row] = node


def leaves_reached(tree: Floats, x: Floats) -> Indices:
    out = np.empty(len(x), dtype=np.int64)
    _descend(np.ascontiguousarray(tree), np.ascontiguousarray(x), out)
    return out


def tree_predictions(tree: Floats, x: Floats) -> Floats:
    return tree[leaves_reached(tree, x), PREDICTION]


def permutation_losses(
    tree: Floats, x: Floats, y: Floats, classes: int, stream: RandomStream
) -> Floats:
    """How much worse a tree does on held-out rows when each variable is shuffled.

    One column of squared error; or the error rate in each class, and then over all.
    """
    count, width = x.shape
    if not count:
        return np.zeros((width, classes + 1))
    copies, shuffle = np.tile(x, (width + 1, 1, 1)), sample_positions(stream, count)
    columns = np.arange(width)
    copies[columns + 1, :, columns] = x[shuffle].T
    predicted = tree_predictions(tree, copies.reshape(-1, width)).reshape(width + 1, count)
    losses = (predicted != y).astype(float) if classes else (predicted - y) ** 2
    groups = np.column_stack([y[:, None] == np.arange(classes), np.ones(count)])
    return np.asarray((losses[1:] - losses[0]) @ groups / np.maximum(groups.sum(axis=0), 1))


class Tally:
    """The running votes, or sums of predictions, for some rows, and the error after each tree."""

    def __init__(self, y: Floats | None, rows: int, classes: int, cutoff: Floats) -> None:
        self.y, self.classes, self.cutoff = y, classes, cutoff
        self.totals, self.times = np.zeros((rows, max(classes, 1))), np.zeros(rows, dtype=int)
        self.errors: list[Floats] = []

    def add(self, rows: Indices, predictions: Floats) -> None:
        self.times[rows] += 1
        if self.classes:
            self.totals[rows, predictions.astype(np.intp)] += 1
        else:
            self.totals[rows, 0] += predictions
        if self.y is not None:
            self.errors.append(self._error(self.y, self.times > 0))

    def predicted(self) -> Floats:
        """NaN for a row that no tree has seen."""
        if self.classes:
            return np.where(self.times > 0, (self.totals / self.cutoff).argmax(axis=1), np.nan)
        return np.asarray(self.totals[:, 0] / self.times)

    def _error(self, y: Floats, seen: Floats) -> Floats:
        """The mean squared error; or the error rate over all, and then in each class."""
        gaps = (self.predicted() - y)[seen]
        if not self.classes:
            return np.array([np.divide(gaps @ gaps, len(gaps))])
        codes = y[seen].astype(np.intp)
        wrong, count = (np.bincount(codes, w, self.classes) for w in (gaps != 0, None))
        return np.append(wrong.sum(), wrong) / np.append(count.sum(), count)


def out_of_bag(
    trees: list[Grown], x: Floats, y: Floats, tally: Tally, stream: RandomStream | None
) -> list[Floats]:
    """Tally each tree on the rows that it never saw. With a stream, give its permutation losses."""
    losses = []
    for grown in trees:
        held = np.flatnonzero(grown.in_bag == 0)
        tally.add(held, tree_predictions(grown.tree, x[held]))
        if stream is not None:
            losses.append(permutation_losses(grown.tree, x[held], y[held], tally.classes, stream))
    return losses


def level_ranks(codes: Indices, levels: int, y: Floats, classes: int) -> Floats:
    """An order for a factor's levels along which the response changes most."""
    targets = (y[:, None] == np.arange(classes)) if classes else y[:, None]
    counts = np.bincount(codes, minlength=levels)[:, None]
    sums = np.array([np.bincount(codes, column - column.mean(), levels) for column in targets.T]).T
    means = sums / np.maximum(counts, 1)
    direction = np.linalg.svd(means * np.sqrt(counts), full_matrices=False)[2][0]
    return np.argsort(np.argsort(means @ direction)).astype(float)
