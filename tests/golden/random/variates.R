# A weighted sum checks every draw, and the next uniform checks how many numbers were used.
draws <- expression(
  rexp(n, 2), rgamma(n, 0.3), rgamma(n, 1), rgamma(n, 7, 2), rgamma(n, 40, scale = 3),
  rgamma(n, 1:20 / 3), rchisq(n, 3), rchisq(n, 3, 2), rt(n, 3), rt(n, 4, 1), rf(n, 3, 7),
  rf(n, 3, 7, 2), rbeta(n, 0.5, 0.5), rbeta(n, 4, 0.3), rbeta(n, 2, 5), rbeta(n, 9, 3),
  rbeta(n, 2, 3, 1), rcauchy(n), rlogis(n), rweibull(n, 2, 3), rlnorm(n), rpois(n, 4),
  rpois(n, 10), rpois(n, 1e10), rpois(n, 1:30), rbinom(n, 1, 0.3), rbinom(n, 50, 0.8),
  rbinom(n, 100, 0.4), rbinom(n, 1e6, 0.99), rbinom(5, 1e10, 0.3), rgeom(n, 0.2),
  rnbinom(n, 3, 0.4), rnbinom(n, 2.5, mu = 30), rhyper(n, 10, 7, 8), rhyper(n, 7, 10, 12),
  rhyper(n, 1000, 500, 900), rsignrank(n, 10), rwilcox(n, 4, 6), rmultinom(n, 20, c(1, 2, 0, 3)),
  unlist(r2dtable(n, c(3, 9, 20), c(12, 0, 7, 13))), rsmirnov(n, c(4, 6))
)
n <- 300
for (draw in draws) {
  set.seed(11)
  x <- eval(draw)
  cat(deparse(draw), typeof(x), format(sum(x * (seq_along(x) %% 7 + 1)), digits = 10), runif(1), "\n")
}
set.seed(2)
rmultinom(2, 9, c(a = 1, b = 2))
rWishart(1, 4, matrix(c(2, 1, 1, 3), 2))
rbinom(1, 10, 0.5)
suppressWarnings(rpois(3, c(1, NA, -1)))
suppressWarnings(rnorm(2, 0, -1))
tryCatch(rexp(1, -1), warning = conditionMessage)
tryCatch(rnorm(-1), error = conditionMessage)
tryCatch(runif(2, "a"), error = conditionMessage)
