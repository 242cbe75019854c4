# Each line printed: workload, seconds, and a checksum that must equal GNU R's.
# GNU R has no library(rlite), so there each workload is done in the nearest way that it has.
is_rlite <- suppressWarnings(require(rlite, quietly = TRUE))
timed <- function(name, ours, theirs) {
  set.seed(1)
  seconds <- system.time(value <- if (is_rlite) ours else theirs)[["elapsed"]]
  cat(name, seconds, signif(sum(value), 6), "\n")
}
set.seed(1)
n <- 1e5
d <- data.frame(matrix(rnorm(n * 8), n))
d$y <- 50 + d$X1 + d$X2 / 2 + sin(2 * d$X3) + rnorm(n)
some <- d[1:3000, ]
small <- lm(mpg ~ wt + hp + qsec, mtcars)
large <- lm(y ~ ., d)
series <- ts(100 + 1:n / 100 + 5 * sin(1:n * pi / 6) + rnorm(n), frequency = 12)

# With a penalty near the F to enter, `step` takes the same path on these data.
by_step <- function(f, data, k) {
  empty <- eval(bquote(lm(.(f[[2]]) ~ 1, data)))
  coef(step(empty, formula(terms(f, data = data)), direction = "forward", k = k, trace = 0))
}
timed("stepwise-small", replicate(10, coef(stepwise(mpg ~ wt + cyl + hp + disp + drat, mtcars, "forward"))),
      replicate(10, by_step(mpg ~ wt + cyl + hp + disp + drat, mtcars, 4)))
timed("stepwise-large", coef(stepwise(y ~ ., d, "forward", f.enter = 20)),
      by_step(formula(large), d, 20))

by_ridge <- function(f, data) MASS::lm.ridge(f, data, lambda = 0.1 * nrow(data))
timed("ridge-small", replicate(200, coef(ridge(mpg ~ ., mtcars))), replicate(200, coef(by_ridge(mpg ~ ., mtcars))))
timed("ridge-large", coef(ridge(y ~ ., d)), coef(by_ridge(y ~ ., d)))

comparing <- function(fit) sum(std.coef(fit), elasticity(fit), tolerance(fit))
by_formulas <- function(fit) {
  x <- model.matrix(fit)[, -1]
  y <- fit$model[[1]]
  sum(coef(fit)[-1] * (apply(x, 2, sd) / sd(y) + colMeans(x) / mean(y)), 1 / diag(solve(cor(x))))
}
timed("std.coef-small", replicate(300, comparing(small)), replicate(300, by_formulas(small)))
timed("std.coef-large", replicate(3, comparing(large)), replicate(3, by_formulas(large)))

by_parts <- function(fit) {
  x <- model.matrix(fit)[, -1]
  e <- resid(fit)
  data.frame(observed = fit$model[[1]], predicted = fitted(fit), e, e / sigma(fit), rstandard(fit),
             e / (1 - hatvalues(fit)), mahalanobis(x, colMeans(x), cov(x)), cooks = cooks.distance(fit))
}
timed("casewise-small", replicate(200, casewise(small)$cooks), replicate(200, by_parts(small)$cooks))
timed("casewise-large", casewise(large)$cooks, by_parts(large)$cooks)

window_of <- function(x, at, h) pmax(1 - ((x - at) / h)^2, 0) * 0.75 / h
by_means <- function(x, y, at, h) sapply(at, function(a) weighted.mean(y, window_of(x, a, h)))
at <- seq(-2, 2, length.out = 100)
timed("kernreg-small", replicate(100, predict(kernreg(dist ~ speed, cars, 4), cars)),
      replicate(100, by_means(cars$speed, cars$dist, cars$speed, 4)))
timed("kernreg-large", predict(kernreg(y ~ X3, d, 0.2), data.frame(X3 = at)), by_means(d$X3, d$y, at, 0.2))
by_weights <- function(x, at, h) proportions(window_of(x, at, h))
timed("weights-small", replicate(300, weights(kernreg(dist ~ speed, cars, 4), 15)[20]),
      replicate(300, by_weights(model.frame(dist ~ speed, cars)$speed, 15, 4)[20]))
timed("weights-large", {fit <- kernreg(y ~ X3, d, 0.2); sapply(at, function(a) max(weights(fit, a)))},
      sapply(at, function(a) max(by_weights(d$X3, a, 0.2))))
# Two searches for the bandwidth end near each other, so only the rough error can agree.
by_search <- function(x, y) {
  gaps <- outer(x, x, "-")
  error <- function(h) {
    w <- window_of(gaps, 0, h) - diag(0.75 / h, length(x))
    mean((y - ifelse(rowSums(w) > 1e-9, w %*% y / rowSums(w), mean(y)))^2)
  }
  widths <- diff(range(x)) * 2^seq(-7, 0, 0.5)
  optimize(error, widths[which.min(sapply(widths, error))] * c(0.7, 1.4))$objective
}
choosing <- function(x, y) kernreg(y ~ x)$cv
timed("bandwidth-small", replicate(20, signif(choosing(cars$speed, cars$dist), 1)),
      replicate(20, signif(by_search(cars$speed, cars$dist), 1)))
timed("bandwidth-large", signif(choosing(d$X3[1:1000], d$y[1:1000]), 1), signif(by_search(d$X3[1:1000], d$y[1:1000]), 1))
timed("parzen-small", replicate(100, predict(parzen(precip, 8), 35 + 10 * at)),
      replicate(100, sapply(35 + 10 * at, function(a) mean(window_of(precip, a, 8)))))
timed("parzen-large", predict(parzen(d$X1, 0.2), at), sapply(at, function(a) mean(window_of(d$X1, a, 0.2))))

by_filter <- function(x) filter(x, c(0.5, rep(1, 11), 0.5) / 12)
timed("average-small", replicate(1000, moving.average(AirPassengers)[20]), replicate(1000, by_filter(AirPassengers)[20]))
timed("average-large", replicate(10, moving.average(series)[20]), replicate(10, by_filter(series)[20]))
by_lm <- function(x) coef(lm(c(x - decompose(x)$seasonal) ~ seq_along(x)))
timed("trend-small", replicate(100, coef(trend(AirPassengers, form = "linear"))), replicate(100, by_lm(AirPassengers)))
timed("trend-large", coef(trend(series, form = "linear")), by_lm(series))

# A forest's numbers depend on its random draws, so only which models do well can agree.
by_packages <- function(f, data) {
  test <- sample(nrow(data), round(0.3 * nrow(data)))
  y <- model.response(model.frame(f, data))[test]
  fits <- list(lm(f, data[-test, ]), randomForest::randomForest(f, data[-test, ], ntree = 200, mtry = ncol(data) - 1, nodesize = 1),
               e1071::svm(f, data[-test, ]))
  sapply(fits, function(fit) 1 - sum((y - predict(fit, data[test, ]))^2) / sum((y - mean(y))^2))
}
racing <- function(f, data) compare.models(f, data, c("lm", "forest", "svm"))[[1]]
timed("race-first", racing(medv ~ ., MASS::Boston) > 0.5, by_packages(medv ~ ., MASS::Boston) > 0.5)
timed("race-small", replicate(3, racing(medv ~ ., MASS::Boston) > 0.5), replicate(3, by_packages(medv ~ ., MASS::Boston) > 0.5))
timed("race-large", racing(y ~ ., some) > 0.4, by_packages(y ~ ., some) > 0.4)
# The shares agree only in which predictor has the largest.
by_forest <- function(f, data) {
  fit <- randomForest::randomForest(f, data[sample(nrow(data), 0.7 * nrow(data)), ], ntree = 200, mtry = ncol(data) - 1, nodesize = 1)
  which.max(fit$importance)
}
ranking <- function(f, data) which.max(importance(compare.models(f, data, "forest")))
timed("importance-small", replicate(5, ranking(Volume ~ ., trees)), replicate(5, by_forest(Volume ~ ., trees)))
timed("importance-large", ranking(y ~ ., some[1:1500, ]), by_forest(y ~ ., some[1:1500, ]))
