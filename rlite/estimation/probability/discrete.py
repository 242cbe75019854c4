"""The binomial, Poisson, negative binomial, geometric and hypergeometric distributions."""

from __future__ import annotations

from math import ceil, exp, floor, inf, log, log1p, nan, sqrt

from rlite.estimation.arrays import EPSILON
from rlite.estimation.probability.inversion import discrete_quantile
from rlite.estimation.probability.normal import qnorm
from rlite.estimation.probability.special import (
    incomplete_beta,
    incomplete_gamma,
    log_binomial_term,
    log_poisson_term,
)
from rlite.estimation.probability.tails import (
    certain,
    end_quantile,
    from_log,
    is_interior,
    log_tail,
    scaled,
    tail,
    tail_from_log,
    zero,
)

FUZZ = 1e-7  # a number this near a whole one counts as whole
_EXACT_TRIALS = 50  # up to here binomial coefficients are exact, and so are a fair coin's chances


def nearest(x: float) -> float:
    """The nearest whole number, with halves going to the even one."""
    if not abs(x) < 4e15:
        return x
    rounded = float(floor(x + 0.5))
    return rounded - rounded % 2 if rounded - x == 0.5 else rounded


def is_count(x: float) -> bool:
    return 0 <= x < inf and abs(x - floor(x + 0.5)) <= 1e-9 * max(1.0, x)


def _count_below(q: float) -> float:
    return float(floor(q + FUZZ))


def _skewed_guess(p: float, mean: float, variance: float, lower: bool, logged: bool) -> float:
    """A Cornish-Fisher quantile, for a family whose third cumulant follows from the first two."""
    z = qnorm(p, 0.0, 1.0, lower, logged)
    return mean + sqrt(variance) * z + (2 * variance / mean - 1) * (z * z - 1) / 6 + 0.5


def _fair_coin(first: float, last: float, size: float) -> float:
    """The chance of from `first` to `last` heads, without rounding error."""
    ways, total = 1.0, 0.0
    for heads in range(int(last) + 1):
        if heads >= first:
            total += ways
        ways = ways * (size - heads) / (heads + 1)
    return total * 0.5**size


def dbinom(x: float, size: float, prob: float, logged: bool = False) -> float:
    if not (0 <= prob <= 1 and (is_count(size) or size == inf)):
        return nan
    if not is_count(x) or x > size + 0.5 or size == inf:
        return zero(logged)
    x, size = float(floor(x + 0.5)), float(floor(size + 0.5))
    if size == 1:
        return tail(prob, x == 1, logged)
    if prob == 0.5 and size <= _EXACT_TRIALS:
        return scaled(_fair_coin(x, x, size), logged)
    return from_log(log_binomial_term(x, size - x, prob, 1 - prob), logged)


def pbinom(q: float, size: float, prob: float, lower: bool = True, logged: bool = False) -> float:
    if not (0 <= prob <= 1 and is_count(size)):
        return nan
    size = nearest(size)
    if q < 0 or q + FUZZ >= size:
        return certain(q >= 0, lower, logged)
    q = _count_below(q)
    if prob == 0.5 and size <= _EXACT_TRIALS:
        return tail(_fair_coin(0.0, q, size), lower, logged)
    return incomplete_beta(prob, 1 - prob, q + 1, size - q, not lower, logged)


def qbinom(p: float, size: float, prob: float, lower: bool = True, logged: bool = False) -> float:
    if not (0 <= prob <= 1 and 0 <= size < inf):
        return nan
    size = nearest(size)
    if not is_interior(p, logged):
        return end_quantile(p, 0.0, size, lower, logged)
    if prob == 0 or prob == 1 or size == 0:
        return size * prob
    guess = _skewed_guess(p, size * prob, size * prob * (1 - prob), lower, logged)
    return discrete_quantile(pbinom, (size, prob), p, lower, logged, guess, size)


def dpois(x: float, mean: float, logged: bool = False) -> float:
    if mean < 0:
        return nan
    return from_log(log_poisson_term(nearest(x), mean), logged) if is_count(x) else zero(logged)


def ppois(q: float, mean: float, lower: bool = True, logged: bool = False) -> float:
    if mean < 0:
        return nan
    if q < 0 or q == inf:
        return certain(q > 0, lower, logged)
    return incomplete_gamma(mean, _count_below(q) + 1, not lower, logged)


def qpois(p: float, mean: float, lower: bool = True, logged: bool = False) -> float:
    if not 0 <= mean < inf:
        return nan
    if not is_interior(p, logged):
        return end_quantile(p, 0.0, inf if mean else 0.0, lower, logged)
    if mean == 0:
        return 0.0
    guess = _skewed_guess(p, mean, mean, lower, logged)
    return discrete_quantile(ppois, (mean,), p, lower, logged, guess, inf)


def _negative_mass(x: float, size: float, p: float, q: float, logged: bool) -> float:
    if not is_count(x) or size == inf:
        return scaled(1.0 if x == 0 and q == 0 else 0.0, logged)
    x = nearest(x)
    if size == 0:
        return scaled(1.0 if x == 0 else 0.0, logged)
    term = log_binomial_term(size, x, p, q)
    return term - log1p(x / size) if logged else size / (size + x) * exp(term)


def _negative_tail(x: float, size: float, p: float, q: float, lower: bool, logged: bool) -> float:
    if x < 0 or x == inf or size == 0:
        return certain(x >= 0, lower, logged)
    return incomplete_beta(p, q, size, _count_below(x) + 1, lower, logged)


def _negative_quantile(
    chance: float, size: float, p: float, q: float, lower: bool, logged: bool
) -> float:
    if q == 0 or size == 0:
        return 0.0
    if not is_interior(chance, logged):
        return end_quantile(chance, 0.0, inf, lower, logged)
    guess = _skewed_guess(chance, size * q / p, size * q / p / p, lower, logged)
    return discrete_quantile(_negative_tail, (size, p, q), chance, lower, logged, guess, inf)


def dnbinom(x: float, size: float, prob: float, logged: bool = False) -> float:
    return _negative_mass(x, size, prob, 1 - prob, logged) if size >= 0 < prob <= 1 else nan


def pnbinom(q: float, size: float, prob: float, lower: bool = True, logged: bool = False) -> float:
    if not (0 <= size < inf and 0 < prob <= 1):
        return nan
    return _negative_tail(q, size, prob, 1 - prob, lower, logged)


def qnbinom(p: float, size: float, prob: float, lower: bool = True, logged: bool = False) -> float:
    if not (0 <= size < inf and 0 < prob <= 1):
        return 0.0 if size == 0 and prob == 0 else nan
    return _negative_quantile(p, size, prob, 1 - prob, lower, logged)


def _shares(size: float, mean: float) -> tuple[float, float]:
    return (1.0, 0.0) if mean == 0 else (size / (size + mean), 1 / (1 + size / mean))


def dnbinom_mean(x: float, size: float, mean: float, logged: bool = False) -> float:
    if size < 0 or mean < 0:
        return nan
    if size == inf:
        return dpois(x, mean, logged)
    return _negative_mass(x, size, *_shares(size, mean), logged)


def pnbinom_mean(
    q: float, size: float, mean: float, lower: bool = True, logged: bool = False
) -> float:
    if size < 0 or not 0 <= mean < inf:
        return nan
    if size == inf:
        return ppois(q, mean, lower, logged)
    return _negative_tail(q, size, *_shares(size, mean), lower, logged)


def qnbinom_mean(
    p: float, size: float, mean: float, lower: bool = True, logged: bool = False
) -> float:
    if size < 0 or not 0 <= mean < inf:
        return nan
    if size == inf:
        return qpois(p, mean, lower, logged)
    return _negative_quantile(p, size, *_shares(size, mean), lower, logged)


def dgeom(x: float, prob: float, logged: bool = False) -> float:
    if not 0 < prob <= 1:
        return nan
    if not is_count(x):
        return zero(logged)
    failures = log_binomial_term(0.0, nearest(x), prob, 1 - prob)
    if logged:
        return log(prob) + failures
    return prob * ((1 - prob) ** nearest(x) if 1 - (1 - prob) == prob else exp(failures))


def pgeom(q: float, prob: float, lower: bool = True, logged: bool = False) -> float:
    if not 0 < prob <= 1:
        return nan
    if q < 0 or q == inf or prob == 1:
        return certain(q >= 0, lower, logged)
    return tail_from_log(log1p(-prob) * (_count_below(q) + 1), not lower, logged)


def qgeom(p: float, prob: float, lower: bool = True, logged: bool = False) -> float:
    if not 0 < prob <= 1:
        return nan
    if not is_interior(p, logged):
        return end_quantile(p, 0.0, inf if prob < 1 else 0.0, lower, logged)
    if prob == 1:
        return 0.0
    return max(0.0, ceil(log_tail(p, not lower, logged) / log1p(-prob) - 1 - 1e-12))


def _is_urn(white: float, black: float, drawn: float) -> bool:
    return white >= 0 and black >= 0 and 0 <= drawn <= white + black < inf


def log_urn_chance(x: float, white: float, black: float, drawn: float) -> float:
    if x < 0 or x > drawn or x > white or drawn - x > black:
        return -inf
    if drawn == 0:
        return 0.0
    total = white + black
    p, q = drawn / total, (total - drawn) / total
    whites = log_binomial_term(x, white - x, p, q)
    blacks = log_binomial_term(drawn - x, black - drawn + x, p, q)
    return whites + blacks - log_binomial_term(drawn, total - drawn, p, q)


def dhyper(x: float, white: float, black: float, drawn: float, logged: bool = False) -> float:
    if not (is_count(white) and is_count(black) and is_count(drawn) and drawn <= white + black):
        return nan
    if not is_count(x):
        return zero(logged)
    chance = log_urn_chance(nearest(x), nearest(white), nearest(black), nearest(drawn))
    return from_log(chance, logged)


def phyper(
    q: float, white: float, black: float, drawn: float, lower: bool = True, logged: bool = False
) -> float:
    white, black, drawn = nearest(white), nearest(black), nearest(drawn)
    if not _is_urn(white, black, drawn):
        return nan
    least = max(drawn - black, 0.0)
    if q + FUZZ < least or q + FUZZ >= min(white, drawn):
        return certain(q + FUZZ >= least, lower, logged)
    x = _count_below(q)
    if x * (white + black) > drawn * white:  # sum the smaller tail, by counting the other colour
        x, white, black, lower = drawn - x - 1, black, white, not lower
    last, term, rest = log_urn_chance(x, white, black, drawn), 1.0, 0.0
    while term > 0.1 * EPSILON * (1 + rest):
        term *= x * (black - drawn + x) / (drawn + 1 - x) / (white + 1 - x)
        rest += term
        x -= 1
    return tail_from_log(min(last + log1p(rest), 0.0), lower, logged)


def qhyper(
    p: float, white: float, black: float, drawn: float, lower: bool = True, logged: bool = False
) -> float:
    white, black, drawn = nearest(white), nearest(black), nearest(drawn)
    if not _is_urn(white, black, drawn):
        return nan
    least, most = max(drawn - black, 0.0), min(white, drawn)
    if not is_interior(p, logged):
        return end_quantile(p, least, most, lower, logged)
    guess = drawn * white / max(white + black, 1.0)
    return discrete_quantile(phyper, (white, black, drawn), p, lower, logged, guess, most)
