"""Medoids of many objects, from samples of them (Kaufman and Rousseeuw 1990, chapter 3)."""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import reduce
from itertools import accumulate, repeat
from typing import NamedTuple

import numpy as np

from rlite.estimation.arrays import Floats, Indices
from rlite.estimation.errors import EstimationError
from rlite.estimation.extremes import least
from rlite.estimation.multivariate import distances, medoids

_BLOCK_CELLS = 1 << 16


class Sampled(NamedTuple):
    sample: Indices
    medoids: Indices
    cluster: Indices  # of every object, as a place among the medoids
    reach: Floats  # from each object to its medoid


def fixed_uniforms() -> Callable[[int], Floats]:
    """The book's generator, which always starts from the same place."""
    states = accumulate(repeat(999), lambda state, step: (state * 5761 + step) % 65536)
    return lambda count: np.fromiter(states, float, count) / 65536


def _draw(uniforms: Callable[[int], Floats], count: int, size: int, kept: list[int]) -> Indices:
    """A sample that holds the `kept` objects. For a large one, those left out are drawn."""
    is_most = count < 2 * size
    drawn = set(kept)
    while wanted := (count - size + len(kept) if is_most else size) - len(drawn):
        drawn.update((count * uniforms(wanted)).astype(np.intp).tolist())
    return np.array(sorted({*range(count)} - drawn | {*kept} if is_most else drawn))


def gap_sums(x: Floats, centres: Floats, measure: np.ufunc) -> Floats:
    """(centres, objects). Missing values are left out, and the sum scaled up to make good."""
    sums, step = np.empty((len(centres), len(x))), _BLOCK_CELLS // centres.size + 1
    for start in range(0, len(x), step):
        gaps = x.T[:, start : start + step] - centres[:, :, None]
        part = np.add.reduce(measure(gaps, gaps), 1, out=sums[:, start : start + step])
        if math.isnan(least(part)):
            part[:] = np.nansum(gaps, axis=1) * x.shape[1] / (gaps == gaps).sum(axis=1)
    return sums


def distances_to(x: Floats, centres: Floats, metric: str) -> Floats:
    if metric != "euclidean":
        return gap_sums(x, centres, np.abs)
    return np.sqrt(squares := gap_sums(x, centres, np.square), squares)


def best_of_samples(
    x: Floats, count: int, metric: str, shape: tuple[int, int], uniforms: Callable[[int], Floats],
    is_thorough: bool,
) -> Sampled:  # fmt: skip
    """`shape` is the number of samples and their size. Each holds the best medoids so far."""
    (samples, size), x, lowest = shape, np.asfortranarray(x), np.inf
    sample, best = np.empty(0, np.intp), dict[int, Floats]()  # the distances to each medoid
    for _ in range(samples if size < len(x) else 1):
        rows = _draw(uniforms, len(x), size, list(best))
        d = distances.square_form(distances.pairwise(x[rows], metric), size)
        if math.isnan(least(d)):
            continue
        chosen = rows[medoids.swapped(d, medoids.build_medoids(d, count), is_thorough)].tolist()
        if not (new := [row for row in chosen if row not in best]):
            continue
        known = best | dict(zip(new, distances_to(x, x[new], metric), strict=True))
        if (total := reduce(np.fmin, [known[row] for row in chosen]).sum()) < lowest:
            sample, best, lowest = rows, {row: known[row] for row in chosen}, total
    if not best:
        raise EstimationError("each sample has objects between which no distance can be computed")
    centres, gaps = np.array(list(best)), np.array(list(best.values()))
    reach = np.fmin.reduce(gaps)
    nearest = (gaps == reach).argmax(axis=0)
    nearest[centres] = np.arange(count)
    order = (nearest == np.arange(count)[:, None]).argmax(axis=1).argsort()
    return Sampled(sample, centres[order], order.argsort()[nearest], reach)
