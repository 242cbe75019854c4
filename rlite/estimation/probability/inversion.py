"""Quantiles as roots of a distribution function."""

from __future__ import annotations

from collections.abc import Callable
from math import exp, floor, inf, log, nan, sqrt

from rlite.estimation.arrays import EPSILON
from rlite.estimation.probability.tails import HUGE, LOG_2, TINY, log_tail

Kernel = Callable[..., float]
Parameters = tuple[float, ...]


def _between(low: float, high: float) -> float:
    """A point that halves a bracket of positive numbers, or reaches far out if it is open."""
    if high == inf:
        return min(max(4.0, low) * low, HUGE)
    if low == 0:
        return max(min(0.25, high) * high, TINY)
    return sqrt(low) * sqrt(high) if high > 2 * low else low + (high - low) / 2


def positive_quantile(
    cdf: Kernel,
    density: Kernel,
    parameters: Parameters,
    p: float,
    lower: bool,
    logged: bool,
    guess: float,
    most: float,
) -> float:
    """A quantile between zero and `most`, for a probability strictly between zero and one.

    Newton's method on the log of the smaller tail against log x, in which tails are nearly
    straight, is kept inside a shrinking bracket.
    """
    is_smaller = p < (-LOG_2 if logged else 0.5)
    target = log_tail(p, is_smaller, logged)
    lower = lower == is_smaller
    sign = 1.0 if lower else -1.0
    low, high = 0.0, most
    x = guess if TINY < guess < most else min(1.0, most / 2)
    last_step = inf
    for _ in range(300):
        reached = cdf(x, *parameters, lower, True)
        excess = sign * (reached - target)
        if not abs(excess) > 0:
            return x if excess == 0 else nan
        if excess > 0:
            high = x
        else:
            low = x
        if high <= TINY or low >= HUGE:
            return 0.0 if high <= TINY else inf
        inverse_slope = reached - density(x, *parameters, True) - log(x)
        step = -excess * exp(inverse_slope) if abs(inverse_slope) < 700 else inf
        if abs(step) < 1e-9 and abs(excess) < 1e-8 * abs(target):
            return min(x + x * step, most)
        if high - low <= 2 * EPSILON * x:
            return high if high == most else x
        if abs(step) < min(700.0, 0.9 * last_step) and low < x * exp(step) < high:
            x, last_step = max(x * exp(step), TINY), abs(step)
        else:
            x, last_step = _between(low, high), inf
    return x


def _has_reached(
    cdf: Kernel, parameters: Parameters, x: float, p: float, lower: bool, logged: bool
) -> bool:
    """Whether the distribution function at x is p or beyond, give or take rounding error."""
    reached = cdf(x, *parameters, lower, logged)
    size = abs(p) if logged else min(p, 1 - p)
    slack = 16 * EPSILON * size * (4 + abs(log(size))) + (EPSILON * abs(p) if size < p else 0.0)
    return reached >= p - slack if lower else reached <= p + slack


def discrete_quantile(
    cdf: Kernel,
    parameters: Parameters,
    p: float,
    lower: bool,
    logged: bool,
    guess: float,
    most: float,
) -> float:
    """The least whole number from zero to `most` at which the distribution reaches p."""
    low, high = -1.0, most
    x, stride = float(floor(min(max(guess, 0.0), most, 1e18))), 1.0
    while high - low > 1 and x < inf:
        if _has_reached(cdf, parameters, x, p, lower, logged):
            high, x = x, x - stride
        else:
            low, x = x, x + stride
        stride = max(2 * stride, 4 * EPSILON * abs(x))
        if high < inf and not low < x < high:
            x = low + (high - low) // 2
            if not low < x < high:
                break
    return high
