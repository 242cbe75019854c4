"""The gamma and chi-squared distributions."""

from __future__ import annotations

from math import exp, inf, log, nan, sqrt

from rlite.estimation.probability.inversion import positive_quantile
from rlite.estimation.probability.normal import qnorm
from rlite.estimation.probability.special import (
    incomplete_gamma,
    log_factorial,
    poisson_part,
    poisson_term_with,
)
from rlite.estimation.probability.tails import (
    end_quantile,
    from_log,
    is_interior,
    log_tail,
    scaled,
    zero,
)


def gamma_part(shape: float, scale: float, logged: bool) -> float:
    order = shape if shape < 1 else shape - 1
    return poisson_part(order) if 0 < order < inf else 0.0


def dgamma(x: float, shape: float, scale: float = 1.0, logged: bool = False) -> float:
    return gamma_density(x, shape, scale, logged, gamma_part(shape, scale, logged))


def gamma_density(x: float, shape: float, scale: float, logged: bool, part: float) -> float:
    if shape < 0 or scale <= 0:
        return nan
    if x == 0 and shape <= 1:
        return inf if shape < 1 else scaled(1 / scale, logged)
    if x <= 0 or x == inf or shape == 0 or shape == inf:
        return zero(logged)
    if shape < 1:
        return from_log(poisson_term_with(part, shape, x / scale) + log(shape) - log(x), logged)
    term = poisson_term_with(part, shape - 1, x / scale)
    return term - log(scale) if logged else exp(term) / scale


def pgamma(
    q: float, shape: float, scale: float = 1.0, lower: bool = True, logged: bool = False
) -> float:
    if shape < 0 or scale <= 0 or (abs(q) == inf and scale == inf):
        return nan
    return incomplete_gamma(q / scale, shape, lower, logged)


def gamma_guess(p: float, shape: float, lower: bool, logged: bool) -> float:
    """The better of Wilson and Hilferty's approximation and the lower tail's first term."""
    root = 1 - 1 / (9 * shape) + qnorm(p, 0.0, 1.0, lower, logged) / (3 * sqrt(shape))
    near_zero = exp(min((log_tail(p, lower, logged) + log_factorial(shape)) / shape, 700.0))
    return max(shape * root * root * root, near_zero)


def qgamma(
    p: float, shape: float, scale: float = 1.0, lower: bool = True, logged: bool = False
) -> float:
    if not is_interior(p, logged):
        return end_quantile(p, 0.0, inf, lower, logged)
    if shape < 0 or scale < 0:
        return nan
    if shape == 0 or shape == inf:
        return shape
    guess = gamma_guess(p, shape, lower, logged)
    return scale * positive_quantile(pgamma, dgamma, (shape, 1.0), p, lower, logged, guess, inf)


def dchisq(x: float, df: float, logged: bool = False) -> float:
    return dgamma(x, df / 2, 2.0, logged)


def pchisq(q: float, df: float, lower: bool = True, logged: bool = False) -> float:
    return pgamma(q, df / 2, 2.0, lower, logged)


def qchisq(p: float, df: float, lower: bool = True, logged: bool = False) -> float:
    return qgamma(p, df / 2, 2.0, lower, logged)
