"""The trees of a forest, one by one."""

from __future__ import annotations

import numpy as np

from rlite.estimation.learning.forest import LEFT, PREDICTION, RIGHT, SPLIT, VARIABLE
from rlite.library.api import RError, Value, builtin
from rlite.library.randomForest.prediction import each_tree, kept_forest
from rlite.runtime.build import integers, matrix, numbered, strings
from rlite.runtime.coerce import as_doubles, as_strings
from rlite.runtime.factors import as_factor
from rlite.runtime.frames import make_frame
from rlite.runtime.values import Array, RList

_COLUMNS = ("left daughter", "right daughter", "split var", "split point", "status", "prediction")


def _by_depth(tree: Array) -> Array:
    """The nodes level by level, with their children numbered from 1 and a leaf's as 0."""
    order, children = [0], tree[:, [LEFT, RIGHT]].astype(int)
    for node in order:
        order += [child for child in children[node].tolist() if child >= 0]
    result = tree[order]
    result[:, [LEFT, RIGHT]] = np.append(np.argsort(order) + 1, 0)[children[order]]
    return result


def _split_point(forest: RList, variable: int, cut: float) -> float:
    """In the data's units; for a factor, the levels that go left as the bits of a number."""
    point = cut * as_doubles(forest["spread"])[variable] + as_doubles(forest["centre"])[variable]
    if (coding := forest["xlevels"].data[variable]) is None:
        return float(f"{point:.7g}")  # trees are grown in single precision
    return float(np.ldexp(1.0, np.flatnonzero(coding.data <= point)).sum())


@builtin("getTree(rfobj, k = 1, labelVar = FALSE)")
def get_tree(rfobj: RList, k: int, labelvar: bool) -> Value:
    """One tree as a table of nodes. Cases at or below a split point go left."""
    if not (trees := each_tree(kept_forest(rfobj), slice(k - 1, k))) or k < 1:
        raise RError(f"There are fewer than {k} trees in the forest")
    tree, forest, classes = _by_depth(trees[0]), rfobj["forest"], rfobj["classes"]
    is_fork, points = tree[:, LEFT] > 0, np.zeros(len(tree))
    variables = np.where(is_fork, tree[:, VARIABLE] + 1, 0).astype(int)
    for node in np.flatnonzero(is_fork):
        points[node] = _split_point(forest, variables[node] - 1, tree[node, SPLIT])
    status = np.where(is_fork, -3.0 if classes is None else 1.0, -1.0)
    predicted = tree[:, PREDICTION] if classes is None else (tree[:, PREDICTION] + 1) * ~is_fork
    columns = [tree[:, LEFT], tree[:, RIGHT], variables, points, status, predicted]
    if not labelvar:
        return matrix(np.column_stack(columns), numbered(len(tree)), _COLUMNS)
    columns[2] = as_factor(strings(np.array([None, *forest["xlevels"].names])[variables]))
    if classes is not None:
        columns[-1] = strings(np.array([None, *as_strings(classes)])[predicted.astype(int)])
    return make_frame(dict(zip(_COLUMNS, columns, strict=True)))


@builtin("treesize(x, terminal = TRUE)")
def tree_sizes(x: RList, terminal: bool) -> Array:
    """The number of leaves, or of all nodes, in each tree."""
    sizes = np.array([len(tree) for tree in each_tree(kept_forest(x))])
    return (sizes + 1) / 2 if terminal else sizes


@builtin("varUsed(x, by.tree = FALSE, count = TRUE)")
def variables_used(x: RList, by_tree: bool, count: bool) -> Value:
    """How many splits each variable makes, or which variables make any."""
    used = [tree[tree[:, LEFT] >= 0, VARIABLE].astype(int) for tree in each_tree(kept_forest(x))]
    counts = np.array([np.bincount(each, minlength=len(x["forest"]["xlevels"])) for each in used])
    if count:
        return matrix(counts.T) if by_tree else integers(counts.sum(axis=0))
    if by_tree:
        return RList([integers(np.flatnonzero(row) + 1) for row in counts])
    return integers(np.flatnonzero(counts.any(axis=0)) + 1)
