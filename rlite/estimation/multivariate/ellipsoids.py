"""Ellipsoids that hold a set of points: the smallest (Titterington 1976), or one of its shape."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from rlite.estimation.arrays import Floats

_FLAT = 1e-10  # a variance this much less than the largest counts as none


class Ellipsoid(NamedTuple):
    """The points whose squared Mahalanobis distance from the centre is at most `reach`."""

    centre: Floats
    shape: Floats
    reach: float

    def squares(self, points: Floats) -> Floats:
        gaps = points - self.centre
        inverse = np.linalg.pinv(self.shape, _FLAT, hermitian=True)
        return np.asarray(np.add.reduce(gaps @ inverse * gaps, -1))

    @property
    def axes(self) -> Floats:
        """Each column is a half axis."""
        values, vectors = np.linalg.eigh(self.shape)
        return np.asarray(vectors * np.sqrt(np.maximum(values, 0) * self.reach))

    def outline(self, count: int = 201) -> Floats:
        """Points around one in the plane."""
        angles = np.linspace(0, 2 * np.pi, count)
        return self.centre + np.column_stack((np.cos(angles), np.sin(angles))) @ self.axes.T

    def extent(self, direction: Floats) -> float:
        """How many times a vector fits between the centre and the surface."""
        square = float(self.squares(self.centre + direction))
        is_flat = np.linalg.matrix_rank(self.shape, rtol=_FLAT) < len(self.shape)
        return 0.0 if is_flat or not square else float(np.sqrt(self.reach / square))


def enclosing(points: Floats, limit: int = 5000, tolerance: float = 0.01) -> Ellipsoid:
    """Weight moves to the outer points for so many turns; with none, the shape is their spread."""
    weights = np.full(len(points), 1 / len(points))
    for _ in range(limit + 1):
        gaps = points - (centre := weights @ points)
        trial = Ellipsoid(centre, gaps.T * weights @ gaps, 0.0)
        squares = trial.squares(points)
        if squares.max() <= (rank := weights @ squares) + tolerance:
            return trial._replace(reach=float(rank))
        weights = weights * squares / rank
    return trial._replace(reach=float(squares.max()))
