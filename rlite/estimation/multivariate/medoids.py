"""Medoids, silhouettes, divisive trees and mixed dissimilarities (Kaufman and Rousseeuw 1990)."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from rlite.estimation.arrays import Floats, Indices
from rlite.estimation.linear_algebra import EPSILON


@dataclass(frozen=True, slots=True)
class Medoids:
    medoids: Indices  # in the order in which their clusters first appear
    cluster: Indices
    objective: tuple[float, float]  # the mean distance to the medoid, before and after swapping


def build_medoids(d: Floats, count: int) -> list[int]:
    """Add the object that lowers the total distance most, one at a time."""
    nearest = np.full(len(d), 1.1 * d.max() + 1)
    chosen: list[int] = []
    for _ in range(count):
        gains = np.maximum(nearest[:, None] - d, 0).sum(axis=0)
        gains[chosen] = -1
        chosen.append(len(d) - 1 - int(gains[::-1].argmax()))
        nearest = np.minimum(nearest, d[chosen[-1]])
    return chosen


def _best_swap(d: Floats, medoids: list[int]) -> tuple[float, int, int]:
    """The change in total distance, the object that comes in, and the medoid that goes."""
    order = np.argsort(d[medoids], axis=0, kind="stable")
    first, second = np.take_along_axis(d[medoids], order[:2], axis=0)
    staying = np.minimum(d, first[:, None])
    owners = (order[0] == np.arange(len(medoids))[:, None]).astype(float)
    changes = (
        staying.sum(axis=0) - first.sum() + owners @ (np.minimum(d, second[:, None]) - staying)
    )
    changes[:, medoids] = np.inf
    is_best = changes.min() + 1e-12 * first.sum() >= changes.T
    entering, leaving = divmod(int(is_best.argmax()), len(medoids))
    return changes[leaving, entering], entering, medoids[leaving]


def partition_around_medoids(d: Floats, start: list[int], swaps: bool) -> Medoids:
    """Swap medoids for other objects while that lowers the total distance."""
    medoids, built = sorted(start), d[start].min(axis=0).mean()
    if swaps and len(medoids) == 1:
        medoids = build_medoids(d, 1)
    while swaps and len(medoids) > 1:
        change, entering, leaving = _best_swap(d, medoids)
        if change >= -16 * EPSILON * built * len(d):
            break
        medoids = sorted({*medoids, entering} - {leaving})
    nearest = d[medoids].argmin(axis=0)
    nearest[medoids] = np.arange(len(medoids))
    appearing = np.array(list(dict.fromkeys(nearest.tolist())))
    objective = built, d[medoids].min(axis=0).mean()
    return Medoids(np.array(medoids)[appearing], np.argsort(appearing)[nearest], objective)


def silhouettes(d: Floats, cluster: Indices) -> tuple[Indices, Floats]:
    """Each object's nearest other cluster, and how much better it fits its own."""
    members, rows = (
        (cluster[:, None] == np.arange(cluster.max() + 1)).astype(float),
        np.arange(len(d)),
    )
    sums, sizes = d @ members, members.sum(axis=0)
    own, others = sums[rows, cluster] / (sizes[cluster] - 1), sums / sizes
    others[rows, cluster] = np.inf
    nearest = others.min(axis=1)
    return others.argmin(axis=1), np.nan_to_num((nearest - own) / np.maximum(own, nearest))


def _splinter(d: Floats) -> Floats:
    """Which objects leave a cluster: the most remote, and all that are then nearer to those."""
    staying, left = d.sum(axis=1), np.zeros(len(d))
    leaves, mover = np.zeros(len(d), dtype=bool), int(staying.argmax())
    for moved in range(1, len(d)):
        leaves[mover] = True
        staying, left = staying - d[mover], left + d[mover]
        if moved == len(d) - 1:
            break
        pull = np.where(leaves, -np.inf, staying / (len(d) - moved - 1) - left / moved)
        if pull[mover := int(pull.argmax())] <= 0:
            break
    return leaves


def divide(d: Floats) -> tuple[Indices, Floats]:
    """The banner of a divisive tree: the objects in order, and the diameters between them."""
    order, heights, pending = np.arange(len(d)), np.zeros(len(d) - 1), [(0, len(d))]
    while pending:
        start, end = pending.pop()
        if end - start > 1:
            members = order[start:end].copy()
            leaves = _splinter(block := d[np.ix_(members, members)])
            is_first = leaves == leaves[0]
            order[start:end] = np.concatenate((members[is_first], members[~is_first]))
            middle = start + int(is_first.sum())
            heights[middle - 1] = block.max()
            pending += [(start, middle), (middle, end)]
    return order, heights


def banner_of(merge: Indices, height: Floats) -> tuple[Indices, Floats]:
    """The banner of a tree, with the lowest-numbered object of each fork on its left."""
    parts: dict[int, tuple[list[int], list[float]]] = {}
    for step, pair in enumerate(merge.tolist()):
        left, right = sorted(([-node - 1], []) if node < 0 else parts.pop(node) for node in pair)
        parts[step + 1] = left[0] + right[0], [*left[1], height[step], *right[1]]
    order, heights = parts[len(merge)]
    return np.array(order), np.array(heights)


def banner_merges(order: Indices, heights: Floats) -> Indices:
    """The `merge` matrix that a banner stands for."""
    nodes, far_end, merge = (-order - 1).tolist(), list(range(len(order))), []
    for step, gap in enumerate(np.lexsort((-np.arange(len(heights)), heights)).tolist(), start=1):
        merge.append((nodes[gap], nodes[gap + 1]))
        start, end = far_end[gap], far_end[gap + 1]
        far_end[start], far_end[end] = end, start
        nodes[start] = nodes[end] = step
    return np.array(merge)


def banner_coefficient(heights: Floats) -> float:
    """The mean over objects of how early they join, against the last join."""
    padded = np.concatenate(([np.inf], heights, [np.inf]))
    return float(1 - np.minimum(padded[:-1], padded[1:]).mean() / heights.max())


def gower(x: Floats, types: str, weights: Floats) -> Floats:
    """Gower's dissimilarities. A column's type is N or S if nominal, and A if 0-0 tells nothing."""
    total, used = np.zeros((2, len(x), len(x)))
    for column, kind, weight in zip(x.T, types, weights, strict=True):
        gaps = np.abs(np.subtract.outer(column, column))
        counts = ~np.isnan(gaps) & (np.add.outer(column, column) != 0 if kind == "A" else True)
        scaled = gaps > 0 if kind in "NSA" else gaps / (np.nanmax(gaps, initial=0) or 1)
        total += weight * np.where(counts, scaled, 0)
        used += weight * counts
    return total / used
