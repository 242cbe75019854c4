"""The links and error distributions of generalized linear models."""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from rlite.estimation.arrays import EPSILON, Floats, as_scalars
from rlite.estimation.extremes import greatest, least
from rlite.estimation.scipy_parts import special
from rlite.estimation.threads import mapped

Transform = Callable[[Floats], Floats]
Check = Callable[[Floats], bool]
_LOGIT_LIMIT = 30.0
_SMALL_COUNT = 256
_FEW = 50  # cases, too few to look for a short cut
_MANY = 2000  # cases, for which whole arrays beat a kernel that has yet to be compiled


def _laws() -> Any:
    from rlite.estimation import distributions  # slow to import, and most fits need none of it

    return distributions


def _anything(values: Floats) -> bool:
    return True


def _lie_below(values: Floats, limit: float) -> bool:
    """Whether all are positive and below a limit."""
    return not len(values) or 0 < least(values) <= greatest(values) < limit


def _positive(values: Floats) -> bool:
    return _lie_below(values, math.inf)


def _proportions(values: Floats) -> bool:
    return _lie_below(values, 1)


class Link(NamedTuple):
    name: str
    linkfun: Transform
    linkinv: Transform  # kept off the boundary of the means
    mu_eta: Transform  # the derivative of the inverse
    valideta: Check = _anything

    def means_and_slopes(self, eta: Floats) -> tuple[Floats, Floats]:
        """`linkinv` and `mu_eta`, with the work that they share done once."""
        if self.linkinv is _logistic and self.mu_eta is _logistic_density:
            odds = _odds(eta)
            total = odds + 1.0
            odds /= total
            return odds, odds / total
        mu = self.linkinv(eta)
        return mu, mu if self.mu_eta is self.linkinv else self.mu_eta(eta)


class Errors(NamedTuple):
    variance: Transform
    dev_resids: Callable[[Floats, Floats, Floats], Floats]  # of y, mu and the weights
    validmu: Check = _anything
    # Minus twice the log-likelihood, plus two if a dispersion is estimated; from y, the numbers
    # of trials, mu, the weights and the deviance.
    aic: Callable[[Floats, Floats, Floats, Floats, float], float] | None = None


class Family(NamedTuple):
    name: str
    link: Link
    errors: Errors

    @property
    def is_logistic(self) -> bool:
        """Whether the means are always possible, and their slopes are their variances."""
        link, errors = self.link, self.errors
        own = link.linkinv, link.mu_eta, errors.variance, errors.validmu
        return own == (_logistic, _logistic_density, BINOMIAL.variance, _proportions)

    def deviance_function(self, y: Floats, weights: Floats) -> Callable[[Floats], float]:
        """The deviance of any means, with what depends only on the data worked out once."""
        parts = self.errors.dev_resids
        if parts is _binomial_deviances and not y.dot(failures := 1 - y):
            return lambda mu: 0.0 - 2 * float(weights.dot(_log_chances(failures, mu)))
        return lambda mu: float(np.add.reduce(parts(y, mu, weights)))


def _odds(eta: Floats) -> Floats:
    odds = as_scalars(np.exp, eta)
    if len(eta) and not -_LOGIT_LIMIT <= least(eta) <= greatest(eta) <= _LOGIT_LIMIT:
        odds[eta < -_LOGIT_LIMIT], odds[eta > _LOGIT_LIMIT] = EPSILON, 1 / EPSILON
    return odds


def _logistic(eta: Floats) -> Floats:
    odds = _odds(eta)
    return odds / (1 + odds)


def _logistic_density(eta: Floats) -> Floats:
    odds = _odds(eta)
    return odds / (1 + odds) ** 2


def _quantile_link(
    name: str, quantile: Transform, probability: Transform, density: Transform
) -> Link:
    limit = cache(lambda: -quantile(np.array([EPSILON])).item())

    def inverse(eta: Floats) -> Floats:
        return probability(np.minimum(np.maximum(eta, -limit()), limit()))

    return Link(name, quantile, inverse, lambda eta: np.maximum(density(eta), EPSILON))


def _normal_quantiles(mu: Floats) -> Floats:
    if len(mu) > _FEW and ((is_low := mu == 0.25) | (mu == 0.75)).all():  # where binary fits start
        return np.where(is_low, *_laws().qnorm(np.array([0.25, 0.75])))
    return mapped(_laws().qnorm, mu)


def _normal_chances(eta: Floats) -> Floats:
    return mapped(special("ndtr"), eta) if len(eta) > _MANY else _laws().pnorm(eta)


def _bounded_exp(eta: Floats) -> Floats:
    return np.maximum(as_scalars(np.exp, eta), EPSILON)


def _gumbel_density(eta: Floats) -> Floats:
    rate = np.exp(np.minimum(eta, 700))
    return np.maximum(rate * np.exp(-rate), EPSILON)


def power_link(exponent: float) -> Link:
    if exponent <= 0 or exponent == 1:
        return LINKS["identity" if exponent == 1 else "log"]
    return Link(
        f"mu^{round(exponent, 3):g}",
        lambda mu: mu**exponent,
        lambda eta: np.maximum(eta ** (1 / exponent), EPSILON),
        lambda eta: np.maximum(eta ** (1 / exponent - 1) / exponent, EPSILON),
        _positive,
    )


LINKS = {
    link.name: link
    for link in (
        Link("logit", lambda mu: np.log(mu / (1 - mu)), _logistic, _logistic_density),
        _quantile_link(
            "probit",
            _normal_quantiles,
            _normal_chances,
            lambda eta: np.exp(-0.5 * eta**2) / math.sqrt(2 * math.pi),
        ),
        _quantile_link(
            "cauchit",
            lambda mu: np.tan(math.pi * (mu - 0.5)),
            lambda eta: np.arctan2(1, -eta) / math.pi,
            lambda eta: 1 / (math.pi * (1 + eta**2)),
        ),
        Link(
            "cloglog",
            lambda mu: np.log(-np.log1p(-mu)),
            lambda eta: np.clip(-np.expm1(-np.exp(eta)), EPSILON, 1 - EPSILON),
            _gumbel_density,
        ),
        Link("identity", np.positive, np.positive, np.ones_like),
        Link("log", np.log, _bounded_exp, _bounded_exp),
        Link("sqrt", np.sqrt, np.square, lambda eta: 2 * eta, _positive),
        Link(
            "1/mu^2",
            lambda mu: 1 / mu**2,
            lambda eta: 1 / np.sqrt(eta),
            lambda eta: -0.5 / eta**1.5,
            _positive,
        ),
        Link(
            "inverse",
            np.reciprocal,
            np.reciprocal,
            lambda eta: -1 / eta**2,
            lambda eta: _positive(abs(eta)),
        ),
    )
}


def _y_log_ratio(y: Floats, mu: Floats) -> Floats:
    """y log(y / mu), which is zero where y is."""
    return y * as_scalars(np.log, y / mu + (y == 0))


def _log_chances(failures: Floats, mu: Floats) -> Floats:
    """Of what happened, when each case is a success or a failure."""
    chances = failures - mu
    return np.log(np.abs(chances, chances), chances)


def _binomial_deviances(y: Floats, mu: Floats, weights: Floats) -> Floats:
    if not y.dot(failures := 1 - y):
        return -2 * weights * _log_chances(failures, mu)
    return 2 * weights * (_y_log_ratio(y, mu) + _y_log_ratio(failures, 1 - mu))


def _gaussian_aic(y: Floats, n: Floats, mu: Floats, weights: Floats, deviance: float) -> float:
    count = len(y)
    return float(count * (np.log(2 * math.pi * deviance / count) + 1) + 2 - np.log(weights).sum())


def _are_small_counts(counts: Floats) -> bool:
    """Whether a likelihood can be had from their factorials without losing digits."""
    return len(counts) > 0 and 0 <= least(counts) <= greatest(counts) < _SMALL_COUNT


@cache
def _factorial_table() -> Floats:
    return np.array([math.lgamma(count + 1) for count in range(2 * _SMALL_COUNT)])


def _log_factorials(counts: Floats) -> Floats:
    return _factorial_table().take(counts.astype(np.intp))


def _binomial_aic(y: Floats, n: Floats, mu: Floats, weights: Floats, deviance: float) -> float:
    trials = n if np.count_nonzero(n > 1) else weights
    if not np.count_nonzero(trials != 1):
        return float(-2 * weights.dot(_log_chances(y <= 0.5, mu)))
    hits, tries = np.rint(trials * y), np.rint(trials)
    if _are_small_counts(hits) and _are_small_counts(misses := tries - hits) and _proportions(mu):
        logs = _log_factorials(tries) - _log_factorials(hits) - _log_factorials(misses)
        logs += hits * np.log(mu) + misses * np.log1p(-mu)
    else:
        logs = _laws().dbinom(hits, tries, mu, logged=True)
    return float(-2 * np.where(trials > 0, weights / trials, 0) @ logs)


def is_whole(y: Floats) -> Floats:
    return abs(y - np.rint(y)) <= 1e-7 * np.maximum(y, 1)


def tally(y: Floats, weights: Floats) -> tuple[Floats, Floats]:
    """The values of counts, and the total weight of each."""
    codes = y.astype(np.intp)
    if len(y) and codes.min() >= 0 and codes.max() <= len(y) and (codes == y).all():
        totals = np.bincount(codes, weights)
        return np.flatnonzero(totals).astype(np.float64), totals[totals != 0]
    values, codes = np.unique(y, return_inverse=True)
    return values, np.bincount(codes, weights)


def _poisson_aic(y: Floats, n: Floats, mu: Floats, weights: Floats, deviance: float) -> float:
    if np.count_nonzero(y != (whole := np.rint(y))) and not is_whole(y).all():
        return math.inf
    if _are_small_counts(whole) and _positive(mu):
        return float(-2 * weights.dot(whole * np.log(mu) - mu - _log_factorials(whole)))
    deviance = POISSON.dev_resids(y, mu, weights).sum()  # which a caller need not have given
    counts, totals = tally(y, weights)  # the deviance leaves only the saturated likelihood to find
    return float(deviance - 2 * totals @ _laws().dpois(counts, counts, logged=True))


def _gamma_aic(y: Floats, n: Floats, mu: Floats, weights: Floats, deviance: float) -> float:
    if not deviance > 0:
        return math.nan
    shape = weights.sum() / deviance
    logs = shape * (np.log(y / mu * shape) - y / mu) - np.log(y) - math.lgamma(shape)
    return float(2 - 2 * weights @ logs)


def _inverse_gaussian_aic(
    y: Floats, n: Floats, mu: Floats, weights: Floats, deviance: float
) -> float:
    total = weights.sum()
    return float(total * (np.log(deviance / total * 2 * math.pi) + 1) + 3 * np.log(y) @ weights + 2)


GAUSSIAN = Errors(np.ones_like, lambda y, mu, w: w * (y - mu) ** 2, aic=_gaussian_aic)
BINOMIAL = Errors(lambda mu: mu * (1 - mu), _binomial_deviances, _proportions, _binomial_aic)
POISSON = Errors(
    np.positive, lambda y, mu, w: 2 * w * (_y_log_ratio(y, mu) - (y - mu)), _positive, _poisson_aic
)
GAMMA = Errors(
    np.square,
    lambda y, mu, w: -2 * w * (np.log(y / mu + (y == 0)) - (y - mu) / mu),
    _positive,
    _gamma_aic,
)
INVERSE_GAUSSIAN = Errors(
    lambda mu: mu**3, lambda y, mu, w: w * (y - mu) ** 2 / (y * mu**2), aic=_inverse_gaussian_aic
)


def negative_binomial_errors(theta: float) -> Errors:
    """Counts whose variance is `mu + mu^2 / theta`."""

    def deviances(y: Floats, mu: Floats, weights: Floats) -> Floats:
        return 2 * weights * (_y_log_ratio(y, mu) - (y + theta) * np.log1p((y - mu) / (mu + theta)))

    def aic(y: Floats, n: Floats, mu: Floats, weights: Floats, deviance: float) -> float:
        counts, totals = tally(y, weights)
        ways = [math.lgamma(theta + k) - math.lgamma(k + 1) for k in counts.tolist()]
        logs = y * np.log(mu / (mu + theta)) - theta * np.log1p(mu / theta)
        return float(-2 * (weights @ logs + totals @ np.subtract(ways, math.lgamma(theta))))

    return Errors(lambda mu: mu + mu**2 / theta, deviances, _positive, aic)
