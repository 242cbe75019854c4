"""library(rlite): each result against its definition, worked out in plain R."""

from pathlib import Path

import pytest

EXAMPLES = Path(__file__).parent.parent / "examples"
PRELUDE = """
library(rlite); pdf(NULL)
near <- function(a, b, tol = 1e-8) isTRUE(all.equal(as.vector(a), as.vector(b), tolerance = tol))
kept <- function(fit) sort(attr(terms(fit), "term.labels"))
cement <- MASS::cement; X <- as.matrix(cement[1:4]); fit <- lm(y ~ ., cement)
windows <- list(
  epanechnikov = function(u) 0.75 * (1 - u^2) * (abs(u) <= 1), gaussian = dnorm,
  rectangular = function(u) 0.5 * (abs(u) <= 1), triangular = function(u) pmax(1 - abs(u), 0),
  biweight = function(u) 15 / 16 * (1 - u^2)^2 * (abs(u) <= 1))
"""

CLAIMS = {
    "a summary of Beta and B as a table": """
        table <- as.data.frame(summary(std.coef(fit)))
        stopifnot(near(table$B, coef(fit)), near(table[["B 97.5 %"]], confint(fit)[, 2]))
    """,
    "importance is the same whether or not the forest raced": """
        shares <- function(model) importance(compare.models(mpg ~ wt + hp, mtcars, model, seed = 1))
        stopifnot(near(shares("forest"), shares("lm"), 0.01))
    """,
    "Hald's cement, by each direction": """
        forward <- stepwise(y ~ ., cement, direction = "forward")
        both <- stepwise(y ~ ., cement)
        stopifnot(identical(forward$steps$term, c("x4", "x1", "x2")),
          near(round(forward$steps$F, 3), c(22.799, 108.224, 5.026)),
          identical(both$steps$action, c("enter", "enter", "enter", "remove")),
          near(coef(both), coef(lm(y ~ x1 + x2, cement))),
          near(coef(update(both, . ~ . + x3)), coef(lm(y ~ x1 + x2 + x3, cement))),
          identical(stepwise(y ~ ., cement, direction = "backward")$steps$term, c("x3", "x4")))""",
    "limits on steps, tolerance and F": """
        go <- function(...) kept(stepwise(y ~ ., cement, ...))
        stopifnot(identical(go(steps = 1), "x4"), length(go(steps = 0)) == 0,
          identical(go(direction = "forward", tolerance = 0.1), c("x1", "x3", "x4")),
          length(go(f.enter = 0)) == 4, length(go(f.enter = 1e9)) == 0,
          length(go(direction = "backward", f.remove = Inf)) == 0,
          near(predict(stepwise(y ~ ., cement, f.enter = Inf), cement[1, ]), mean(cement$y)))""",
    "factors enter whole, after the terms they need, with F as anova has it": """
        cars <- transform(mtcars, cyl = factor(cyl))
        s <- stepwise(mpg ~ wt * cyl + poly(hp, 2), cars, f.enter = 0, weights = qsec)
        labels <- c("1", s$steps$term)
        fits <- lapply(seq_along(labels), function(k) lm(reformulate(labels[1:k], "mpg"), cars, weights = qsec))
        stopifnot(near(s$steps$F, sapply(1:4, function(k) anova(fits[[k]], fits[[k + 1]])$F[2])),
          match("wt:cyl", labels) > max(match(c("wt", "cyl"), labels)),
          near(predict(s, cars[1:2, ]), fitted(fits[[5]])[1:2]))""",
    "no intercept, a ridge penalty, missing values": """
        origin <- stepwise(y ~ ., cement, intercept = FALSE, steps = 1)
        damped <- stepwise(y ~ ., cement, lambda = 0.1)
        air <- stepwise(Ozone ~ ., airquality, steps = 1)
        stopifnot(near(origin$steps$F, summary(lm(y ~ 0 + x2, cement))$fstatistic[1]),
          inherits(damped, "lm"), near(coef(damped), coef(ridge(formula(damped), cement, 0.1))),
          near(tail(damped$steps$r.squared, 1), damped$r.squared), nobs(air) == 111)""",
    "more predictors than cases": """
        set.seed(8); wide <- as.data.frame(matrix(rnorm(72), 8, 9))
        wide$cost <- 9 * wide$V3 - 4 * wide$V7 + rnorm(8, sd = 0.01)
        exact <- transform(wide, cost = 2 * V1)
        stopifnot(c("V3", "V7") %in% kept(stepwise(cost ~ ., wide, direction = "forward")),
          df.residual(stepwise(cost ~ ., wide, f.enter = 0, tolerance = 0)) >= 1,
          identical(kept(stepwise(cost ~ ., exact)), "V1"))""",
    "Beta, elasticity and tolerance": """
        b <- coef(fit)[-1]; table <- summary(std.coef(fit), level = 0.9)
        scaled <- lm(y ~ ., as.data.frame(scale(cement)))
        aliased <- lm(y ~ x1 + I(2 * x1) + x2, cement)
        stopifnot(near(std.coef(fit), coef(scaled)[-1]), near(tolerance(fit), 1 / diag(solve(cor(X)))),
          near(elasticity(fit), b * colMeans(X) / mean(cement$y)),
          near(coef(table)[, 3:6], coef(summary(fit))), near(table$conf.int[, 3:4], confint(fit, level = 0.9)),
          near(coef(table)[-1, 2], coef(summary(scaled))[-1, 2]),
          identical(unname(is.na(tolerance(aliased))), c(FALSE, TRUE, FALSE)))""",
    "ridge": """
        M <- (cor(cement) + diag(0.1, 5)) / 1.1; beta <- solve(M[1:4, 1:4], M[1:4, 5]); r2 <- sum(beta * M[1:4, 5])
        one <- ridge(y ~ ., cement, lambda = 0.1); path <- ridge(y ~ ., cement, lambda = c(0, 0.1))
        none <- ridge(y ~ ., cement, 0, weights = x1); plain <- lm(y ~ ., cement, weights = x1)
        stopifnot(near(std.coef(one), beta), near(one$r.squared, r2), near(one$fstatistic[1], r2 / 4 / ((1 - r2) / 8)),
          near(tolerance(one), 1 / diag(solve(M[1:4, 1:4]))), near(predict(one, cement), fitted(one)),
          near(coef(path), rbind(coef(fit), coef(one))), near(predict(path, cement)[, 2], fitted(one)),
          near(vcov(none), vcov(plain)), near(hatvalues(none), hatvalues(plain)), near(confint(none), confint(plain)),
          near(plot(path), std.coef(path)))""",
    "cases": """
        cases <- casewise(fit); heavy <- lm(Ozone ~ Wind, airquality, weights = Temp, na.action = na.exclude)
        stopifnot(near(cases$standardized, resid(fit) / sigma(fit)), near(cases$studentized, rstandard(fit)),
          near(cases$cooks, cooks.distance(fit)), near(cases$mahalanobis, mahalanobis(X, colMeans(X), cov(X))),
          near(cases$deleted[6], cement$y[6] - predict(lm(y ~ ., cement[-6, ]), cement[6, ])),
          identical(which(casewise(fit, sigmas = 1.5)$outlier), 6L),
          near(casewise(heavy)$cooks, na.omit(cooks.distance(heavy))), all(casewise(lm(y ~ 1, cement))$mahalanobis == 0))""",
    "kernel estimates, by direct sums and by running sums": """
        set.seed(1)
        for (n in c(30, 4000)) for (name in names(windows)) {
          K <- windows[[name]]; d <- data.frame(x = 1e4 + rexp(n), z = rnorm(n), y = rnorm(n))
          at <- c(1, n %/% 2, which.max(d$x))
          one <- kernreg(y ~ x, d, 0.7, name); two <- kernreg(y ~ x + z, d, c(z = 2, x = 0.7), name)
          w <- sapply(at, function(i) K((d$x - d$x[i]) / 0.7)); v <- w * sapply(at, function(i) K((d$z - d$z[i]) / 2))
          stopifnot(near(fitted(one)[at], colSums(w * d$y) / colSums(w)),
            near(predict(two, d[at, ]), colSums(v * d$y) / colSums(v)), near(weights(two, d[at, ]), t(v) / colSums(v)),
            near(predict(parzen(d$x, 0.7, name), d$x)[at], colMeans(w) / 0.7))
        }
        stopifnot(is.na(predict(kernreg(dist ~ speed, cars, 4), c(99, NA))))""",
    "the chosen bandwidth has the least leave-one-out error": """
        left_out <- function(x, y, h) mean(sapply(seq_along(y), function(i) {
          w <- windows$epanechnikov((x[-i] - x[i]) / h)
          y[i] - if (sum(w) > 0) weighted.mean(y[-i], w) else mean(y[-i])
        })^2)
        crash <- MASS::mcycle; chosen <- kernreg(accel ~ times, crash)
        set.seed(2); x <- c(runif(1200), 3); y <- sin(9 * x) + rnorm(1201)
        stopifnot(near(chosen$cv, left_out(crash$times, crash$accel, chosen$bandwidth)),
          chosen$cv <= 1.001 * min(sapply(seq(1, 6, 0.25), left_out, x = crash$times, y = crash$accel)),
          near(kernreg(y ~ x, bandwidth = 0.4)$cv, left_out(x, y, 0.4)))""",
    "moving averages": """
        set.seed(1); long <- rnorm(900); long[700] <- NA
        stopifnot(near(moving.average(co2), decompose(co2)$trend), near(moving.average(Nile, 5), filter(Nile, rep(0.2, 5))),
          near(moving.average(long, 300), filter(long, c(0.5, rep(1, 299), 0.5) / 300)),
          near(moving.average(EuStockMarkets, 3)[, 2], moving.average(EuStockMarkets[, 2], 3)))""",
    "trend forms": """
        t <- 1:12
        curves <- list(linear = 3 + 2 * t, polynomial = 3 + 2 * t - t^2, exponential = 3 * exp(2 * t),
          power = 3 * t^2.5, logarithmic = 3 + 2 * log(t), hyperbolic = 3 + 2 / t)
        for (form in names(curves)) stopifnot(trend(curves[[form]])$form == form, near(coef(trend(curves[[form]]))[1], 3))
        d <- data.frame(year = 2001:2012, y = c(5, 7, 6, 9, 11, 10, 14, 13, 15, 18, 17, 20))
        model <- trend(y ~ year, d, form = "poly"); same <- lm(y ~ poly(year, 2), d)
        stopifnot(near(model$adj.r.squared, summary(same)$adj.r.squared),
          near(predict(model, 2), predict(same, data.frame(year = 2013:2014))),
          trend(d$y, form = c("linear", "poly"), criterion = "r.squared")$form == "polynomial",
          trend(d$y[1:9], form = c("linear", "poly"))$form == "linear")""",
    "seasons": """
        gas <- window(UKgas, start = c(1980, 3)); parts <- decompose(gas, "multiplicative")
        model <- trend(gas, form = "linear", seasonal = "multiplicative"); t <- seq_along(gas)
        line <- lm(gas / parts$seasonal ~ t); ahead <- predict(model, n.ahead = 2)
        stopifnot(near(model$figure, parts$figure[c(3, 4, 1, 2)]), near(coef(model), coef(line)),
          near(model$r.squared, 1 - sum((gas - fitted(line) * parts$seasonal)^2) / sum((gas - mean(gas))^2)),
          near(ahead, predict(line, data.frame(t = 27:28)) * model$figure[1:2]), near(start(ahead), c(1987, 1)))""",
    "the model race": """
        d <- transform(quakes[1:200, ], deep = factor(depth > 300), depth = NULL)
        run <- function() compare.models(cbind(mag, deep) ~ ., d, seed = 4, ntree = 20)
        race <- run(); test <- d[attr(race, "test"), ]; train <- d[attr(race, "train"), ]
        errors <- test$mag - predict(lm(mag ~ . - deep, train), test); shares <- importance(race)
        stopifnot(near(race["lm", "mag"], 1 - sum(errors^2) / sum((test$mag - mean(test$mag))^2)),
          near(race["logistic", "deep"], mean((predict(glm(deep ~ . - mag, binomial, train), test) > 0) == test$deep)),
          is.na(race["logistic", "mag"]), nrow(test) == 60, identical(race$mag, run()$mag),
          near(colSums(shares), c(1, 1, 1)), names(which.max(shares[, "mag"])) == "stations")""",
}


@pytest.mark.parametrize("claim", CLAIMS)
def test_agrees_with_its_definition(r, claim):
    r(PRELUDE + CLAIMS[claim])


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("stepwise(y ~ ., cement, f.enter = 2, f.remove = 2)", "must be below 'f.enter'"),
        ("stepwise(y ~ ., cement[1:4, ], direction = 'backward')", 'direction = "forward"'),
        ("stepwise(Species ~ ., iris)", "one numeric variable"),
        ("stepwise(y ~ ., transform(cement, y = 1))", "response is constant"),
        ("stepwise(fit)", "not a fit"),
        ("plot(casewise(lm(y ~ x1, cement[1:2, ])))", "the fit is exact"),
        ("kernreg(cars$speed, cars$dist)", "takes a formula"),
        ("parzen(numeric())", "no values"),
        ("ridge(y ~ ., cement, lambda = -1)", "0 or more"),
        ("ridge(y ~ x1 + I(2 * x1), cement, lambda = 0)", "collinear"),
        ("anova(ridge(y ~ ., cement))", "no analysis of variance"),
        ("std.coef(glm(am ~ wt, binomial, mtcars))", "linear model"),
        ("kernreg(dist ~ speed, cars, bandwidth = 0)", "positive number"),
        ("kernreg(Sepal.Width ~ Species, iris)", "'Species' must be a numeric"),
        ("parzen(c(1, NA))", "na.rm = TRUE"),
        ("moving.average(1:3, 4)", "from 1 to 3"),
        ("trend(c(1, -2, 3), form = 'power')", "positive values"),
        ("trend(ts(1:6, frequency = 4))", "2 full periods"),
        ("compare.models(y ~ ., cement, test = 1)", "each side of the split"),
    ],
)
def test_refuses_with_the_cause(r, code, message):
    r(PRELUDE)
    assert message in r.error(code)


def test_the_package_masks_nothing_until_attached(r):
    assert r('exists("trend") || exists("tolerance")') == "[1] FALSE\n"


@pytest.mark.parametrize(
    ("lesson", "findings"),
    [
        ("outliers", ["Alaska  Texas", '"California" "New York"']),
        ("model-choice", ["Step 2: rm enters", "Best: forest for medv"]),
        ("curves-and-seasons", ["chosen by leave-one-out", "Polynomial trend"]),
    ],
)
def test_lesson_finds_what_it_says(r, lesson, findings):
    succeeded, stdout, stderr = r.attempt((EXAMPLES / f"{lesson}.R").read_text(encoding="utf-8"))
    assert succeeded
    assert not stderr
    assert all(finding in stdout for finding in findings)


def test_multinomial_errors_outlast_their_data(r):
    r("""
        d <- iris; fit <- nnet::multinom(Species ~ Sepal.Length, d, trace = FALSE)
        kept <- update(fit, Hess = TRUE)
        d$Sepal.Length <- scale(d$Sepal.Length)
        stopifnot(is.null(fit$Hessian), identical(vcov(fit), vcov(kept)))""")
