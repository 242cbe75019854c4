sandwich::vcovHC(lm(dist ~ speed, cars))
library(sandwich)
fits <- list(
  lm(Ozone ~ Wind + Temp, airquality),
  lm(Ozone ~ Wind + Temp, airquality, weights = Day),
  glm(Ozone ~ Wind + Temp, quasipoisson, airquality)
)
errors <- function(covariance) signif(sqrt(diag(covariance)), 6)
for (fit in fits) {
  kinds <- c("const", "HC0", "HC1", "HC2", "HC3", "HC4", "HC4m", "HC5")
  print(sapply(kinds, function(kind) errors(vcovHC(fit, kind))))
  print(cbind(
    errors(sandwich(fit)), errors(NeweyWest(fit)), errors(NeweyWest(fit, 4, prewhite = FALSE)),
    errors(vcovHAC(fit)), errors(kernHAC(fit, kernel = "Parzen")), errors(vcovCL(fit, ~Month)),
    errors(vcovCL(fit, ~ Month + Day, fix = TRUE))
  ))
}
errors(vcovCL(fits[[1]], airquality$Day, type = "HC3"))
head(estfun(fits[[1]]), 2)
c(bwAndrews(fits[[1]]), bwNeweyWest(fits[[1]]))
kweights(c(0, 0.3, 0.8, 2), "Quadratic")
