"""Estimates of multivariate location and scatter that outliers move little.

The minimum volume ellipsoid is that of Rousseeuw and van Zomeren (1990), and the minimum covariance
determinant takes the concentration steps of Rousseeuw and van Driessen (1999).
"""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from rlite.estimation.arrays import RANK_TOLERANCE, Floats, Indices
from rlite.estimation.distributions import qchisq
from rlite.estimation.errors import EstimationError

_CONCENTRATION_STEPS = 4
_BATCH_CELLS = 2**18


def _ellipsoids(x: Floats, samples: Indices) -> tuple[Floats, Floats]:
    """For each sample, the squared distance of every case, and the log determinant of covariance.

    That is Inf if the sample is singular.
    """
    centres = x[samples].mean(axis=1, keepdims=True)
    factors = np.asarray(np.linalg.qr(x[samples] - centres, mode="r"))
    factors /= math.sqrt(samples.shape[1] - 1)
    sizes = abs(factors.diagonal(axis1=1, axis2=2))
    is_singular = (sizes <= RANK_TOLERANCE * np.linalg.norm(factors, axis=1)).any(axis=1)
    factors[is_singular] = np.eye(x.shape[1])
    distances = (((x - centres) @ np.linalg.inv(factors)) ** 2).sum(axis=2)
    return distances, np.where(is_singular, np.inf, 2 * np.log(sizes).sum(axis=1))


def _nearest(distances: Floats, count: int) -> Indices:
    return distances.argpartition(count - 1, axis=1)[:, :count]


def _cores(x: Floats, samples: Indices, count: int, by_volume: bool) -> tuple[Indices, Floats]:
    """The `count` cases that each sample leads to, and their criterion."""
    distances, criteria = _ellipsoids(x, samples)
    cores, width = _nearest(distances, count), x.shape[1]
    if by_volume:
        radii = np.take_along_axis(distances, cores[:, -1:], axis=1)[:, 0]
        return cores, criteria + width * np.log(radii * width)
    is_usable = criteria < np.inf
    for _ in range(_CONCENTRATION_STEPS):
        cores = _nearest(distances, count)
        distances, criteria = _ellipsoids(x, cores)
    return cores, np.where(is_usable, criteria, np.inf)


class Core(NamedTuple):
    """The most concentrated part of a sample."""

    cases: Indices
    criterion: float
    singular: int  # how many of the starting samples were


def tightest_core(x: Floats, samples: Indices, count: int, by_volume: bool) -> Core:
    """The `count` cases with the least ellipsoid, or else determinant, that the samples find."""
    cases, least, singular = samples[0], math.inf, 0
    step = max(_BATCH_CELLS // x.size, 1)
    for start in range(0, len(samples), step):
        cores, criteria = _cores(x, samples[start : start + step], count, by_volume)
        singular += int(np.count_nonzero(~(criteria < np.inf)))
        if criteria[best := np.nan_to_num(criteria, nan=np.inf).argmin()] < least:
            cases, least = cores[best], float(criteria[best])
    if not math.isfinite(least):
        raise EstimationError("'x' is probably collinear")
    return Core(np.sort(cases), least, singular)


def consistent_cases(x: Floats, core: Indices) -> Floats:
    """Which cases lie within the 97.5% normal contour of a core, rescaled to the whole sample."""
    (count, width), distances = x.shape, _ellipsoids(x, core[None])[0][0]
    share = len(core) / count
    scale = np.quantile(distances, share) / qchisq(share, width)
    return distances < qchisq(0.975, width) * scale


def t_scatter(
    x: Floats, weights: Floats, centre: Floats | None, nu: float, limit: int, tol: float
) -> tuple[Floats, Floats, int | None]:
    """The centre and scatter of a multivariate t law, and the iterations if they converged.

    The weights are normalised as by Kent, Tyler and Vardi (1994), which converges sooner.
    """
    width = x.shape[1]
    location = np.average(x, 0, weights) if centre is None else centre
    current, iterations = weights * (1 + width / nu), None
    for iteration in range(limit):
        old, centred = current, x - location
        factor = np.linalg.qr(centred * np.sqrt(old / old.sum())[:, None], mode="r")
        if np.linalg.matrix_rank(factor / np.hypot.reduce(factor).clip(1e-300)) < width:
            raise EstimationError("'x' is probably collinear")
        current = (
            weights * (nu + width) / (nu + ((centred @ np.linalg.inv(factor)) ** 2).sum(axis=1))
        )
        if centre is None:
            location = np.average(x, 0, current)
        if (abs(current - old) < tol).all():
            iterations = iteration
            break
    return location, (centred.T * current) @ centred / weights.sum(), iterations
