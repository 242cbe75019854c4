"""Breiman's (2001) random forests. scikit-learn grows each tree; here they are kept as arrays."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from rlite.estimation.arrays import Floats, Indices
from rlite.estimation.kernels import Kernel
from rlite.estimation.learning.scikit import scikit, unchecked
from rlite.estimation.random.sampling import sample_positions
from rlite.estimation.random.stream import RandomStream
from rlite.estimation.threads import in_threads

LEFT, RIGHT, VARIABLE, SPLIT, PREDICTION = range(5)  # the columns of a tree; a leaf has left -1
_BATCH = 10
_LARGE = 600  # rows times tries; below it Python takes most of a tree's time
_BLOCK_CELLS = 1 << 18


class Settings(NamedTuple):
    classes: int  # 0 for regression
    tries: int
    node_size: int
    leaves: int | None = None


class Grown(NamedTuple):
    tree: Floats  # (nodes, 5)
    in_bag: Indices  # how often each row was drawn
    purity: Floats  # for each variable, the impurity that its splits removed


def standardised(x: Floats, centre: Floats, spread: Floats) -> Floats:
    """Predictors in the single precision, and near the unit scale, that trees are grown in."""
    return np.ascontiguousarray(((x - centre) / spread).astype(np.float32), dtype=np.float64)


def _grow_batch(
    x: Floats,
    target: Floats,
    weights: Floats | None,
    bags: list[Indices],
    settings: Settings,
    seed: int,
) -> Iterator[Grown]:
    """A tree predicts the mean of `target`'s first column, or the class that it indicates."""
    learner = scikit("sklearn.tree").DecisionTreeRegressor(
        max_features=settings.tries,
        min_samples_split=settings.node_size + 1,
        max_leaf_nodes=settings.leaves,
        random_state=np.random.RandomState(seed % 2**32),
    )
    # Rows drawn twice can count twice instead, unless a node's size must include them.
    by_counts = settings.node_size == 1 and len(x) * settings.tries > _LARGE
    with unchecked():
        for bag in bags:
            in_bag = np.bincount(bag, minlength=len(x))
            rows = in_bag.nonzero()[0] if by_counts else bag
            own = None if weights is None else weights[rows]
            own = in_bag[rows] * (1.0 if own is None else own) if by_counts else own
            fit = learner.fit(x.take(rows, 0), target.take(rows, 0), own, check_input=False).tree_
            tree, means = np.empty((fit.node_count, PREDICTION + 1)), fit.value[:, :, 0]
            tree.T[:PREDICTION] = fit.children_left, fit.children_right, fit.feature, fit.threshold
            tree[:, PREDICTION] = (
                means.argmax(axis=1) if settings.classes > 2
                else means[:, 0] > 0.5 if settings.classes
                else means[:, 0]
            )  # fmt: skip
            yield Grown(tree, in_bag, fit.compute_feature_importances(normalize=False) * len(bag))


def grow(
    x: Floats, y: Floats, weights: Floats | None, bags: list[Indices], settings: Settings, seed: int
) -> list[Grown]:
    """A tree for each bag of rows. Each batch has its own seed, so threads change nothing.

    A numeric `y` may have several columns, which all shape the trees; they predict the first.
    """
    if settings.classes:
        # The squared error of indicators is Gini's index, and a classifier is slow to set up.
        indicators = np.eye(settings.classes)[y.astype(np.intp)]
        target, centre, spread = indicators[:, int(settings.classes == 2) :], 0.0, 1.0
    else:
        centre, spread = y.mean(), y.std() or 1.0
        target = (y.reshape(len(y), -1) - centre) / spread
    single, target = x.astype(np.float32), np.ascontiguousarray(target)

    def batch(start: int) -> list[Grown]:
        part = bags[start : start + _BATCH]
        return list(_grow_batch(single, target, weights, part, settings, seed + start))

    scikit("sklearn.tree")  # loaded once, not by each thread
    starts = range(0, len(bags), _BATCH)
    batches = (in_threads if len(x) * settings.tries > _LARGE else map)(batch, starts)
    trees = [grown for each in batches for grown in each]
    for tree, _, purity in trees:
        purity *= settings.classes or spread**2
        if not settings.classes:
            tree[:, PREDICTION] = tree[:, PREDICTION] * spread + centre
    return trees


def _leaf(tree: Floats, node: int, x: Floats, row: int, variable: int, donor: int) -> int:
    """Where a row ends from a node, when one variable has the donor row's value."""
    while tree[node, LEFT] >= 0:
        used = int(tree[node, VARIABLE])
        goes_right = x[donor if used == variable else row, used] > tree[node, SPLIT]
        node = int(tree[node, LEFT + goes_right])
    return node


def _descend(tree: Floats, x: Floats, skipped: Indices, leaves: Indices, values: Floats) -> None:
    for row in range(len(leaves)):
        if not skipped[row]:
            leaves[row] = leaf = _leaf(tree, 0, x, row, -1, row)
            values[row] = tree[leaf, PREDICTION]


_DESCEND = Kernel(_descend, lambda tree, x, *rest: 12 * len(x))


def descend(
    trees: Sequence[Floats], x: Floats, skipped: Indices | None = None
) -> tuple[Indices, Floats]:
    """For each tree and row, the leaf and its prediction; NaN where `skipped`, of that shape."""
    shape = len(trees), len(x)
    leaves, values = np.zeros(shape, np.int32), np.full(shape, np.nan)
    skips = [np.isnan(x).any(axis=1)] * len(trees) if skipped is None else skipped
    x = np.ascontiguousarray(x)
    _DESCEND.each(
        [(tree, x, *rest) for tree, *rest in zip(trees, skips, leaves, values, strict=True)]
    )
    return leaves, values


def _loss(predicted: float, truth: float, classes: int) -> float:
    return float(predicted != truth) if classes else (predicted - truth) * (predicted - truth)


def _add_shuffled_losses(
    tree: Floats, x: Floats, y: Floats, rows: tuple[Indices, Indices], met: Indices, out: Floats
) -> None:
    """A shuffled variable can only change a row's path from where the path first meets it."""
    (held, shuffle), classes = rows, out.shape[1] - 1
    for place in range(len(held)):
        row, donor, node = held[place], held[shuffle[place]], 0
        usual = _loss(tree[_leaf(tree, 0, x, row, -1, row), PREDICTION], y[row], classes)
        out[out.shape[0] - 1, int(y[row]) if classes else 0] += 1
        while tree[node, LEFT] >= 0:
            used = int(tree[node, VARIABLE])
            if met[used] <= place:
                met[used] = place + 1
                shuffled = tree[_leaf(tree, node, x, row, used, donor), PREDICTION]
                out[used, int(y[row]) if classes else 0] += _loss(shuffled, y[row], classes) - usual
            node = int(tree[node, LEFT + (x[row, used] > tree[node, SPLIT])])


_ADD_SHUFFLED_LOSSES = Kernel(_add_shuffled_losses, lambda tree, x, *rest: 30 * len(x))


def permutation_losses(
    trees: list[Grown], x: Floats, y: Floats, classes: int, stream: RandomStream
) -> Floats:
    """How much worse each tree does on its held-out rows when each variable is shuffled.

    The last axis has the squared error; or the error rate in each class, and then over all.
    """
    sums = np.zeros((len(trees), x.shape[1] + 1, classes + 1))  # the last row counts the cases
    calls = []
    for grown, met, out in zip(trees, np.zeros(sums.shape[:2], np.int64), sums, strict=True):
        held = (grown.in_bag == 0).nonzero()[0]
        calls.append((grown.tree, x, y, (held, sample_positions(stream, len(held))), met, out))
    _ADD_SHUFFLED_LOSSES.each(calls)
    sums[..., -1] = sums.sum(axis=2)
    return np.asarray(sums[:, :-1] / np.maximum(sums[:, -1:], 1))


class Tally:
    """The votes, or sums of predictions, of some trees, and with `y` the error after each tree."""

    def __init__(
        self, trees: Sequence[Floats], x: Floats, y: Floats | None, cutoff: Floats,
        in_bag: Sequence[Indices] | None = None,
    ) -> None:  # fmt: skip
        """`cutoff` has a share for each class. A tree has no say on the rows of its bag."""
        self.y, self.classes, self.cutoff = y, len(cutoff), cutoff
        self.totals, self.times = np.zeros((len(x), self.classes or 1)), np.zeros(len(x), int)
        self.errors: list[Floats] = []
        step = _BLOCK_CELLS // max(len(x), 1) + 2
        for start in range(0, len(trees), step):
            skipped = None if in_bag is None else np.array(in_bag[start : start + step]) > 0
            self._add(descend(trees[start : start + step], x, skipped)[1])

    def _add(self, values: Floats) -> None:
        has_say = values == values
        if self.classes:
            shares = values == np.arange(self.classes)[:, None, None]
        else:
            shares = np.where(has_say, values, 0)[None]
        if self.y is not None:
            totals = self.totals.T[:, None] + shares.cumsum(axis=1)
            self.errors.extend(self._errors(self.y, totals, self.times + has_say.cumsum(axis=0)))
        self.totals += shares.sum(axis=1).T
        self.times += has_say.sum(axis=0)

    def _predicted(self, totals: Floats, times: Indices) -> Floats:
        if not self.classes:
            return np.asarray(totals[0] / times)
        return np.where(times > 0, (totals.T / self.cutoff).argmax(axis=-1).T, np.nan)

    def predicted(self) -> Floats:
        """NaN for a row that no tree has seen."""
        return self._predicted(self.totals.T, self.times)

    def _errors(self, y: Floats, totals: Floats, times: Indices) -> Floats:
        """After each tree, the mean squared error; or the error rate over all and in each class."""
        seen = times > 0
        gaps = np.where(seen, self._predicted(totals, times) - y, 0)
        groups = np.column_stack((np.ones(len(y)), y[:, None] == np.arange(self.classes)))
        return np.asarray((gaps != 0 if self.classes else gaps * gaps) @ groups / (seen @ groups))


def level_ranks(codes: Indices, levels: int, y: Floats, classes: int) -> Floats:
    """An order for a factor's levels along which the response changes most."""
    targets = (y[:, None] == np.arange(classes)) if classes else y[:, None]
    counts = np.bincount(codes, minlength=levels)[:, None]
    sums = np.array([np.bincount(codes, column - column.mean(), levels) for column in targets.T]).T
    means = sums / np.maximum(counts, 1)
    direction = np.linalg.svd(means * np.sqrt(counts), full_matrices=False)[2][0]
    return np.argsort(np.argsort(means @ direction)).astype(float)
