# Bodies for `function(i)`, on the variables of test_machine_code.py: one on each line.
{ f <- function(x) { if (i %% 2) { y <- c(a = 1); names(y) <- "b" } else y <- 2; y }; f(1) }
{ s <- list(a = 1); for (j in 1:3) { t <- s; s$a <- s$a + j }; c(t$a, s$a) }
{ s <- list(a = v, b = n); t <- s; t$a[1] <- 0; s <- list(a = s$b, b = s$a); c(s$a, s$b, t$a) }
{ if (i %% 2) s <- list(a = 1); is.null(s) }
{ if (i %% 2) person <- list(age = 1); person$age }
{ x <- 1; for (j in 1:3) { if (j == 2) next; y <- c(1, 2, 3, 4) * j; if (j == 3) break; dim(y) <- c(2, 2) }; y }
{ x <- NULL; for (j in seq_len(i %% 3)) x <- cbind(x, c(j, 1)); list(x, length(x), is.null(x), NROW(x), is.matrix(x)) }
{ x <- NULL; for (j in seq_len(i %% 3)) x <- rbind(x, named); sum(x) + length(c(x, 1)) }
{ x <- NULL; for (j in seq_len(i %% 3)) x <- rbind(x, c(p = j, q = 1)); x }
{ x <- NULL; for (j in seq_len(i %% 3)) x <- rbind(x, c(j, 1)); x[1] }
{ x <- NULL; for (j in seq_len(i %% 3)) x <- rbind(x, c(j, 1)); x * 2 }
{ x <- matrix(0, 0, 2); for (j in seq_len(i %% 3)) x <- rbind(x, c(j, 1)); x }
{ f <- function(x, y = x * 2) { x <- x + 1; y }; f(i) }
{ f <- function(x, y = x) { z <- y; x[1] <- 0; c(y, z, x) }; f(v) }
{ f <- function(x) { g <- function() x; c(g(), g(), x) }; f(runif(1)) }
{ f <- function(x) { u <- runif(1); for (j in seq_len(i %% 3)) u <- u + x; u }; f(runif(1)) }
{ f <- function(x) { k <<- k + 1; x }; f(k) }
{ f <- function(x, y) if (i %% 2) x else y; f(stop("no"), 1) }
{ f <- function(x) { if (i > 3) x <- 2; x }; f(runif(1)) }
{ f <- function(x) { u <- runif(1); x <- x + u; x[2] <- 1; x }; f(runif(2)) }
{ z <- complex(real = i, imaginary = -1); for (j in 1:3) z <- z^2 / 10 + 1i; z }
{ z <- 1i * i; c(Re(z), Im(z / 0)) }
{ r <- list(); r$a <- 1; if (i %% 2) r$b <- 2; length(r) }
{ r <- list(a = 1); r$a <- NULL; r }
{ r <- list(abc = 1); r$a }
{ r <- list(1, 2); r$a <- 3; r }
{ r <- list(a = 1, a = 2); r$a <- 3; r }
{ r <- person; r$marks[3] <- i; list(r, person) }
{ r <- point; r$at$row <- i; list(r, point) }
{ r <- e; r$n <- r$n + 1; e$n }
{ names(v) <- letters[1:4]; v }
{ w <- v; names(w)[2] <- "k"; w }
{ w <- v; names(w) <- c("a", "b"); w }
{ w <- v; names(w) <- NULL; w }
{ w <- titled; colnames(w) <- NULL; w }
{ w <- titled; dimnames(w) <- NULL; w }
{ w <- m; rownames(w) <- words[1:2]; w }
{ w <- m; names(w) <- letters[1:4]; w }
{ w <- named; dim(w) <- c(2, 2); w }
{ letters <- c("x", "y"); setNames(1:2, letters) }
{ w <- 5; dim(w) <- c(1, 1); w }
structure(list(a = i), class = c("u", "w"))
sapply(list(a = 1, b = 2), function(x) x * i)
sapply(d, length)
unlist(lapply(1:3, function(j) if (j == 2) NULL else j))
unlist(lapply(named, function(j) j))
unlist(list(a = 1, b = i))
unlist(list(1L, TRUE, i / 2))
mapply(function(x, y) c(x, y), 1:2, 3:4)
mapply(function(x, y) y, words, 1:4)
Reduce(function(x, y) c(x, y), 1:3, NULL)
Reduce(`+`, list(v, n, i))
outer(named, 1:2, function(x, y) x + y)
outer(1:2, 1:2, "+")
outer(i, v)
cbind(1, v, k = n)
rbind(titled, 1:2)
cbind(titled, z = 1)
cbind(m, titled)
cbind(named, v)
cbind(words, words)
rbind(m, "a")
cbind(1:2, 1:3)
diag(i, 1)
diag(nrow = 2)
det(m * i)
max(c(NaN, NA, 1)) + min(NA_integer_, i)
c(max(NA, NaN), max(NaN, NA), min(gaps), any(NA, FALSE), all(NA, TRUE), all(NA, FALSE))
range(gaps)
signif(c(2.5, -2.5, 0.15, 1250, -1350) * i, 1)
round(c(0.15, 2.675, -0.125, 0) * i, 2)
c(gamma(i), gamma(i / 3), beta(i, 2), lchoose(50, i))
findInterval(i, c(1, 5, 5, 9))
seq(i, by = -0.5, length.out = 3)
seq(0)
seq(i / 2)
paste(i, TRUE)
paste(c(a = "x"), NA)
paste0(group[1], i)
nchar(c(a = "abc", b = "é"))
nchar(-i * 1000)
substr("abc", 0, i - 3)
substring("abcdef", 1:6, 1:6)
as.integer("007")
strsplit(paste0(i), "")
rev(strsplit("añb", NULL)[[1]])
which(m > i, arr.ind = TRUE)
which(m > 1, arr.ind = TRUE)
match(c("z", "a"), words)
match(9, v)
tabulate(n, 2)
tabulate(c(0, 1))
ave(v, flags)
ave(n, words)
c(sapply(split(v, words), sum))[[1]]
as.vector(table(c(TRUE, FALSE, i > 3)))
as.vector(table(c("b", "B", "a", "A", "b")))
as.vector(table(group))
as.vector(table(d$f, flags))
as.vector(tapply(n, words, function(x) x[1] > 1))
with(p, { k <- k + 1; k }) + k
cor(tall^i)
centred[1, ] + nrow(centred)
apply(centred, 2, max)
wide[i, 2]
labelled[1, 2, 1]
labelled[1, , 1]
nzchar(c(a = "12"))
nzchar(c(a = "12", b = "3"))
nzchar(matrix(c("12", "3"), 1))
nchar(c(a = "12"))
nchar(c(a = "12", b = "3"))
toupper(matrix(c("12", "3"), 1))
substr(matrix(c("12", "3"), 1), 1, 1)
(0 * -i)^-1
