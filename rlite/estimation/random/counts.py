"""Kernels that draw one count, as a float. An invalid parameter gives NaN."""

from __future__ import annotations

from math import copysign, exp, factorial, floor, inf, log, nan, sqrt

from rlite.estimation.probability.discrete import log_urn_chance, nearest, qbinom, qhyper
from rlite.estimation.probability.normal import PEAK, polynomial
from rlite.estimation.probability.special import log_factorial
from rlite.estimation.random.continuous import gamma, standard_exponential
from rlite.estimation.random.stream import RandomStream

LARGE_POISSON, LARGE_BINOMIAL = 10, 30  # means below these are drawn by searching from zero
POISSON_TERMS, BINOMIAL_TERMS = 36, 112  # and a search this long starts again
LARGEST_INTEGER = 2147483647  # from here on, counts are drawn by inversion
_FACTORIALS = tuple(float(factorial(k)) for k in range(10))
_POISSON_LOGARITHM = (
    0.125006, -0.1384794, 0.1421878, -0.1661269, 0.2000118, -0.2500068, 0.3333333, -0.5
)  # fmt: skip


def _small_poisson(stream: RandomStream, mean: float) -> float:
    while True:
        u = stream.uniform()
        chance = reached = exp(-mean)
        for count in range(POISSON_TERMS):
            if u <= reached:
                return count
            chance *= mean / (count + 1)
            reached += chance


def _poisson_chances(count: float, mean: float) -> tuple[float, float]:
    """The chance of a count, and its chance under the corrected discrete normal."""
    gap, sd = mean - count, sqrt(mean)
    if count < 10:
        exact = exp(-mean) * mean**count / _FACTORIALS[int(count)] if mean < 700 else 0.0
    else:
        error, v = 1 / 12 / count, gap / count
        if abs(v) <= 0.25:
            power = count * v * v * polynomial(_POISSON_LOGARITHM, v)
        else:
            power = count * log(1 + v) - gap
        exact = PEAK / sqrt(count) * exp(power - (error - 4.8 * error * error * error))
    b1 = 1 / 24 / mean
    b2 = 0.3 * b1 * b1
    b3 = b1 * b2 / 7
    x = (0.5 - gap) / sd * ((0.5 - gap) / sd)
    hermite = ((b3 * x + b2 - 15 * b3) * x + b1 - 6 * b2 + 45 * b3) * x + 1 - b1 + 3 * b2 - 15 * b3
    return exact, PEAK / sd * hermite * exp(-0.5 * x)


def poisson(stream: RandomStream, mean: float) -> float:
    """Algorithm PD of Ahrens and Dieter (1982)."""
    if not 0 < mean < inf:
        return 0.0 if mean == 0 else nan
    if mean < LARGE_POISSON:
        return _small_poisson(stream, mean)
    count = float(floor(mean + sqrt(mean) * stream.normal()))
    if count >= floor(mean - 1.1484):
        return count
    if count >= 0:
        u, gap = stream.uniform(), mean - count
        if 6 * mean * mean * u >= gap * gap * gap:
            return count
        exact, rough = _poisson_chances(count, mean)
        if rough * (1 - u) <= exact:
            return count
    while True:
        e = standard_exponential(stream)
        u = 2 * stream.uniform() - 1
        t = 1.8 + copysign(e, u)
        if t > -0.6744:
            count = float(floor(mean + sqrt(mean) * t))
            exact, rough = _poisson_chances(count, mean)
            if 0.1069 / mean * abs(u) <= (exact - rough) * exp(e):
                return count


def geometric(stream: RandomStream, prob: float) -> float:
    if not 0 < prob <= 1:
        return nan
    return poisson(stream, standard_exponential(stream) * ((1 - prob) / prob))


def negative_binomial(stream: RandomStream, size: float, prob: float) -> float:
    if not (size > 0 and 0 < prob <= 1):
        return nan
    return poisson(stream, gamma(stream, min(size, 8e307), (1 - prob) / prob))


def negative_binomial_by_mean(stream: RandomStream, size: float, mean: float) -> float:
    if not (size > 0 and 0 <= mean < inf):
        return nan
    size = min(size, 8e307)
    return poisson(stream, gamma(stream, size, mean / size))


def noncentral_chi_squared(stream: RandomStream, df: float, ncp: float) -> float:
    if not (df >= 0 and 0 <= ncp < inf):
        return nan
    return gamma(stream, poisson(stream, ncp / 2), 2.0) + gamma(stream, df / 2, 2.0)


def _small_binomial(stream: RandomStream, size: float, p: float) -> float:
    odds = p / (1 - p)
    while True:
        u, chance = stream.uniform(), 1 - p if size == 1 else (1 - p) ** size
        for count in range(BINOMIAL_TERMS):
            if u < chance:
                return count
            u -= chance
            chance *= odds * (size + 1) / (count + 1) - odds


def _stirling_term(n: float) -> float:
    square = n * n
    return (13860 - (462 - (132 - (99 - 140 / square) / square) / square) / square) / n / 166320


def _is_under_binomial(v: float, count: float, mode: float, size: float, p: float) -> bool:
    """Whether v is at most the chance of a count over that of the mode."""
    q, distance = 1 - p, abs(count - mode)
    variance = size * p * q
    if distance <= 20 or distance >= variance / 2 - 1:
        ratio, odds = 1.0, p / q
        for step in range(int(min(count, mode)) + 1, int(max(count, mode)) + 1):
            ratio *= odds * ((size + 1) / step - 1)
        return v <= ratio if count >= mode else v * ratio <= 1
    margin = distance / variance * ((distance * (distance / 3 + 0.625) + 1 / 6) / variance + 0.5)
    excess = log(v) + distance * distance / (2 * variance)
    if abs(excess) > margin:
        return excess < 0
    x, f, z, w = count + 1, mode + 1, size + 1 - mode, size - count + 1
    bound = (mode + 0.5) * log(f / x) + (size - mode + 0.5) * log(z / w)
    bound += (count - mode) * log(w * p / (x * q))
    errors = _stirling_term(f) + _stirling_term(z) + _stirling_term(x) + _stirling_term(w)
    return log(v) <= bound + errors


def binomial_hat(
    size: float, prob: float
) -> tuple[float, float, float, float, float, float, float]:
    """The parameters of `large_binomial` that follow from the first two."""
    p = min(prob, 1 - prob)
    q, peak = 1 - p, size * p + p
    mode = float(floor(peak))
    triangle = floor(2.195 * sqrt(size * p * q) - 4.6 * q) + 0.5
    middle = mode + 0.5
    left, right = middle - triangle, middle + triangle
    height = 0.134 + 20.5 / (15.3 + mode)
    left_rate, right_rate = (peak - left) / (peak - left * p), (right - peak) / (right * q)
    left_rate *= 1 + 0.5 * left_rate
    right_rate *= 1 + 0.5 * right_rate
    left_tail = triangle * (1 + height + height) + height / left_rate
    return mode, triangle, height, left_rate, right_rate, left_tail, left_tail + height / right_rate


def large_binomial(
    stream: RandomStream, size: float, prob: float, mode: float, triangle: float, height: float,
    left_rate: float, right_rate: float, left_tail: float, area: float,
) -> float:  # fmt: skip
    """Algorithm BTPE of Kachitvichyanukul and Schmeiser (1988): a triangle, strips and tails."""
    p, middle, strips = min(prob, 1 - prob), mode + 0.5, triangle * (1 + height + height)
    left, right = middle - triangle, middle + triangle
    while True:
        u, v = stream.uniform() * area, stream.uniform()
        if u <= triangle:
            count = float(floor(middle - triangle * v + u))
            break
        if u <= strips:
            x = left + (u - triangle) / height
            v = v * height + 1 - abs(middle - x) / triangle
        elif u > left_tail:
            x, v = right - log(v) / right_rate, v * (u - left_tail) * right_rate
        else:
            x, v = left + log(v) / left_rate, v * (u - strips) * left_rate
        count = float(int(x))
        if 0 < v <= 1 and 0 <= count <= size and _is_under_binomial(v, count, mode, size, p):
            break
    return size - count if prob > 0.5 else count


def binomial(stream: RandomStream, size: float, prob: float) -> float:
    if not (0 <= size < LARGEST_INTEGER and size == floor(size) and 0 <= prob <= 1):
        return nan
    if size == 0 or prob == 0 or prob == 1:
        return size * prob
    if size * min(prob, 1 - prob) >= LARGE_BINOMIAL:
        return large_binomial(stream, size, prob, *binomial_hat(size, prob))
    count = _small_binomial(stream, size, min(prob, 1 - prob))
    return size - count if prob > 0.5 else count


def binomial_of_any_size(stream: RandomStream, size: float, prob: float) -> float:
    """Apart from `binomial`, as the quantile function takes three times as long to compile."""
    if not (LARGEST_INTEGER <= size < inf and size == floor(size) and 0 <= prob <= 1):
        return binomial(stream, size, prob)
    return qbinom(stream.uniform(), size, prob, False, False) if 0 < prob < 1 else size * prob


def _small_urn(stream: RandomStream, white: float, black: float, drawn: float) -> float:
    least = max(0.0, drawn - black)
    first = exp(log_urn_chance(least, white, black, drawn))
    while True:
        u, count, chance = stream.uniform(), least, first
        while chance > 0:
            if u <= chance:
                return count
            u -= chance
            chance *= (white - count) * (drawn - count) / (count + 1) / (black - drawn + count + 1)
            count += 1


def _log_orderings(a: float, b: float, c: float, d: float) -> float:
    first = log_factorial(max(floor(a), 0.0)) + log_factorial(max(floor(b), 0.0))
    return first + log_factorial(max(floor(c), 0.0)) + log_factorial(max(floor(d), 0.0))


def _urn_orderings(x: float, white: float, black: float, drawn: float) -> float:
    return _log_orderings(x, white - x, drawn - x, black - drawn + x)


def _large_urn(
    stream: RandomStream, white: float, black: float, drawn: float, mode: float
) -> float:
    """Algorithm H2PE of Kachitvichyanukul and Schmeiser (1985): a rectangle and two tails."""
    total, spare = white + black, black - drawn
    sd = sqrt((total - drawn) * drawn * white * black / (total - 1) / total / total)
    half = floor(1.5 * sd) + 0.5
    left, right = mode - half + 0.5, mode + half + 0.5
    peak = _urn_orderings(mode, white, black, drawn)
    left_rate = -log(left * (spare + left) / (white - left + 1) / (drawn - left + 1))
    right_rate = -log((white - right + 1) * (drawn - right + 1) / right / (spare + right))
    left_tail = 2 * half + exp(peak - _urn_orderings(left, white, black, drawn)) / left_rate
    area = left_tail + exp(peak - _urn_orderings(right - 1, white, black, drawn)) / right_rate
    while True:
        u, v = stream.uniform() * area, stream.uniform()
        if u < 2 * half:
            x = left + u
        elif u <= left_tail:
            x, v = left + log(v) / left_rate, v * (u - 2 * half) * left_rate
        else:
            x, v = right - log(v) / right_rate, v * (u - left_tail) * right_rate
        count = float(int(x))
        is_possible = max(0.0, -spare) <= count <= min(white, drawn)
        if is_possible and v <= exp(peak - _urn_orderings(count, white, black, drawn)):
            return count


def hypergeometric(stream: RandomStream, white: float, black: float, drawn: float) -> float:
    white, black, drawn = nearest(white), nearest(black), nearest(drawn)
    total = white + black
    if not (white >= 0 and black >= 0 and 0 <= drawn <= total < inf):
        return nan
    if max(white, black, drawn) >= LARGEST_INTEGER:
        if drawn == 1:
            return binomial(stream, 1.0, white / total)
        return qhyper(stream.uniform(), white, black, drawn, False, False)
    # Count the rarer colour in the smaller part of the urn.
    rare, common, taken = min(white, black), max(white, black), min(drawn, total - drawn)
    mode, count = float(floor((taken + 1) * (rare + 1) / (total + 2))), 0.0
    if mode >= 10:
        count = _large_urn(stream, rare, common, taken, mode)
    elif min(rare, taken) > 0:
        count = _small_urn(stream, rare, common, taken)
    if 2 * drawn >= total:
        count = rare - count
    return drawn - count if white > black else count


def signed_rank(stream: RandomStream, n: float) -> float:
    if not 0 <= nearest(n) < inf:
        return nan
    total = 0.0
    for rank in range(1, int(nearest(n)) + 1):
        total += rank * floor(stream.uniform() + 0.5)
    return total
