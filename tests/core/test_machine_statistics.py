"""Tests and draws give in machine code what they give in the evaluator."""

import random

import pytest

from rlite.interpreter import hotspots

TESTS = (
    "t.test(x)",
    "t.test(x, mu = 1, alternative = 'g', conf.level = 0.9)",
    "t.test(x, y)",
    "t.test(rpois(9, 5), rexp(7), 'less', var.equal = TRUE)",
    "t.test(x, y, paired = TRUE, mu = 0.5)",
    "var.test(x, y, 2)",
    "var.test(x, y[1:5], alternative = 'less')",
    "cor.test(x, y)",
    "cor.test(x, y, alternative = 'greater', conf.level = 0.8)",
)
PARTS = "list(k$stat, k$parameter, k[['p.value']], k$conf.int[1:2], k$estimate, k$null.value)"


def compare(r, monkeypatch, body):
    code = f"""set.seed(1)
        found <- lapply(1:20, function(i) {{ x <- rnorm(12); y <- runif(12); {body} }})"""
    with monkeypatch.context() as patch:
        patch.setattr(hotspots, "WARM_UP", float("inf"))
        expected = r.attempt(code + "; expected <- found")
    assert r.attempt(code) == expected
    assert r("all.equal(found, expected, tolerance = 1e-12)") == "[1] TRUE\n"
    types = "rapply(list({}), typeof)"
    assert r(types.format("found")) == r(types.format("expected"))


@pytest.mark.parametrize("test", TESTS)
def test_parts_agree(shared_r, machine_runs, monkeypatch, test):
    compare(shared_r, monkeypatch, f"k <- {test}; {PARTS}")
    assert 0 in machine_runs


@pytest.mark.parametrize(
    "body",
    [
        "t.test(x)",
        "t.test(x)$conf.int",
        "k <- t.test(x); x[1] <- 100; k$estimate",
        "if (i == 15) x[2] <- NA; t.test(x, y)$p.value",
        "if (i == 15) x[] <- 1; t.test(x)$p.value",
        "if (i == 15) y <- 1; t.test(x, y, var.equal = TRUE)$p.value",
        "if (i == 15) y <- 1:3; t.test(x, y, paired = TRUE)$p.value",
        "if (i == 15) y[] <- 0; cor.test(x, y)$p.value",
        "t.test(x)$p",
        "wilcox.test(round(x * i), y)$p.value",
        "if (i == 15) x[1] <- 0; wilcox.test(x)$p.value",
        "if (i == 15) x[] <- 1; shapiro.test(x)$p.value",
        "if (i == 15) x[1] <- x[2]; ks.test(x, pnorm)$p.value",
        "chisq.test(c(i, 3))$p.value",
        "chisq.test(c(9, 30), p = c(0.5, if (i == 15) 0.6 else 0.5))$parameter",
        "chisq.test(matrix(11:14, if (i == 15) 1 else 2))$parameter",
        "integrate(function(t) t^(i / 4), 0, 1)$value",
        "integrate(function(t) if (i == 15) 1 else t, 0, 1)$value",
        "integrate(dnorm, if (i == 15) -Inf else 0, 1)$value",
        "uniroot(function(v) v - i, c(2, 18))",
        "optimize(function(v) if (i == 15 && v > 0) NA else v^2, c(-1, 2))",
        "optim(c(0, 1), function(p) -sum(dnorm(x, p[1], p[2] - (i == 15) * 0.9, log = TRUE)))$par",
        "optim(c(0, 1), function(p) if (i == 15) NA else sum(p^2), method = 'BFGS')$value",
        "optim(c(1, 1), function(p) if (i == 15 && p[1] < 1) Inf else sum(p^2), method = 'L-BFGS-B')",
        "optim(c(1, 1), function(p) sum((p - x[1:2])^2) + runif(1) / 1e9)$par",
        "optim(x[1], function(p) p^2)$par",
        "optim(y[1:2], function(p) { y[1] <- 0; sum((p - y)^2) })$par",
        "nlm(function(p) if (i == 15 && p < 1) Inf else (p - 1)^2, 3)",
        "integrate(function(t) 1 / (t - (i != 15) * 2), 0, 1)$value",
        "optimize(function(v) c(a = v^2), c(-1, 2))",
        "k <- 0; optimize(function(v) { k <<- k + 1; v^2 + runif(1) }, c(-1, 2)); k",
    ],
)
def test_unusual_cases_are_left_to_the_evaluator(shared_r, machine_runs, monkeypatch, body):
    shared_r("found <- expected <- 0")
    compare(shared_r, monkeypatch, body)


@pytest.mark.parametrize("count", [0, 3, 227, 228, 2000])
@pytest.mark.parametrize("failure", ["", "if (i %% 7 == 0) z <- z + sqrt(-1);"])
def test_seeds_agree(shared_r, machine_runs, monkeypatch, count, failure):
    draws = f"set.seed(-i); z <- runif({count}); set.seed(i * 2.5); z <- c(z, runif({count}))"
    compare(shared_r, monkeypatch, f"{draws}; {failure} c(x, z)")
    assert 0 in machine_runs


LAWS = {
    "nbinom": ("3, 0.4", "size = i / 2, mu = 2"),
    "t": ("i, ncp = 1",),
    "chisq": ("3, i",),
    "f": ("2, 9, y",),
    "beta": ("2, i, 1",),
    "signrank": ("i %/% 4 + 1",),
    "wilcox": ("i %/% 4 + 1, 5",),
}


@pytest.mark.parametrize(("law", "given"), [(law, x) for law in LAWS for x in LAWS[law]])
def test_distributions_agree(shared_r, machine_runs, monkeypatch, law, given):
    body = f"""k <- r{law}(12, {given})
        list(k, d{law}(k, {given}), p{law}(k, {given}, lower.tail = FALSE), q{law}(y, {given}))"""
    compare(shared_r, monkeypatch, body)
    assert 0 in machine_runs


@pytest.mark.parametrize("prob", ["rep(1 / 6, 6)", "c(a = 1, b = 0, c = 2)", "y"])
def test_multinomial_draws_agree(shared_r, machine_runs, monkeypatch, prob):
    compare(shared_r, monkeypatch, f"rmultinom(2, 20 * i, {prob})")
    assert 0 in machine_runs


@pytest.mark.parametrize(
    "test",
    [
        "chisq.test(tabulate(sample(6, 60, TRUE), 6))",
        "chisq.test(rpois(3, 40), p = c(0.2, 0.3, 0.5))",
        "chisq.test(matrix(rpois(4, 20), 2))",
        "chisq.test(matrix(rpois(4, 30), 2), correct = FALSE)",
        "chisq.test(table(sample(3, 200, TRUE), sample(2, 200, TRUE)))",
        "wilcox.test(x, y[1:7], 'less')",
        "wilcox.test(x, y, paired = TRUE, mu = 0.2)",
        "wilcox.test(rnorm(3 * i), y)",
        "wilcox.test(round(x), exact = FALSE, correct = FALSE)",
        "wilcox.test(rpois(60, 3), rpois(9, 3), alternative = 'g')",
        "shapiro.test(rexp(i + 2))",
        "ks.test(rnorm(6 * i, i / 20), 'pnorm', sd = 2)",
    ],
)
def test_statistics_and_p_values_agree(shared_r, machine_runs, monkeypatch, test):
    compare(shared_r, monkeypatch, f"k <- {test}; list(k$statistic, k$p.value)")
    assert 0 in machine_runs


@pytest.mark.parametrize(
    "body",
    [
        "optimize(function(m) sum(abs(x - m)^1.5), c(3, -3))",
        "optimise(dnorm, lower = -9, upper = 9, mean = x[1], maximum = TRUE, tol = 1e-8)",
        "optim(c(0, 1), function(p) -sum(dnorm(x, p[1], abs(p[2]), log = TRUE)))",
        """loss <- function(p, z) sum((z - p['a'] - p['b'] * y)^2)
            optim(c(a = 0, b = 1), loss, z = x, method = 'BFGS', hessian = TRUE)""",
        """d <- list(x = x, k = i); lost <- function(e) sum(e^2) / d$k
            optim(rnorm(2), function(p) -lost(d$x - p), control = list(fnscale = -1, maxit = 30))""",
        "optim(1, function(p) sum((p - x)^2), function(p) 2 * sum(p - x), method = 'BFGS')",
        """optim(y[1:3], function(p) crossprod(p - x[1:3]), method = 'L-BFGS-B', lower = 0,
            upper = c(1, Inf, 2), hessian = TRUE)""",
        "nlm(function(m) sum(log(1 + (x - m)^2)), median(x))",
        "nlm(function(p, z) sum((z - p[1] - p[2] * y)^2), c(a = 0, b = 1), z = x, hessian = TRUE)",
        "k <- integrate(function(t) t^2 * dnorm(t, x[1]), -Inf, Inf); list(k$value, k$subdivisions)",
        "integrate(function(t) dexp(t, i) / sqrt(t), 0, Inf, rel.tol = 1e-6)$value",
        "integrate(function(s) sapply(s, function(u) integrate(dexp, 0, u, i)$value), 0, 1)$value",
        "c(digamma(9 * y), trigamma(i * y))",
        "qr.solve(cbind(a = 1, b = x), y)",
        "coef(summary(lm(Employed + x[1] * Year ~ ., longley)))",
        """fit <- function(z) optim(0:1, function(p) -sum(dlogis(z, p[1], exp(p[2]), TRUE)))$par
            c(fit(rlogis(20)), runif(1))""",
        "optim(rnorm(2), function(p, z) sum((p - z)^2), z = runif(2))$par",
        "uniroot(function(v) v - i, c(0, 14.5), extendInt = 'yes')",
        "ptukey(qtukey(y[1], 3, i + 1), 4, 10)",
        "integrate(function(t) t^2 * exp(-t), 0, i / 4)$value",
        "k <- integrate(dnorm, 1, -1, mean = x[1]); c(k$value, k$abs.error)",
        "uniroot(function(v) v^3 - 2 * v - i, c(0, 50))",
        "uniroot(function(v, to) exp(v) - to, c(-9, 1), to = y[1], tol = 1e-10)$root",
    ],
)
def test_searches_agree(shared_r, machine_runs, monkeypatch, body):
    compare(shared_r, monkeypatch, body)
    assert 0 in machine_runs


FRAME = "d <- data.frame(y, x, k = rpois(12, 4))"
CARS = "mtcars[sample(32, replace = TRUE), ]"
GROUPS = "weight + rnorm(30) ~ group, PlantGrowth"


@pytest.mark.parametrize(
    "body",
    [
        f"coef(lm(mpg ~ wt * hp + I(wt^2) + log(disp), {CARS}))",
        "coef(lm(mpg ~ 0 + wt, data = mtcars, subset = sample(32, 20)))",
        "f <- lm(y ~ x); list(f$coef, vcov(f), deviance(f), f$df, sum(resid(f)^2 * fitted(f)))",
        "s <- summary(lm(y ~ x + I(x^2))); list(coef(s), s$sigma, s$r.sq, s$adj.r, s$fstat)",
        "s <- summary(lm(y ~ x - 1)); list(s$coefficients['x', 4], s$r.squared, s$cov.unscaled)",
        "f <- lm(y ~ x); list(confint(f), confint(f, 'x', 0.9), confint(f, 1)[2])",
        f"{FRAME}; coef(lm(y ~ ., d))",
        "d <- cars; d$dist <- sample(d$dist); list(coef(lm(dist ~ speed, d)), cars$dist)",
        "d <- cars[i + 1:12, ]; d$z <- y; d[['w']] <- x; coef(lm(z ~ ., d))",
        "d <- data.frame(x); d$z <- y; d$x <- d$x^2; coef(lm(z ~ x, d))",
        "a <- gl(3, 4); b <- factor(rep(c('u', 'v'), 6)); summary(aov(y ~ a * b + x))[[1]]$F",
        "d <- data.frame(g = gl(2, 1, 12), k = 1:12 %% 3); anova(lm(y ~ g * x + factor(k), d))$Sum",
        "summary(lm(y ~ rep(c('p', 'q', 'r'), 4)))$r.squared",
        "list(lm.fit(cbind(one = 1, x), y)$coefficients, .lm.fit(cbind(1, x, x^2), y)$coef)",
        "list(coef(lm.fit(cbind(one = 1, x), y)), coef(.lm.fit(cbind(1, x), y)))",
        "f <- lm(dist ~ log(speed), cars[-i, ]); sum(predict(f, cars[i + 0:1, ]), predict(f)^2)",
        "unname(predict(lm(y ~ x), data.frame(x = 1:3)))",
        f"a <- anova(lm({GROUPS})); list(a$Df, a[[2]], a$Mean, a$F, a[['Pr(>F)']])",
        "anova(lm(y ~ x + exp(x)))[2, 'Pr(>F)']",
        f"a <- summary(aov({GROUPS}))[[1]]; list(a$Df, a[['Pr(>F)']][1])",
    ],
)
def test_fits_agree(shared_r, machine_runs, monkeypatch, body):
    compare(shared_r, monkeypatch, body)
    assert 0 in machine_runs


@pytest.mark.parametrize(
    "body",
    [
        "lm(y ~ x)$residuals",
        "anova(lm(y ~ gl(3, 4):x))$Df",
        "anova(lm(y ~ gl(3, 4) - 1))$Df",
        "anova(lm(y ~ gl(3, 4) * gl(2, 6)))$Df",
        "anova(lm(y ~ factor(rep(c(1, 2, if (i == 15) NA else 3), 4))))$Df",
        "anova(lm(y ~ factor(rep(c(1, if (i == 15) 1 else 2), 6))))$Df",
        f"coef(aov(mpg ~ wt, {CARS}))",
        "anova(lm(y + (i == 15) * 1e5 ~ x))$Df",
        "lm.fit(matrix(x, 6), y[1:6])$coefficients",
        "d <- data.frame(x); if (i > 9) d$x <- y; d$z <- i; c(d$x, d$z)",
        "coef(lm(y ~ x, weights = y))",
        "coef(lm(y ~ x + offset(x)))",
        "coef(lm(y ~ (x > 0)))",
        f"coef(lm({GROUPS}))",
        "f <- lm(y ~ x); x[1] <- 100; y[2] <- 7; sum(fitted(f)^2, predict(f)^2)",
        "if (i == 15) x[2] <- NA; coef(lm(y ~ x))",
        "if (i == 15) x[] <- 1; coef(lm(y ~ x))",
        "if (i == 15) y <- 2 * x; summary(lm(y ~ x))$r.squared",
        "if (i == 15) y <- 1:3; coef(lm(y ~ x))",
        "if (i == 15) x <- x + 1e6; vcov(lm(y ~ x))",
        "anova(lm(weight ~ group, PlantGrowth[1:(10 + i), ]))$Df",
        "anova(lm(y ~ x))['x', 'F value']",
        "summary(lm(y ~ x))$r",
    ],
)
def test_unusual_fits_are_left_to_the_evaluator(shared_r, machine_runs, monkeypatch, body):
    shared_r("found <- expected <- 0")
    compare(shared_r, monkeypatch, body)


@pytest.mark.parametrize(
    "body",
    [
        "fit <- lm(y ~ x); x[1] <- 9; s <- summary(fit); out[i] <- s$r.squared",
        "k <- sample(50, 9); fit <- lm(dist ~ speed, cars[k, ]); out[i] <- s <- coef(fit)[2]",
        "d <- data.frame(x, z = y); fit <- lm(z ~ x, d); s <- anova(fit); out[i] <- s$F[1]",
        "if (i == 15) x[2] <- NA; fit <- lm(y ~ x); s <- coef(fit); out[i] <- s[2]",
        "fit <- optim(c(a = 0, b = 1), function(p) sum((y - p[1] - p[2] * x)^2)); s <- out[i] <- 1",
        "fit <- nlm(function(m) sum((x - m)^2), 0); s <- fit$estimate; out[i] <- s",
        "fit <- lm(rnorm(12) ~ x); s <- coef(fit); out[i] <- s[2]",
        "k <- rpois(3, 30); fit <- chisq.test(k); s <- k <- 0; out[i] <- fit$p.value",
    ],
)
def test_a_loop_leaves_its_last_fit(shared_r, machine_runs, monkeypatch, body):
    code = f"""set.seed(1); out <- numeric(20)
        for (i in 1:20) {{ x <- rnorm(12); y <- runif(12); {body} }}
        out; x; fit; s; fit$model; environment(fit$terms); runif(1)"""
    with monkeypatch.context() as patch:
        patch.setattr(hotspots, "WARM_UP", float("inf"))
        expected = shared_r(code)
    assert shared_r(code) == expected
    assert 0 in machine_runs or "rnorm" in body


@pytest.mark.parametrize("seed", range(12))
def test_generated_formulas_agree(shared_r, machine_runs, monkeypatch, seed):
    pick = random.Random(seed)
    terms = pick.sample(["wt", "log(hp)", "I(drat^2)", "am", "wt:vs", "qsec * carb"], 3)
    formula = f"{pick.choice(['mpg', 'sqrt(disp)'])} ~ {' + '.join(terms)}{pick.choice(['', '-1'])}"
    parts = "list(coef(s), s$adj.r.squared, anova(f)$F, unname(predict(f, mtcars[i + 0:1, ])))"
    compare(shared_r, monkeypatch, f"f <- lm({formula}, {CARS}); s <- summary(f); {parts}")
    assert 0 in machine_runs
