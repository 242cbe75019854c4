library(stats4)
x <- cars$speed
nll <- function(mu = 15, s = 5) -sum(dnorm(x, mu, s, log = TRUE))
options(digits = 4)
fit <- mle(nll, nobs = 50L)
fit
summary(fit)
diag(vcov(fit))
logLik(fit)
c(AIC(fit), BIC(fit), nobs(fit))
confint(fit)
confint(fit, "mu", level = 0.9)
held <- mle(nll, start = list(mu = 10), fixed = list(s = 6))
held
held@coef
confint(held)
coef(update(fit, fixed = list(mu = 20)))
summary(mle(nll, start = c(14, 4), lower = c(-Inf, 0.1)))@coef
coef(mle(function(b = c(1, 2)) sum((b - 3:4)^2)))
tryCatch(mle(nll, start = list(z = 1)), error = conditionMessage)


slotNames(fit)[1:3]
