# Each line printed: workload, seconds, and a checksum that must equal GNU R's.
timed <- function(name, expr) {
  seconds <- system.time(value <- expr)[["elapsed"]]
  cat(name, seconds, signif(sum(value), 6), "\n")
}
set.seed(1)
ackermann <- function(m, n) if (m == 0) n + 1 else if (n == 0) ackermann(m - 1, 1) else ackermann(m - 1, ackermann(m, n - 1))
timed("ackermann", sapply(1:20, function(i) ackermann(2, 100 + i)))
merge_sort <- function(x) {
  if (length(x) < 2) return(x)
  half <- length(x) %/% 2
  a <- merge_sort(x[1:half]); b <- merge_sort(x[-(1:half)])
  out <- numeric(length(x)); i <- j <- 1
  for (k in seq_along(out)) {
    if (j > length(b) || (i <= length(a) && a[i] <= b[j])) { out[k] <- a[i]; i <- i + 1 } else { out[k] <- b[j]; j <- j + 1 }
  }
  out
}
timed("merge-sort", merge_sort(runif(1e5))[1:10])
memo <- NULL
partitions <- function(n, k) {
  if (n == 0) return(1)
  if (n < 0 || k == 0) return(0)
  if (is.na(memo[n, k])) memo[n, k] <<- partitions(n - k, k) + partitions(n, k - 1)
  memo[n, k]
}
timed("memo", { memo <- matrix(NA_real_, 600, 600); partitions(600, 600) })
life <- function(g) {
  n <- nrow(g); new <- g
  for (i in 2:(n - 1)) for (j in 2:(n - 1)) {
    around <- sum(g[(i - 1):(i + 1), (j - 1):(j + 1)]) - g[i, j]
    new[i, j] <- as.integer(around == 3 || (around == 2 && g[i, j] == 1))
  }
  new
}
timed("life", { g <- matrix(rbinom(3600, 1, 0.3), 60); for (step in 1:60) g <- life(g); g })
digits <- function(n) { d <- c(); while (n > 0) { d <- c(n %% 10, d); n <- n %/% 10 }; d }
timed("palindromes", { k <- 0; for (i in 1:1e5) { d <- digits(i); if (all(d == rev(d))) k <- k + 1 }; k })
timed("primes-list", { found <- 2L; for (n in 3:4e4) if (all(n %% found[found <= sqrt(n)] != 0)) found <- c(found, n); found })
bisect <- function(f, lo, hi, tol = 1e-10) { while (hi - lo > tol) { mid <- (lo + hi) / 2; if (f(lo) * f(mid) <= 0) hi <- mid else lo <- mid }; mid }
timed("bisection", sapply(1:1e4, function(a) bisect(function(x) x^3 - a, 0, 30)))
runge <- function(f, y, h, n) { for (i in 1:n) { k1 <- f(y); k2 <- f(y + h / 2 * k1); k3 <- f(y + h / 2 * k2); k4 <- f(y + h * k3); y <- y + h / 6 * (k1 + 2 * k2 + 2 * k3 + k4) }; y }
timed("runge-kutta", runge(function(y) c(y[1] * (1 - y[2]), y[2] * (y[1] - 1)), c(2, 1), 0.001, 1e5))
timed("descent", { X <- cbind(1, matrix(rnorm(300), 100)); y <- X %*% 1:4 + rnorm(100); b <- rep(0, 4); for (i in 1:5e4) b <- b - 0.001 * t(X) %*% (X %*% b - y); b })
timed("knapsack", { w <- sample(50, 200, TRUE); v <- runif(200); best <- numeric(5001); for (i in seq_along(w)) for (cap in 5000:w[i]) best[cap + 1] <- max(best[cap + 1], best[cap + 1 - w[i]] + v[i]); best[5001] })
timed("floyd", { d <- matrix(runif(120^2), 120); for (k in 1:120) for (i in 1:120) for (j in 1:120) if (d[i, k] + d[k, j] < d[i, j]) d[i, j] <- d[i, k] + d[k, j]; d })
timed("distances", { p <- matrix(runif(1500), 500); d <- matrix(0, 500, 500); for (i in 1:500) for (j in 1:500) d[i, j] <- sqrt(sum((p[i, ] - p[j, ])^2)); d })
timed("fizzbuzz", { out <- character(3e5); for (i in seq_along(out)) out[i] <- if (i %% 15 == 0) "FizzBuzz" else if (i %% 3 == 0) "Fizz" else if (i %% 5 == 0) "Buzz" else as.character(i); nchar(out) })
timed("grades", { s <- runif(3e5, 0, 100); g <- character(length(s)); for (i in seq_along(s)) g[i] <- if (s[i] > 90) "A" else if (s[i] > 70) "B" else "C"; g == "B" })
timed("switch", { total <- 0; for (op in sample(c("add", "halve", "drop"), 5e5, TRUE)) total <- switch(op, add = total + 3, halve = total / 2, total - 1); total })
account <- function(balance = 0) list(deposit = function(x) balance <<- balance + x, get = function() balance)
timed("account", { a <- account(); for (i in 1:5e5) a$deposit(i); a$get() })
timed("fields", { p <- list(x = 0, v = 1); for (i in 1:1e6) { p$v <- p$v - 0.001 * p$x; p$x <- p$x + 0.001 * p$v }; p$x })
moments <- function(x) list(mean = mean(x), sd = sd(x))
timed("records", { x <- rnorm(1e3); s <- 0; for (i in 1:3e4) { m <- moments(x[i %% 900 + 1:20]); s <- s + m$mean / m$sd }; s })
timed("stack", { s <- list(); total <- 0; for (i in 1:1e5) { s[[length(s) + 1]] <- i; if (i %% 3 == 0) { total <- total + s[[length(s)]]; s[[length(s)]] <- NULL }; if (length(s) > 50) s <- list() }; total })
insert <- function(node, key) { if (is.null(node)) return(list(key = key, left = NULL, right = NULL)); if (key < node$key) node$left <- insert(node$left, key) else node$right <- insert(node$right, key); node }
depth <- function(node) if (is.null(node)) 0 else 1 + max(depth(node$left), depth(node$right))
timed("tree", { root <- NULL; for (key in runif(1e4)) root <- insert(root, key); depth(root) })
timed("tally", { counts <- setNames(numeric(26), letters); for (w in sample(letters, 3e5, TRUE)) counts[w] <- counts[w] + 1; counts * 1:26 })
timed("hash", { h <- new.env(); for (i in 1:1e5) { key <- as.character(i %% 1000); h[[key]] <- if (exists(key, h, inherits = FALSE)) h[[key]] + 1 else 1 }; length(ls(h)) })
timed("lapply", unlist(lapply(1:1e5, function(i) list(id = i, half = i / 2)), use.names = FALSE))
timed("pluck", { l <- lapply(1:2e5, function(i) list(id = i)); sapply(l, function(e) e$id / 2) })
timed("pieces", sapply(split(runif(5e5), 1:5e4), function(g) max(g) - mean(g)))
timed("filter", Reduce(`+`, Map(function(a, b) a * b, Filter(function(i) i %% 2 == 0, 1:2e5), 0.5)))
timed("try", { s <- 0; for (i in 1:5e4) s <- s + tryCatch(if (i %% 50) sqrt(i) else stop("no"), error = function(e) 0); s })
timed("frame", { d <- data.frame(x = runif(2e4), g = sample(c("a", "b"), 2e4, TRUE), y = 0); for (i in seq_len(nrow(d))) if (d$g[i] == "a") d$y[i] <- d$x[i] * 2; d$y })
isort <- function(x) { for (i in 2:length(x)) { key <- x[i]; j <- i - 1; while (j >= 1 && x[j] > key) { x[j + 1] <- x[j]; j <- j - 1 }; x[j + 1] <- key }; x }
timed("insertion", isort(runif(4000))[1:5])
perms <- function(v) { if (length(v) == 1) return(matrix(v, 1)); out <- NULL; for (i in seq_along(v)) out <- rbind(out, cbind(v[i], perms(v[-i]))); out }
timed("perms", perms(1:8))
timed("levenshtein", { a <- strsplit(paste(sample(letters, 600, TRUE), collapse = ""), "")[[1]]; b <- rev(a); d <- matrix(0, 601, 601); d[, 1] <- d[1, ] <- 0:600; for (i in 2:601) for (j in 2:601) d[i, j] <- min(d[i - 1, j] + 1, d[i, j - 1] + 1, d[i - 1, j - 1] + (a[i - 1] != b[j - 1])); d[601, 601] })
timed("sprintf", nchar(sapply(1:1e5, function(i) sprintf("%05d", i))))
timed("array3", { a <- array(0, c(100, 100, 100)); for (i in 1:100) for (j in 1:100) for (k in 1:100) a[i, j, k] <- i + j * k; a })
timed("memo-env", { m <- new.env(); f <- function(n) { key <- as.character(n); if (!is.null(m[[key]])) return(m[[key]]); v <- if (n == 1) 0 else 1 + f(if (n %% 2 == 0) n / 2 else 3 * n + 1); m[[key]] <- v; v }; sapply(1:3e4, f) })
timed("simpson", { f <- function(x) exp(-x^2); n <- 1e6; h <- 1 / n; s <- f(0) + f(1); for (i in 1:(n - 1)) s <- s + (if (i %% 2) 4 else 2) * f(i * h); s * h / 3 })
timed("digitsum", sapply(1:1e5, function(n) sum(as.integer(strsplit(as.character(n), "")[[1]]))))
timed("heat", { u <- matrix(0, 60, 60); u[1, ] <- 1; for (t in 1:200) for (i in 2:59) for (j in 2:59) u[i, j] <- (u[i - 1, j] + u[i + 1, j] + u[i, j - 1] + u[i, j + 1]) / 4; u })
timed("complex", { n <- 0; for (a in seq(-2, 1, 0.03)) for (b in seq(-1, 1, 0.03)) { z <- 0i; k <- 0; c0 <- complex(real = a, imaginary = b); while (Mod(z) < 2 && k < 50) { z <- z^2 + c0; k <- k + 1 }; n <- n + k }; n })
timed("ts-loop", { y <- ts(rnorm(3e5)); s <- numeric(length(y)); for (t in 2:length(y)) s[t] <- 0.3 * y[t] + 0.7 * s[t - 1]; s })
timed("na-half", { x <- sample(c(1, NA), 5e5, TRUE); k <- logical(5e5); for (i in seq_along(x)) k[i] <- x[i] > 0; sum(k, na.rm = TRUE) })
timed("short-inner", { f <- function(x) { s <- 0; for (v in x) s <- s + v; paste(s) }; nchar(sapply(1:5e4, function(i) f(1:10))) })
timed("do-call", { f <- function(a, b) a + b; s <- 0; for (i in 1:2e5) s <- s + do.call(f, list(i, 1)); s })
timed("missing-arg", { f <- function(x, y) if (missing(y)) x else x + y; s <- 0; for (i in 1:5e5) s <- s + f(i) + f(i, 1); s })
timed("backtrack", { solve <- function(n) { cols <- integer(n); count <- 0; place <- function(r) { if (r > n) { count <<- count + 1; return() }; for (c in 1:n) { ok <- TRUE; for (p in seq_len(r - 1)) if (cols[p] == c || abs(cols[p] - c) == r - p) { ok <- FALSE; break }; if (ok) { cols[r] <<- c; place(r + 1) } } }; place(1); count }; solve(9) })
