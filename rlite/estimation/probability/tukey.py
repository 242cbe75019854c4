"""The studentized range, by the method of Copenhaver and Holland (1988): about eight digits."""

from __future__ import annotations

from math import erfc, exp, inf, log, nan, sqrt

from rlite.estimation.probability.normal import PEAK, polynomial
from rlite.estimation.probability.special import log_gamma
from rlite.estimation.probability.tails import (
    LOG_2,
    certain,
    end_quantile,
    is_interior,
    plain_tail,
    tail,
)


def _mirrored(half: tuple[float, ...], sign: float) -> tuple[float, ...]:
    return (*(sign * each for each in reversed(half)), *half)


# Gauss-Legendre rules of 12 and of 16 points.
_INNER_NODES = _mirrored((
    0.1252334085114689, 0.3678314989981802, 0.5873179542866175, 0.7699026741943047,
    0.9041172563704749, 0.9815606342467192,
), -1)  # fmt: skip
_INNER_WEIGHTS = _mirrored((
    0.24914704581340278, 0.2334925365383548, 0.20316742672306592, 0.16007832854334622,
    0.10693932599531843, 0.04717533638651183,
), 1)  # fmt: skip
_OUTER_NODES = _mirrored((
    0.09501250983763744, 0.2816035507792589, 0.45801677765722737, 0.6178762444026438,
    0.755404408355003, 0.8656312023878318, 0.9445750230732326, 0.9894009349916499,
), -1)  # fmt: skip
_OUTER_WEIGHTS = _mirrored((
    0.1894506104550685, 0.18260341504492358, 0.16915651939500254, 0.14959598881657674,
    0.12462897125553388, 0.09515851168249279, 0.062253523938647894, 0.027152459411754096,
), 1)  # fmt: skip
_NORMAL_LIMIT = 8.0
_KNOWN_SCALE_DF = 25000
_SMALLEST_LOG = -30.0  # terms below this are left out
_QUANTILE_TOLERANCE = 1e-4
# The starting value's rational approximation to a normal quantile, after Odeh and Evans (1974).
_START_TOP = (-0.453642210148e-4, -0.204231210125, -0.342242088547, -1.0, 0.322232421088)
_START_BOTTOM = (0.38560700634e-2, 0.103537752850, 0.531103462366, 0.588581570495, 0.0993484626060)


def _normal_between(low: float, high: float) -> float:
    return 0.5 * (erfc(low / sqrt(2)) - erfc(high / sqrt(2)))


def _range_below(width: float, means: float, ranges: float) -> float:
    """The chance that the ranges of standard normal samples are all below a width."""
    half = width / 2
    if half >= _NORMAL_LIMIT:
        return 1.0
    chance = _normal_between(-half, half) ** means
    panels = 2 if width > 3 else 3
    radius = (_NORMAL_LIMIT - half) / panels / 2
    smallest = exp(_SMALLEST_LOG / (means - 1))
    for panel in range(panels):
        for node in range(len(_INNER_NODES)):
            top = half + radius * (2 * panel + 1 + _INNER_NODES[node])
            inside = _normal_between(top - width, top)
            if -top * top / 2 >= _SMALLEST_LOG and inside >= smallest:
                weight = 2 * radius * means * PEAK * _INNER_WEIGHTS[node]
                chance += weight * exp(-top * top / 2) * inside ** (means - 1)
    return 0.0 if chance <= exp(_SMALLEST_LOG / ranges) else min(chance**ranges, 1.0)


def _studentized_below(q: float, means: float, df: float, ranges: float) -> float:
    if df > _KNOWN_SCALE_DF:
        return _range_below(q, means, ranges)
    radius = 1.0 if df <= 100 else 0.5 if df <= 800 else 0.25 if df <= 5000 else 0.125
    log_constant = df / 2 * log(df) - df * LOG_2 - log_gamma(df / 2) + log(radius)
    chance = 0.0
    for panel in range(1, 51):
        part = 0.0
        for node in range(len(_OUTER_NODES)):
            u = radius * (2 * panel - 1 + _OUTER_NODES[node])  # twice chi-squared over df
            log_density = log_constant + (df / 2 - 1) * log(u) - u * df / 4
            if log_density >= _SMALLEST_LOG:
                below = _range_below(q * sqrt(u / 2), means, ranges)
                part += below * _OUTER_WEIGHTS[node] * exp(log_density)
        chance += part
        if panel * radius >= 1 and part <= 1e-12:
            break
    return min(chance, 1.0)


def ptukey(
    q: float, means: float, df: float, ranges: float = 1.0, lower: bool = True, logged: bool = False
) -> float:
    if q > 0 and (df < 2 or ranges < 1 or means < 2):
        return nan
    if q <= 0 or q == inf:
        return certain(q > 0, lower, logged)
    return tail(_studentized_below(q, means, df, ranges), lower, logged)


def _starting_value(p: float, means: float, df: float) -> float:
    root = sqrt(-2 * log(max(0.5 - 0.5 * p, 1e-300)))
    t = root + polynomial(_START_TOP, root) / polynomial(_START_BOTTOM, root)
    correction = 0.0
    if df < 120:
        t += (t + t * t * t) / df / 4
        correction = (1.208 * t - 1.214) / df
    return t * ((0.8832 - 0.2368 * t + correction) * log(means - 1) + 1.4142)


def qtukey(
    p: float, means: float, df: float, ranges: float = 1.0, lower: bool = True, logged: bool = False
) -> float:
    """By the secant method; its tolerance shows in the digits of Tukey's intervals."""
    if df < 2 or ranges < 1 or means < 2:
        return nan
    if not is_interior(p, logged):
        return end_quantile(p, 0.0, inf, lower, logged)
    p = plain_tail(p, lower, logged)
    old = _starting_value(p, means, df)
    old_excess = ptukey(old, means, df, ranges) - p
    new = old - 1 if old_excess > 0 and old > 1 else old + 1
    for _ in range(50):
        excess = ptukey(new, means, df, ranges) - p
        if excess == old_excess:
            break
        old, new = new, max(new - excess * (new - old) / (excess - old_excess), 0.0)
        old_excess = excess
        if abs(new - old) < _QUANTILE_TOLERANCE:
            return new
    return nan
