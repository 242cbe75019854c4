library(boot)
pdf(NULL)
mean_and_variance <- function(x, i) c(mean(x[i]), var(x[i]) / length(i))
set.seed(8)
means <- boot(women$weight, mean_and_variance, 199)
means
boot.ci(means)
boot.ci(means, c(0.8, 0.9), c("norm", "perc"), index = 1, h = log, hinv = exp)
norm.ci(means)
boot.array(means)[1:2, ]
plot(means)
slope <- function(d, i, ...) coef(lm(dist ~ speed, d[i, ]))[2]
slopes <- boot(cars, slope, 60, strata = rep(1:2, 25))
slopes
round(empinf(slopes, type = "jack")[1:4], 4)
boot.ci(boot(cars, corr, 99, stype = "w"), 0.8, "bca")
first <- function(x, i) x[i][1]
boot(1:6, first, 9, weights = 1:6)
c(boot(1:6, first, 9, "balanced")$t, boot(1:6, first, 9, "permutation")$t)
c(boot(1:6, first, 9, simple = TRUE)$t, boot(1:6, function(x, f) f[1], 9, stype = "f")$t)
boot(rivers, median, 20, "parametric", ran.gen = function(x, m) rexp(length(x), 1 / m), mle = 590)
tsboot(lh, mean, 20, l = 5, sim = "fixed")
c(tsboot(lh, max, 5, l = 3, sim = "geom")$t)

cv.glm(women, glm(weight ~ height, data = women))$delta
wrong <- function(y, p) mean(abs(y - p) > 0.5)
cv.glm(mtcars, glm(vs ~ mpg, binomial, mtcars), wrong, K = 4)[c("K", "delta")]
runif(1)
sapply(glm.diag(glm(carb ~ hp, poisson, mtcars)), head, 1)
inv.logit(logit(0.3))

# The data and the cases come first, whatever the statistic calls them and whatever else is passed.
set.seed(3)
mean(boot(precip, function(x, i, k) k * mean(x[i]), 3000, k = 3)$t)
mean(boot(precip, function(k, x, i) k * mean(x[i]), 20, k = 3)$t)
mean(boot(precip, function(...) mean(..1[..2]), 20)$t)
