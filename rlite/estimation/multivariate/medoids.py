"""Medoids, silhouettes, divisive trees and mixed dissimilarities (Kaufman and Rousseeuw 1990)."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from rlite.estimation.arrays import EPSILON, Floats, Indices
from rlite.estimation.extremes import greatest, least
from rlite.estimation.kernels import kernel
from rlite.estimation.multivariate.distances import fill_by_blocks

_STAYING, _LEFT, _HAS_LEFT = range(3)
_BLOCK_CELLS = 1 << 15


class Medoids(NamedTuple):
    medoids: Indices  # in the order in which their clusters first appear
    cluster: Indices
    objective: tuple[float, float]  # the mean distance to the medoid, before and after swapping


def build_medoids(d: Floats, count: int) -> list[int]:
    """Add the object that lowers the total distance most, one at a time."""
    nearest, savings = np.full((len(d), 1), 1.1 * greatest(d) + 1), np.empty(d.shape)
    chosen: list[int] = []
    for _ in range(count):
        gains = np.add.reduce(np.maximum(np.subtract(nearest, d, savings), 0.0, out=savings))
        for medoid in chosen:
            gains[medoid] = -1
        chosen.append(len(d) - 1 - int(gains[::-1].argmax()))
        nearest = np.minimum(nearest, d[chosen[-1], :, None])
    return chosen


def _best_swap(d: Floats, medoids: list[int], is_thorough: bool) -> tuple[float, int, int]:
    """The change in total distance, the object that comes in, and the medoid that goes."""
    reaches = d.take(medoids, 0)
    first, second = np.sort(reaches, 0)[:2, :, None]
    owners = np.eye(len(medoids)).take(reaches.argmin(0), 1)
    total, step = float(np.add.reduce(first, None)), _BLOCK_CELLS // len(d) + 1
    changes: Any = -total
    for start in range(0, len(d), step):
        rows = slice(start, start + step)
        block = d[rows]
        orphaned = np.minimum(block, second[rows]) if is_thorough else block
        changes += (1 - owners[:, rows]).dot(np.minimum(block, first[rows]))
        changes += owners[:, rows].dot(orphaned)
    for medoid in medoids:
        changes[:, medoid] = np.inf
    is_best = least(changes) + 1e-12 * total >= changes.T
    entering, leaving = divmod(int(is_best.argmax()), len(medoids))
    return changes.item(leaving, entering), entering, medoids[leaving]


def _mean_reach(d: Floats, medoids: list[int]) -> float:
    return float(np.add.reduce(np.minimum.reduce(d.take(medoids, 0)))) / len(d)


def swapped(d: Floats, start: list[int], is_thorough: bool = True) -> list[int]:
    """Swap medoids for other objects while that lowers the total distance.

    Unless `is_thorough`, a swap is judged as if the old medoid's objects all went to the new one.
    """
    if len(start) == 1:
        return build_medoids(d, 1)
    medoids, noise = sorted(start), 16 * EPSILON * _mean_reach(d, start) * len(d)
    while (swap := _best_swap(d, medoids, is_thorough))[0] < -noise:
        medoids = sorted({*medoids, swap[1]} - {swap[2]})
    return medoids


def partition_around_medoids(d: Floats, start: list[int], swaps: bool) -> Medoids:
    built = _mean_reach(d, start)
    medoids = swapped(d, start) if swaps else sorted(start)
    nearest = d.take(medoids, 0).argmin(axis=0)
    nearest[medoids] = np.arange(len(medoids))
    appearing = np.array(list(dict.fromkeys(nearest.tolist())))
    objective = built, _mean_reach(d, medoids)
    return Medoids(np.array(medoids)[appearing], appearing.argsort()[nearest], objective)


def silhouettes(d: Floats, cluster: Indices) -> tuple[Indices, Floats]:
    """Each object's nearest other cluster, and how much better it fits its own."""
    members, rows = np.eye(cluster.max() + 1)[cluster], np.arange(len(d))
    sums, sizes = d @ members, members.sum(axis=0)
    own, others = sums[rows, cluster] / (sizes[cluster] - 1), sums / sizes
    others[rows, cluster] = np.inf
    neighbours = others.argmin(axis=1)
    nearest = others[rows, neighbours]
    widths = (nearest - own) / np.maximum(own, nearest)
    widths[np.isnan(widths)] = 0
    return neighbours, widths


def _mark_splinter(d: Floats, order: Indices, start: int, end: int, pulls: Floats) -> float:
    """Find which members leave a cluster: the most remote, and all that are then nearer to those.

    `pulls` holds their summed distances to each side, then 1 if they left. Gives the diameter.
    """
    mover, diameter = start, 0.0
    for i in range(start, end):
        pulls[i, _STAYING] = pulls[i, _LEFT] = pulls[i, _HAS_LEFT] = 0
        for j in range(start, end):
            gap = d[order[i], order[j]]
            pulls[i, _STAYING] += gap
            diameter = max(diameter, gap)
        mover = i if pulls[i, _STAYING] > pulls[mover, _STAYING] else mover
    for moved in range(1, end - start):
        pulls[mover, _HAS_LEFT], member, strongest = 1, order[mover], 0.0
        for i in range(start, end if moved < end - start - 1 else start):
            pulls[i, _STAYING] -= d[member, order[i]]
            pulls[i, _LEFT] += d[member, order[i]]
            pull = pulls[i, _STAYING] / (end - start - moved - 1) - pulls[i, _LEFT] / moved
            if pull > strongest and not pulls[i, _HAS_LEFT]:
                mover, strongest = i, pull
        if strongest == 0:
            break
    return diameter


@kernel(cost=lambda d, *rest: 8 * d.size)
def _divide(d: Floats, order: Indices, spare: Indices, pulls: Floats, heights: Floats) -> None:
    """A height below zero marks two neighbours in `order` that are still in one cluster."""
    start = 0
    while start < len(heights):
        end = start + 1
        while end <= len(heights) and heights[end - 1] < 0:
            end += 1
        if end == start + 1:
            start = end
            continue
        diameter, middle, others = _mark_splinter(d, order, start, end, pulls), start, 0
        for i in range(start, end):
            if pulls[i, _HAS_LEFT] == pulls[start, _HAS_LEFT]:
                order[middle], middle = order[i], middle + 1
            else:
                spare[others], others = order[i], others + 1
        for i in range(others):
            order[middle + i] = spare[i]
        heights[middle - 1] = diameter


def divide(d: Floats) -> tuple[Indices, Floats]:
    """The banner of a divisive tree: the objects in order, and the diameters between them."""
    order, heights = np.arange(len(d)), np.full(len(d) - 1, -1.0)
    _divide(np.ascontiguousarray(d), order, order.copy(), np.empty((len(d), 3)), heights)
    return order, heights


def banner_of(merge: Indices, height: Floats) -> tuple[Indices, Floats, Indices]:
    """The banner of a tree and its `merge`, with each fork's lowest-numbered object on the left."""
    turned: list[int] = []
    parts: dict[int, tuple[list[int], list[float]]] = {}
    for step, (a, b), join in zip(
        range(1, len(merge) + 1), merge.tolist(), height.tolist(), strict=True
    ):
        left = parts.pop(a) if a > 0 else ([-a - 1], [])
        right = parts.pop(b) if b > 0 else ([-b - 1], [])
        if right < left:
            left, right, a, b = right, left, b, a
        turned += a, b
        parts[step] = left[0] + right[0], [*left[1], join, *right[1]]
    order, heights = parts[len(merge)]
    return np.array(order), np.array(heights), np.array(turned).reshape(-1, 2)


def banner_merges(order: Indices, heights: Floats) -> Indices:
    """The `merge` matrix that a banner stands for."""
    nodes, far_end, merge = (-order - 1).tolist(), list(range(len(order))), []
    for step, gap in enumerate(np.lexsort((-np.arange(len(heights)), heights)).tolist(), start=1):
        merge += nodes[gap : gap + 2]
        start, end = far_end[gap], far_end[gap + 1]
        far_end[start], far_end[end] = end, start
        nodes[start] = nodes[end] = step
    return np.array(merge).reshape(-1, 2)


def banner_coefficient(heights: Floats) -> float:
    """The mean over objects of how early they join, against the last join."""
    padded = np.concatenate(([np.inf], heights, [np.inf]))
    return float(1 - np.minimum(padded[:-1], padded[1:]).mean() / heights.max())


def gower(x: Floats, types: str, weights: Floats) -> Floats:
    """Gower's dissimilarities, condensed.

    A column's type is N or S if it is nominal, and A if it is and 0-0 tells nothing.
    """
    is_nominal, is_asymmetric = (np.array([t in kinds for t in types]) for kinds in ("NSA", "A"))
    least = np.fmin.reduce(x, initial=np.inf)
    ranges = np.fmax.reduce(x, initial=-np.inf) - least
    x = np.where(is_nominal, x, (x - least) / np.where(ranges > 0, ranges, 1))
    is_complete = not is_asymmetric.any() and not np.isnan(x).any()

    def measure(these: Floats, those: Floats) -> Floats:
        gaps = these - those
        np.abs(gaps, out=gaps)
        gaps[is_nominal] = np.sign(gaps[is_nominal])
        gaps *= weights[:, None, None]
        if is_complete:
            return np.add.reduce(gaps) / weights.sum()
        counts = ~np.isnan(gaps)
        counts[is_asymmetric] &= these[is_asymmetric] + those[is_asymmetric] != 0
        return np.add.reduce(gaps, where=counts) / np.tensordot(weights, counts, 1)

    out = np.empty(len(x) * (len(x) - 1) // 2)
    fill_by_blocks(x, 0, len(x), measure, out)
    return out
