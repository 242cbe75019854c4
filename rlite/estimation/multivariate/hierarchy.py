"""Agglomerative clustering by the Lance-Williams updates, with a list of nearest neighbours."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from rlite.estimation.arrays import Floats, Indices
from rlite.estimation.errors import EstimationError
from rlite.estimation.kernels import kernel

LINKAGES = ("ward.D", "single", "complete", "average", "mcquitty", "median", "centroid", "ward.D2")
_WARD, _SINGLE, _COMPLETE, _AVERAGE, _MCQUITTY, _MEDIAN, _CENTROID, _WARD_SQUARED = range(8)


class Hierarchy(NamedTuple):
    merge: Indices  # (n - 1, 2): -i is observation i, and +j the cluster made at step j
    height: Floats
    order: Indices  # of the leaves, from 1


class _Clusters(NamedTuple):
    """A cluster has the place of its first member."""

    sizes: Floats
    gaps: Floats  # to the nearest later cluster
    nearest: Indices
    live: Indices  # the places that are still in use, in order
    offsets: Indices  # the dissimilarity of i and a later j is at `offsets[i] + j`
    nodes: Indices  # as `merge` numbers them
    last_wins: bool  # among equally near pairs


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


def _beats(gap: float, best: float, last_wins: bool) -> bool:
    return gap <= best and (last_wins or gap < best)


def _find_neighbour(d: Floats, clusters: _Clusters, rank: int, count: int) -> None:
    """The nearest cluster among those after the one that has this rank among the live."""
    live = clusters.live
    offset, gap, best = clusters.offsets[live[rank]], math.inf, -1
    for later in range(rank + 1, count):
        if _beats(d[offset + live[later]], gap, clusters.last_wins):
            best = live[later]
            gap = d[offset + best]
    clusters.nearest[live[rank]], clusters.gaps[live[rank]] = best, gap


def _join(d: Floats, rule: int, clusters: _Clusters, i: int, j: int, count: int) -> None:
    """Merge cluster j into the earlier cluster i, which leaves `count` of them."""
    sizes, gaps, nearest, live, offsets, _, last_wins = clusters
    between = gaps[i]
    for rank in range(count):
        if live[rank] >= j:
            live[rank] = live[rank + 1]
        k = live[rank]
        if k != i:
            at, other = offsets[min(i, k)] + max(i, k), offsets[min(j, k)] + max(j, k)
            d[at] = _joined(rule, d[at], d[other], between, sizes[i], sizes[j], sizes[k])
            if k < i and _beats(d[at], gaps[k], last_wins and i > nearest[k]):
                nearest[k], gaps[k] = i, d[at]
    sizes[i] += sizes[j]
    for rank in range(count):
        if nearest[live[rank]] == i or nearest[live[rank]] == j:
            _find_neighbour(d, clusters, rank, count)


def _list_leaves(merge: Indices, order: Indices) -> None:
    """The observations from left to right. The nodes still to visit wait at the end of `order`."""
    done, top = 0, len(order) - 1
    order[top] = len(merge)
    while done < len(order):
        node = order[top]
        if node < 0:
            order[done], done, top = -node, done + 1, top + 1
        else:
            top -= 1
            order[top], order[top + 1] = merge[node - 1, 0], merge[node - 1, 1]


@kernel(cost=lambda d, *rest: 8 * len(d))
def _agglomerate(d: Floats, rule: int, clusters: _Clusters, tree: Hierarchy) -> None:
    _, gaps, nearest, live, offsets, nodes, last_wins = clusters
    n = len(live)
    for i in range(n):
        live[i], offsets[i], nodes[i] = i, i * n - i * (i + 3) // 2 - 1, -i - 1
    for i in range(n):
        _find_neighbour(d, clusters, i, n)
    for step in range(n - 1):
        i, least = 0, gaps[0]
        for rank in range(1, n - step):
            if _beats(gaps[live[rank]], least, last_wins):
                i, least = live[rank], gaps[live[rank]]
        first, second = nodes[i], nodes[nearest[i]]
        if first > 0 and first > second:
            first, second = second, first
        tree.merge[step, 0], tree.merge[step, 1], nodes[i] = first, second, step + 1
        tree.height[step] = math.sqrt(least) if rule == _WARD_SQUARED else least
        _join(d, rule, clusters, i, nearest[i], n - step - 1)
    _list_leaves(tree.merge, tree.order)


def leaf_order(merge: Indices) -> Indices:
    """The observations, from 1, as they lie from left to right."""
    order = np.empty(len(merge) + 1, dtype=np.int64)
    _list_leaves(merge, order)
    return order


def agglomerate(
    distances: Floats, members: Floats, linkage: str, last_wins: bool = False
) -> Hierarchy:
    """Cluster from finite condensed distances; `members` are the sizes of the first clusters."""
    n, rule = len(members), LINKAGES.index(linkage)
    work = distances**2 if rule == _WARD_SQUARED else distances.copy()
    tree = Hierarchy(np.empty((n - 1, 2), np.int32), np.empty(n - 1), np.empty(n, np.int32))
    nearest, live, offsets, nodes = np.empty((4, n), np.int64)
    clusters = _Clusters(members.copy(), np.empty(n), nearest, live, offsets, nodes, last_wins)
    _agglomerate(work, rule, clusters, tree)
    return tree


@kernel(cost=lambda merge, *rest: 5 * len(merge))
def _label(merge: Indices, steps: int, roots: Indices, numbers: Indices, out: Indices) -> bool:
    """Says whether `merge` is a tree. `roots` and `numbers` have a place for each node: the
    leaves backwards, then the steps. A root is counted from 1, as 0 marks a node not yet met."""
    n, count = len(out), 0
    for step in range(n - 1, 0, -1):
        for side in range(2):
            child = merge[step - 1, side]
            if not -n <= child < step or child == 0 or roots[n + child] or not roots[n + step]:
                return False
            roots[n + child] = n + child + 1 if step > steps else roots[n + step]
    for i in range(n):
        root = roots[n - 1 - i] - 1
        if not numbers[root]:
            numbers[root] = count = count + 1
        out[i] = numbers[root]
    return True


def cut(merge: Indices, count: int) -> Indices:
    """Each observation's cluster when there are `count`, numbered from 1 as they first appear."""
    n = len(merge) + 1
    out, (roots, numbers) = np.empty(n, np.int32), np.zeros((2, 2 * n), np.int64)
    roots[-1] = 2 * n
    if not _label(np.ascontiguousarray(merge), n - count, roots, numbers, out):
        raise EstimationError("invalid 'tree' ('merge' component)")
    return out


def cophenetic(merge: Indices, height: Floats) -> Floats:
    """The matrix of the heights at which observations first share a cluster."""
    n = len(merge) + 1
    result, places = np.zeros((n, n)), np.argsort(leaf_order(merge)).tolist()
    spans = {-i - 1: (place, place + 1) for i, place in enumerate(places)}  # among sorted leaves
    for step, (a, b) in enumerate(merge.tolist()):
        (start, middle), (_, end) = spans.pop(a), spans.pop(b)
        result[start:middle, middle:end] = result[middle:end, start:middle] = height[step]
        spans[step + 1] = start, end
    return result.take(places, 0).take(places, 1)
