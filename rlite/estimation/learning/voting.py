"""What the trees of a forest predict: each alone, together, and with a variable shuffled."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import numpy as np

from rlite.estimation.arrays import Floats, Indices
from rlite.estimation.kernels import Kernel, kernel
from rlite.estimation.learning.forest import LEFT, PREDICTION, SPLIT, VARIABLE
from rlite.estimation.random.stream import RandomStream

_BLOCK_CELLS, _TASK_CELLS = 1 << 18, 1 << 15  # of trees by rows
_TALLY_CELLS, _FEWEST_TREES = 1 << 14, 16  # at a time, so that the running totals stay in the cache
_FEWEST_ROWS, _MOST_ROWS = 128, 1024  # that one task sends down many trees
_UNWANTED = np.empty((0, 0))


def _joined(
    trees: Sequence[Floats], rows: int, cells: int = _TASK_CELLS
) -> Iterator[tuple[slice, Floats, Indices]]:
    """Some trees at a time: which they are, their nodes in one table, and where each starts."""
    step = cells // max(rows, len(trees[0])) + 1
    for start in range(0, len(trees), step):
        part = trees[start : start + step]
        roots = np.cumsum([0, *map(len, part[:-1])])
        yield slice(start, start + step), np.concatenate(part), roots


def _child(nodes: Floats, node: int, x: Floats, row: int) -> int:
    """Where a row goes next, counted from the root."""
    return int(nodes[node, LEFT + (x[row, int(nodes[node, VARIABLE])] > nodes[node, SPLIT])])


def _leaf(nodes: Floats, root: int, node: int, x: Floats, row: int, swap: tuple[int, int]) -> int:
    """Where a row ends from a node, when one variable has its value from another row."""
    variable, donor = swap
    while nodes[node, LEFT] >= 0:
        node = root + _child(nodes, node, x, donor if nodes[node, VARIABLE] == variable else row)
    return node


def _send_down(
    nodes: Floats, root: int, x: Floats, moving: Indices, count: int, ends: Indices
) -> None:
    """All rows take a step in turn, with no branch: the processor then works on several at once."""
    for row in range(len(ends)):
        ends[row] = root
    while count and nodes[root, LEFT] >= 0:
        before, count = count, 0
        for place in range(before):
            row = moving[count] = moving[place]
            ends[row] = node = root + _child(nodes, ends[row], x, row)
            count += nodes[node, LEFT] >= 0


def _descend(
    nodes: Floats, roots: Indices, x: Floats, skipped: Indices, work: tuple[Indices, Indices],
    leaves: Indices, values: Floats,
) -> None:  # fmt: skip
    """With no `leaves`, `skipped` has one row for all trees, and `values` gets each row's totals:
    of the votes for each class, or of the predictions."""
    moving, ends = work
    for tree in range(len(roots)):
        own, count = min(tree, len(skipped) - 1), 0
        for row in range(len(x)):
            moving[count] = row
            count += skipped[own, row] == 0
        _send_down(nodes, roots[tree], x, moving, count, ends)
        for row in range(len(x)):
            value = nodes[ends[row], PREDICTION]
            if skipped[own, row]:
                continue
            if len(leaves):
                leaves[tree, row], values[tree, row] = ends[row] - roots[tree], value
            elif values.shape[1] > 1:
                values[row, int(value)] += 1
            else:
                values[row, 0] += value


_DESCEND = Kernel(_descend, lambda nodes, roots, x, *rest: 12 * len(roots) * len(x))


def _room(rows: int) -> tuple[Indices, Indices]:
    return np.empty(rows, np.int64), np.empty(rows, np.int64)


def descend(
    trees: Sequence[Floats], x: Floats, skipped: Indices | None = None
) -> tuple[Indices, Floats]:
    """For each tree and row, the leaf and its prediction; NaN where `skipped`, of that shape."""
    shape, x = (len(trees), len(x)), np.ascontiguousarray(x)
    leaves, values = np.zeros(shape, np.int32), np.full(shape, np.nan)
    skips = np.tile(np.isnan(x).any(axis=1), (len(trees), 1)) if skipped is None else skipped
    _DESCEND.each([
        (nodes, roots, x, skips[part], _room(len(x)), leaves[part], values[part])
        for part, nodes, roots in _joined(trees, len(x))
    ])  # fmt: skip
    return leaves, values


def _totals(trees: Sequence[Floats], x: Floats, gaps: Indices, columns: int) -> Floats:
    """The votes, or the sums of the predictions, of all trees on each row that has no gap."""
    x, totals, none = (
        np.ascontiguousarray(x),
        np.zeros((len(x), columns)),
        np.empty((0, 0), np.int32),
    )
    size = min(max(len(x) // 2 + 1, _FEWEST_ROWS), _MOST_ROWS)
    parts = [slice(start, start + size) for start in range(0, len(x), size)]
    for _, nodes, roots in _joined(trees, 1, _BLOCK_CELLS):
        _DESCEND.each([
            (nodes, roots, x[part], gaps[None, part], _room(len(x[part])), none, totals[part])
            for part in parts
        ])  # fmt: skip
    return totals


@kernel(cost=lambda leaves, *rest: leaves.size * 8)
def _count_pairs(
    leaves: Indices, skipped: Indices, latest: Indices, earlier: Indices, together: Floats
) -> None:
    """A leaf's rows are chained: `latest` has its last one, and `earlier` the one before each."""
    for tree in range(leaves.shape[0]):
        for leaf in range(len(latest)):
            latest[leaf] = -1
        for row in range(leaves.shape[1]):
            if not skipped[tree, row]:
                earlier[row], latest[leaves[tree, row]] = latest[leaves[tree, row]], row
                other = earlier[row]
                while other >= 0:
                    together[row, other] += 1
                    other = earlier[other]


def shared_leaves(trees: Sequence[Floats], x: Floats, skipped: Indices) -> Floats:
    """For each two different rows, how many of the trees that skip neither put them in one leaf."""
    together, latest = np.zeros((len(x), len(x))), np.empty(max(map(len, trees)), np.int64)
    leaves = descend(trees, x, skipped)[0]
    _count_pairs(leaves, skipped, latest, np.empty(len(x), np.int64), together)
    return together + together.T


def _loss(predicted: float, truth: float, classes: int) -> float:
    return float(predicted != truth) if classes else (predicted - truth) * (predicted - truth)


def _add_shuffled_losses(
    nodes: Floats,
    roots: Indices,
    cases: tuple[Floats, Floats],
    held: tuple[Indices, Indices, Indices],
    met: Indices,
    out: Floats,
    by_row: Floats,
) -> None:
    """A shuffled variable can only change a row's path from where the path first meets it."""
    (x, y), (trees, rows, donors), classes = cases, held, out.shape[2] - 1
    for place in range(len(rows)):
        tree, row = trees[place], rows[place]
        node = root = roots[tree]
        group = int(y[row]) if classes else 0
        leaf = _leaf(nodes, root, root, x, row, (-1, row))
        usual = _loss(nodes[leaf, PREDICTION], y[row], classes)
        out[tree, x.shape[1], group] += 1
        while nodes[node, LEFT] >= 0:
            used = int(nodes[node, VARIABLE])
            if met[used] <= place:
                met[used] = place + 1
                leaf = _leaf(nodes, root, node, x, row, (used, donors[place]))
                change = _loss(nodes[leaf, PREDICTION], y[row], classes) - usual
                out[tree, used, group] += change
                if len(by_row):
                    by_row[row, used] += change
            node = root + _child(nodes, node, x, row)


_ADD_SHUFFLED_LOSSES = Kernel(
    _add_shuffled_losses, lambda nodes, roots, cases, held, *rest: 80 * len(held[0])
)


def shuffled_rows(in_bag: Indices, stream: RandomStream) -> tuple[Indices, Indices, Indices]:
    """Each tree with each row that it holds out; and those rows again, shuffled within trees."""
    trees, rows = np.divmod(np.flatnonzero(in_bag == 0), in_bag.shape[1])
    return trees, rows, rows[np.argsort(trees + stream.uniforms(len(rows)))]


def permutation_losses(
    trees: list[Floats], in_bag: Indices, x: Floats, y: Floats, classes: int, stream: RandomStream,
    by_row: Floats = _UNWANTED,
) -> Floats:  # fmt: skip
    """How much worse each tree does on its held-out rows when each variable is shuffled.

    The last axis has the squared error; or the error rate in each class, and then over all.
    Each row's losses are also added to any `by_row`, which has the shape of `x`.
    """
    sums = np.zeros((len(trees), x.shape[1] + 1, classes + 1))  # the last row counts the cases
    calls = []
    for part, nodes, roots in _joined(trees, len(x)):
        held, met = shuffled_rows(in_bag[part], stream), np.zeros(x.shape[1], np.int64)
        calls.append((nodes, roots, (x, y), held, met, sums[part], by_row))
    for batch in [[call] for call in calls] if len(by_row) else [calls]:  # threads cannot share it
        _ADD_SHUFFLED_LOSSES.each(batch)
    sums[..., -1] = sums.sum(axis=2)
    return np.asarray(sums[:, :-1] / np.maximum(sums[:, -1:], 1))


class Tally:
    """The votes, or sums of predictions, of some trees, and with `y` the error after each tree."""

    def __init__(
        self, trees: Sequence[Floats], x: Floats, y: Floats | None, cutoff: Floats,
        in_bag: Indices | None = None,
    ) -> None:  # fmt: skip
        """`cutoff` has a share for each class. A tree has no say on the rows of its bag."""
        self.y, self.classes, self.cutoff = y, len(cutoff), cutoff
        self.totals, self.times = np.zeros((len(x), self.classes or 1)), np.zeros(len(x), int)
        self.errors: list[Floats] = []
        if y is None and in_bag is None:
            gaps: Indices = np.asarray(np.isnan(x).any(axis=1))
            self.totals, self.times = _totals(trees, x, gaps, self.classes or 1), len(trees) * ~gaps
            return
        step = max(_TALLY_CELLS // max(len(x), 1), _FEWEST_TREES)
        for start in range(0, len(trees), step):
            skipped = None if in_bag is None else in_bag[start : start + step] > 0
            self._add(descend(trees[start : start + step], x, skipped)[1])

    def _add(self, values: Floats) -> None:
        has_say = values == values
        if self.classes:
            shares = values == np.arange(self.classes)[:, None, None]
        else:
            shares = np.where(has_say, values, 0)[None]
        if self.y is not None:
            totals = self.totals.T[:, None] + shares.cumsum(axis=1, dtype=float)
            self.errors.extend(self._errors(self.y, totals, self.times + has_say.cumsum(axis=0)))
        self.totals += shares.sum(axis=1).T
        self.times += has_say.sum(axis=0)

    def _predicted(self, totals: Floats, times: Indices) -> Floats:
        if not self.classes:
            return np.asarray(totals[0] / times)
        best, most = np.where(times > 0, 0.0, np.nan), totals[0] / self.cutoff[0]
        for code in range(1, self.classes):  # `argmax` is slow along a short axis
            scores = totals[code] / self.cutoff[code]
            np.putmask(best, scores > most, code)
            np.maximum(most, scores, out=most)
        return best

    def predicted(self) -> Floats:
        """NaN for a row that no tree has seen."""
        return self._predicted(self.totals.T, self.times)

    def _errors(self, y: Floats, totals: Floats, times: Indices) -> Floats:
        """After each tree, the mean squared error; or the error rate over all and in each class."""
        seen = times > 0
        gaps = np.where(seen, self._predicted(totals, times) - y, 0)
        groups = np.column_stack((np.ones(len(y)), y[:, None] == np.arange(self.classes)))
        return np.asarray((gaps != 0 if self.classes else gaps * gaps) @ groups / (seen @ groups))
