# Each line printed: workload, seconds, and a checksum that must equal GNU R's.
timed <- function(name, expr) {
  seconds <- system.time(value <- expr)[["elapsed"]]
  cat(name, seconds, signif(sum(value), 6), "\n")
}
set.seed(1)
timed("pi", { hits <- 0; for (i in 1:5e5) if (runif(1)^2 + runif(1)^2 < 1) hits <- hits + 1; hits })
timed("dice", replicate(5e4, sum(sample(1:6, 2, replace = TRUE))))
timed("birthday", replicate(2e4, any(duplicated(sample(365, 23, replace = TRUE)))))
timed("walk", replicate(5e3, max(abs(cumsum(sample(c(-1, 1), 200, replace = TRUE))))))
timed("coverage", replicate(2e4, { z <- rexp(20); abs(mean(z) - 1) < qt(0.975, 19) * sd(z) / sqrt(20) }))
timed("medians", replicate(2e4, median(sample(precip, replace = TRUE))))
timed("permutation", replicate(1e4, cor(cars$speed, sample(cars$dist))))
timed("chisq", replicate(2e3, chisq.test(table(sample(1:4, 100, TRUE)))$p.value))
timed("anova", replicate(300, summary(aov(y ~ g, data.frame(y = rnorm(30), g = gl(3, 10))))[[1]][1, 4]))
timed("logit", replicate(300, { x <- rnorm(100); coef(glm(rbinom(100, 1, plogis(x)) ~ x, binomial))[2] }))
timed("gibbs", { g <- matrix(0, 5e4, 2); for (i in 2:5e4) { g[i, 1] <- rnorm(1, 0.5 * g[i - 1, 2]); g[i, 2] <- rgamma(1, 2, 1 + g[i, 1]^2) }; g })
timed("markov", { p <- matrix(c(.9, .5, .1, .5), 2); s <- rep(1, 5e4); for (i in 2:5e4) s[i] <- sample(1:2, 1, prob = p[s[i - 1], ]); s })
timed("likelihood", replicate(100, { z <- rnorm(50); optim(c(0, 1), function(p) -sum(dnorm(z, p[1], abs(p[2]), log = TRUE)))$par }))
