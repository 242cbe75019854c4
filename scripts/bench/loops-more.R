# Each line printed: workload, seconds, and a checksum that must equal GNU R's.
timed <- function(name, expr) {
  seconds <- system.time(value <- expr)[["elapsed"]]
  cat(name, seconds, signif(sum(value), 6), "\n")
}
set.seed(1)
fib <- function(n) if (n < 2) n else fib(n - 1) + fib(n - 2)
timed("fib25", fib(25))
timed("autoregress", { n <- 2e6; x <- numeric(n); for (i in 2:n) x[i] <- 0.5 * x[i - 1] + i; x })
collatz <- function(n) { steps <- 0; while (n != 1) { n <- if (n %% 2 == 0) n / 2 else 3 * n + 1; steps <- steps + 1 }; steps }
timed("collatz", sapply(1:3e4, collatz))
sieve <- function(n) { keep <- rep(TRUE, n); keep[1] <- FALSE; for (i in 2:floor(sqrt(n))) if (keep[i]) { j <- i * i; while (j <= n) { keep[j] <- FALSE; j <- j + i } }; which(keep) }
timed("sieve", as.numeric(sieve(3e6)))
bubble <- function(x) { n <- length(x); for (i in 1:(n - 1)) for (j in 1:(n - i)) if (x[j] > x[j + 1]) { t <- x[j]; x[j] <- x[j + 1]; x[j + 1] <- t }; x }
timed("bubble-sort", bubble(runif(2000))[1:10])
quick <- function(x) if (length(x) <= 1) x else c(quick(x[x < x[1]]), x[x == x[1]], quick(x[x > x[1]]))
timed("quicksort", quick(runif(5e4))[1:10])
timed("append", { v <- c(); for (i in 1:2e4) v <- c(v, i); v })
timed("list-fill", { l <- list(); for (i in 1:1e5) l[[i]] <- c(i, i^2); length(l) })
timed("strings", { n <- 0; for (i in 1:1e5) n <- n + nchar(paste0("id", i)); n })
timed("closures", { counter <- function() { k <- 0; function() k <<- k + 1 }; tick <- counter(); for (i in 1:5e5) last <- tick(); last })
timed("row-sums", { m <- matrix(runif(5e5), 5e4); s <- numeric(5e4); for (i in 1:5e4) s[i] <- sum(m[i, ]); s })
timed("windows", { x <- runif(1e5); s <- numeric(1e5); for (i in 10:1e5) s[i] <- mean(x[(i - 9):i]); s })
area <- function(shape) UseMethod("area"); area.square <- function(shape) shape$side^2
timed("s3", { q <- structure(list(side = 2), class = "square"); s <- 0; for (i in 1:2e5) s <- s + area(q); s })
timed("newton", sapply(1:2e4, function(a) { x <- a; repeat { new <- (x + a / x) / 2; if (abs(new - x) < 1e-9) break; x <- new }; x }))
