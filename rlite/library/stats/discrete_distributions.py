"""Probabilities and quantiles of the discrete distributions."""

from __future__ import annotations

import math

import numpy as np

from rlite.estimation import distributions
from rlite.estimation.probability import ranks
from rlite.estimation.probability.birthday import coincidence_chance, group_size
from rlite.estimation.probability.special import log_factorial
from rlite.library.api import Doubles, Missing, RError, Value, builtin
from rlite.library.stats.distribution_arguments import (
    Flag,
    counts_only,
    evaluate,
    evaluate_table,
    is_by_mean,
)


@builtin("dbinom(x, size, prob, log = FALSE)")
def dbinom(x: Value, size: Value, prob: Value, log: Flag) -> Value:
    """Chance of `x` in the binomial distribution of successes in `size` trials."""
    return evaluate(distributions.dbinom, (counts_only(x), size, prob), log)


@builtin("pbinom(q, size, prob, lower.tail = TRUE, log.p = FALSE)")
def pbinom(q: Value, size: Value, prob: Value, lower_tail: Flag, log_p: Flag) -> Value:
    """Chance of at most `q` in the binomial distribution of successes in `size` trials."""
    return evaluate(distributions.pbinom, (q, size, prob), lower_tail, log_p)


@builtin("qbinom(p, size, prob, lower.tail = TRUE, log.p = FALSE)")
def qbinom(p: Value, size: Value, prob: Value, lower_tail: Flag, log_p: Flag) -> Value:
    """Quantiles of the binomial distribution of successes in `size` trials."""
    return evaluate(distributions.qbinom, (p, size, prob), lower_tail, log_p)


@builtin("dpois(x, lambda, log = FALSE)")
def dpois(x: Value, lambda_: Value, log: Flag) -> Value:
    """Chance of `x` in the Poisson distribution with mean `lambda`."""
    return evaluate(distributions.dpois, (counts_only(x), lambda_), log)


@builtin("ppois(q, lambda, lower.tail = TRUE, log.p = FALSE)")
def ppois(q: Value, lambda_: Value, lower_tail: Flag, log_p: Flag) -> Value:
    """Chance of at most `q` in the Poisson distribution with mean `lambda`."""
    return evaluate(distributions.ppois, (q, lambda_), lower_tail, log_p)


@builtin("qpois(p, lambda, lower.tail = TRUE, log.p = FALSE)")
def qpois(p: Value, lambda_: Value, lower_tail: Flag, log_p: Flag) -> Value:
    """Quantiles of the Poisson distribution with mean `lambda`."""
    return evaluate(distributions.qpois, (p, lambda_), lower_tail, log_p)


@builtin("dgeom(x, prob, log = FALSE)")
def dgeom(x: Value, prob: Value, log: Flag) -> Value:
    """Chance of `x` in the geometric distribution of failures before the first success."""
    return evaluate(distributions.dgeom, (counts_only(x), prob), log)


@builtin("pgeom(q, prob, lower.tail = TRUE, log.p = FALSE)")
def pgeom(q: Value, prob: Value, lower_tail: Flag, log_p: Flag) -> Value:
    """Chance of at most `q` in the geometric distribution of failures before the first success."""
    return evaluate(distributions.pgeom, (q, prob), lower_tail, log_p)


@builtin("qgeom(p, prob, lower.tail = TRUE, log.p = FALSE)")
def qgeom(p: Value, prob: Value, lower_tail: Flag, log_p: Flag) -> Value:
    """Quantiles of the geometric distribution of failures before the first success."""
    return evaluate(distributions.qgeom, (p, prob), lower_tail, log_p)


@builtin("dnbinom(x, size, prob, mu, log = FALSE)")
def dnbinom(x: Value, size: Value, prob: Value | Missing, mu: Value | Missing, log: Flag) -> Value:
    """Chance of `x` in the distribution of failures before `size` successes."""
    if is_by_mean(prob, mu):
        return evaluate(distributions.dnbinom_mean, (counts_only(x), size, mu), log)
    return evaluate(distributions.dnbinom, (counts_only(x), size, prob), log)


@builtin("pnbinom(q, size, prob, mu, lower.tail = TRUE, log.p = FALSE)")
def pnbinom(
    q: Value, size: Value, prob: Value | Missing, mu: Value | Missing, lower_tail: Flag, log_p: Flag
) -> Value:
    """Chance of at most `q` in the distribution of failures before `size` successes."""
    if is_by_mean(prob, mu):
        return evaluate(distributions.pnbinom_mean, (q, size, mu), lower_tail, log_p)
    return evaluate(distributions.pnbinom, (q, size, prob), lower_tail, log_p)


@builtin("qnbinom(p, size, prob, mu, lower.tail = TRUE, log.p = FALSE)")
def qnbinom(
    p: Value, size: Value, prob: Value | Missing, mu: Value | Missing, lower_tail: Flag, log_p: Flag
) -> Value:
    """Quantiles of the distribution of failures before `size` successes."""
    if is_by_mean(prob, mu):
        return evaluate(distributions.qnbinom_mean, (p, size, mu), lower_tail, log_p)
    return evaluate(distributions.qnbinom, (p, size, prob), lower_tail, log_p)


@builtin("dhyper(x, m, n, k, log = FALSE)")
def dhyper(x: Value, m: Value, n: Value, k: Value, log: Flag) -> Value:
    """Chance of `x` white balls in `k` draws from `m` white and `n` black."""
    return evaluate(distributions.dhyper, (counts_only(x), m, n, k), log)


@builtin("phyper(q, m, n, k, lower.tail = TRUE, log.p = FALSE)")
def phyper(q: Value, m: Value, n: Value, k: Value, lower_tail: Flag, log_p: Flag) -> Value:
    """Chance of at most `q` white balls in `k` draws from `m` white and `n` black."""
    return evaluate(distributions.phyper, (q, m, n, k), lower_tail, log_p)


@builtin("qhyper(p, m, n, k, lower.tail = TRUE, log.p = FALSE)")
def qhyper(p: Value, m: Value, n: Value, k: Value, lower_tail: Flag, log_p: Flag) -> Value:
    """Quantiles of the distribution of white balls in `k` draws from `m` white and `n` black."""
    return evaluate(distributions.qhyper, (p, m, n, k), lower_tail, log_p)


@builtin("dsignrank(x, n, log = FALSE)")
def dsignrank(x: Value, n: Value, log: Flag) -> Value:
    """Chance of `x` in the distribution of the signed rank statistic."""
    return evaluate_table(ranks.signed_rank, ranks.Tabulated.density, (x, n), log)


@builtin("psignrank(q, n, lower.tail = TRUE, log.p = FALSE)")
def psignrank(q: Value, n: Value, lower_tail: Flag, log_p: Flag) -> Value:
    """Chance of at most `q` in the distribution of the signed rank statistic."""
    return evaluate_table(
        ranks.signed_rank, ranks.Tabulated.rounded_distribution, (q, n), lower_tail, log_p
    )


@builtin("qsignrank(p, n, lower.tail = TRUE, log.p = FALSE)")
def qsignrank(p: Value, n: Value, lower_tail: Flag, log_p: Flag) -> Value:
    """Quantiles of the distribution of the signed rank statistic."""
    return evaluate_table(ranks.signed_rank, ranks.Tabulated.quantile, (p, n), lower_tail, log_p)


@builtin("dwilcox(x, m, n, log = FALSE)")
def dwilcox(x: Value, m: Value, n: Value, log: Flag) -> Value:
    """Chance of `x` in the distribution of Wilcoxon's rank sum statistic."""
    return evaluate_table(ranks.rank_sum, ranks.Tabulated.density, (x, m, n), log)


@builtin("pwilcox(q, m, n, lower.tail = TRUE, log.p = FALSE)")
def pwilcox(q: Value, m: Value, n: Value, lower_tail: Flag, log_p: Flag) -> Value:
    """Chance of at most `q` in the distribution of Wilcoxon's rank sum statistic."""
    return evaluate_table(
        ranks.rank_sum, ranks.Tabulated.distribution, (q, m, n), lower_tail, log_p
    )


@builtin("qwilcox(p, m, n, lower.tail = TRUE, log.p = FALSE)")
def qwilcox(p: Value, m: Value, n: Value, lower_tail: Flag, log_p: Flag) -> Value:
    """Quantiles of the distribution of Wilcoxon's rank sum statistic."""
    return evaluate_table(ranks.rank_sum, ranks.Tabulated.quantile, (p, m, n), lower_tail, log_p)


@builtin("dmultinom(x, size = NULL, prob, log = FALSE)")
def dmultinom(x: Doubles, size: float | None, prob: Doubles, log: Flag) -> float:
    """Chance of the counts `x` in the multinomial distribution."""
    if len(x) != len(prob):
        raise RError("x[] and prob[] must be equal length vectors.")
    if not (np.isfinite(prob).all() and (prob >= 0).all() and prob.any()):
        raise RError("probabilities must be finite, non-negative and not all 0")
    counts = np.trunc(x + 0.5)
    if not (counts >= 0).all():
        raise RError("'x' must be non-negative")
    if size is not None and size != counts.sum():
        raise RError("size != sum(x), i.e. one is wrong")
    seen = counts > 0
    chance = log_factorial(float(counts.sum())) - sum(map(log_factorial, counts.tolist()))
    chance += float(counts[seen] @ np.log(prob[seen] / prob.sum()))
    return chance if log else math.exp(chance)


@builtin("pbirthday(n, classes = 365, coincident = 2)")
def pbirthday(n: float, classes: float, coincident: int) -> float:
    """Chance that at least `coincident` of `n` people share one of `classes` birthdays."""
    return coincidence_chance(n, classes, coincident)


@builtin("qbirthday(prob = 0.5, classes = 365, coincident = 2)")
def qbirthday(prob: float, classes: float, coincident: int) -> float:
    """The fewest people among whom a shared birthday has at least the chance `prob`."""
    return group_size(prob, classes, coincident)
