# These searches pass through a corner of the bounds, which decides the minimum that they reach
for (x in list(co2, log(AirPassengers), window(AirPassengers, 1955))) {
  fit <- HoltWinters(x, gamma = FALSE)
  print(c(fit$alpha, fit$beta), digits = 6)
}
