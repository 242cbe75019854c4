"""Multidimensional scaling by Kruskal's (1964) and Sammon's (1969) criteria."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from rlite.estimation.arrays import Floats, Indices


def distances(points: Floats) -> Floats:
    """The square matrix of Euclidean distances."""
    return np.sqrt(sum(np.subtract.outer(column, column) ** 2 for column in points.T))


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


def _sammon_stress(wanted: Floats, points: Floats) -> float:
    return float(np.nansum((wanted - distances(points)) ** 2 / wanted) / np.nansum(wanted))


def _sammon_step(wanted: Floats, points: Floats) -> Floats:
    """A Newton step in each coordinate separately."""
    actual, steps = distances(points), []
    shortfall, product = wanted - actual, wanted * actual
    for column in points.T:
        gaps = np.subtract.outer(column, column)
        curvatures = (shortfall - gaps**2 * (1 + shortfall / actual) / actual) / product
        steps.append(
            np.nansum(gaps * shortfall / product, axis=1) / abs(np.nansum(curvatures, axis=1))
        )
    return np.array(steps).T


def sammon(
    wanted: Floats, points: Floats, limit: int, magic: float, tol: float, say: Callable[[str], None]
) -> tuple[Floats, float]:
    """The configuration and its stress; `magic` is the share of a step that is taken."""
    wanted = np.where(np.eye(len(wanted)) == 1, np.nan, wanted)
    stress = earlier = _sammon_stress(wanted, points)
    say(f"Initial stress        : {stress:7.5f}")
    for iteration in range(1, limit + 1):
        step = _sammon_step(wanted, points)
        while not (trial := _sammon_stress(wanted, points + magic * step)) <= stress:
            if (magic := magic * 0.2) <= 1e-3:
                say(f"stress after {iteration - 1:3d} iters: {stress:7.5f}")
                return points, stress
        points = points + magic * step
        points, stress, magic = points - points.mean(axis=0), trial, min(magic * 1.5, 0.5)
        if iteration % 10 == 0:
            say(f"stress after {iteration:3d} iters: {stress:7.5f}, magic = {magic:5.3f}")
            if stress > earlier - tol:
                break
            earlier = stress
    return points, stress
