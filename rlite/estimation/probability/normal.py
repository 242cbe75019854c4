"""The normal and log-normal distributions."""

from __future__ import annotations

from math import copysign, erfc, exp, floor, inf, log, nan, sqrt
from typing import TypeVar

import numpy as np

from rlite.estimation.abreast import abreast
from rlite.estimation.arrays import Floats
from rlite.estimation.probability.tails import (
    LOG_2PI,
    LOG_ROOT_2PI,
    certain,
    end_quantile,
    is_interior,
    log_tail,
    plain_tail,
    tail,
    zero,
)

Numbers = TypeVar("Numbers", float, Floats)

PEAK = 0.3989422804014327  # 1 / sqrt(2 pi)
_ROOT_HALF = 0.7071067811865476

# Wichura's algorithm AS 241: numerators and denominators, highest power first.
_CENTRE_TOP = (
    2509.0809287301226727, 33430.575583588128105, 67265.770927008700853, 45921.953931549871457,
    13731.693765509461125, 1971.5909503065514427, 133.14166789178437745, 3.387132872796366608,
)  # fmt: skip
_CENTRE_BOTTOM = (
    5226.495278852854561, 28729.085735721942674, 39307.89580009271061, 21213.794301586595867,
    5394.1960214247511077, 687.1870074920579083, 42.313330701600911252, 1.0,
)  # fmt: skip
_NEAR_TOP = (
    7.7454501427834140764e-4, 0.0227238449892691845833, 0.24178072517745061177,
    1.27045825245236838258, 3.64784832476320460504, 5.7694972214606914055, 4.6303378461565452959,
    1.42343711074968357734,
)  # fmt: skip
_NEAR_BOTTOM = (
    1.05075007164441684324e-9, 5.475938084995344946e-4, 0.0151986665636164571966,
    0.14810397642748007459, 0.68976733498510000455, 1.6763848301838038494, 2.05319162663775882187,
    1.0,
)  # fmt: skip
_FAR_TOP = (
    2.01033439929228813265e-7, 2.71155556874348757815e-5, 0.0012426609473880784386,
    0.026532189526576123093, 0.29656057182850489123, 1.7848265399172913358, 5.4637849111641143699,
    6.6579046435011037772,
)  # fmt: skip
_FAR_BOTTOM = (
    2.04426310338993978564e-15, 1.4215117583164458887e-7, 1.8463183175100546818e-5,
    7.868691311456132591e-4, 0.0148753612908506148525, 0.13692988092273580531,
    0.59983220655588793769, 1.0,
)  # fmt: skip
_CENTRE = 0.425


def polynomial(coefficients: tuple[float, ...], x: Numbers) -> Numbers:
    """Horner's rule, highest power first, on a number or an array."""
    total: Numbers = coefficients[0] * x
    for place in range(1, len(coefficients) - 1):
        total += coefficients[place]
        total *= x
    total += coefficients[-1]
    return total


def _central(offset: Numbers) -> Numbers:
    r = 0.180625 - offset * offset
    return offset * polynomial(_CENTRE_TOP, r) / polynomial(_CENTRE_BOTTOM, r)


def _near(root: Numbers) -> Numbers:
    return polynomial(_NEAR_TOP, root - 1.6) / polynomial(_NEAR_BOTTOM, root - 1.6)


def _mills_series(z: float) -> float:
    """The upper tail over density / z, for z beyond 30."""
    term = total = 1.0
    for odd in range(1, 16, 2):
        term *= -odd / (z * z)
        total += term
    return total


def _upper_quantile(log_p: float) -> float:
    root = sqrt(-log_p)
    if root <= 5:
        return _near(root)
    if root <= 27:
        return polynomial(_FAR_TOP, root - 5) / polynomial(_FAR_BOTTOM, root - 5)
    z = root / _ROOT_HALF
    if root < 1e9:
        for _ in range(6):
            z = sqrt(-2 * (log_p - log(_mills_series(z) / z)) - LOG_2PI)
    return z


def standard_quantile(p: float) -> float:
    offset = p - 0.5
    if abs(offset) <= _CENTRE:
        return _central(offset)
    return -_upper_quantile(log(p)) if offset < 0 else _upper_quantile(log(1 - p))


def fill_quantiles(p: Floats, result: Floats) -> None:
    """`standard_quantile` of each, for machine code: most are central, and can go abreast."""
    for i in abreast(len(p)):
        result[i] = _central(p[i] - 0.5)
    for i in range(len(p)):
        if abs(p[i] - 0.5) > _CENTRE:
            result[i] = copysign(_upper_quantile(log(min(p[i], 1 - p[i]))), p[i] - 0.5)


def standard_quantiles(p: Floats) -> Floats:
    """`standard_quantile` of a whole array, for drawing variates by inversion."""
    offset = p - 0.5
    result: Floats = _central(offset)
    outer = (np.abs(offset) > _CENTRE).nonzero()[0]
    beyond = p.take(outer)
    # numpy's own logarithm may differ in the last bit.
    logs = np.fromiter(map(log, np.minimum(beyond, 1 - beyond).tolist()), np.float64, len(outer))
    root = np.sqrt(-logs)
    result[outer] = np.copysign(_near(root), beyond - 0.5)
    for place in outer[root > 5]:
        result[place] = qnorm(p.item(place))
    return result


def _gaussian(z: float) -> float:
    """exp(-z^2 / 2), with z split so that rounding its square costs no digits."""
    head = floor(z * 65536) / 65536
    return exp(-0.5 * head * head) * exp((-0.5 * (z - head) - head) * (z - head))


def log_spread(mean: float, sd: float, logged: bool) -> float:
    return log(sd) if logged and sd > 0 else 0.0


def dnorm(x: float, mean: float = 0.0, sd: float = 1.0, logged: bool = False) -> float:
    return normal_density(x, mean, sd, logged, log_spread(mean, sd, logged))


def normal_density(x: float, mean: float, sd: float, logged: bool, log_sd: float) -> float:
    if not 0 < sd < inf:
        return nan if sd < 0 else inf if sd == 0 and x == mean else zero(logged)
    z = abs(x - mean) / sd
    if logged:
        return -(LOG_ROOT_2PI + 0.5 * z * z + log_sd)
    if z < 5:
        return PEAK * exp(-0.5 * z * z) / sd
    return 0.0 if z > 39 else PEAK / sd * _gaussian(z)


def _upper_tail(z: float) -> float:
    if z < 3:
        return 0.5 * erfc(z * _ROOT_HALF)
    if z > 39:
        return 0.0
    if z > 30:
        return PEAK * _mills_series(z) / z * _gaussian(z)
    # erfc sees z / sqrt(2) rounded; the slope of its logarithm puts the lost part back.
    head = floor(z * 1048576) / 1048576
    rounded = z * _ROOT_HALF
    lost = head * (94906266 / 134217728) - rounded + head * -2.799544089368687e-09
    lost += (z - head) * _ROOT_HALF
    return 0.5 * erfc(rounded) * (1 - lost * (2 * rounded + 1 / rounded))


def pnorm(
    q: float, mean: float = 0.0, sd: float = 1.0, lower: bool = True, logged: bool = False
) -> float:
    if sd < 0 or (q == mean and abs(q) == inf):
        return nan
    if sd == 0 or abs(q - mean) == inf:
        return certain(q >= mean, lower, logged)
    z = (q - mean) / sd
    is_small_tail = (z < 0) == lower
    z = abs(z)
    if logged and is_small_tail and 30 < z < inf:
        return -0.5 * z * z - LOG_ROOT_2PI + log(_mills_series(z) / z)
    return tail(_upper_tail(z), is_small_tail, logged)


def qnorm(
    p: float, mean: float = 0.0, sd: float = 1.0, lower: bool = True, logged: bool = False
) -> float:
    if not is_interior(p, logged):
        return end_quantile(p, -inf, inf, lower, logged)
    if sd <= 0:
        return nan if sd < 0 else mean
    offset = plain_tail(p, lower, logged) - 0.5
    if abs(offset) <= _CENTRE:
        return mean + sd * _central(offset)
    is_given = (offset < 0) == lower
    z = _upper_quantile(log_tail(p, is_given, True) if logged else log(p if is_given else 1 - p))
    return mean + sd * (-z if offset < 0 else z)


def dlnorm(x: float, meanlog: float, sdlog: float, logged: bool = False) -> float:
    return log_normal_density(x, meanlog, sdlog, logged, log_spread(meanlog, sdlog, logged))


def log_normal_density(
    x: float, meanlog: float, sdlog: float, logged: bool, log_sd: float
) -> float:
    if sdlog < 0 or (x == inf and meanlog == inf):
        return nan
    if x <= 0 or sdlog == 0:
        return inf if x > 0 and log(x) == meanlog else zero(logged)
    log_x = log(x)
    density = normal_density(log_x, meanlog, sdlog, logged, log_sd)
    return density - log_x if logged else density / x


def plnorm(
    q: float, meanlog: float, sdlog: float, lower: bool = True, logged: bool = False
) -> float:
    if sdlog < 0:
        return nan
    return pnorm(log(q), meanlog, sdlog, lower, logged) if q > 0 else certain(False, lower, logged)


def qlnorm(
    p: float, meanlog: float, sdlog: float, lower: bool = True, logged: bool = False
) -> float:
    return exp(qnorm(p, meanlog, sdlog, lower, logged))
