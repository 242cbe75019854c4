"""Linear and quadratic discriminant analysis, as in Ripley (1996), chapters 2 and 3."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from rlite.estimation.arrays import Floats, Indices
from rlite.estimation.blocks import upper_triangle
from rlite.estimation.errors import EstimationError
from rlite.estimation.householder import decompose


@dataclass(frozen=True, slots=True)
class Groups:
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


def sphering(groups: Groups, df: int, tol: float) -> Floats:
    """The (p, rank) matrix that makes the pooled covariance the identity."""
    centred = groups.x - groups.means[groups.codes]
    spread = np.sqrt((centred**2).sum(axis=0) / (len(centred) - 1))
    if len(constant := np.flatnonzero(~(spread >= tol))):
        listed = " ".join(f"{place + 1:>{len(str(constant[-1] + 1))}}" for place in constant)
        subject = (
            f"variables {listed} appear" if len(constant) > 1 else f"variable {listed} appears"
        )
        raise EstimationError(f"{subject} to be constant within groups")
    scaled = centred / (spread * np.sqrt(df))
    is_tall = len(scaled) > 4 * scaled.shape[1]  # LAPACK too would start from the triangle
    _, singular, vt = np.linalg.svd(
        upper_triangle(scaled) if is_tall else scaled, full_matrices=False
    )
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


def squared_distances(x: Floats, means: Floats, spheres: Floats) -> Floats:
    """The (n, groups) Mahalanobis distances, with a sphering matrix for each group."""
    pairs = zip(means, spheres, strict=True)
    return np.array([(((x - mean) @ sphere) ** 2).sum(axis=1) for mean, sphere in pairs]).T


def posterior(log_scores: Floats) -> Floats:
    odds = np.exp(log_scores - log_scores.max(axis=1, keepdims=True, initial=-np.inf))
    return odds / odds.sum(axis=1, keepdims=True)


def linear_left_out(groups: Groups, sphere: Floats, df: int) -> Floats:
    """The squared distances of each case from each group, as estimated without that case."""
    x, means = groups.x @ sphere, groups.means @ sphere
    own = x - means[groups.codes]
    sizes = groups.counts[groups.codes]
    inflation = sizes / (sizes - 1)
    pull = inflation / (df - inflation * (own**2).sum(axis=1))
    distances = np.empty((len(x), len(means)))
    for group, mean in enumerate(means):
        gaps = np.where((groups.codes == group)[:, None], own * inflation[:, None], x - mean)
        distances[:, group] = (gaps**2).sum(axis=1) + pull * (gaps * own).sum(axis=1) ** 2
    return distances * (df - 1) / df


def quadratic_left_out(groups: Groups, spheres: Floats, log_dets: Floats, dfs: Indices) -> Floats:
    """Each squared distance plus log determinant, as estimated without the case itself."""
    distances = squared_distances(groups.x, groups.means, spheres)
    own = (np.arange(len(distances)), groups.codes)
    size, df, squared = groups.counts[groups.codes], dfs[groups.codes], distances[own]
    remaining = np.maximum(1 - size / ((size - 1) * df) * squared, 1e-10)
    distances[own] = squared * (size / (size - 1)) ** 2 * (df - 1) / df / remaining
    distances[own] += np.log(remaining) + groups.x.shape[1] * np.log(df / (df - 1))
    return distances + log_dets
