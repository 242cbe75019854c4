"""Distributions with closed forms: uniform, exponential, Weibull, logistic and Cauchy."""

from __future__ import annotations

from math import atan, exp, inf, log, log1p, nan, pi, tan

from rlite.estimation.probability.tails import (
    certain,
    end_quantile,
    from_log,
    is_interior,
    log_tail,
    plain_tail,
    scaled,
    tail,
    tail_from_log,
    zero,
)


def dunif(x: float, low: float, high: float, logged: bool = False) -> float:
    if high <= low:
        return nan
    return scaled(1 / (high - low) if low <= x <= high else 0.0, logged)


def punif(q: float, low: float, high: float, lower: bool = True, logged: bool = False) -> float:
    if not -inf < low <= high < inf:
        return nan
    if q >= high or q <= low:
        return certain(q >= high, lower, logged)
    return scaled((q - low if lower else high - q) / (high - low), logged)


def qunif(p: float, low: float, high: float, lower: bool = True, logged: bool = False) -> float:
    below = plain_tail(p, lower, logged)
    if high < low or not 0 <= below <= 1:
        return nan
    return low if low == high else low + below * (high - low)


def dexp(x: float, scale: float, logged: bool = False) -> float:
    if scale <= 0:
        return nan
    if x < 0:
        return zero(logged)
    return -x / scale - log(scale) if logged else exp(-x / scale) / scale


def pexp(q: float, scale: float, lower: bool = True, logged: bool = False) -> float:
    if scale < 0:
        return nan
    return tail_from_log(-q / scale, not lower, logged) if q > 0 else certain(False, lower, logged)


def qexp(p: float, scale: float, lower: bool = True, logged: bool = False) -> float:
    if scale < 0:
        return nan
    if not is_interior(p, logged):
        return end_quantile(p, 0.0, inf, lower, logged)
    return -scale * log_tail(p, not lower, logged)


def dweibull(x: float, shape: float, scale: float, logged: bool = False) -> float:
    if shape <= 0 or scale <= 0:
        return nan
    if x <= 0 or x == inf:
        return scaled(0.0 if x != 0 or shape > 1 else inf if shape < 1 else 1 / scale, logged)
    hazard = (x / scale) ** shape
    return from_log(log(shape / scale) + (shape - 1) * log(x / scale) - hazard, logged)


def pweibull(
    q: float, shape: float, scale: float, lower: bool = True, logged: bool = False
) -> float:
    if shape <= 0 or scale <= 0:
        return nan
    return pexp((max(q, 0.0) / scale) ** shape, 1.0, lower, logged)


def qweibull(
    p: float, shape: float, scale: float, lower: bool = True, logged: bool = False
) -> float:
    if shape <= 0 or scale <= 0:
        return nan
    return scale * qexp(p, 1.0, lower, logged) ** (1 / shape)


def dlogis(x: float, location: float, scale: float, logged: bool = False) -> float:
    if scale <= 0:
        return nan
    z = abs(x - location) / scale
    divisor = scale * (1 + exp(-z)) * (1 + exp(-z))
    return -z - log(divisor) if logged else exp(-z) / divisor


def plogis(
    q: float, location: float = 0.0, scale: float = 1.0, lower: bool = True, logged: bool = False
) -> float:
    if scale <= 0:
        return nan
    z = (q - location if lower else location - q) / scale
    if logged:
        return min(z, 0.0) - log1p(exp(-abs(z)))
    return exp(z) if z < -700 else 1 / (1 + exp(-z))


def qlogis(
    p: float, location: float = 0.0, scale: float = 1.0, lower: bool = True, logged: bool = False
) -> float:
    if not is_interior(p, logged):
        return end_quantile(p, -inf, inf, lower, logged)
    if scale < 0:
        return nan
    z = p - log_tail(p, False, True) if logged else log(p / (1 - p))
    return location + scale * (z if lower else -z)


def dcauchy(x: float, location: float, scale: float, logged: bool = False) -> float:
    if scale <= 0:
        return nan
    z = (x - location) / scale
    divisor = pi * scale * (1 + z * z)
    return -log(divisor) if logged else 1 / divisor


def pcauchy(
    q: float, location: float, scale: float, lower: bool = True, logged: bool = False
) -> float:
    if scale <= 0:
        return nan
    z = (q - location if lower else location - q) / scale
    if abs(z) > 1:
        return tail(atan(1 / abs(z)) / pi, z < 0, logged)
    return scaled(0.5 + atan(z) / pi, logged) if z == z else nan


def qcauchy(
    p: float, location: float, scale: float, lower: bool = True, logged: bool = False
) -> float:
    if scale < 0:
        return nan
    if not is_interior(p, logged):
        return end_quantile(p, -inf, inf, lower, logged)
    below, above = plain_tail(p, lower, logged), plain_tail(p, not lower, logged)
    outside = min(below, above)
    z = 1.0 if outside == 0.25 else 1 / tan(pi * outside)
    if outside > 0.25:
        z = tan(pi * (0.5 - outside))
    return location + scale * (z if below > above else -z)
