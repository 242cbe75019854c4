"""The incomplete gamma and beta functions, on the saddle-point terms of Loader (2000).

These are written out, not taken from scipy, because they must give logs of tails that underflow,
be callable from other kernels, and spare a short script scipy's start-up time.
"""

from __future__ import annotations

from math import expm1, inf, log, log1p, sqrt

from rlite.estimation.probability.normal import pnorm, polynomial
from rlite.estimation.probability.tails import (
    EPSILON,
    LOG_2PI,
    LOG_ROOT_2PI,
    TINY,
    beta_tail,
    certain,
    tail_from_log,
)

_STIRLING_SERIES = (
    -3617 / 122400, 1 / 156, -691 / 360360, 1 / 1188, -1 / 1680, 1 / 1260, -1 / 360, 1 / 12
)  # fmt: skip
# Stirling's error at 0.5, 1, 1.5, ... 15.
_STIRLING_HALVES = (
    0.15342640972002736, 0.08106146679532726, 0.05481412105191765, 0.0413406959554093,
    0.03316287351993629, 0.02767792568499834, 0.023746163656297496, 0.020790672103765093,
    0.018488450532673187, 0.016644691189821193, 0.015134973221917378, 0.013876128823070748,
    0.012810465242920227, 0.01189670994589177, 0.011104559758206917, 0.010411265261972096,
    0.009799416126158804, 0.009255462182712733, 0.008768700134139386, 0.00833056343336287,
    0.00793411456431402, 0.007573675487951841, 0.007244554301320383, 0.00694284010720953,
    0.006665247032707682, 0.006408994188004207, 0.006171712263039458, 0.0059513701127588475,
    0.0057462165130101155, 0.005554733551962801,
)  # fmt: skip
# n times the error, as a ratio of polynomials fitted from 1 to 10; it is right to 15 digits.
_STIRLING_TOP = (
    0.08333333333336228, 0.48605313312561765, 1.484950317371336, 2.6013580907139318,
    2.7735106804916856, 1.6870153596124537, 0.5069228829494108, 0.03972654975897424,
    0.00018550603155273123,
)  # fmt: skip
_STIRLING_BOTTOM = (
    1.0, 5.832637597535472, 17.85273714074133, 31.41071836588451, 33.86769521338854,
    21.23566375048873, 7.0490756439825715, 0.927351675299667, 0.030646665145669008,
)  # fmt: skip
_DIGAMMA_SERIES = tuple(term * (15 - 2 * k) for k, term in enumerate(_STIRLING_SERIES))
_TRIGAMMA_SERIES = tuple(term * (16 - 2 * k) for k, term in enumerate(_DIGAMMA_SERIES))
_SHIFT = 12  # from here on, those two give every digit
_ROOT, _ROOT_REST = 1.4616321449683622, 9.549995429965697e-17  # of digamma
_EULER = 0.5772156649015329
# (-1)^k zeta(k) / k for k from 9 down to 2: the series of log(gamma(1 + x)).
_ZETA_SERIES = (
    -0.11133426586956469, 0.12550966952474304, -0.1440498967688461, 0.1695571769974082,
    -0.20738555102867398, 0.27058080842778454, -0.40068563438653143, 0.8224670334241132,
)  # fmt: skip
_SMALL_SHAPE = 0.01  # below this, one minus a tail would lose digits
_HUGE_SHAPE = 1e8  # above this, the saddle-point approximation is as exact as the arguments


def stirling_error(n: float) -> float:
    """log(n!) less the logarithm of Stirling's formula."""
    if n <= 15 and 2 * n == int(2 * n):
        return _STIRLING_HALVES[int(2 * n) - 1]
    if not n < 10:
        return polynomial(_STIRLING_SERIES, 1 / (n * n)) / n
    step = 0.0
    if n < 1:
        step, n = (n + 0.5) * (log1p(n) - log(n)) - 1, n + 1
    return step + polynomial(_STIRLING_TOP, n) / (polynomial(_STIRLING_BOTTOM, n) * n)


def log_gamma(x: float) -> float:
    """For x > 0. Python's own is not the C library's, so compiled code would not agree with it."""
    return stirling_error(x) + (x - 0.5) * log(x) - x + LOG_ROOT_2PI


def log_factorial(n: float) -> float:
    if n < _SMALL_SHAPE:
        return n * (n * polynomial(_ZETA_SERIES, n) - _EULER)
    return log_gamma(n + 1)


def digamma(x: float) -> float:
    """For x > 0, as the rise from its root, so that it keeps its digits near there."""
    if x >= _SHIFT:
        return log(x) - 0.5 / x - polynomial(_DIGAMMA_SERIES, 1 / (x * x)) / (x * x)
    gap, a, b = x - _ROOT - _ROOT_REST, x + _SHIFT, _ROOT + _SHIFT
    at_root = slope = 0.0
    for k in range(len(_DIGAMMA_SERIES)):  # Horner's rule for a divided difference
        at_root = at_root / (b * b) + _DIGAMMA_SERIES[k]
        slope = slope / (a * a) + at_root
    slope = (0.5 + slope * (a + b) / (a * b)) / (a * b)
    for k in range(_SHIFT - 1, 0, -1):
        slope += 1 / ((x + k) * (_ROOT + k))
    return log1p(gap / b) + gap * slope + gap / _ROOT / x


def trigamma(x: float) -> float:
    """For x > 0."""
    steps = _SHIFT if x < _SHIFT else 0
    far = x + steps
    total = (1 + (0.5 + polynomial(_TRIGAMMA_SERIES, 1 / (far * far)) / far) / far) / far
    for k in range(steps - 1, -1, -1):
        total += 1 / (x + k) / (x + k)
    return total


def log_beta(a: float, b: float) -> float:
    small, large = min(a, b), max(a, b)
    correction = stirling_error(a) + stirling_error(b) - stirling_error(a + b) + LOG_ROOT_2PI
    share = small / (a + b)
    return correction - 0.5 * log(large) + (small - 0.5) * log(share) + large * log1p(-share)


def deviance(x: float, mean: float) -> float:
    """x log(x / mean) + mean - x, without cancellation when x is near the mean."""
    if abs(x - mean) < 0.1 * (x + mean):
        ratio = (x - mean) / (x + mean)
        total, term = (x - mean) * ratio, 2 * x * ratio
        ratio *= ratio
        for odd in range(3, 99, 2):
            term *= ratio
            previous, total = total, total + term / odd
            if total == previous:
                break
        return total
    if mean == 0:
        return inf
    quotient = x / mean
    return x * (log(quotient) if TINY < quotient < inf else log(x) - log(mean)) + mean - x


def poisson_part(x: float) -> float:
    """What the logarithm of a Poisson term owes to x alone, for 0 < x < inf."""
    return -log_factorial(x) if x < 1 else -stirling_error(x) - 0.5 * (LOG_2PI + log(x))


def poisson_term_with(part: float, x: float, mean: float) -> float:
    if x == 0 or mean == inf:
        return -mean
    if mean == 0:
        return -inf
    return x * log(mean) - mean + part if x < 1 else part - deviance(x, mean)


def log_poisson_term(x: float, mean: float) -> float:
    """log(mean^x exp(-mean) / x!), for any real x >= 0."""
    return poisson_term_with(poisson_part(x) if x > 0 else 0.0, x, mean)


def binomial_part(x: float, y: float) -> float:
    """What the logarithm of a binomial term owes to the counts alone."""
    if x == 0 or y == 0:
        return 0.0
    n = x + y
    errors = stirling_error(n) - stirling_error(x) - stirling_error(y)
    return errors - 0.5 * (LOG_2PI + log(x) + (log1p(-x / n) if x < 0.9 * n else log(y / n)))


def binomial_term_with(part: float, x: float, y: float, p: float, q: float) -> float:
    if (p == 0 and x > 0) or (q == 0 and y > 0):
        return -inf
    if x == 0 or y == 0:
        if x == y:
            return 0.0
        hit, miss = (p, q) if y == 0 else (q, p)
        return (x + y) * (log1p(-miss) if miss < 0.5 else log(hit))
    return part - deviance(x, (x + y) * p) - deviance(y, (x + y) * q)


def log_binomial_term(x: float, y: float, p: float, q: float) -> float:
    """The log chance of x successes and y failures, which need not be whole; q is 1 - p."""
    return binomial_term_with(binomial_part(x, y), x, y, p, q)


def _saddle_point(distance: float, score: float, skew: float, lower: bool, logged: bool) -> float:
    """Barndorff-Nielsen's r* from half the deviance, the standardised score and the skewness."""
    root = sqrt(2 * distance) * (1 if score > 0 else -1)
    shift = skew / 6 if abs(root) < 1 else log(score / root) / root
    return pnorm(root + shift, 0.0, 1.0, lower, logged)


def _log_gamma_series(x: float, a: float) -> float:
    """The log of the lower tail, for x below about a."""
    term, total, n = 1.0, 0.0, 0.0
    if a < _SMALL_SHAPE:
        while abs(term) > EPSILON * abs(total):
            n += 1
            term *= -x / n
            total += term / (a + n)
        return a * log(x) - log_factorial(a) + log1p(a * total)
    while term > 0.1 * EPSILON * (1 + total):
        n += 1
        term *= x / (a + n)
        total += term
    return log_poisson_term(a, x) + log1p(total)


def _log_gamma_fraction(x: float, a: float) -> float:
    """The log of the upper tail by Legendre's continued fraction, for x above about a."""
    base = x - a + 1
    step = total = ratio = 1 / base
    n = 0.0
    while abs(step) > 0.1 * EPSILON * total:
        n += 1
        base += 2
        weight = n * (a - n) * ratio
        ratio = 1 / (base + weight)
        step *= -weight * ratio
        total += step
    return log_poisson_term(a, x) + log(a) + log(total)


def incomplete_gamma(x: float, a: float, lower: bool, logged: bool) -> float:
    """A tail of the gamma distribution with shape a and scale one."""
    if x <= 0 or x == inf or a == 0 or a == inf:
        return certain(x == inf or (x > 0 and a == 0), lower, logged)
    if a > _HUGE_SHAPE and abs(x - a) < 0.01 * a:
        return _saddle_point(deviance(a, x), (x - a) / sqrt(a), 2 / sqrt(a), lower, logged)
    if x < a + 1:
        return tail_from_log(min(_log_gamma_series(x, a), 0.0), lower, logged)
    return tail_from_log(_log_gamma_fraction(x, a), not lower, logged)


def _log_beta_series(x: float, a: float, b: float) -> float:
    """The log of the lower tail for a tiny a, where it is within about a of zero."""
    term, total, n = 1.0, 0.0, 0.0
    while abs(term) > EPSILON * abs(total):
        n += 1
        term *= (n - b) * x / n
        total += term / (a + n)
    rise = 0.0  # log(gamma(a + b) / gamma(b))
    while b < 20:
        rise -= log1p(a / b)
        b += 1
    growth = log1p(a / b)
    rise += a * log(b) + (a + b - 0.5) * growth - a
    for k in range(6):
        rise += _STIRLING_SERIES[7 - k] * b ** (-2.0 * k - 1) * expm1(-(2 * k + 1) * growth)
    return a * log(x) + rise - log_factorial(a) + log1p(a * total)


def _log_beta_lower(x: float, y: float, a: float, b: float, gap: float) -> float:
    """The log of the lower tail by the continued fraction of DiDonato and Morris (1992).

    `gap` is a - (a + b) x, which the caller finds from whichever of x and y is the more exact.
    """
    if a < _SMALL_SHAPE:
        return min(_log_beta_series(x, a, b), 0.0)
    first = a / (a + 1) * (gap + 1)
    step = total = ratio = 1 / first
    n = 0.0
    while abs(step) > 0.1 * EPSILON * total:
        n += 1
        width = a + (2 * n - 1)
        spread = n * ((b - n) * x)
        weight = (a + (n - 1)) / width * ((a + b + (n - 1)) / width * x) * spread * ratio
        base = n + spread / width + (a + n) / (width + 2) * (gap + 1 + n * (1 + y))
        ratio = 1 / (base + weight)
        step *= -weight * ratio
        total += step
    return min(log_binomial_term(a, b, x, y) + log(a * (b / (a + b)) * total), 0.0)


def incomplete_beta(x: float, y: float, a: float, b: float, lower: bool, logged: bool) -> float:
    """A tail at x of the beta distribution with positive, finite shapes; y is 1 - x."""
    if x <= 0 or y <= 0:
        return certain(y <= 0, lower, logged)
    if a == b and x == y:
        return log(0.5) if logged else 0.5
    n = a + b
    gap = a - n * x if x < y else n * y - b
    if min(a, b) > _HUGE_SHAPE and abs(gap) < 0.01 * min(a, b):
        sd = sqrt(a / n * b)
        distance = deviance(a, n * x) + deviance(b, n * y)
        return _saddle_point(distance, -gap / sd, 2 * (b - a) / n / sd, lower, logged)
    if gap > x - y:
        return beta_tail(_log_beta_lower(x, y, a, b, gap), lower, logged)
    return beta_tail(_log_beta_lower(y, x, b, a, -gap), not lower, logged)
