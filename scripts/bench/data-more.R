# Each line printed: workload, seconds, and a checksum that must equal GNU R's.
timed <- function(name, expr) {
  seconds <- system.time(value <- expr)[["elapsed"]]
  cat(name, seconds, signif(sum(value), 6), "\n")
}
set.seed(1)
n <- 1e6
g <- sample(state.name, n, TRUE)
x <- round(rnorm(n, 50, 10), 2)
u <- runif(n)
k <- sample(1e5, n, TRUE)
code <- sprintf("%s-%06d", sample(state.abb, n, TRUE), sample(n))
d <- data.frame(k, g, x, u)

# Groups
timed("factor", as.integer(f <- factor(g)))
timed("tapply", tapply(x, g, mean))
timed("tapply-many", c(tapply(x, k, sum), tapply(u, k, max)))
timed("tapply-closure", tapply(x, k, function(v) max(v) - min(v)))
timed("split", sapply(split(d, f), nrow))
timed("split-apply", do.call(rbind, lapply(split(d[1:1e5, ], k[1:1e5] %% 2000), function(part) {
  data.frame(k = part$k[1], n = nrow(part), x = mean(part$x))
}))$x)
timed("sapply-split", sapply(split(x, k), function(v) sum(v > 50)))
timed("ave", c(ave(x, f), ave(u[1:2e5], k[1:2e5], FUN = cumsum)))
timed("xtabs", xtabs(x ~ f + cut(u, 20)))
timed("summary", nchar(summary(d)[1:3, ]))

# Matching, joins and order
timed("unique", c(length(unique(k)), length(unique(code)), length(unique(x))))
timed("duplicated", duplicated(d[1:2e5, c("k", "g")]))
timed("match", c(match(g, state.name), k %in% 1:500))
timed("match-text", match(rev(code), code)[1:10])
timed("lookup", setNames(state.area, state.name)[g])
timed("strsplit", nchar(sapply(strsplit(code[1:1e5], "-"), "[", 2)))
timed("merge", merge(d[1:2e5, ], data.frame(k = 1:1e5, w = u[1:1e5]))$w)
timed("sort", c(sort(u)[10], order(k, x)[10], rank(x)[10]))
timed("sort-rows", d[order(f, -x), ]$k[1:10])
timed("sort-text", nchar(sort(code[1:1e5])))

# Rows and columns
timed("subset", subset(d, x > 50 & g != "Ohio")$u)
timed("ifelse", c(ifelse(x > 50, x, 0), ifelse(u > 0.5, "high", "low") == "low"))
timed("rbind", do.call(rbind, lapply(1:500, function(i) data.frame(i, g = g[i], x = x[i])))$x)
timed("rbind-vectors", do.call(rbind, lapply(1:5e4, function(i) c(i, x[i], u[i]))))
timed("reshape", reshape(data.frame(id = rep(1:5e4, 4), time = rep(1:4, each = 5e4), y = u[1:2e5]), direction = "wide")$y.2)
timed("arithmetic", { for (i in 1:5) z <- cumsum(log(u) * (x - mean(x)) / sd(x)) + pmax(x, 50); z[10] })

# Matrices
m <- matrix(x, ncol = 10)
timed("apply", c(apply(m, 1, max), apply(m, 1, which.max), apply(m, 2, quantile, 0.9)))
timed("scale", { for (i in 1:5) z <- scale(m); cor(z) + rowSums(z > 1)[1] })
timed("outer", colMeans(abs(outer(x[1:2000], x[1:2000], "-"))))
timed("solve", diag(solve(crossprod(matrix(u, ncol = 500)))))

# Small data frames and vectors, many times
small <- d[1:100, ]
timed("loop-rows", { s <- 0; for (i in 1:5000) s <- s + mean(small[sample(100, replace = TRUE), ]$x); s })
timed("loop-fill", { for (i in 1:5000) small[i %% 100 + 1, ] <- list(i, "a", x[i], u[i]); small$x })
timed("loop-grow", { e <- NULL; for (i in 1:1000) e <- rbind(e, data.frame(i, g = g[i], x = x[i])); e$x })
timed("loop-table", replicate(5000, max(table(sample(6, 60, TRUE)))))
timed("loop-tapply", replicate(5000, diff(tapply(ToothGrowth$len, sample(ToothGrowth$supp), mean))))
timed("loop-birthday", replicate(5e4, any(duplicated(sample(365, 23, TRUE)))))
timed("loop-normal", { X <- cbind(1, u[1:50]); replicate(2e4, solve(t(X) %*% X, t(X) %*% rnorm(50))[2]) })

# Signs, NA and row names
timed("moments", { z <- (x - 50) / 10; for (i in 1:3) s <- c(mean(z^3), mean(z^4), sum(z %/% 2)); s })
timed("residual-labels", { e <- resid(lm(x ~ u)); sum(diff(e)^2) + sum(e[e > 0]) })
timed("outer-join", merge(data.frame(id = sample(3e5), a = 1), data.frame(id = sample(3e5) + 1e5, b = 1), all = TRUE)$id)
timed("count-distinct", tapply(g, k, function(v) length(unique(v))))
timed("paste-rows", nchar(apply(m[1:5e4, ] > 50, 1, paste, collapse = "")))
