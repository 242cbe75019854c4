for (y in list(mdeaths, nottem, log(AirPassengers), log(UKgas))) {
  fit <- stl(y, "periodic", robust = TRUE)
  print(round(fit$time.series[1:3, ], 4))
  print(round(sum(fit$weights), 4))
}
set.seed(1)
round(sapply(rep(c(10, 12, 24, 50, 200), 12), function(n) {
  sum(stl(ts(rnorm(n), frequency = 4), 7, inner = 1, outer = 2)$weights)
}), 4)

fit <- HoltWinters(UKgas, 0.1, 0.5, 0.7, seasonal = "multiplicative")
predict(fit, 9, prediction.interval = TRUE)
fit <- HoltWinters(UKgas, 0.1, FALSE, 0.7, seasonal = "multiplicative")
predict(fit, 6, prediction.interval = TRUE)
