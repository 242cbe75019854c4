"""Clusters to which each object belongs in part."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from rlite.estimation.abreast import abreast
from rlite.estimation.arrays import Floats, ratio
from rlite.estimation.kernels import kernel
from rlite.estimation.multivariate.large_medoids import gap_sums

_SIZE, _SPREAD, _SHARE = range(3)  # the rows of the table that is kept for the clusters


class Memberships(NamedTuple):
    shares: Floats  # (objects, clusters)
    objective: float
    iterations: int  # -1 if they did not converge


def _fill_shares(pulls: Floats, table: Floats, place: int, exponent: float) -> None:
    """An object's best memberships, given the others'. Only the positive ones are kept."""
    total = positive = 0.0
    for v in range(len(pulls)):
        gap = pulls[v, place] - ratio(table[_SPREAD, v], 2 * table[_SIZE, v])
        nearness = ratio(table[_SIZE, v], gap)
        size = abs(nearness) ** (1 / (exponent - 1))
        table[_SHARE, v] = size if nearness > 0 else -size
        total += table[_SHARE, v]
    for v in range(len(pulls)):
        table[_SHARE, v] = max(ratio(table[_SHARE, v], total), 0.0)
        positive += table[_SHARE, v]
    for v in range(len(pulls)):
        table[_SHARE, v] = ratio(table[_SHARE, v], positive)


@kernel(cost=lambda d, powers, *rest: powers.size * (len(d) // 3 + 10))
def _update(d: Floats, powers: Floats, pulls: Floats, table: Floats, exponent: float) -> float:
    """One pass over the objects. Gives the objective."""
    for place in range(len(d)):
        _fill_shares(pulls, table, place, exponent)
        for v in range(len(powers)):
            power = table[_SHARE, v] ** exponent
            change, powers[v, place] = power - powers[v, place], power
            table[_SIZE, v] += change
            table[_SPREAD, v] += 2 * change * pulls[v, place]
            for j in abreast(len(d)):
                pulls[v, j] += change * d[place, j]
    objective = 0.0
    for v in range(len(powers)):
        objective += ratio(table[_SPREAD, v], 2 * table[_SIZE, v])
    return objective


def blocks_in_order(objects: int, count: int) -> Floats:
    """Memberships to start from: each run of objects belongs mostly to one cluster."""
    own = np.minimum(np.arange(objects) // (objects // count), count - 1)
    return np.where(own[:, None] == np.arange(count), 0.9, 0.1 / max(count - 1, 1))


def fuzzy_analysis(
    d: Floats, start: Floats, exponent: float, limit: int, tolerance: float
) -> Memberships:
    """From dissimilarities alone (Kaufman and Rousseeuw 1990, chapter 4)."""
    d, powers = np.ascontiguousarray(d), np.ascontiguousarray(start.T**exponent)
    pulls = powers @ d
    table = np.array((powers.sum(axis=1), (powers * pulls).sum(axis=1), powers[:, 0]))
    objective, iterations = float((table[_SPREAD] / table[_SIZE]).sum() / 2), -1
    for turn in range(1, limit + 1):
        before, objective = objective, _update(d, powers, pulls, table, exponent)
        if abs(objective - before) <= tolerance * objective:
            iterations = turn
            break
    return Memberships(powers.T ** (1 / exponent), objective, iterations)


def _shares_by_nearness(gaps: Floats, exponent: float) -> Floats:
    nearness = np.fmin(np.minimum.reduce(gaps) / gaps, 1.0) ** (1 / (exponent - 1))  # 0 / 0 is 1
    nearness /= np.add.reduce(nearness)
    return nearness


def fuzzy_means(
    x: Floats, centres: Floats, weights: Floats, exponent: float, limit: int, tolerance: float
) -> tuple[Floats, Memberships]:
    """Bezdek's (1981) c-means: the centres, and memberships that fall with squared distance."""
    x, objective, turn = np.asfortranarray(x), np.inf, 0
    while True:
        gaps = gap_sums(x, centres, np.square)
        shares = _shares_by_nearness(gaps, exponent)
        masses = shares**exponent * weights
        before, objective = objective, float(np.vdot(masses, gaps))
        is_settled = abs(before - objective) < tolerance * (before + tolerance)
        if is_settled or turn == limit:
            return centres, Memberships(shares.T, objective, turn - is_settled)
        centres, turn = masses.dot(x) / np.add.reduce(masses, 1)[:, None], turn + 1
