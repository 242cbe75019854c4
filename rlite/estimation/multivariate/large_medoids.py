"""Medoids of many objects, from samples of them (Kaufman and Rousseeuw 1990, chapter 3)."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from rlite.estimation.arrays import Floats, Indices
from rlite.estimation.errors import EstimationError
from rlite.estimation.multivariate import distances, medoids


class Sampled(NamedTuple):
    sample: Indices
    medoids: Indices
    cluster: Indices  # of every object, as a place among the medoids
    reach: Floats  # from each object to its medoid


def fixed_uniforms() -> Iterator[float]:
    """The book's generator, which always starts from the same place."""
    state = 0
    while True:
        state = (state * 5761 + 999) % 65536
        yield state / 65536


def _draw(uniform: Callable[[], float], count: int, size: int, kept: list[int]) -> Indices:
    """A sample that holds the `kept` objects. For a large one, those left out are drawn."""
    is_most = count < 2 * size
    drawn = set(kept)
    while len(drawn) < (count - size + len(kept) if is_most else size):
        drawn.add(int(count * uniform()))
    return np.array(sorted({*range(count)} - drawn | {*kept} if is_most else drawn))


def distances_to(x: Floats, centres: Floats, metric: str) -> Floats:
    """(centres, objects). Missing values are left out, and the sum scaled up to make good."""
    columns, sums = np.ascontiguousarray(x.T), np.empty((len(centres), len(x)))
    for centre, total in zip(centres, sums, strict=True):
        gaps = columns - centre[:, None]
        (np.square if metric == "euclidean" else np.abs)(gaps, out=gaps)
        if np.isnan(np.add.reduce(gaps, out=total)).any():
            total[:] = np.nansum(gaps, axis=0) * len(gaps) / (gaps == gaps).sum(axis=0)
    return np.sqrt(sums, out=sums) if metric == "euclidean" else sums


def best_of_samples(
    x: Floats, count: int, metric: str, shape: tuple[int, int], uniform: Callable[[], float],
    is_thorough: bool,
) -> Sampled:  # fmt: skip
    """`shape` is the number of samples and their size. Each holds the best medoids so far."""
    (samples, size), x, best, least = shape, np.asfortranarray(x), None, np.inf
    for _ in range(samples if size < len(x) else 1):
        rows = _draw(uniform, len(x), size, [] if best is None else best[1].tolist())
        d = distances.square_form(distances.pairwise(x[rows], metric), size)
        if np.isnan(d).any():
            continue
        start = medoids.build_medoids(d, count)
        chosen = rows[medoids.partition_around_medoids(d, start, True, is_thorough).medoids]
        gaps = distances_to(x, x[chosen], metric)
        if (total := np.fmin.reduce(gaps).sum()) < least:
            best, least = (rows, chosen, gaps), total
    if best is None:
        raise EstimationError("each sample has objects between which no distance can be computed")
    rows, chosen, gaps = best
    nearest = np.nanargmin(gaps, axis=0)
    nearest[chosen] = np.arange(count)
    order = np.argsort([np.argmax(nearest == each) for each in range(count)])
    return Sampled(rows, chosen[order], np.argsort(order)[nearest], np.fmin.reduce(gaps))
