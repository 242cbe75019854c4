"""Densities, probabilities and quantiles of the continuous distributions."""

from __future__ import annotations

from rlite.estimation import distributions
from rlite.library.api import MISSING, Missing, Value, builtin
from rlite.library.stats.distribution_arguments import (
    Flag,
    evaluate,
    gamma_scale,
    reciprocal,
)


@builtin("dnorm(x, mean = 0, sd = 1, log = FALSE)")
def dnorm(x: Value, mean: Value, sd: Value, log: Flag) -> Value:
    """Density of the normal distribution."""
    return evaluate(distributions.dnorm, (x, mean, sd), log)


@builtin("pnorm(q, mean = 0, sd = 1, lower.tail = TRUE, log.p = FALSE)")
def pnorm(q: Value, mean: Value, sd: Value, lower_tail: Flag, log_p: Flag) -> Value:
    """Probability of at most `q` in the normal distribution."""
    return evaluate(distributions.pnorm, (q, mean, sd), lower_tail, log_p)


@builtin("qnorm(p, mean = 0, sd = 1, lower.tail = TRUE, log.p = FALSE)")
def qnorm(p: Value, mean: Value, sd: Value, lower_tail: Flag, log_p: Flag) -> Value:
    """Quantiles of the normal distribution."""
    return evaluate(distributions.qnorm, (p, mean, sd), lower_tail, log_p)


@builtin("dt(x, df, ncp, log = FALSE)")
def dt(x: Value, df: Value, ncp: Value | Missing, log: Flag) -> Value:
    """Density of the t distribution, which `ncp` makes non-central."""
    if ncp is MISSING:
        return evaluate(distributions.dt, (x, df), log)
    return evaluate(distributions.dnt, (x, df, ncp), log)


@builtin("pt(q, df, ncp, lower.tail = TRUE, log.p = FALSE)")
def pt(q: Value, df: Value, ncp: Value | Missing, lower_tail: Flag, log_p: Flag) -> Value:
    """Probability of at most `q` in the t distribution, which `ncp` makes non-central."""
    if ncp is MISSING:
        return evaluate(distributions.pt, (q, df), lower_tail, log_p)
    return evaluate(distributions.pnt, (q, df, ncp), lower_tail, log_p)


@builtin("qt(p, df, ncp, lower.tail = TRUE, log.p = FALSE)")
def qt(p: Value, df: Value, ncp: Value | Missing, lower_tail: Flag, log_p: Flag) -> Value:
    """Quantiles of the t distribution, which `ncp` makes non-central."""
    if ncp is MISSING:
        return evaluate(distributions.qt, (p, df), lower_tail, log_p)
    return evaluate(distributions.qnt, (p, df, ncp), lower_tail, log_p)


@builtin("dchisq(x, df, ncp = 0, log = FALSE)")
def dchisq(x: Value, df: Value, ncp: Value | Missing, log: Flag) -> Value:
    """Density of the chi-squared distribution, which `ncp` makes non-central."""
    if ncp is MISSING:
        return evaluate(distributions.dchisq, (x, df), log)
    return evaluate(distributions.dnchisq, (x, df, ncp), log)


@builtin("pchisq(q, df, ncp = 0, lower.tail = TRUE, log.p = FALSE)")
def pchisq(q: Value, df: Value, ncp: Value | Missing, lower_tail: Flag, log_p: Flag) -> Value:
    """Probability of at most `q` in the chi-squared distribution, which `ncp` makes non-central."""
    if ncp is MISSING:
        return evaluate(distributions.pchisq, (q, df), lower_tail, log_p)
    return evaluate(distributions.pnchisq, (q, df, ncp), lower_tail, log_p)


@builtin("qchisq(p, df, ncp = 0, lower.tail = TRUE, log.p = FALSE)")
def qchisq(p: Value, df: Value, ncp: Value | Missing, lower_tail: Flag, log_p: Flag) -> Value:
    """Quantiles of the chi-squared distribution, which `ncp` makes non-central."""
    if ncp is MISSING:
        return evaluate(distributions.qchisq, (p, df), lower_tail, log_p)
    return evaluate(distributions.qnchisq, (p, df, ncp), lower_tail, log_p)


@builtin("df(x, df1, df2, ncp, log = FALSE)")
def df(x: Value, df1: Value, df2: Value, ncp: Value | Missing, log: Flag) -> Value:
    """Density of the F distribution, which `ncp` makes non-central."""
    if ncp is MISSING:
        return evaluate(distributions.df, (x, df1, df2), log)
    return evaluate(distributions.dnf, (x, df1, df2, ncp), log)


@builtin("pf(q, df1, df2, ncp, lower.tail = TRUE, log.p = FALSE)")
def pf(
    q: Value, df1: Value, df2: Value, ncp: Value | Missing, lower_tail: Flag, log_p: Flag
) -> Value:
    """Probability of at most `q` in the F distribution, which `ncp` makes non-central."""
    if ncp is MISSING:
        return evaluate(distributions.pf, (q, df1, df2), lower_tail, log_p)
    return evaluate(distributions.pnf, (q, df1, df2, ncp), lower_tail, log_p)


@builtin("qf(p, df1, df2, ncp, lower.tail = TRUE, log.p = FALSE)")
def qf(
    p: Value, df1: Value, df2: Value, ncp: Value | Missing, lower_tail: Flag, log_p: Flag
) -> Value:
    """Quantiles of the F distribution, which `ncp` makes non-central."""
    if ncp is MISSING:
        return evaluate(distributions.qf, (p, df1, df2), lower_tail, log_p)
    return evaluate(distributions.qnf, (p, df1, df2, ncp), lower_tail, log_p)


@builtin("dbeta(x, shape1, shape2, ncp = 0, log = FALSE)")
def dbeta(x: Value, shape1: Value, shape2: Value, ncp: Value | Missing, log: Flag) -> Value:
    """Density of the beta distribution, which `ncp` makes non-central."""
    if ncp is MISSING:
        return evaluate(distributions.dbeta, (x, shape1, shape2), log)
    return evaluate(distributions.dnbeta, (x, shape1, shape2, ncp), log)


@builtin("pbeta(q, shape1, shape2, ncp = 0, lower.tail = TRUE, log.p = FALSE)")
def pbeta(
    q: Value, shape1: Value, shape2: Value, ncp: Value | Missing, lower_tail: Flag, log_p: Flag
) -> Value:
    """Probability of at most `q` in the beta distribution, which `ncp` makes non-central."""
    if ncp is MISSING:
        return evaluate(distributions.pbeta, (q, shape1, shape2), lower_tail, log_p)
    return evaluate(distributions.pnbeta, (q, shape1, shape2, ncp), lower_tail, log_p)


@builtin("qbeta(p, shape1, shape2, ncp = 0, lower.tail = TRUE, log.p = FALSE)")
def qbeta(
    p: Value, shape1: Value, shape2: Value, ncp: Value | Missing, lower_tail: Flag, log_p: Flag
) -> Value:
    """Quantiles of the beta distribution, which `ncp` makes non-central."""
    if ncp is MISSING:
        return evaluate(distributions.qbeta, (p, shape1, shape2), lower_tail, log_p)
    return evaluate(distributions.qnbeta, (p, shape1, shape2, ncp), lower_tail, log_p)


@builtin("dgamma(x, shape, rate = 1, scale = 1/rate, log = FALSE)")
def dgamma(
    x: Value, shape: Value, rate: Value | Missing, scale: Value | Missing, log: Flag
) -> Value:
    """Density of the gamma distribution, given its rate or its scale."""
    return evaluate(distributions.dgamma, (x, shape, gamma_scale(rate, scale)), log)


@builtin("pgamma(q, shape, rate = 1, scale = 1/rate, lower.tail = TRUE, log.p = FALSE)")
def pgamma(
    q: Value,
    shape: Value,
    rate: Value | Missing,
    scale: Value | Missing,
    lower_tail: Flag,
    log_p: Flag,
) -> Value:
    """Probability of at most `q` in the gamma distribution, given its rate or its scale."""
    return evaluate(distributions.pgamma, (q, shape, gamma_scale(rate, scale)), lower_tail, log_p)


@builtin("qgamma(p, shape, rate = 1, scale = 1/rate, lower.tail = TRUE, log.p = FALSE)")
def qgamma(
    p: Value,
    shape: Value,
    rate: Value | Missing,
    scale: Value | Missing,
    lower_tail: Flag,
    log_p: Flag,
) -> Value:
    """Quantiles of the gamma distribution, given its rate or its scale."""
    return evaluate(distributions.qgamma, (p, shape, gamma_scale(rate, scale)), lower_tail, log_p)


@builtin("dexp(x, rate = 1, log = FALSE)")
def dexp(x: Value, rate: Value, log: Flag) -> Value:
    """Density of the exponential distribution, whose mean is `1/rate`."""
    return evaluate(distributions.dexp, (x, reciprocal(rate)), log)


@builtin("pexp(q, rate = 1, lower.tail = TRUE, log.p = FALSE)")
def pexp(q: Value, rate: Value, lower_tail: Flag, log_p: Flag) -> Value:
    """Probability of at most `q` in the exponential distribution, whose mean is `1/rate`."""
    return evaluate(distributions.pexp, (q, reciprocal(rate)), lower_tail, log_p)


@builtin("qexp(p, rate = 1, lower.tail = TRUE, log.p = FALSE)")
def qexp(p: Value, rate: Value, lower_tail: Flag, log_p: Flag) -> Value:
    """Quantiles of the exponential distribution, whose mean is `1/rate`."""
    return evaluate(distributions.qexp, (p, reciprocal(rate)), lower_tail, log_p)


@builtin("dunif(x, min = 0, max = 1, log = FALSE)")
def dunif(x: Value, min: Value, max: Value, log: Flag) -> Value:
    """Density of the uniform distribution from `min` to `max`."""
    return evaluate(distributions.dunif, (x, min, max), log)


@builtin("punif(q, min = 0, max = 1, lower.tail = TRUE, log.p = FALSE)")
def punif(q: Value, min: Value, max: Value, lower_tail: Flag, log_p: Flag) -> Value:
    """Probability of at most `q` in the uniform distribution from `min` to `max`."""
    return evaluate(distributions.punif, (q, min, max), lower_tail, log_p)


@builtin("qunif(p, min = 0, max = 1, lower.tail = TRUE, log.p = FALSE)")
def qunif(p: Value, min: Value, max: Value, lower_tail: Flag, log_p: Flag) -> Value:
    """Quantiles of the uniform distribution from `min` to `max`."""
    return evaluate(distributions.qunif, (p, min, max), lower_tail, log_p)


@builtin("dlnorm(x, meanlog = 0, sdlog = 1, log = FALSE)")
def dlnorm(x: Value, meanlog: Value, sdlog: Value, log: Flag) -> Value:
    """Density of the log-normal distribution."""
    return evaluate(distributions.dlnorm, (x, meanlog, sdlog), log)


@builtin("plnorm(q, meanlog = 0, sdlog = 1, lower.tail = TRUE, log.p = FALSE)")
def plnorm(q: Value, meanlog: Value, sdlog: Value, lower_tail: Flag, log_p: Flag) -> Value:
    """Probability of at most `q` in the log-normal distribution."""
    return evaluate(distributions.plnorm, (q, meanlog, sdlog), lower_tail, log_p)


@builtin("qlnorm(p, meanlog = 0, sdlog = 1, lower.tail = TRUE, log.p = FALSE)")
def qlnorm(p: Value, meanlog: Value, sdlog: Value, lower_tail: Flag, log_p: Flag) -> Value:
    """Quantiles of the log-normal distribution."""
    return evaluate(distributions.qlnorm, (p, meanlog, sdlog), lower_tail, log_p)


@builtin("dweibull(x, shape, scale = 1, log = FALSE)")
def dweibull(x: Value, shape: Value, scale: Value, log: Flag) -> Value:
    """Density of the Weibull distribution."""
    return evaluate(distributions.dweibull, (x, shape, scale), log)


@builtin("pweibull(q, shape, scale = 1, lower.tail = TRUE, log.p = FALSE)")
def pweibull(q: Value, shape: Value, scale: Value, lower_tail: Flag, log_p: Flag) -> Value:
    """Probability of at most `q` in the Weibull distribution."""
    return evaluate(distributions.pweibull, (q, shape, scale), lower_tail, log_p)


@builtin("qweibull(p, shape, scale = 1, lower.tail = TRUE, log.p = FALSE)")
def qweibull(p: Value, shape: Value, scale: Value, lower_tail: Flag, log_p: Flag) -> Value:
    """Quantiles of the Weibull distribution."""
    return evaluate(distributions.qweibull, (p, shape, scale), lower_tail, log_p)


@builtin("dlogis(x, location = 0, scale = 1, log = FALSE)")
def dlogis(x: Value, location: Value, scale: Value, log: Flag) -> Value:
    """Density of the logistic distribution."""
    return evaluate(distributions.dlogis, (x, location, scale), log)


@builtin("plogis(q, location = 0, scale = 1, lower.tail = TRUE, log.p = FALSE)")
def plogis(q: Value, location: Value, scale: Value, lower_tail: Flag, log_p: Flag) -> Value:
    """Probability of at most `q` in the logistic distribution."""
    return evaluate(distributions.plogis, (q, location, scale), lower_tail, log_p)


@builtin("qlogis(p, location = 0, scale = 1, lower.tail = TRUE, log.p = FALSE)")
def qlogis(p: Value, location: Value, scale: Value, lower_tail: Flag, log_p: Flag) -> Value:
    """Quantiles of the logistic distribution."""
    return evaluate(distributions.qlogis, (p, location, scale), lower_tail, log_p)


@builtin("dcauchy(x, location = 0, scale = 1, log = FALSE)")
def dcauchy(x: Value, location: Value, scale: Value, log: Flag) -> Value:
    """Density of the Cauchy distribution."""
    return evaluate(distributions.dcauchy, (x, location, scale), log)


@builtin("pcauchy(q, location = 0, scale = 1, lower.tail = TRUE, log.p = FALSE)")
def pcauchy(q: Value, location: Value, scale: Value, lower_tail: Flag, log_p: Flag) -> Value:
    """Probability of at most `q` in the Cauchy distribution."""
    return evaluate(distributions.pcauchy, (q, location, scale), lower_tail, log_p)


@builtin("qcauchy(p, location = 0, scale = 1, lower.tail = TRUE, log.p = FALSE)")
def qcauchy(p: Value, location: Value, scale: Value, lower_tail: Flag, log_p: Flag) -> Value:
    """Quantiles of the Cauchy distribution."""
    return evaluate(distributions.qcauchy, (p, location, scale), lower_tail, log_p)


@builtin("ptukey(q, nmeans, df, nranges = 1, lower.tail = TRUE, log.p = FALSE)")
def ptukey(
    q: Value, nmeans: Value, df: Value, nranges: Value, lower_tail: Flag, log_p: Flag
) -> Value:
    """Probability of at most `q` in the distribution of the studentized range of `nmeans` means."""
    return evaluate(distributions.ptukey, (q, nmeans, df, nranges), lower_tail, log_p)


@builtin("qtukey(p, nmeans, df, nranges = 1, lower.tail = TRUE, log.p = FALSE)")
def qtukey(
    p: Value, nmeans: Value, df: Value, nranges: Value, lower_tail: Flag, log_p: Flag
) -> Value:
    """Quantiles of the distribution of the studentized range of `nmeans` means."""
    return evaluate(distributions.qtukey, (p, nmeans, df, nranges), lower_tail, log_p)
