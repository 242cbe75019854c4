"""Robust and resistant regression, as in Venables and Ripley (2002), section 6.5."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from rlite.estimation.arrays import RANK_TOLERANCE, Floats, Indices
from rlite.estimation.blocks import Dense
from rlite.estimation.descriptive import median
from rlite.estimation.distributions import pnorm
from rlite.estimation.errors import EstimationError
from rlite.estimation.least_squares import normal_solution, solve

Weigher = Callable[[Floats], Floats]
Rescaler = Callable[[Floats, float], float]  # takes the residuals and the present scale
NORMAL_MAD = 0.6745
_LEAST_SCALE = 1e-150  # whose square is not zero


def weighted_fit(x: Floats, y: Floats, weights: Floats) -> tuple[Floats, Floats]:
    weighted = x.T * weights
    if (coefficients := normal_solution(weighted.dot(x), weighted.dot(y))) is None:
        coefficients = solve(Dense(x), y[:, None], np.sqrt(weights), RANK_TOLERANCE).coefficients[
            :, 0
        ]
    return coefficients, y - x @ coefficients


def median_scale(residuals: Floats, counts: Floats | None = None) -> float:
    """The median absolute residual, scaled for the normal; a case may count several times."""
    if counts is None:
        return median(abs(residuals)) / NORMAL_MAD
    order = abs(residuals).argsort()
    sizes, shares = abs(residuals)[order], counts[order].cumsum() / counts.sum()
    middle = int((shares < 0.5).sum())
    return (
        float(sizes[middle] if shares[middle] > 0.5 else sizes[middle : middle + 2].mean())
        / NORMAL_MAD
    )


def winsorized_variance(k: float) -> float:
    """The variance of a standard normal that is clipped at plus and minus `k`."""
    inside = 2 * pnorm(k) - 1
    return inside + k**2 * (1 - inside) - 2 * k * math.exp(-(k**2) / 2) / math.sqrt(2 * math.pi)


def first_scale(residuals: Floats, counts: Floats | None) -> float:
    return median_scale(residuals, counts) * (1.4826 * NORMAL_MAD if counts is None else 1)


def rescaler(kind: str, x: Floats, counts: Floats | None, k: float) -> Rescaler:
    """How an iteration renews the scale: not at all, by the MAD, or by Huber's proposal 2."""
    if kind in ("fixed", "MAD"):
        return lambda residuals, scale: median_scale(residuals, counts) if kind == "MAD" else scale
    times = np.ones(len(x)) if counts is None else counts
    divisor = (times.sum() - x.shape[1]) * winsorized_variance(k)
    return lambda residuals, scale: math.sqrt(
        times @ np.minimum(residuals**2, (k * scale) ** 2) / divisor
    )


class MEstimate(NamedTuple):
    residuals: Floats
    weights: Floats
    scale: float
    changes: list[float]  # of the residuals, at each iteration
    converged: bool


def m_estimate(
    x: Floats,
    y: Floats,
    residuals: Floats,
    scale: float,
    weigh: Weigher,
    rescale: Rescaler,
    limit: int,
    accuracy: float,
) -> MEstimate:
    """Reweight from the given residuals until they settle."""
    weights, changes = np.ones(len(y)), list[float]()
    for _ in range(limit):
        if not (scale := rescale(residuals, scale)):
            return MEstimate(residuals, weights, scale, changes, True)
        weights, old = weigh(residuals / scale), residuals
        residuals = weighted_fit(x, y, weights)[1]
        changes.append(math.sqrt(((old - residuals) ** 2).sum() / max(1e-20, old @ old)))
        if changes[-1] <= accuracy:
            return MEstimate(residuals, weights, scale, changes, True)
    return MEstimate(residuals, weights, scale, changes, False)


def bisquare_weights(u: Floats, c: float) -> Floats:
    return (1 - np.minimum(1, abs(u / c)) ** 2) ** 2


def _bisquare_loss(u: Floats, c: float) -> Floats:
    rest = 1 - np.minimum(1, np.square(u / c))
    return 1 - rest * rest * rest


def _s_scale(residuals: Floats, scale: float, df: int, k0: float) -> float:
    """The scale at which the mean loss is half its greatest, from a first guess."""
    squares = np.square(residuals / k0)
    for _ in range(30):
        rest = np.maximum(1 - squares / (scale * scale), 0)
        excess = (len(rest) - float(rest.dot(rest * rest))) / (df / 2)
        scale = max(scale * math.sqrt(excess), _LEAST_SCALE)
        if abs(excess - 1) < 1e-4:
            break
    return scale


def _record_scales(residuals: Floats, best: float, df: int, k0: float) -> Floats:
    """The scale of each row that beats `best` and all rows before it; infinity for the rest."""
    scales, rivals = np.full(len(residuals), np.inf), np.arange(len(residuals))
    if best == math.inf:
        guess = max(float(np.median(abs(residuals[0]))) / NORMAL_MAD, _LEAST_SCALE)
        scales[0] = best = _s_scale(residuals[0], guess, df, k0)
        rivals = rivals[1:]
    while len(rivals := rivals[_bisquare_loss(residuals[rivals], k0 * best).sum(axis=1) <= df / 2]):
        scales[rivals[0]] = best = _s_scale(residuals[rivals[0]], best, df, k0)
        rivals = rivals[1:]
    return scales


def _trimmed(residuals: Floats, count: int, by_sum: bool, adjust: bool) -> tuple[Floats, Floats]:
    """For each row, the sum or the greatest of its `count` least squares, and the best shift."""
    if not adjust:
        least = np.partition(residuals**2, count - 1, axis=1)[:, :count]
        return least.sum(axis=1) if by_sum else least[:, -1], np.zeros(len(residuals))
    ordered = np.sort(residuals, axis=1)
    low, high = ordered[:, : ordered.shape[1] - count + 1], ordered[:, count - 1 :]
    losses, shifts = ((high - low) / 2) ** 2, (high + low) / 2
    if by_sum:
        totals = (np.pad(each, ((0, 0), (1, 0))).cumsum(axis=1) for each in (ordered, ordered**2))
        sums, squares = (total[:, count:] - total[:, :-count] for total in totals)
        losses, shifts = squares - sums**2 / count, sums / count
    best = (np.arange(len(losses)), losses.argmin(axis=1))
    return losses[best], shifts[best]


class Resistant(NamedTuple):
    coefficients: Floats
    criterion: float
    sample: Indices
    singular: int  # how many samples were


def random_samples(uniforms: Floats, count: int) -> Indices:
    """A sample of distinct cases for each row of uniforms, as if dealt from a deck of `count`."""
    sizes = count - np.arange(uniforms.shape[1])
    places = (uniforms * sizes).astype(np.intp)
    samples = places.copy()
    for turn in reversed(range(len(sizes) - 1)):  # the last card took the place of the one dealt
        later = samples[:, turn + 1 :]
        later[later == places[:, turn, None]] = sizes[turn] - 1
    return samples


def resistant_fit(
    x: Floats, y: Floats, samples: Indices, method: str, count: int, adjust: bool, k0: float
) -> Resistant:
    """The best of the exact fits to samples of p cases; `adjust` refits a leading intercept."""
    systems = x[samples]
    sizes = np.linalg.norm(systems, axis=1).prod(axis=1)
    usable = samples[abs(np.linalg.det(systems)) > 1e-13 * sizes]
    if not len(usable):
        raise EstimationError("'lqs' failed: all the samples were singular")
    fits = np.linalg.solve(x[usable], y[usable][..., None])[..., 0]
    criteria, step = np.empty(len(fits)), max(2**18 // len(y), 1)
    for start in range(0, len(fits), step):
        rows = slice(start, start + step)
        residuals = y - fits[rows] @ x.T
        if method == "S":
            least = float(criteria[:start].min(initial=math.inf))
            criteria[rows] = _record_scales(residuals, least, len(y) - x.shape[1], k0)
        else:
            criteria[rows], shifts = _trimmed(residuals, count, method == "lts", adjust)
            fits[rows, 0] += shifts
    best = (
        int(np.flatnonzero(criteria <= criteria.min() * (1 + 1e-12) + 1e-300)[0])
        if criteria.min() > 0
        else int(criteria.argmin())
    )
    return Resistant(
        fits[best], float(criteria[best]), np.sort(usable[best]), len(samples) - len(usable)
    )


def refined_s(x: Floats, y: Floats, start: Resistant, k0: float) -> tuple[Floats, float]:
    """The S-estimate and its scale, by reweighting from a rough one."""
    coefficients, scale = start.coefficients, start.criterion
    residuals = y - x @ coefficients
    for _ in range(30 if scale > _LEAST_SCALE else 0):
        coefficients, residuals = weighted_fit(x, y, bisquare_weights(residuals / scale, k0))
        ratio = math.sqrt(_bisquare_loss(residuals / scale, k0).sum() / ((len(y) - x.shape[1]) / 2))
        if abs(ratio - 1) < 1e-5 or not ratio:
            break
        scale *= ratio
    return coefficients, scale
