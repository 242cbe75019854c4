"""R's d, p and q functions, for floats or for arrays that broadcast together.

The keywords `lower` and `logged` are R's `lower.tail` and `log.p` (or `log`). The exponential
takes a scale, not a rate. A name with `n` after its first letter is non-central.
"""

from typing import Any

from rlite.estimation.arrays import Floats
from rlite.estimation.elementwise import Elementwise, Split
from rlite.estimation.extremes import greatest, least
from rlite.estimation.probability import (
    beta,
    discrete,
    elementary,
    gamma,
    likelihoods,
    noncentral,
    normal,
    tukey,
)

# The steps that a density, a distribution function and a quantile take; see `kernels`.
_CLOSED_FORM, _SERIES, _MIXTURE = (1, 2, 4), (8, 30, 200), (500, 2000, 15000)
_SPLITS = {
    normal.dnorm: Split(normal.log_spread, normal.normal_density),
    normal.dlnorm: Split(normal.log_spread, normal.log_normal_density),
    gamma.dgamma: Split(gamma.gamma_part, gamma.gamma_density),
    beta.dbeta: Split(beta.beta_part, beta.beta_density),
    beta.dt: Split(beta.t_peak, beta.t_density),
}


def _family(costs: tuple[int, ...], *functions: Any) -> list[Elementwise]:
    pairs = zip(functions, costs, strict=True)
    return [Elementwise(f, cost, likelihoods.FORMULAS.get(f), _SPLITS.get(f)) for f, cost in pairs]


class _NormalQuantiles(Elementwise):
    """Normal scores are often wanted just once, and numpy gives the same bits with no compiling."""

    def along(self, column: Floats, rest: tuple[Any, ...]) -> tuple[Floats, int]:
        is_plain = rest == (0, 1, True, False) and 50 < len(column) < 500_000
        if is_plain and 0 < least(column) <= greatest(column) < 1:
            return normal.standard_quantiles(column), 0
        return super().along(column, rest)


dnorm, pnorm = _family(_CLOSED_FORM[:2], normal.dnorm, normal.pnorm)
qnorm = _NormalQuantiles(normal.qnorm, _CLOSED_FORM[2])
dlnorm, plnorm, qlnorm = _family(_CLOSED_FORM, normal.dlnorm, normal.plnorm, normal.qlnorm)
dunif, punif, qunif = _family(_CLOSED_FORM, elementary.dunif, elementary.punif, elementary.qunif)
dexp, pexp, qexp = _family(_CLOSED_FORM, elementary.dexp, elementary.pexp, elementary.qexp)
dweibull, pweibull, qweibull = _family(
    _CLOSED_FORM, elementary.dweibull, elementary.pweibull, elementary.qweibull
)
dlogis, plogis, qlogis = _family(
    _CLOSED_FORM, elementary.dlogis, elementary.plogis, elementary.qlogis
)
dcauchy, pcauchy, qcauchy = _family(
    _CLOSED_FORM, elementary.dcauchy, elementary.pcauchy, elementary.qcauchy
)

dt, pt, qt = _family(_SERIES, beta.dt, beta.pt, beta.qt)
df, pf, qf = _family(_SERIES, beta.df, beta.pf, beta.qf)
dbeta, pbeta, qbeta = _family(_SERIES, beta.dbeta, beta.pbeta, beta.qbeta)
dgamma, pgamma, qgamma = _family(_SERIES, gamma.dgamma, gamma.pgamma, gamma.qgamma)
dchisq, pchisq, qchisq = _family(_SERIES, gamma.dchisq, gamma.pchisq, gamma.qchisq)

dbinom, pbinom, qbinom = _family(_SERIES, discrete.dbinom, discrete.pbinom, discrete.qbinom)
dpois, ppois, qpois = _family(_SERIES, discrete.dpois, discrete.ppois, discrete.qpois)
dgeom, pgeom, qgeom = _family(_SERIES, discrete.dgeom, discrete.pgeom, discrete.qgeom)
dhyper, phyper, qhyper = _family(_SERIES, discrete.dhyper, discrete.phyper, discrete.qhyper)
dnbinom, pnbinom, qnbinom = _family(_SERIES, discrete.dnbinom, discrete.pnbinom, discrete.qnbinom)
dnbinom_mean, pnbinom_mean, qnbinom_mean = _family(
    _SERIES, discrete.dnbinom_mean, discrete.pnbinom_mean, discrete.qnbinom_mean
)

dnt, pnt, qnt = _family(_MIXTURE, noncentral.dnt, noncentral.pnt, noncentral.qnt)
dnf, pnf, qnf = _family(_MIXTURE, noncentral.dnf, noncentral.pnf, noncentral.qnf)
dnbeta, pnbeta, qnbeta = _family(_MIXTURE, noncentral.dnbeta, noncentral.pnbeta, noncentral.qnbeta)
dnchisq, pnchisq, qnchisq = _family(
    _MIXTURE, noncentral.dnchisq, noncentral.pnchisq, noncentral.qnchisq
)
ptukey, qtukey = _family((5000, 25000), tukey.ptukey, tukey.qtukey)
