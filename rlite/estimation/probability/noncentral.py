"""The non-central chi-squared, beta, F and t distributions.

Each is a mixture of positive terms with one peak, summed on the log scale outward from that peak,
so either tail keeps its digits however small it is.
"""

from __future__ import annotations

from math import exp, floor, inf, log, nan, sqrt

from rlite.estimation.probability.beta import dbeta, df, dt, f_shares, pbeta, pf, pt, qbeta, qf, qt
from rlite.estimation.probability.gamma import dchisq, pchisq, qchisq
from rlite.estimation.probability.inversion import Kernel, Parameters, positive_quantile
from rlite.estimation.probability.normal import dnorm, pnorm, qnorm
from rlite.estimation.probability.special import incomplete_beta, log_poisson_term
from rlite.estimation.probability.tails import (
    LOG_2,
    certain,
    end_quantile,
    from_log,
    is_interior,
    log_complement,
    log_tail,
    zero,
)

_NEGLIGIBLE = -40.0  # the log of a term, relative to the largest
_NORMAL_DF = 1e15
_FAR_NCP = 80


def _peak(term: Kernel, parameters: Parameters, at: float, step: float, least: float) -> float:
    """Climb to the largest term on a grid, by strides that double until they overshoot."""
    best, stride = term(at, *parameters), step
    while stride >= step:
        ahead, behind = term(at + stride, *parameters), -inf
        if not ahead > best and at - stride >= least:
            behind = term(at - stride, *parameters)
        if ahead > best or behind > best:
            at, best = (at + stride, ahead) if ahead > best else (at - stride, behind)
            stride *= 2
        else:
            stride /= 2
    return at


def _log_sum(term: Kernel, parameters: Parameters, peak: float, step: float, least: float) -> float:
    """The log of `step` times the sum of the terms on a grid through their peak."""
    largest, total = term(peak, *parameters), 1.0
    if not abs(largest) < 1e13:  # the other terms would be lost in rounding
        return largest
    for direction in range(-1, 2, 2):
        count, size = 1, 0.0
        while size > _NEGLIGIBLE and peak + direction * count * step >= least:
            size = term(peak + direction * count * step, *parameters) - largest
            total += exp(size)
            count += 1
    return largest + log(total * step)


def _poisson_mixture(term: Kernel, parameters: Parameters, ncp: float) -> float:
    peak = _peak(term, parameters, float(floor(ncp / 2)), max(1.0, floor(sqrt(ncp) / 64)), 0.0)
    # The terms of a broad peak change so smoothly that a sample of them gives the same sum.
    return _log_sum(term, parameters, peak, max(1.0, floor(sqrt(peak) / 8)), 0.0)


def _chisq_density_term(j: float, x: float, df: float, ncp: float) -> float:
    return log_poisson_term(j, ncp / 2) + dchisq(x, df + 2 * j, True)


def _chisq_tail_term(j: float, q: float, df: float, ncp: float, lower: bool) -> float:
    return log_poisson_term(j, ncp / 2) + pchisq(q, df + 2 * j, lower, True)


def dnchisq(x: float, df: float, ncp: float, logged: bool = False) -> float:
    if not (0 <= df < inf and 0 <= ncp < inf):
        return nan
    if ncp == 0 or x <= 0 or x == inf:
        return from_log(_chisq_density_term(0.0, x, df, ncp), logged)
    return from_log(_poisson_mixture(_chisq_density_term, (x, df, ncp), ncp), logged)


def _chisq_tail(q: float, df: float, ncp: float, lower: bool) -> float:
    return _poisson_mixture(_chisq_tail_term, (q, df, ncp, lower), ncp)


def _either_tail(log_tail_of: Kernel, parameters: Parameters, lower: bool, logged: bool) -> float:
    """A tail near one is taken from the other, so that its logarithm has digits too."""
    chance = log_tail_of(*parameters, lower)
    if logged and chance > -0.01:
        return log_complement(log_tail_of(*parameters, not lower))
    return from_log(min(chance, 0.0), logged)


def pnchisq(q: float, df: float, ncp: float, lower: bool = True, logged: bool = False) -> float:
    if not (0 <= df < inf and 0 <= ncp < inf):
        return nan
    if q == 0 and df == 0:
        return from_log(log_tail(-ncp / 2, lower, True), logged)
    if ncp == 0 or q <= 0 or q == inf:
        return pchisq(q, df, lower, logged)
    return _either_tail(_chisq_tail, (q, df, ncp), lower, logged)


def qnchisq(p: float, df: float, ncp: float, lower: bool = True, logged: bool = False) -> float:
    if not (0 <= df < inf and 0 <= ncp < inf):
        return nan
    if ncp == 0 or not is_interior(p, logged):
        return qchisq(p, df, lower, logged)
    scale = (df + 2 * ncp) / (df + ncp)  # Patnaik's approximation
    guess = scale * qchisq(p, (df + ncp) / scale, lower, logged)
    return positive_quantile(pnchisq, dnchisq, (df, ncp), p, lower, logged, guess, inf)


def _beta_density_term(j: float, x: float, a: float, b: float, ncp: float) -> float:
    return log_poisson_term(j, ncp / 2) + dbeta(x, a + j, b, True)


def _beta_tail_term(
    j: float, x: float, y: float, a: float, b: float, ncp: float, lower: bool
) -> float:
    return log_poisson_term(j, ncp / 2) + incomplete_beta(x, y, a + j, b, lower, True)


def _beta_tail(x: float, y: float, a: float, b: float, ncp: float, lower: bool) -> float:
    return _poisson_mixture(_beta_tail_term, (x, y, a, b, ncp, lower), ncp)


def _are_shapes(a: float, b: float, ncp: float) -> bool:
    return 0 < a < inf and 0 < b < inf and 0 <= ncp < inf


def dnbeta(x: float, a: float, b: float, ncp: float, logged: bool = False) -> float:
    if not _are_shapes(a, b, ncp):
        return nan
    if x <= 0:
        return from_log(_beta_density_term(0.0, x, a, b, ncp), logged)
    return from_log(_poisson_mixture(_beta_density_term, (x, a, b, ncp), ncp), logged)


def pnbeta(
    q: float, a: float, b: float, ncp: float, lower: bool = True, logged: bool = False
) -> float:
    if not _are_shapes(a, b, ncp):
        return nan
    if ncp == 0 or q <= 0 or q >= 1:
        return pbeta(q, a, b, lower, logged)
    return _either_tail(_beta_tail, (q, 1 - q, a, b, ncp), lower, logged)


def qnbeta(
    p: float, a: float, b: float, ncp: float, lower: bool = True, logged: bool = False
) -> float:
    if not _are_shapes(a, b, ncp):
        return nan
    guess = qbeta(p, a + ncp / 2, b, lower, logged)
    if ncp == 0 or not is_interior(p, logged):
        return guess
    return positive_quantile(pnbeta, dnbeta, (a, b, ncp), p, lower, logged, guess, 1.0)


def _f_density_term(j: float, x: float, df1: float, df2: float, ncp: float) -> float:
    shrink = df1 / (df1 + 2 * j)
    return log_poisson_term(j, ncp / 2) + df(x * shrink, df1 + 2 * j, df2, True) + log(shrink)


def _are_freedoms(df1: float, df2: float, ncp: float) -> bool:
    return df1 > 0 and df2 > 0 and 0 <= ncp < inf and min(df1, df2) < inf


def dnf(x: float, df1: float, df2: float, ncp: float, logged: bool = False) -> float:
    if not _are_freedoms(df1, df2, ncp):
        return nan
    if df1 == inf:
        return df(x, df1, df2, logged)
    if x <= 0:
        return from_log(_f_density_term(0.0, x, df1, df2, ncp), logged)
    return from_log(_poisson_mixture(_f_density_term, (x, df1, df2, ncp), ncp), logged)


def pnf(
    q: float, df1: float, df2: float, ncp: float, lower: bool = True, logged: bool = False
) -> float:
    if not _are_freedoms(df1, df2, ncp):
        return nan
    if ncp == 0 or df1 == inf or q <= 0 or q == inf:
        return pf(q, df1, df2, lower, logged)
    if df2 == inf:
        return pnchisq(q * df1, df1, ncp, lower, logged)
    return _either_tail(_beta_tail, (*f_shares(q, df1, df2), df1 / 2, df2 / 2, ncp), lower, logged)


def qnf(
    p: float, df1: float, df2: float, ncp: float, lower: bool = True, logged: bool = False
) -> float:
    if not _are_freedoms(df1, df2, ncp):
        return nan
    guess = qf(p, df1, df2, lower, logged) * (1 + ncp / df1)
    if ncp == 0 or df1 == inf or not is_interior(p, logged):
        return guess
    return positive_quantile(pnf, dnf, (df1, df2, ncp), p, lower, logged, guess, inf)


def _log_scale_density(u: float, df: float) -> float:
    """The log density of u, the logarithm of t's denominator."""
    if u < -300:
        return log_poisson_term(df / 2, 1.0) + 1 + df / 2 * (log(df) - LOG_2 + 2 * u) + log(df)
    return log_poisson_term(df / 2, df / 2 * exp(2 * min(u, 350.0))) + log(df)


def _t_density_term(u: float, x: float, df: float, ncp: float) -> float:
    return _log_scale_density(u, df) + u + dnorm(x * exp(min(u, 700.0)), ncp, 1.0, True)


def _t_tail_term(u: float, q: float, df: float, ncp: float, lower: bool) -> float:
    return _log_scale_density(u, df) + pnorm(q * exp(min(u, 700.0)), ncp, 1.0, lower, True)


def _scale_mixture(term: Kernel, parameters: Parameters, x: float, df: float, ncp: float) -> float:
    """The trapezoidal rule, whose error is negligible at a step well inside the peak's width."""
    step = 0.4 / sqrt(2 * df + min(ncp * ncp, 1e10) + 10)
    start = 0.0 if abs(x) < 1e100 else -log(abs(x))
    return _log_sum(term, parameters, _peak(term, parameters, start, step, -inf), step, -inf)


def _t_tail(q: float, df: float, ncp: float, lower: bool) -> float:
    return _scale_mixture(_t_tail_term, (q, df, ncp, lower), q, df, ncp)


def dnt(x: float, df: float, ncp: float, logged: bool = False) -> float:
    if df <= 0 or ncp == 0:
        return dt(x, df, logged)
    if abs(x) == inf or abs(ncp) == inf:
        return zero(logged)
    if df > _NORMAL_DF:
        return dnorm(x, ncp, 1.0, logged)
    return from_log(_scale_mixture(_t_density_term, (x, df, ncp), x, df, ncp), logged)


def pnt(q: float, df: float, ncp: float, lower: bool = True, logged: bool = False) -> float:
    if df <= 0 or ncp == 0:
        return pt(q, df, lower, logged)
    if abs(q) == inf or abs(ncp) == inf:
        return certain(q > 0 if abs(q) == inf else ncp < 0, lower, logged)
    if df > _NORMAL_DF or q == 0:
        return pnorm(q, ncp, 1.0, lower, logged)
    if abs(ncp) > _FAR_NCP and not logged and pchisq(df * (ncp / q) ** 2 / 4, df, False) == 0:
        return certain(ncp < 0, lower, logged)  # neither part of t can get halfway to q
    return _either_tail(_t_tail, (q, df, ncp), lower, logged)


def qnt(p: float, df: float, ncp: float, lower: bool = True, logged: bool = False) -> float:
    if df <= 0 or ncp == 0:
        return qt(p, df, lower, logged)
    if not is_interior(p, logged):
        return end_quantile(p, -inf, inf, lower, logged)
    guess = qnorm(p, ncp, 1.0, lower, logged)  # which has the sign of the answer
    if df > _NORMAL_DF or guess == 0 or abs(ncp) == inf:
        return guess
    sign = 1.0 if guess > 0 else -1.0
    side = lower == (guess > 0)
    return sign * positive_quantile(pnt, dnt, (df, sign * ncp), p, side, logged, abs(guess), inf)
