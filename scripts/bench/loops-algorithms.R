# Each line printed: workload, seconds, and a checksum that must equal GNU R's.
timed <- function(name, expr) {
  seconds <- system.time(value <- expr)[["elapsed"]]
  cat(name, seconds, signif(sum(value), 6), "\n")
}
set.seed(1)
escape <- function(cr, ci) { zr <- 0; zi <- 0; k <- 0L; while (k < 100L && zr * zr + zi * zi < 4) { t <- zr * zr - zi * zi + cr; zi <- 2 * zr * zi + ci; zr <- t; k <- k + 1L }; k }
timed("mandelbrot", { s <- 0; for (x in seq(-2, 1, length.out = 300)) for (y in seq(-1, 1, length.out = 200)) s <- s + escape(x, y); s })
product <- function(a, b) { n <- nrow(a); p <- matrix(0, n, ncol(b)); for (i in seq_len(n)) for (j in seq_len(ncol(b))) for (k in seq_len(ncol(a))) p[i, j] <- p[i, j] + a[i, k] * b[k, j]; p }
timed("product", { a <- matrix(runif(150^2), 150); product(a, a) })
gcd <- function(a, b) if (b == 0) a else gcd(b, a %% b)
timed("gcd", { s <- 0; for (i in 1:400) for (j in 1:400) s <- s + gcd(i, j); s })
prime <- function(n) { if (n < 4) return(n > 1); for (d in 2:floor(sqrt(n))) if (n %% d == 0) return(FALSE); TRUE }
timed("primes", vapply(1:1e5, prime, logical(1)))
moves <- 0; hanoi <- function(n, from, to, via) { if (n == 0) return(invisible(NULL)); hanoi(n - 1, from, via, to); moves <<- moves + 1; hanoi(n - 1, via, to, from) }
timed("hanoi", { hanoi(17, 1, 3, 2); moves })
common <- function(a, b) { m <- matrix(0L, length(a) + 1, length(b) + 1); for (i in seq_along(a)) for (j in seq_along(b)) m[i + 1, j + 1] <- if (a[i] == b[j]) m[i, j] + 1L else max(m[i, j + 1], m[i + 1, j]); m[length(m)] }
timed("subsequence", common(sample(letters[1:4], 800, TRUE), sample(letters[1:4], 800, TRUE)))
search <- function(x, key) { lo <- 1; hi <- length(x); while (lo < hi) { mid <- (lo + hi) %/% 2; if (x[mid] < key) lo <- mid + 1 else hi <- mid }; lo }
timed("search", { x <- sort(runif(1e5)); sapply(runif(1e5), function(key) search(x, key)) })
queens <- function(n, placed = integer()) { k <- length(placed); if (k == n) return(1); total <- 0; for (q in 1:n) if (!any(placed == q | abs(placed - q) == k + 1 - seq_len(k))) total <- total + queens(n, c(placed, q)); total }
timed("queens", queens(8))
timed("euler", { state <- c(1, 0); for (i in 1:3e5) state <- state + 1e-4 * c(state[2], -state[1]); state })
timed("reduce", Reduce(function(a, b) 0.9 * a + b, 1:3e5, accumulate = TRUE))
timed("mapply", mapply(function(a, b) a * b + 1, 1:2e5, 2e5:1 / 7))
timed("parameters", { p <- list(rate = 0.1, limit = 50); y <- 1; for (i in 1:1e6) y <- y + p$rate * y * (1 - y / p$limit) * tanh(1); y })
timed("counts", { e <- new.env(); for (w in sample(letters, 1e5, TRUE)) e[[w]] <- if (is.null(e[[w]])) 1 else e[[w]] + 1; unlist(mget(letters, e)) })
timed("steps", { s <- 0; for (k in 1:2000) for (x in seq(1, 999, by = 2)) s <- s + sign(x - k); s })
