"""Multidimensional scaling by Kruskal's (1964) and Sammon's (1969) criteria."""

from __future__ import annotations

import math
from collections.abc import Callable

import numpy as np

from rlite.estimation.arrays import Floats, Indices, ratio
from rlite.estimation.kernels import kernel
from rlite.estimation.multivariate.distances import row_square


class Kruskal:
    """The stress of a configuration, in per cent, against the order of the dissimilarities."""

    def __init__(self, dissimilarities: Floats, monotone: Callable[[Floats], Floats]) -> None:
        first, second = np.triu_indices(len(dissimilarities), 1)
        order = dissimilarities[first, second].argsort(kind="stable")
        order = order[~np.isnan(dissimilarities[first, second][order])]
        self.count, self.monotone = len(dissimilarities), monotone
        self.pairs: tuple[Indices, Indices] = (first[order], second[order])

    def _gaps(self, flat: Floats) -> Floats:
        points = flat.reshape(self.count, -1, order="F")
        return points[self.pairs[0]] - points[self.pairs[1]]

    def fit(self, flat: Floats) -> tuple[Floats, Floats]:
        """The distances in the order of the dissimilarities, and their monotone regression."""
        lengths = np.sqrt((self._gaps(flat) ** 2).sum(axis=1))
        return lengths, self.monotone(lengths)

    def stress(self, flat: Floats) -> float:
        lengths, fitted = self.fit(flat)
        return 100 * float(np.sqrt(((lengths - fitted) ** 2).sum() / (lengths @ lengths)))

    def gradient(self, flat: Floats) -> Floats:
        lengths, fitted = self.fit(flat)
        misfit, total = ((lengths - fitted) ** 2).sum(), lengths @ lengths
        pulls = ((lengths - fitted) / misfit - lengths / total) / lengths
        sums = [
            np.bincount(self.pairs[0], force, self.count)
            - np.bincount(self.pairs[1], force, self.count)
            for force in self._gaps(flat).T * pulls
        ]
        return np.concatenate(sums) * 100 * np.sqrt(misfit / total)


@kernel(lambda wanted, points, sums: wanted.size * (2 + 2 * points.shape[1]))
def _sammon_pass(wanted: Floats, points: Floats, sums: Floats) -> float:
    """Gives the stress, and adds up its (2, points, axes) slopes and curvatures."""
    misfit = total = 0.0
    for i in range(len(points)):
        for j in range(i):
            aim, actual = wanted[i, j], math.sqrt(row_square(points, i, points, j))
            if not aim > 0:
                continue
            shortfall, product = aim - actual, aim * actual
            misfit, total = misfit + shortfall * shortfall / aim, total + aim
            for k in range(points.shape[1] if product > 0 else 0):
                gap = points[i, k] - points[j, k]
                slope = gap * shortfall / product
                bend = (shortfall - gap * gap * (1 + shortfall / actual) / actual) / product
                sums[0, i, k], sums[0, j, k] = sums[0, i, k] + slope, sums[0, j, k] - slope
                sums[1, i, k], sums[1, j, k] = sums[1, i, k] + bend, sums[1, j, k] + bend
    return ratio(misfit, total)


def _sammon_state(wanted: Floats, points: Floats) -> tuple[float, Floats]:
    """The stress, and a Newton step in each coordinate separately."""
    sums = np.zeros((2, *points.shape))
    return _sammon_pass(wanted, np.ascontiguousarray(points), sums), sums[0] / abs(sums[1])


def sammon(
    wanted: Floats, points: Floats, limit: int, magic: float, tol: float, say: Callable[[str], None]
) -> tuple[Floats, float]:
    """The configuration and its stress; `magic` is the share of a step that is taken."""
    wanted = np.ascontiguousarray(wanted)
    stress, step = _sammon_state(wanted, points)
    earlier = stress
    say(f"Initial stress        : {stress:7.5f}")
    for iteration in range(1, limit + 1):
        while not (trial := _sammon_state(wanted, moved := points + magic * step))[0] <= stress:
            if (magic := magic * 0.2) <= 1e-3:
                say(f"stress after {iteration - 1:3d} iters: {stress:7.5f}")
                return points, stress
        points, (stress, step) = moved - moved.sum(axis=0) / len(moved), trial
        magic = min(magic * 1.5, 0.5)
        if iteration % 10 == 0:
            say(f"stress after {iteration:3d} iters: {stress:7.5f}, magic = {magic:5.3f}")
            if stress > earlier - tol:
                break
            earlier = stress
    return points, stress
