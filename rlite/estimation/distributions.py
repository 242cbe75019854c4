"""R's d, p and q functions, for floats or for arrays that broadcast together.

The keywords `lower` and `logged` are R's `lower.tail` and `log.p` (or `log`).
"""

from rlite.estimation.kernels import Elementwise
from rlite.estimation.probability import beta, gamma, normal

dnorm, pnorm, qnorm = map(Elementwise, (normal.dnorm, normal.pnorm, normal.qnorm))
dt, pt, qt = map(Elementwise, (beta.dt, beta.pt, beta.qt))
df, pf, qf = map(Elementwise, (beta.df, beta.pf, beta.qf))
dbeta, pbeta, qbeta = map(Elementwise, (beta.dbeta, beta.pbeta, beta.qbeta))
dgamma, pgamma, qgamma = map(Elementwise, (gamma.dgamma, gamma.pgamma, gamma.qgamma))
dchisq, pchisq, qchisq = map(Elementwise, (gamma.dchisq, gamma.pchisq, gamma.qchisq))
