# Each line printed: workload, seconds, and a checksum that must equal GNU R's.
timed <- function(name, expr) {
  seconds <- system.time(value <- expr)[["elapsed"]]
  cat(name, seconds, signif(sum(value), 6), "\n")
}
set.seed(1)
x <- mtcars$wt; y <- mtcars$mpg
log_posterior <- function(theta) {
  if (theta["sd"] <= 0) return(-Inf)
  sum(dnorm(y, theta["a"] + theta["b"] * x, theta["sd"], log = TRUE)) + dgamma(theta[["sd"]], 2, 0.5, log = TRUE)
}
metropolis <- function(target, start, n, step = 0.3) {
  chain <- matrix(NA, n, length(start), dimnames = list(NULL, names(start)))
  chain[1, ] <- start
  for (i in 2:n) {
    proposal <- chain[i - 1, ] + rnorm(length(start), 0, step)
    chain[i, ] <- if (log(runif(1)) < target(proposal) - target(chain[i - 1, ])) proposal else chain[i - 1, ]
  }
  chain
}
timed("regression-chain", metropolis(log_posterior, c(a = 35, b = -5, sd = 3), 3e4))
timed("regression-gibbs", {
  X <- cbind(1, x); s2 <- 1; draws <- matrix(0, 1e4, 3)
  for (i in 1:1e4) {
    V <- solve(crossprod(X) / s2 + diag(2) / 100)
    b <- V %*% crossprod(X, y) / s2 + t(chol(V)) %*% rnorm(2)
    s2 <- 1 / rgamma(1, 17, 1 + sum((y - X %*% b)^2) / 2)
    draws[i, ] <- c(b, s2)
  }
  draws
})
resample <- function(data, statistic, B) replicate(B, statistic(sample(data, replace = TRUE)))
timed("statistics", c(resample(y, median, 1e4), resample(y, function(v) sd(v) / mean(v), 1e4), resample(y, IQR, 5e3)))
timed("intervals", replicate(200, { z <- rexp(30); quantile(replicate(200, mean(sample(z, replace = TRUE))), c(0.025, 0.975)) }))
timed("pairs", replicate(1e4, { i <- sample(nrow(mtcars), replace = TRUE); cor(mtcars$mpg[i], mtcars$hp[i]) }))
timed("frame-resample", replicate(5e3, { b <- cars[sample(50, replace = TRUE), ]; mean(b$dist) / mean(b$speed) }))
timed("two-groups", { v <- ToothGrowth$len; g <- as.character(ToothGrowth$supp); replicate(2e4, { s <- sample(g); mean(v[s == "OJ"]) - mean(v[s == "VC"]) }) })
timed("factor-groups", with(PlantGrowth, replicate(3e3, var(tapply(weight, sample(group), mean)))))
timed("estimators", replicate(2e4, { z <- rt(25, 5); c(mean = mean(z), median = median(z), trimmed = mean(z, trim = 0.1)) }))
timed("doors", replicate(5e4, { car <- sample(3, 1); pick <- sample(3, 1); left <- setdiff(1:3, c(car, pick)); open <- left[sample(length(left), 1)]; setdiff(1:3, c(pick, open)) == car }))
timed("coins", replicate(3e4, sum(sample(c("H", "T"), 10, TRUE, prob = c(0.6, 0.4)) == "H")))
timed("runs", replicate(1e4, max(rle(rbinom(100, 1, 0.5))$lengths)))
timed("poker", { deck <- rep(1:13, 4); replicate(5e3, max(table(sample(deck, 5))) >= 3) })
ruin <- function(money, goal, p) { while (money > 0 && money < goal) money <- money + sample(c(-1, 1), 1, prob = c(1 - p, p)); money == goal }
timed("ruin", replicate(1e3, ruin(10, 20, 0.49)))
timed("coupons", replicate(2e3, { seen <- c(); n <- 0; while (length(unique(seen)) < 15) { seen <- c(seen, sample(15, 1)); n <- n + 1 }; n }))
timed("weather", { P <- matrix(c(.7, .4, .3, .6), 2, dimnames = list(c("sun", "rain"), c("sun", "rain"))); s <- "sun"; wet <- 0; for (i in 1:1e5) { s <- sample(colnames(P), 1, prob = P[s, ]); wet <- wet + (s == "rain") }; wet })
timed("rejection", { out <- numeric(0); while (length(out) < 5e4) { u <- runif(1); if (runif(1) < dbeta(u, 2, 5) / 2.5) out[length(out) + 1] <- u }; out })
timed("epidemic", replicate(500, { S <- 999; I <- 1; while (I > 0) { new <- rbinom(1, S, 1 - exp(-0.0003 * I)); S <- S - new; I <- I + new - rbinom(1, I, 0.1) }; S }))
timed("queue", { n <- 5e5; a <- cumsum(rexp(n)); d <- numeric(n); for (i in 2:n) d[i] <- max(a[i], d[i - 1]) + rexp(1, 1.2); mean(d - a) })
timed("ising", { s <- matrix(1, 30, 30); for (k in 1:1e5) { i <- sample(30, 1); j <- sample(30, 1); near <- s[i %% 30 + 1, j] + s[(i - 2) %% 30 + 1, j] + s[i, j %% 30 + 1] + s[i, (j - 2) %% 30 + 1]; if (runif(1) < exp(-0.8 * s[i, j] * near)) s[i, j] <- -s[i, j] }; s })
timed("mixture", { z <- c(rnorm(300), rnorm(200, 3)); m <- c(-1, 1); p <- 0.5; for (k in 1:5e3) { a <- p * dnorm(z, m[1]); w <- a / (a + (1 - p) * dnorm(z, m[2])); p <- mean(w); m <- c(weighted.mean(z, w), weighted.mean(z, 1 - w)) }; c(m, p) })
timed("jackknife", { z <- rlnorm(5000); sapply(seq_along(z), function(i) var(z[-i])) })
timed("power-curve", sapply(seq(0, 1, 0.25), function(d) mean(replicate(1e3, t.test(rnorm(15, d))$p.value < 0.05))))
timed("long-draws", replicate(300, mean(exp(-rnorm(2e4)^2))))
timed("paths", replicate(2e3, max(100 * cumprod(1 + rnorm(252, 0, 0.01)))))
timed("results", { rows <- vector("list", 1e3); for (i in 1:1e3) { z <- rnorm(20); rows[[i]] <- data.frame(i = i, m = mean(z), s = sd(z)) }; do.call(rbind, rows)$s })
timed("boot-frame", replicate(5e3, { b <- faithful[sample(nrow(faithful), replace = TRUE), ]; cor(b$eruptions, b$waiting) }))
timed("perm-factor", replicate(1e4, { g <- sample(ToothGrowth$supp); mean(ToothGrowth$len[g == "OJ"]) - mean(ToothGrowth$len[g == "VC"]) }))
timed("ci-t", mean(replicate(5e4, { x <- rnorm(10); n <- length(x); ci <- mean(x) + c(-1, 1) * qt(0.975, n - 1) * sd(x) / sqrt(n); ci[1] < 0 & 0 < ci[2] })))
timed("multinom", replicate(2e4, { o <- rmultinom(1, 60, rep(1/6, 6)); sum((o - 10)^2 / 10) }))
timed("logit-mh", { X <- cbind(1, matrix(rnorm(600), 200)); y <- rbinom(200, 1, plogis(X %*% c(0, 1, -1, 0))); lp <- function(b) { eta <- drop(X %*% b); sum(y * eta - log1p(exp(eta))) - sum(b^2) / 200 }; b <- rep(0, 4); cur <- lp(b); out <- matrix(NA, 3e4, 4); for (i in 1:3e4) { p <- b + rnorm(4, sd = 0.15); new <- lp(p); if (log(runif(1)) < new - cur) { b <- p; cur <- new }; out[i, ] <- b }; out })
timed("seeded", sapply(1:2e4, function(s) { set.seed(s); mean(rnorm(10)) }))
timed("cards", { deck <- paste(rep(1:13, 4), rep(c("H", "S", "D", "C"), each = 13)); replicate(2e4, sum(grepl("H", sample(deck, 5)))) })
