"""Agglomerative clustering by the Lance-Williams updates, with a list of nearest neighbours."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from rlite.estimation.arrays import Floats, Indices
from rlite.estimation.kernels import kernel

LINKAGES = ("ward.D", "single", "complete", "average", "mcquitty", "median", "centroid", "ward.D2")
_WARD, _SINGLE, _COMPLETE, _AVERAGE, _MCQUITTY, _MEDIAN, _CENTROID, _WARD_SQUARED = range(8)


@dataclass(frozen=True, slots=True)
class Hierarchy:
    merge: Indices  # (n - 1, 2): -i is observation i, and +j the cluster made at step j
    height: Floats
    order: Indices  # of the leaves, from 1


def _place(n: int, i: int, j: int) -> int:
    low, high = min(i, j), max(i, j)
    return low * n - low * (low + 1) // 2 + high - low - 1


def _joined(rule: int, ik: float, jk: float, ij: float, ni: float, nj: float, nk: float) -> float:
    """The dissimilarity of cluster k from the union of clusters i and j."""
    if rule == _SINGLE:
        return min(ik, jk)
    if rule == _COMPLETE:
        return max(ik, jk)
    if rule == _AVERAGE:
        return (ni * ik + nj * jk) / (ni + nj)
    if rule == _MCQUITTY:
        return (ik + jk) / 2
    if rule == _MEDIAN:
        return (ik + jk - ij / 2) / 2
    if rule == _CENTROID:
        return (ni * ik + nj * jk - ni * nj * ij / (ni + nj)) / (ni + nj)
    return ((ni + nk) * ik + (nj + nk) * jk - nk * ij) / (ni + nj + nk)


def _find_neighbour(d: Floats, sizes: Floats, i: int, nearest: Indices, gaps: Floats) -> None:
    """The first nearest cluster among those after `i`."""
    n = len(sizes)
    offset, gap, best = _place(n, i, i + 1) - i - 1, math.inf, -1
    for j in range(i + 1, n):
        if d[offset + j] < gap and sizes[j] > 0:
            gap, best = d[offset + j], j
    nearest[i], gaps[i] = best, gap


@kernel(cost=lambda d, *rest: 12 * len(d))
def _agglomerate(
    d: Floats, rule: int, sizes: Floats, nearest: Indices, gaps: Floats, steps: Floats
) -> None:
    """Fills `steps` with the first members of the two clusters and their dissimilarity."""
    n = len(sizes)
    for i in range(n):
        _find_neighbour(d, sizes, i, nearest, gaps)
    for step in range(n - 1):
        i = 0
        for k in range(1, n):
            if gaps[k] < gaps[i]:
                i = k
        j, between = nearest[i], gaps[i]
        steps[step, 0], steps[step, 1], steps[step, 2] = float(i), float(j), between
        for k in range(n):
            if sizes[k] > 0 and k != i and k != j:
                at = _place(n, i, k)
                d[at] = _joined(
                    rule, d[at], d[_place(n, j, k)], between, sizes[i], sizes[j], sizes[k]
                )
                if k < i and d[at] < gaps[k]:
                    nearest[k], gaps[k] = i, d[at]
        sizes[i], sizes[j], gaps[j] = sizes[i] + sizes[j], 0.0, math.inf
        for k in range(j):
            if sizes[k] > 0 and (nearest[k] == i or nearest[k] == j):
                _find_neighbour(d, sizes, k, nearest, gaps)


def leaf_order(merge: Indices) -> Indices:
    """The observations, from 1, as they lie from left to right."""
    pairs, pending, order = merge.tolist(), [len(merge)], []
    while pending:
        if (node := pending.pop()) < 0:
            order.append(-node)
        else:
            pending += pairs[node - 1][::-1]
    return np.array(order)


def agglomerate(distances: Floats, members: Floats, linkage: str) -> Hierarchy:
    """Cluster from finite condensed distances; `members` are the sizes of the first clusters."""
    n, rule = len(members), LINKAGES.index(linkage)
    work = distances**2 if rule == _WARD_SQUARED else distances.copy()
    steps = np.empty((n - 1, 3))
    _agglomerate(work, rule, members.copy(), np.empty(n, dtype=np.int64), np.empty(n), steps)
    nodes = list(range(-1, -n - 1, -1))
    pairs: list[int] = []
    for step, (i, j) in enumerate(steps[:, :2].astype(int).tolist(), start=1):
        first, second = nodes[i], nodes[j]
        pairs += (second, first) if first > 0 and first > second else (first, second)
        nodes[i] = step
    merge = np.array(pairs).reshape(-1, 2)
    height = np.sqrt(steps[:, 2]) if rule == _WARD_SQUARED else steps[:, 2].copy()
    return Hierarchy(merge, height, leaf_order(merge))


def cut(merge: Indices, count: int) -> Indices:
    """Each observation's cluster when there are `count`, numbered from 1 as they first appear."""
    n = len(merge) + 1
    roots: dict[int, int] = {}
    for step, pair in reversed(list(enumerate(merge[: n - count].tolist(), start=1))):
        for node in pair:
            roots[node] = roots.get(step, step)
    numbers: dict[int, int] = {}
    leaves = range(-1, -n - 1, -1)
    return np.array([numbers.setdefault(roots.get(i, i), len(numbers) + 1) for i in leaves])


def cophenetic(merge: Indices, height: Floats) -> Floats:
    """The matrix of the heights at which observations first share a cluster."""
    n = len(merge) + 1
    result, members = np.zeros((n, n)), {-i - 1: [i] for i in range(n)}
    for step, (a, b) in enumerate(merge.tolist()):
        left, right = members.pop(a), members.pop(b)
        result[np.ix_(left, right)] = result[np.ix_(right, left)] = height[step]
        members[step + 1] = left + right
    return result
