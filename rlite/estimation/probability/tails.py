"""Moving between the two tails of a distribution, and between probabilities and their logs."""

from __future__ import annotations

from math import exp, expm1, inf, log, log1p, nan

from rlite.estimation.arrays import EPSILON as EPSILON

TINY = 2.2250738585072014e-308
HUGE = 1.7976931348623157e308
LOG_2 = 0.6931471805599453
LOG_2PI = 1.8378770664093456
LOG_ROOT_2PI = 0.9189385332046728


def safe_log(x: float) -> float:
    return log(x) if x > 0 else -inf


def zero(logged: bool) -> float:
    return -inf if logged else 0.0


def scaled(p: float, logged: bool) -> float:
    """A probability or density, on the scale asked for."""
    return safe_log(p) if logged else p


def from_log(log_p: float, logged: bool) -> float:
    return log_p if logged else exp(log_p)


def certain(is_above: bool, lower: bool, logged: bool) -> float:
    """The tail probability at a point that is above, or else below, the whole distribution."""
    return scaled(1.0 if is_above == lower else 0.0, logged)


def log_complement(log_p: float) -> float:
    """log(1 - p), after Mächler (2012)."""
    return safe_log(-expm1(log_p)) if log_p > -LOG_2 else log1p(-exp(log_p))


def tail(p: float, is_wanted: bool, logged: bool) -> float:
    """The tail asked for, from the probability of that tail or of the other."""
    if is_wanted:
        return scaled(p, logged)
    if logged:
        return log1p(-p) if p < 1 else -inf
    return 1 - p


def tail_from_log(log_p: float, is_wanted: bool, logged: bool) -> float:
    if is_wanted:
        return from_log(log_p, logged)
    return log_complement(log_p) if logged else 0.0 - expm1(log_p)


def plain_tail(p: float, is_wanted: bool, logged: bool) -> float:
    """The unlogged probability of a tail, from the argument of a quantile function."""
    return tail_from_log(p, is_wanted, False) if logged else tail(p, is_wanted, False)


def log_tail(p: float, is_wanted: bool, logged: bool) -> float:
    """The log probability of a tail, from the argument of a quantile function."""
    return tail_from_log(p, is_wanted, True) if logged else tail(p, is_wanted, True)


def is_interior(p: float, logged: bool) -> bool:
    return -inf < p < 0 if logged else 0 < p < 1


def end_quantile(p: float, least: float, most: float, lower: bool, logged: bool) -> float:
    """The quantile for a probability that is not strictly between zero and one."""
    if p == certain(False, lower, logged):
        return least
    return most if p == certain(True, lower, logged) else nan


def beta_tail(log_p: float, is_wanted: bool, logged: bool) -> float:
    """`tail_from_log`, with a complement taken in two halves: `1 - pf(...)` shows R's last bit."""
    if is_wanted or logged or log_p > -1:
        return tail_from_log(log_p, is_wanted, logged)
    return 0.5 - exp(log_p) + 0.5
