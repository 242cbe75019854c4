"""The terms of common likelihoods, for long arrays, on which numpy's `log` and `exp` are fastest.

Each takes the arguments of its namesake, with arrays of length one or n for floats. These are the
textbook formulas, so each gives NaN where its terms would cancel or its arguments are unusual.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from rlite.estimation.arrays import Floats
from rlite.estimation.extremes import greatest, least
from rlite.estimation.probability import beta, discrete, elementary, gamma, normal
from rlite.estimation.probability.tails import LOG_ROOT_2PI

_MOST = 200  # of a count or a shape; beyond it, more than three digits would cancel
_DECLINED = np.array([np.nan])


def _is_moderate(shape: Floats) -> bool:
    return len(shape) == 1 and 0 < shape.item() <= _MOST


def _at_counts(mass: Callable[..., float], x: Floats, *parameters: float) -> Floats:
    """The log masses of small counts, from a table."""
    if not 0 <= least(x) <= greatest(x) <= _MOST or not ((counts := x.astype(np.intp)) == x).all():
        return _DECLINED
    table = [mass(float(count), *parameters, True) for count in range(int(greatest(x)) + 1)]
    return np.array(table).take(counts)


def _dnorm(x: Floats, mean: Floats, sd: Floats, logged: bool) -> Floats:
    z = (x - mean) / sd
    z *= 0.5 * z
    if logged:
        return -(LOG_ROOT_2PI + z + np.log(sd))
    return normal.PEAK * np.exp(-z) / sd if greatest(z) < 100 and least(sd) > 0 else _DECLINED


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
    logs = np.log(x / scale)
    return np.log(shape / scale) + (shape - 1) * logs - np.exp(shape * logs)


def _log_gamma(x: Floats, shape: Floats, scale: Floats) -> Floats:
    if not _is_moderate(shape):
        return _DECLINED
    z, at_one = x / scale, gamma.dgamma(1.0, shape.item(), 1.0, True)
    return at_one + (shape - 1) * np.log(z) + (1 - z) - np.log(scale)


def _log_beta(x: Floats, a: Floats, b: Floats) -> Floats:
    if not (_is_moderate(a) and _is_moderate(b)):
        return _DECLINED
    at_half = beta.dbeta(0.5, a.item(), b.item(), True)
    return at_half + (a - 1) * np.log(2 * x) + (b - 1) * np.log(2 - 2 * x)


def _log_t(x: Floats, df: Floats) -> Floats:
    if not _is_moderate(df):
        return _DECLINED
    return beta.dt(0.0, df.item(), True) - (df + 1) / 2 * np.log1p(x * x / df)


def _log_poisson(x: Floats, mean: Floats) -> Floats:
    return (_at_counts(discrete.dpois, x, 1.0) + 1) + x * np.log(mean) - mean


def _log_binomial(x: Floats, size: Floats, prob: Floats) -> Floats:
    if not _is_moderate(size):
        return _DECLINED
    ways = _at_counts(discrete.dbinom, x, size.item(), 0.5)
    ways = ways - discrete.dbinom(0.0, size.item(), 0.5, True)
    return ways + x * np.log(prob) + (size - x) * np.log1p(-prob)


def _log_negative_binomial(x: Floats, size: Floats, mean: Floats) -> Floats:
    if not _is_moderate(size):
        return _DECLINED
    at_one = _at_counts(discrete.dnbinom_mean, x, size.item(), 1.0)
    return at_one + x * np.log(mean) - (x + size) * np.log((size + mean) / (size + 1))


def _if_logged(formula: Callable[..., Floats]) -> Callable[..., Floats]:
    return lambda *args: formula(*args[:-1]) if args[-1] else _DECLINED


FORMULAS: dict[Any, Callable[..., Floats]] = {
    normal.dnorm: _dnorm,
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
