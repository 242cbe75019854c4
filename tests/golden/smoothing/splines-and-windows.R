fit <- smooth.spline(cars$speed, cars$dist)
fit
predict(fit, c(0, 10.5, 30))
predict(fit, c(0, 10.5), deriv = 1)$y
head(cbind(fitted(fit), residuals(fit), hatvalues(fit)), 3)
smooth.spline(cars$speed, cars$dist, df = 5)
print(smooth.spline(women$height, women$weight, cv = TRUE), digits = 5)
smooth.spline(women$height, women$weight, spar = 0.5, w = 1:15)
smooth.spline(women, lambda = 0.1)
print(smooth.spline(Nile), digits = 5)
smooth.spline(faithful$waiting, faithful$eruptions, nknots = 8, spar = 0.3)$df
ksmooth(cars$speed, cars$dist, "normal", bandwidth = 2, n.points = 5)
ksmooth(cars$speed, cars$dist, bandwidth = 2, x.points = c(5.5, 10, 19))$y
supsmu(cars$speed, cars$dist)$y
head(supsmu(time(Nile), Nile, bass = 7, wt = rep(1:2, 50))$y)
supsmu(cars$speed / 26, cars$dist, span = 0.3, periodic = TRUE)$y
x <- c(4, 1, 3, 6, 6, 4, 1, 6, 2, 4, 2, 2, 7, 9, 1)
for (rule in c("median", "keep", "constant")) print(c(runmed(x, 7, rule)))
runmed(c(1, NA, 3, 8, NA, 2, 5), 3)
for (kind in c("3RS3R", "3RSS", "3RSR", "3R", "3", "S")) print(smooth(x, kind))
summary(smooth(x, "3R", twiceit = TRUE))
line(cars)
fit <- isoreg(x)
fit$yf
fit$iKnots
fitted(isoreg(c(3, 1, 2, 2), c(1, 2, 5, 3)))
plot(fit)
deaths <- rbind(a = c(14, 15, 14), b = c(7, 4, 7), c = c(8, 2, 10), d = c(15, 9, 10))
medpolish(deaths)
