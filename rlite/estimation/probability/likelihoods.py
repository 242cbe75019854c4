"""The terms of common likelihoods, for long arrays, on which numpy's `log` and `exp` are fastest.

Each takes the arguments of its namesake, with arrays of length one or n for floats. A density is
its peak less a deviance, as in `special`, since the terms of the textbook formulas cancel.
Each gives NaN where its arguments are unusual.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import lru_cache
from typing import Any

import numpy as np

from rlite.estimation.arrays import Floats
from rlite.estimation.extremes import greatest, least
from rlite.estimation.probability import beta, discrete, elementary, gamma, normal
from rlite.estimation.probability.special import log_beta, log_gamma
from rlite.estimation.probability.tails import LOG_ROOT_2PI

_MOST = 100  # of a count or a shape; beyond it, a deviance would need its series
_REACH, _FINENESS = 8, 128  # of the grid of normal chances: its end, and its nodes in each unit
_DECLINED = np.array([np.nan])


def _is_moderate(shape: Floats) -> bool:
    return len(shape) == 1 and 0 < shape.item() <= _MOST


@lru_cache(maxsize=8)
def _table(best: Callable[..., float], count: int, *parameters: float) -> Floats:
    return np.array([best(float(each), *parameters) for each in range(count)])


def _at_counts(best: Callable[..., float], x: Floats, *parameters: float) -> Floats:
    """A function of small counts, from a table."""
    if not 0 <= least(x) <= greatest(x) <= _MOST or not ((counts := x.astype(np.intp)) == x).all():
        return _DECLINED
    return _table(best, int(greatest(x)) + 1, *parameters).take(counts)


def _deviance(x: Floats, mean: Floats) -> Floats:
    """x log(x / mean) + mean - x. Its rounding is that of their difference, not that of x."""
    gap = x - mean
    terms = np.abs(gap)
    terms /= np.minimum(x + (x == 0), mean) if least(mean) > 0 else _DECLINED
    np.copysign(np.log1p(terms, out=terms), gap, out=terms)
    terms *= x
    terms -= gap
    return terms


def _dnorm(x: Floats, mean: Floats, sd: Floats, logged: bool) -> Floats:
    z = (x - mean) / sd
    half_square = 0.5 * z * z
    if logged:
        return -(LOG_ROOT_2PI + half_square + np.log(sd))
    if not least(sd) > 0 or len(far := np.flatnonzero(half_square >= 12.5)) > len(z) / 100:
        return _DECLINED
    densities = normal.PEAK * np.exp(-half_square)
    densities[far] = [normal.dnorm(each) for each in z[far].tolist()]
    return densities / sd if not len(far) or least(densities) > 1e-300 else _DECLINED


@lru_cache(maxsize=2)
def _normal_grid(logged: bool) -> Floats:
    nodes = np.arange(-_REACH * _FINENESS, _REACH * _FINENESS + 1) / _FINENESS
    return np.array([normal.pnorm(node, 0.0, 1.0, True, logged) for node in nodes.tolist()])


def _pnorm(q: Floats, mean: Floats, sd: Floats, lower: bool, logged: bool) -> Floats:
    """The chance up to the nearest node, and that of the rest by a series about its middle."""
    z = q - mean if lower else mean - q
    z = z if len(sd) == 1 == sd.item(0) else z / sd
    far = (
        np.empty(0, np.intp)
        if -_REACH <= least(z) <= greatest(z) <= _REACH
        else (~(abs(z) <= _REACH)).nonzero()[0]
    )
    if not least(sd) > 0 or len(far) > len(z) / 100:
        return _DECLINED
    outside, z[far] = [normal.pnorm(each, 0.0, 1.0, True, logged) for each in z[far].tolist()], 0
    nodes = np.rint(z * _FINENESS)
    chances = _normal_grid(logged).take((nodes + _REACH * _FINENESS).astype(np.intp))
    nodes *= 1 / _FINENESS
    width = z - nodes
    z += nodes
    z *= z  # four times the square of the middle
    square = np.multiply(width, width, out=nodes)
    series = normal.polynomial((1 / 30720, -1 / 1280, 1 / 640), z)
    series *= square
    series += normal.polynomial((1 / 96, -1 / 24), z)
    series *= square
    series += 1
    series *= width
    z *= -0.125
    z -= chances + LOG_ROOT_2PI if logged else LOG_ROOT_2PI
    series *= np.exp(z, out=z)
    chances += np.log1p(series, out=series) if logged else series
    chances[far] = outside
    return chances


def _plogis(q: Floats, location: Floats, scale: Floats, lower: bool, logged: bool) -> Floats:
    z = (location - q if lower else q - location) / scale
    if not (least(scale) > 0 and greatest(z) < 700):
        return _DECLINED
    return -np.log1p(np.exp(z)) if logged else 1 / (1 + np.exp(z))


def _log_lnorm(x: Floats, meanlog: Floats, sdlog: Floats) -> Floats:
    return _dnorm(logs := np.log(x), meanlog, sdlog, True) - logs


def _log_weibull(x: Floats, shape: Floats, scale: Floats) -> Floats:
    if not least(scale) > 0:
        return _DECLINED
    ratio = x / scale
    return np.log(shape / scale) + (shape - 1) * np.log(ratio) - ratio**shape


def _log_gamma(x: Floats, shape: Floats, scale: Floats) -> Floats:
    if not _is_moderate(shape):
        return _DECLINED
    z, mode = x / scale, shape - 1
    if shape.item() < 2:
        return mode * np.log(z) - z - log_gamma(shape.item()) - np.log(scale)
    return gamma.dgamma(mode.item(), shape.item(), 1.0, True) - _deviance(mode, z) - np.log(scale)


def _log_beta(x: Floats, a: Floats, b: Floats) -> Floats:
    if not (_is_moderate(a) and _is_moderate(b)):
        return _DECLINED
    if min(a.item(), b.item()) <= 1:
        return (a - 1) * np.log(x) + (b - 1) * np.log1p(-x) - log_beta(a.item(), b.item())
    total = a + b - 2
    peak = beta.dbeta(((a - 1) / total).item(), a.item(), b.item(), True)
    return peak - _deviance(a - 1, total * x) - _deviance(b - 1, total * (1 - x))


def _log_t(x: Floats, df: Floats) -> Floats:
    if not _is_moderate(df):
        return _DECLINED
    return beta.dt(0.0, df.item(), True) - (df + 1) / 2 * np.log1p(x * x / df)


def _best_poisson(count: float) -> float:
    return discrete.dpois(count, count, True)


def _log_poisson(x: Floats, mean: Floats) -> Floats:
    return _at_counts(_best_poisson, x) - _deviance(x, mean)


def _best_binomial(count: float, size: float) -> float:
    return discrete.dbinom(count, size, count / size, True)


def _log_binomial(x: Floats, size: Floats, prob: Floats) -> Floats:
    if not _is_moderate(size):
        return _DECLINED
    best = _at_counts(_best_binomial, x, size.item())
    if size.item() == 1:
        return best + x * np.log(prob) + (1 - x) * np.log1p(-prob)
    return best - _deviance(x, size * prob) - _deviance(size - x, size * (1 - prob))


def _best_negative_binomial(count: float, size: float) -> float:
    return discrete.dnbinom_mean(count, size, count, True)


def _log_negative_binomial(x: Floats, size: Floats, mean: Floats) -> Floats:
    if not _is_moderate(size):
        return _DECLINED
    best, share = _at_counts(_best_negative_binomial, x, size.item()), (x + size) / (mean + size)
    return best - _deviance(x, share * mean) - _deviance(size, share * size)


def _if_logged(formula: Callable[..., Floats]) -> Callable[..., Floats]:
    return lambda *args: formula(*args[:-1]) if args[-1] else _DECLINED


FORMULAS: dict[Any, Callable[..., Floats]] = {
    normal.dnorm: _dnorm,
    normal.pnorm: _pnorm,
    elementary.plogis: _plogis,
    normal.dlnorm: _if_logged(_log_lnorm),
    elementary.dweibull: _if_logged(_log_weibull),
    gamma.dgamma: _if_logged(_log_gamma),
    beta.dbeta: _if_logged(_log_beta),
    beta.dt: _if_logged(_log_t),
    discrete.dpois: _if_logged(_log_poisson),
    discrete.dbinom: _if_logged(_log_binomial),
    discrete.dnbinom_mean: _if_logged(_log_negative_binomial),
}
