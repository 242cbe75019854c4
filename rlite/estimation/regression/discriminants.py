"""Linear and quadratic discriminant analysis, as in Ripley (1996), chapters 2 and 3."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from rlite.estimation.arrays import Floats, Indices
from rlite.estimation.blocks import Dense, blocks, upper_triangle
from rlite.estimation.errors import EstimationError
from rlite.estimation.householder import decompose


class Groups(NamedTuple):
    """Cases in groups, none of them empty."""

    x: Floats  # (n, p)
    codes: Indices
    counts: Indices
    means: Floats  # (groups, p)

    @classmethod
    def of(cls, x: Floats, codes: Indices) -> Groups:
        counts = np.bincount(codes)
        sums = np.array([np.bincount(codes, column) for column in x.T]).T
        return cls(x, codes, counts, sums / counts[:, None])

    def centred(self) -> Floats:
        """The cases less the means of their groups."""
        centred = self.means.T.take(self.codes, axis=1)
        return np.subtract(self.x.T, centred, out=centred).T


def sphering(groups: Groups, df: int, tol: float) -> Floats:
    """The (p, rank) matrix that makes the pooled covariance the identity."""
    centred = groups.centred()
    spread = np.sqrt(np.einsum("ij,ij->j", centred, centred) / (len(centred) - 1))
    if len(constant := np.flatnonzero(~(spread >= tol))):
        listed = " ".join(f"{place + 1:>{len(str(constant[-1] + 1))}}" for place in constant)
        subject = (
            f"variables {listed} appear" if len(constant) > 1 else f"variable {listed} appears"
        )
        raise EstimationError(f"{subject} to be constant within groups")
    if len(centred) > 4 * centred.shape[1]:  # LAPACK too would start from the triangle
        centred = upper_triangle(centred)
    _, singular, vt = np.linalg.svd(centred / (spread * np.sqrt(df)), full_matrices=False)
    kept = singular > tol
    return vt[kept].T / singular[kept] / spread[:, None]


def canonical_variates(
    groups: Groups, prior: Floats, sphere: Floats, df: int, tol: float
) -> tuple[Floats, Floats]:
    """The directions that best separate the groups, and the ratio of spreads along each."""
    sizes = np.sqrt(len(groups.x) * prior / df)
    between = sizes[:, None] * (groups.means - prior @ groups.means) @ sphere
    _, singular, vt = np.linalg.svd(between, full_matrices=False)
    if not (kept := singular > tol * singular[0]).any():
        raise EstimationError("group means are numerically identical")
    return sphere @ vt[kept].T, singular[kept]


def group_sphering(groups: Groups, group: int, df: int) -> tuple[Floats, float] | None:
    """A group's own sphering matrix and log determinant of covariance; None if it is singular."""
    qr = decompose((groups.x[groups.codes == group] - groups.means[group]) / np.sqrt(df))
    if qr.rank < groups.x.shape[1]:
        return None
    return np.triu(np.linalg.inv(qr.triangle)), 2 * float(np.log(abs(qr.qr.diagonal())).sum())


def _inner(a: Floats, b: Floats) -> Floats:
    """The inner product of each pair of columns."""
    return np.einsum("ij,ij->j", a, b)


def squared_distances(x: Floats, means: Floats, spheres: Floats) -> Floats:
    """The (n, groups) Mahalanobis distances, with a sphering matrix for each group."""
    distances = np.empty((len(means), len(x)))
    for rows, block in blocks(Dense(x)):
        for group, (mean, sphere) in enumerate(zip(means, spheres, strict=True)):
            gaps = sphere.T @ (block - mean[:, None])
            distances[group, rows] = _inner(gaps, gaps)
    return distances.T


def predictive_distances(distances: Floats, counts: Floats, width: int) -> Floats:
    """What stands for squared distances once each group's parameters are integrated out."""
    return counts * np.log1p(distances / (counts + 1)) + width * np.log(counts + 1)


def posterior(log_scores: Floats) -> Floats:
    odds = np.array(log_scores, order="F")
    odds -= odds.max(axis=1, keepdims=True, initial=-np.inf)
    np.exp(odds, out=odds)
    odds /= odds.sum(axis=1, keepdims=True)
    return odds


def linear_left_out(groups: Groups, sphere: Floats, df: int) -> Floats:
    """The squared distances of each case from each group, as estimated without that case."""
    means, distances = groups.means @ sphere, np.empty((len(groups.means), len(groups.x)))
    for rows, block in blocks(Dense(groups.x)):
        x, codes = sphere.T @ block, groups.codes[rows]
        own, sizes = x - means.T.take(codes, axis=1), groups.counts[codes]
        inflation = sizes / (sizes - 1)
        pull = inflation / (df - inflation * _inner(own, own))
        for group, mean in enumerate(means):
            gaps, growth = x - mean[:, None], np.where(codes == group, inflation**2, 1)
            distances[group, rows] = (_inner(gaps, gaps) + pull * _inner(gaps, own) ** 2) * growth
    return distances.T * ((df - 1) / df)


def quadratic_left_out(groups: Groups, spheres: Floats, log_dets: Floats, dfs: Indices) -> Floats:
    """Each squared distance plus log determinant, as estimated without the case itself."""
    distances = squared_distances(groups.x, groups.means, spheres)
    own = (np.arange(len(distances)), groups.codes)
    size, df, squared = groups.counts[groups.codes], dfs[groups.codes], distances[own]
    remaining = np.maximum(1 - size / ((size - 1) * df) * squared, 1e-10)
    distances[own] = squared * (size / (size - 1)) ** 2 * (df - 1) / df / remaining
    distances[own] += np.log(remaining) + groups.x.shape[1] * np.log(df / (df - 1))
    return distances + log_dets
