"""The beta distribution and those made from it: F and Student's t."""

from __future__ import annotations

from math import exp, inf, log, log1p, nan, sqrt

from rlite.estimation.probability.gamma import dgamma, pchisq, qchisq
from rlite.estimation.probability.inversion import positive_quantile
from rlite.estimation.probability.normal import dnorm, pnorm, qnorm
from rlite.estimation.probability.special import (
    binomial_part,
    binomial_term_with,
    incomplete_beta,
    log_beta,
    log_binomial_term,
    stirling_error,
)
from rlite.estimation.probability.tails import (
    LOG_2,
    LOG_ROOT_2PI,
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

_NORMAL_DF = 1e30  # beyond this, t is normal to the last digit wherever its tails are numbers


def _is_degenerate(a: float, b: float) -> bool:
    return a == 0 or b == 0 or a == inf or b == inf


def _limit_point(a: float, b: float) -> float:
    """Where a degenerate beta has its mass, unless both shapes are zero."""
    return 0.5 if a == b else 0.0 if a < b else 1.0


def _log_beta_kernel(x: float, y: float, a: float, b: float) -> float:
    """log(x^a y^b / B(a, b))."""
    return log_binomial_term(a, b, x, y) + log(a * (b / (a + b)))


def beta_part(a: float, b: float, logged: bool) -> float:
    if not (0 < a < inf and 0 < b < inf):
        return 0.0
    return binomial_part(a - 1, b - 1) if a >= 1 and b >= 1 else -log_beta(a, b)


def dbeta(x: float, a: float, b: float, logged: bool = False) -> float:
    return beta_density(x, a, b, logged, beta_part(a, b, logged))


def beta_density(x: float, a: float, b: float, logged: bool, part: float) -> float:
    if a < 0 or b < 0:
        return nan
    if x < 0 or x > 1:
        return zero(logged)
    if _is_degenerate(a, b):
        has_mass = x * (1 - x) == 0 if a + b == 0 else x == _limit_point(a, b)
        return inf if has_mass else zero(logged)
    if x == 0 or x == 1:
        near, far = (a, b) if x == 0 else (b, a)
        return inf if near < 1 else scaled(far if near == 1 else 0.0, logged)
    if a >= 1 and b >= 1:
        term = binomial_term_with(part, a - 1, b - 1, x, 1 - x)
        return term + log(a + b - 1) if logged else exp(term) * (a + b - 1)
    return from_log((a - 1) * log(x) + (b - 1) * log1p(-x) + part, logged)


def pbeta(q: float, a: float, b: float, lower: bool = True, logged: bool = False) -> float:
    if a < 0 or b < 0:
        return nan
    if 0 <= q < 1 and _is_degenerate(a, b):
        if a + b == 0:
            return scaled(0.5, logged)
        return certain(q >= _limit_point(a, b), lower, logged)
    return incomplete_beta(q, 1 - q, a, b, lower, logged)


def _odds_guess(p: float, a: float, b: float, lower: bool, logged: bool) -> float:
    """A rough quantile of x / (1 - x), whose logarithm is nearly normal."""
    spread = sqrt(1 / a + 1 / b)
    return a / b * exp(min(max(qnorm(p, 0.0, spread, lower, logged), -300.0), 300.0))


def qbeta(p: float, a: float, b: float, lower: bool = True, logged: bool = False) -> float:
    if a < 0 or b < 0:
        return nan
    if not is_interior(p, logged):
        return end_quantile(p, 0.0, 1.0, lower, logged)
    if a + b == 0:
        below = plain_tail(p, lower, logged)
        return 0.5 if below == 0.5 else 0.0 if below < 0.5 else 1.0
    if _is_degenerate(a, b):
        return _limit_point(a, b)
    # Solve for whichever of x and 1 - x is the smaller, as only that one has all its digits.
    middle = pbeta(0.5, a, b, lower, logged)
    if middle == p:
        return 0.5
    is_mirrored = (middle < p) == lower
    if is_mirrored:
        a, b, lower = b, a, not lower
    odds = _odds_guess(p, a, b, lower, logged)
    x = positive_quantile(pbeta, dbeta, (a, b), p, lower, logged, odds / (1 + odds), 0.75)
    return 1 - x if is_mirrored else x


def f_shares(x: float, df1: float, df2: float) -> tuple[float, float]:
    """The beta variable that an F statistic stands for, and one minus it."""
    odds = df1 / df2 * x
    return (1.0, df2 / df1 / x) if odds == inf else (odds / (1 + odds), 1 / (1 + odds))


def df(x: float, df1: float, df2: float, logged: bool = False) -> float:
    if df1 <= 0 or df2 <= 0:
        return nan
    if x <= 0 or x == inf:
        return scaled(0.0 if x != 0 or df1 > 2 else 1.0 if df1 == 2 else inf, logged)
    if df2 == inf:
        if df1 == inf:
            return inf if x == 1 else zero(logged)
        return dgamma(x, df1 / 2, 2 / df1, logged)
    if df1 == inf:
        return from_log(dgamma(1 / x, df2 / 2, 2 / df2, True) - 2 * log(x), logged)
    share, rest = f_shares(x, df1, df2)
    return from_log(_log_beta_kernel(share, rest, df1 / 2, df2 / 2) - log(x), logged)


def pf(q: float, df1: float, df2: float, lower: bool = True, logged: bool = False) -> float:
    if df1 <= 0 or df2 <= 0:
        return nan
    if q <= 0 or q == inf:
        return certain(q > 0, lower, logged)
    if df1 == inf and df2 == inf:
        return scaled(0.5, logged) if q == 1 else certain(q > 1, lower, logged)
    if df2 == inf:
        return pchisq(q * df1, df1, lower, logged)
    if df1 == inf:
        return pchisq(df2 / q, df2, not lower, logged)
    share, rest = f_shares(q, df1, df2)
    return incomplete_beta(share, rest, df1 / 2, df2 / 2, lower, logged)


def qf(p: float, df1: float, df2: float, lower: bool = True, logged: bool = False) -> float:
    if df1 <= 0 or df2 <= 0:
        return nan
    if not is_interior(p, logged):
        return end_quantile(p, 0.0, inf, lower, logged)
    if df2 == inf:
        return 1.0 if df1 == inf else qchisq(p, df1, lower, logged) / df1
    if df1 == inf:
        return df2 / qchisq(p, df2, not lower, logged)
    guess = _odds_guess(p, df1 / 2, df2 / 2, lower, logged) * df2 / df1
    return positive_quantile(pf, df, (df1, df2), p, lower, logged, guess, inf)


def _log_t_base(x: float, df: float) -> float:
    """log(1 + x^2 / df), even where the square would overflow."""
    return 2 * log(abs(x)) - log(df) if abs(x) > 1e100 else log1p(x / df * x)


def t_peak(df: float, logged: bool) -> float:
    """The log density at zero."""
    if not 0 < df <= _NORMAL_DF:
        return -LOG_ROOT_2PI
    half = df / 2
    return (
        half * log1p(1 / df)
        - 0.5
        + stirling_error(half + 0.5)
        - stirling_error(half)
        - LOG_ROOT_2PI
    )


def dt(x: float, df: float, logged: bool = False) -> float:
    return t_density(x, df, logged, t_peak(df, logged))


def t_density(x: float, df: float, logged: bool, peak: float) -> float:
    if df <= 0:
        return nan
    if df > _NORMAL_DF:
        return dnorm(x, 0.0, 1.0, logged)
    return from_log(peak - (df / 2 + 0.5) * _log_t_base(x, df), logged)


def _folded_t(q: float, df: float, lower: bool, logged: bool) -> float:
    """The distribution function of the absolute value of t."""
    if q > 1e100:
        outside = -df / 2 * _log_t_base(q, df) - log_beta(df / 2, 0.5) - log(df / 2)
        return tail_from_log(outside, not lower, logged)
    share, rest = f_shares(q * q, 1.0, df)
    return incomplete_beta(share, rest, 0.5, df / 2, lower, logged)


def _folded_t_density(x: float, df: float, logged: bool) -> float:
    return from_log(dt(x, df, True) + LOG_2, logged)


def pt(q: float, df: float, lower: bool = True, logged: bool = False) -> float:
    if df <= 0:
        return nan
    if df > _NORMAL_DF:
        return pnorm(q, 0.0, 1.0, lower, logged)
    is_small_tail = (q < 0) == lower
    if logged and is_small_tail:
        return _folded_t(abs(q), df, False, True) - LOG_2
    small = _folded_t(abs(q), df, False, False) / 2
    return tail(small, is_small_tail, logged) if is_small_tail or logged else 0.5 - small + 0.5


def qt(p: float, df: float, lower: bool = True, logged: bool = False) -> float:
    if not is_interior(p, logged):
        return end_quantile(p, -inf, inf, lower, logged)
    if df <= 0:
        return nan
    z = qnorm(p, 0.0, 1.0, lower, logged)
    if df > _NORMAL_DF or z == 0:
        return z
    is_given = (z < 0) == lower
    outside = log_tail(p, is_given, True) + LOG_2 if logged else 2 * (p if is_given else 1 - p)
    square = z * z  # the guess is Fisher's expansion in 1 / df
    guess = abs(z) * (1 + ((square + 1) / 4 + ((5 * square + 16) * square + 3) / 96 / df) / df)
    size = positive_quantile(
        _folded_t, _folded_t_density, (df,), outside, False, logged, guess, inf
    )
    return size if z > 0 else -size
