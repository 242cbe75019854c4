library(MASS)
pdf(NULL)
c(ucv(galaxies), bcv(galaxies), width.SJ(galaxies), width.SJ(galaxies, method = "dpi"))
ucv(galaxies, lower = 1000, upper = 4000)
hist.scott(precip)$breaks
hist.FD(precip)$counts
head(con2tr(kde2d(cars$speed, cars$dist, n = 3)), 4)
lm.gls(dist ~ speed, cars[1:5, ], W = diag(1:5) + 0.1, inverse = TRUE)[c("coefficients", "residuals")]
