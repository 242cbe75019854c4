roads <- as.matrix(eurodist)
tour_length <- function(s) sum(roads[cbind(s[-22], s[-1])])
swap <- function(s) {
  i <- sample(2:21, 2)
  replace(s, i, s[rev(i)])
}
for (generator in list(swap, function(s) s[c(1, 3:21, 2, 22)])) {
  set.seed(1)
  control <- list(maxit = 1500, temp = 2000)
  print(optim(c(1:21, 1), tour_length, generator, method = "SANN", control = control)$value)
  print(runif(1))
}

f <- function(x) exp(x) - 20
for (level in 1:2) {
  uniroot(f, c(0, 2), extendInt = "yes", trace = level)
  uniroot(f, c(0, 2), extendInt = "upX", trace = level)
  uniroot(f, c(4, 5), extendInt = "upX", trace = level)
  uniroot(f, c(0, 5), extendInt = "yes", trace = level)
}

options(digits = 4)
fit <- nls(rate ~ Vm * conc / (K + conc), Puromycin[1:12, ], list(Vm = 200, K = 0.1),
           control = list(tol = 0.01), trace = TRUE)
