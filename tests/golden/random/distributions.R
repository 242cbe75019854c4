families <- list(
  norm = list(1, 2), t = list(4.5), chisq = list(3), f = list(3, 11), beta = list(0.7, 4),
  gamma = list(2.5, 2), exp = list(2), unif = list(-1, 9), lnorm = list(0, 0.5),
  weibull = list(1.5, 2), logis = list(1, 2), cauchy = list(1, 2), binom = list(17, 0.3),
  pois = list(3.3), geom = list(0.23), nbinom = list(2.5, 0.4), nbinom = list(2.5, mu = 4),
  hyper = list(10, 7, 8), signrank = list(7), wilcox = list(4, 5), t = list(9, ncp = 1),
  chisq = list(3, ncp = 2), f = list(3, 11, ncp = 2)
)
for (i in seq_along(families)) {
  name <- names(families)[i]
  at <- function(letter, x, ...) {
    signif(do.call(paste0(letter, name), c(list(x), families[[i]], list(...))), 6)
  }
  x <- if (name == "beta") c(0, 0.2, 0.9) else c(0, 2, 7)
  cat(name, at("d", x), at("d", x[2], log = TRUE), "|", at("p", c(-Inf, x, Inf)), "\n")
  cat(" ", at("p", x[2], lower.tail = FALSE, log.p = TRUE), "|", at("q", c(0, 0.03, 0.61, 1)))
  cat("", at("q", -3, lower.tail = FALSE, log.p = TRUE), "\n")
}

pnorm(c(-37, -500), log.p = TRUE)
qnorm(c(-1e5, -1e-20), log.p = TRUE)
pt(-1e10, 3)
pt(40, 1e4, lower.tail = FALSE, log.p = TRUE)
qt(1e-200, 2.5)
pchisq(3000, 2.5, lower.tail = FALSE, log.p = TRUE)
pgamma(1, 1e-10, lower.tail = FALSE)
pbeta(0.5, 1e-9, 3, lower.tail = FALSE)
qgamma(1e-100, 3)
pbinom(5e9 + 1e5, 1e10, 0.5)
qpois(0.999, 1e9)
qbinom(pbinom(0:9, 9, 0.37), 9, 0.37)
pbeta(0.4, 2, 3, ncp = 4)
ptukey(c(1, 3.5, 6), 4, 12)
qtukey(0.95, 2:4, c(5, 30, 200))
dmultinom(c(1, 2, 0), prob = c(1, 3, 1))
pbirthday(c(23))
pbirthday(90, coincident = 3)
qbirthday(0.99)
psmirnov(0.5, c(6, 8))
qsmirnov(0.9, c(6, 8))

dnorm(c(a = 0, b = NA, c = NaN))
pnorm(matrix(1:4, 2), 0:1)
dbinom(TRUE, 2, 0.5)
qt(numeric(0), 3)
complaint <- function(code) tryCatch(code, condition = conditionMessage)
complaint(qnorm(2))
complaint(dbinom(1.5, 3, 0.2))
complaint(dnorm("a"))
complaint(pnorm(factor(1)))
complaint(dgamma(1, 2, rate = 2, scale = 2))
complaint(dnbinom(1, 2, 0.5, 3))
