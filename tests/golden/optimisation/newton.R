banana <- function(x) 100 * (x[2] - x[1]^2)^2 + (1 - x[1])^2
fit <- nlm(banana, c(-1.2, 1), hessian = TRUE)
print(fit[c("estimate", "hessian", "code", "iterations")], digits = 6)
invisible(nlm(function(x) sum((x - c(3, 5))^4), c(10, 10), print.level = 2, iterlim = 2))
y <- c(2.1, 3.4, 1.9, 5.6, 4.4, 3.0, 2.7)
deviance <- function(p, y) -sum(dgamma(y, p[1], p[2], log = TRUE))
print(suppressWarnings(nlm(deviance, c(1, 1), y = y))[-3], digits = 6)
exact <- function(x) structure(sum(exp(x) - 2 * x), gradient = exp(x) - 2, hessian = diag(exp(x)))
nlm(exact, c(2, -1))[-3]
nlm(function(x) structure(sum(exp(x) - 2 * x), gradient = exp(x) - 2), c(2, -1))[-3]
tryCatch(nlm(function(x) structure(x^2, gradient = -x), 3), error = conditionMessage)
show <- function(fit) print(round(c(fit$par, fit$objective, fit$convergence), 4))
show(nlminb(c(a = -1.2, b = 1), banana))
show(nlminb(c(1, 1), deviance, y = y, lower = 0))
show(nlminb(c(-1.2, 1), banana, upper = c(0.5, 2)))
show(nlminb(c(2, -1), function(x) sum(exp(x) - 2 * x), function(x) exp(x) - 2, function(x) diag(exp(x))))
power <- function(p) sum((cars$dist - p[1] * cars$speed^p[2])^2)
suppressWarnings(nlm(power, c(1, 1)))$iterations
nlm(function(p) sum(cosh(p - 1:3)), c(0, 0, 0), fscale = 10, typsize = 1:3)$iterations
nlm(sum, c(0, 0))$code
