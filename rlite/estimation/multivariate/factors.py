"""Maximum-likelihood factor analysis (Lawley and Maxwell 1971), and rotation of loadings."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from rlite.estimation.arrays import EPSILON, Floats, Indices
from rlite.estimation.errors import EstimationError
from rlite.estimation.linear_algebra import solve
from rlite.estimation.optimize.bounded import bounded_bfgs
from rlite.estimation.optimize.memory import latest_result
from rlite.estimation.optimize.problem import Stopping

_UNIT = 0.01  # the search measures uniquenesses in these


class FactorFit(NamedTuple):
    loadings: Floats
    uniquenesses: Floats
    criteria: tuple[float, int, int]  # the discrepancy, and the evaluations of it and its gradient


def _scaled_eigen(correlation: Floats, uniquenesses: Floats) -> tuple[Floats, Floats]:
    scale = 1 / np.sqrt(uniquenesses)
    values, vectors = np.linalg.eigh(correlation * (scale[:, None] * scale))
    return values[::-1], vectors[:, ::-1]


def _best_loadings(eigen: tuple[Floats, Floats], uniquenesses: Floats, count: int) -> Floats:
    values, vectors = eigen
    lengths = np.sqrt(np.maximum(values[:count] - 1, 0))
    return np.asarray(np.sqrt(uniquenesses)[:, None] * vectors[:, :count] * lengths)


def arrangement(loadings: Floats) -> tuple[Indices, Floats]:
    """The order of factors by the variance explained, and signs that make their sums positive."""
    order = np.argsort(-np.sum(loadings**2, axis=0), kind="stable")
    return order, np.where(loadings[:, order].sum(axis=0) < 0, -1.0, 1.0)


def usual_start(correlation: Floats, count: int) -> Floats:
    """Joreskog's first guess at the uniquenesses."""
    return np.asarray((1 - 0.5 * count / len(correlation)) / solve(correlation).diagonal())


def best_fit(correlation: Floats, count: int, starts: Floats, lower: float) -> FactorFit:
    """The best of the fits that converge from each row of `starts`."""
    eigen_at = latest_result(lambda point: _scaled_eigen(correlation, point * _UNIT))

    def discrepancy(point: Floats) -> float:
        rest = eigen_at(point)[0][count:]
        return float(np.add.reduce(rest - np.log(rest) - 1))

    def gradient(point: Floats) -> Floats:
        psi = point * _UNIT
        explained = np.add.reduce(np.square(_best_loadings(eigen_at(point), psi, count)), 1)
        return np.asarray((explained + psi - correlation.diagonal()) / psi**2 * _UNIT)

    bounds = np.full(len(correlation), lower / _UNIT), np.full(len(correlation), 1 / _UNIT)
    stop = Stopping(relative=1e7 * EPSILON)
    runs = [bounded_bfgs(discrepancy, gradient, start / _UNIT, bounds, stop) for start in starts]
    if not (converged := [run for run in runs if run.code == 0]):
        which = "these starting values" if len(runs) > 1 else "this starting value"
        raise EstimationError(f"unable to optimize from {which}")
    best = min(converged, key=lambda run: run.value)
    loadings = _best_loadings(eigen_at(best.x), best.x * _UNIT, count)
    order, signs = arrangement(loadings)
    criteria = best.value, best.evaluations, best.evaluations
    return FactorFit(loadings[:, order] * signs, best.x * _UNIT, criteria)


def varimax(loadings: Floats, normalize: bool = True, tolerance: float = 1e-5) -> Floats:
    """Kaiser's orthogonal rotation."""
    x = loadings / np.linalg.norm(loadings, axis=1, keepdims=True) if normalize else loadings
    rotation, criterion = np.eye(x.shape[1]), 0.0
    for _ in range(1000):
        z = x @ rotation
        squares = z * z
        u, singular, vt = np.linalg.svd(x.T @ (z * (squares - squares.sum(axis=0) / len(z))))
        rotation, previous, criterion = u @ vt, criterion, singular.sum()
        if criterion < previous * (1 + tolerance):
            break
    return rotation


def promax(loadings: Floats, power: float) -> Floats:
    """Hendrickson and White's oblique rotation, toward a power of the varimax loadings."""
    first = varimax(loadings)
    x = loadings @ first
    second = np.linalg.lstsq(x, x * np.abs(x) ** (power - 1))[0]
    return np.asarray(first @ second * np.sqrt(solve(second.T @ second).diagonal()))


def score_weights(
    correlation: Floats, loadings: Floats, uniquenesses: Floats, is_bartlett: bool
) -> Floats:
    """What turns standardised data into Bartlett's scores, or else Thomson's."""
    if not is_bartlett:
        return solve(correlation, loadings)
    weighted = loadings / uniquenesses[:, None]
    return solve(loadings.T @ weighted, weighted.T).T
