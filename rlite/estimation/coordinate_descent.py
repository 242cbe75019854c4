"""Elastic-net least squares, one coefficient at a time (Friedman, Hastie and Tibshirani, 2010).

A pass over all candidates alternates with passes over those that have ever been nonzero. A warm
start begins with the latter. The order of the updates shows in the last printed digits, since
descent stops well short of the optimum.
"""

from __future__ import annotations

import math
from typing import NamedTuple

from rlite.estimation.abreast import abreast, sum_abreast
from rlite.estimation.arrays import Floats, Indices
from rlite.estimation.kernels import Kernel, kernel

# The rows of `settings`, which has a column for each predictor.
FACTOR, LOWER, UPPER, CURVATURE = 0, 1, 2, 3
FAMILIES = ("gaussian", "binomial", "poisson", "multinomial")
_GAUSSIAN, _BINOMIAL, _POISSON, _MULTINOMIAL = range(4)
LEAST_PROBABILITY = 1e-9
MOST_LINK = 700.0  # whose exponential is finite


class Cases(NamedTuple):
    """The response and the fit so far. Only a multinomial has more than one class."""

    family: int
    weights: Floats
    y: Floats  # (classes, cases), as are the next three
    link: Floats
    mean: Floats
    odds: Floats  # for a multinomial, the exponentials of the links
    variances: Floats  # times the weights, for the class in hand
    residuals: Floats  # likewise


def _updated(settings: Floats, k: int, gradient: float, old: float, l1: float, l2: float) -> float:
    pull = gradient + old * settings[CURVATURE, k]
    size = abs(pull) - settings[FACTOR, k] * l1
    if size <= 0.0:
        return 0.0
    new = (size if pull > 0.0 else -size) / (settings[CURVATURE, k] + settings[FACTOR, k] * l2)
    return max(settings[LOWER, k], min(settings[UPPER, k], new))


def _activate(active: Indices, k: int) -> None:
    """`active` lists the predictors in order of entry, and its last element counts them."""
    count = active[-1]
    for place in range(count):
        if active[place] == k:
            return
    active[count] = k
    active[-1] = count + 1


def _move(gram: Floats, gradient: Floats, k: int, step: float) -> float:
    """Follow a change in one coefficient. Gives the gain in R²."""
    gain = step * (2.0 * gradient[k] - step * gram[k, k])
    for j in abreast(len(gradient)):
        gradient[j] -= gram[k, j] * step
    return gain


@kernel(lambda gram, *_: 40 * gram.size)
def descend_by_covariances(
    gram: Floats, gradient: Floats, beta: Floats, settings: Floats, candidates: Indices,
    active: Indices, l1: float, l2: float, threshold: float, most: int, is_warm: bool,
) -> tuple[int, float, float]:  # fmt: skip
    """Update `beta` and its gradient, which has one more element if there is an intercept.

    Gives the passes made, the gain in R², and the change in the intercept.
    """
    passes, gain, shift, is_full = 0, 0.0, 0.0, not is_warm
    while passes < most:
        passes += 1
        largest = 0.0
        for place in range(len(candidates) if is_full else active[-1]):
            k = candidates[place] if is_full else active[place]
            new = _updated(settings, k, gradient[k], beta[k], l1, l2)
            if new == beta[k]:
                continue
            if beta[k] == 0.0:
                _activate(active, k)
            step, beta[k] = new - beta[k], new
            gain += _move(gram, gradient, k, step)
            largest = max(largest, gram[k, k] * step * step)
        for k in range(len(beta), len(gradient)):
            step = gradient[k] / gram[k, k]
            gain += _move(gram, gradient, k, step)
            shift, largest = shift + step, max(largest, gram[k, k] * step * step)
        if is_full and largest < threshold:
            break
        is_full = largest < threshold
    return passes, gain, shift


def _total(values: Floats) -> float:
    return sum_abreast(values[i] for i in range(len(values)))


def _descend_by_residuals(
    x: Floats, weights: Floats, residuals: Floats, beta: Floats, settings: Floats,
    candidates: Indices, active: Indices, l1: float, l2: float, threshold: float, most: int,
    is_warm: bool, total_weight: float,
) -> tuple[int, float]:  # fmt: skip
    """Update `beta` and the weighted residuals, for (predictors, cases) `x`.

    Gives the passes made and the change in the intercept; there is none if `total_weight` is 0.
    """
    passes, shift, is_full = 0, 0.0, not is_warm
    while passes < most:
        passes += 1
        largest = 0.0
        for place in range(len(candidates) if is_full else active[-1]):
            k = candidates[place] if is_full else active[place]
            gradient = sum_abreast(x[k, i] * residuals[i] for i in range(len(residuals)))
            new = _updated(settings, k, gradient, beta[k], l1, l2)
            if new == beta[k]:
                continue
            if beta[k] == 0.0:
                _activate(active, k)
            step, beta[k] = new - beta[k], new
            largest = max(largest, settings[CURVATURE, k] * step * step)
            for i in abreast(len(residuals)):
                residuals[i] -= step * weights[i] * x[k, i]
        if total_weight > 0.0:
            step = _total(residuals) / total_weight
            shift += step
            largest = max(largest, total_weight * step * step)
            for i in abreast(len(residuals)):
                residuals[i] -= step * weights[i]
        if is_full and largest < threshold:
            break
        is_full = largest < threshold
    return passes, shift


def _weigh(cases: Cases, k: int) -> float:
    """Fill in the variances and residuals for one class. Gives the sum of the variances."""
    weights, mean = cases.weights, cases.mean
    # Each family's variance is `level + mean * (rise - bend * mean)`.
    level = float(cases.family == _GAUSSIAN)
    rise, bend = 1 - level, float(cases.family != _POISSON) - level
    for i in abreast(len(weights)):
        cases.variances[i] = weights[i] * (level + mean[k, i] * (rise - bend * mean[k, i]))
        cases.residuals[i] = weights[i] * (cases.y[k, i] - mean[k, i])
    return _total(cases.variances)


weigh = Kernel(_weigh, lambda cases, k: 4 * len(cases.weights))


def _follow_link(cases: Cases, own: int) -> None:
    """Renew the means, after a change in one class's link."""
    family, link, mean, odds = cases.family, cases.link, cases.mean, cases.odds
    for i in range(link.shape[1]):
        if family == _GAUSSIAN:
            mean[0, i] = link[0, i]
        elif family == _BINOMIAL:
            mean[0, i] = 1 / (1 + math.exp(min(-link[0, i], MOST_LINK)))
        elif family == _POISSON:
            mean[0, i] = math.exp(min(link[0, i], MOST_LINK))
        else:
            odds[own, i], total = math.exp(max(-MOST_LINK, min(link[own, i], MOST_LINK))), 0.0
            for k in range(len(link)):
                total += odds[k, i]
            share = 1 / total
            for k in range(len(link)):
                mean[k, i] = odds[k, i] * share


@kernel(lambda x, *rest: x.size + 20 * x.shape[1] * (1 + len(rest[5])))
def newton_step(
    x: Floats, cases: Cases, own: int, beta: Floats, before: Floats, settings: Floats,
    candidates: Indices, active: Indices, l1: float, l2: float, threshold: float, most: int,
    is_warm: bool, has_intercept: bool, follows_link: bool,
) -> tuple[int, float, float]:  # fmt: skip
    """Solve one class's weighted problem and update the fit. `before` is room for `beta`.

    Unless it `follows_link`, the means are left for the caller to renew.

    Gives the passes made, the change in the intercept, and the largest weighted squared change.
    """
    total, link, variances, count = _weigh(cases, own), cases.link, cases.variances, x.shape[1]
    if total < LEAST_PROBABILITY:
        return 0, 0.0, 0.0
    for k in candidates:
        before[k] = beta[k]
        settings[CURVATURE, k] = sum_abreast(variances[i] * x[k, i] * x[k, i] for i in range(count))
    passes, shift = _descend_by_residuals(
        x, variances, cases.residuals, beta, settings, candidates, active, l1, l2,
        threshold, most, is_warm, total * has_intercept,
    )  # fmt: skip
    largest = total * shift * shift
    for k in candidates:
        step = beta[k] - before[k]
        if step != 0.0:
            largest = max(largest, settings[CURVATURE, k] * step * step)
            for i in abreast(count):
                link[own, i] += step * x[k, i]
    for i in abreast(count):
        link[own, i] += shift
    if follows_link:
        _follow_link(cases, own)
    return passes, shift, largest
