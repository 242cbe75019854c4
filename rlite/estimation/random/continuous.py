"""Kernels that draw one continuous variate. An invalid parameter gives NaN and uses no numbers."""

from __future__ import annotations

from itertools import accumulate
from math import copysign, exp, expm1, factorial, inf, log, nan, pi, sqrt, tan

from rlite.estimation.arrays import ratio
from rlite.estimation.probability.normal import polynomial
from rlite.estimation.probability.tails import HUGE, LOG_2
from rlite.estimation.random.stream import RandomStream

_EXPONENTIAL_STEPS = (*accumulate(LOG_2**k / factorial(k) for k in range(1, 16)), 1.0)
# The series of algorithm GD, highest power first.
_GAMMA_CONSTANT = (
    2.424e-4, 2.4511e-4, -7.388e-5, 0.00144121, 0.00801191, 0.02083148, 0.04166669, 0.0
)  # fmt: skip
_GAMMA_LOGARITHM = (
    0.1233795, -0.1367177, 0.1423657, -0.1662921, 0.2000062, -0.250003, 0.3333333, 0.0
)  # fmt: skip
_LOG_4 = 1.3862944  # rounded as in Cheng's paper
_LOG_HUGE = 709.782712893384


def uniform(stream: RandomStream, low: float, high: float) -> float:
    if not -inf < low <= high < inf:
        return nan
    return low if low == high else low + (high - low) * stream.uniform()


def normal(stream: RandomStream, mean: float, sd: float) -> float:
    if not 0 <= sd < inf:
        return nan
    return mean + sd * stream.normal() if sd > 0 and abs(mean) < inf else mean


def log_normal(stream: RandomStream, meanlog: float, sdlog: float) -> float:
    power = normal(stream, meanlog, sdlog)
    return inf if power > _LOG_HUGE else exp(power)


def cauchy(stream: RandomStream, location: float, scale: float) -> float:
    if not 0 <= scale < inf:
        return nan
    if scale == 0 or not abs(location) < inf:
        return location
    return location + scale * tan(pi * stream.uniform())


def logistic(stream: RandomStream, location: float, scale: float) -> float:
    if not abs(scale) < inf:
        return nan
    if scale == 0 or not abs(location) < inf:
        return location
    u = stream.uniform()
    return location + scale * log(u / (1 - u))


def weibull(stream: RandomStream, shape: float, scale: float) -> float:
    if not (0 < shape < inf and 0 < scale < inf):
        return 0.0 if scale == 0 else nan
    hazard = -log(stream.uniform())
    if shape < 0.01 and log(hazard) > _LOG_HUGE * shape:
        return inf
    return scale * hazard ** (1 / shape)


def standard_exponential(stream: RandomStream) -> float:
    """Algorithm SA of Ahrens and Dieter (1972)."""
    whole, u = 0.0, 2 * stream.uniform()
    while u <= 1:
        whole += LOG_2
        u += u
    u -= 1
    if u <= LOG_2:
        return whole + u
    least, count = stream.uniform(), 0
    while u > _EXPONENTIAL_STEPS[count]:
        least = min(least, stream.uniform())
        count += 1
    return whole + least * LOG_2


def exponential(stream: RandomStream, scale: float) -> float:
    if not 0 < scale < inf:
        return 0.0 if scale == 0 else nan
    return scale * standard_exponential(stream)


def _small_gamma(stream: RandomStream, shape: float) -> float:
    """Algorithm GS of Ahrens and Dieter (1974), for a shape below one."""
    area = 1 + 0.36787944117144233 * shape
    while True:
        p = area * stream.uniform()
        x = -log((area - p) / shape) if p >= 1 else exp(log(p) / shape)
        if standard_exponential(stream) >= ((1 - shape) * log(x) if p >= 1 else x):
            return x


def _gamma_quotient(t: float, shape: float, s: float) -> float:
    """The log of the ratio of the transformed gamma density to the normal one."""
    constant, v = polynomial(_GAMMA_CONSTANT, 1 / shape), t / (s + s)
    if abs(v) <= 0.25:
        return constant + 0.5 * t * t * polynomial(_GAMMA_LOGARITHM, v)
    return constant - s * t + 0.25 * t * t + (2 * shape - 1) * log(1 + v)


def _laplace_hat(shape: float, s: float) -> tuple[float, float, float]:
    """The centre, spread and height of the envelope for what the normal leaves over."""
    if shape <= 3.686:
        return 0.463 + s + 0.178 * (shape - 0.5), 1.235, 0.195 / s - 0.079 + 0.16 * s
    if shape <= 13.022:
        return 1.654 + 0.0076 * (shape - 0.5), 1.68 / s + 0.275, 0.062 / s + 0.024
    return 1.77, 0.75, 0.1515 / s


def _gamma_root(stream: RandomStream, shape: float) -> float:
    """The square root of a gamma variate, by algorithm GD of Ahrens and Dieter (1982)."""
    s, t = sqrt(shape - 0.5), stream.normal()
    root = s + 0.5 * t
    if t >= 0:
        return root
    u = stream.uniform()
    if (5.656854 - s * 12) * u <= t * t * t:
        return root
    if root > 0 and log(1 - u) <= _gamma_quotient(t, shape, s):
        return root
    centre, spread, height = _laplace_hat(shape, s)
    while True:
        e = standard_exponential(stream)
        u = 2 * stream.uniform() - 1
        t = centre + copysign(spread * e, u)
        if t >= -0.71874483771719:
            quotient = _gamma_quotient(t, shape, s)
            if quotient > 0 and height * abs(u) <= expm1(quotient) * exp(e - 0.5 * t * t):
                return s + 0.5 * t


def gamma(stream: RandomStream, shape: float, scale: float) -> float:
    if not (shape > 0 and scale > 0):
        return 0.0 if shape == 0 or scale == 0 else nan
    if shape == inf or scale == inf:
        return inf
    if shape < 1:
        return scale * _small_gamma(stream, shape)
    root = _gamma_root(stream, shape)
    return scale * (root * root)


def chi_squared(stream: RandomStream, df: float) -> float:
    return gamma(stream, df / 2, 2.0) if 0 <= df < inf else nan


def _mean_square(stream: RandomStream, df: float) -> float:
    return 1.0 if df == inf else chi_squared(stream, df) / df


def student(stream: RandomStream, df: float) -> float:
    return ratio(stream.normal(), sqrt(_mean_square(stream, df))) if df > 0 else nan


def fisher(stream: RandomStream, df1: float, df2: float) -> float:
    if df1 <= 0 or df2 <= 0:
        return nan
    return ratio(_mean_square(stream, df1), _mean_square(stream, df2))


def _log_logistic(u: float, spread: float, shape: float) -> tuple[float, float]:
    v = spread * log(u / (1 - u))
    return v, min(shape * exp(v), HUGE) if v <= _LOG_HUGE else HUGE


def _beta_small(stream: RandomStream, small: float, large: float) -> float:
    """Algorithm BC of Cheng (1978), for a smaller shape of at most one."""
    total, spread, delta = small + large, 1 / small, 1 + large - small
    low_bound = delta * (0.0138889 + 0.0416667 * small) / (large * spread - 0.777778)
    high_bound = 0.25 + (0.5 + 0.25 / delta) * small
    while True:
        first, second = stream.uniform(), stream.uniform()
        z = first * first * second
        if 0.25 * second + z - first * second >= low_bound if first < 0.5 else z >= high_bound:
            continue
        v, w = _log_logistic(first, spread, large)
        if first >= 0.5 and z <= 0.25:
            return w
        if total * (log(total) - log(small + w) + v) - _LOG_4 >= log(z):
            return w


def _beta_large(stream: RandomStream, small: float, large: float) -> float:
    """Algorithm BB of Cheng (1978), for shapes above one."""
    total = small + large
    spread = sqrt((total - 2) / (2 * small * large - total))
    while True:
        first, second = stream.uniform(), stream.uniform()
        v, w = _log_logistic(first, spread, small)
        z = first * first * second
        r = (small + 1 / spread) * v - _LOG_4
        if small + r - w + 2.609438 >= 5 * z or small + r - w > log(z):
            return w
        if r + total * log(total / (large + w)) >= log(z):
            return w


def beta(stream: RandomStream, a: float, b: float) -> float:
    if a < 0 or b < 0:
        return nan
    small, large = min(a, b), max(a, b)
    if large == 0:
        return 0.0 if stream.uniform() < 0.5 else 1.0
    if small == 0 or large == inf:
        return 0.5 if a == b else 0.0 if a < b else 1.0
    if small <= 1:
        w = _beta_small(stream, small, large)
        return (small if a == small else w) / (small + w)
    w = _beta_large(stream, small, large)
    return (w if a == small else large) / (large + w)
