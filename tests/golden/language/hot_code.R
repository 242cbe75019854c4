# Each case runs often enough to be compiled with guards, or as machine code; the last run is shown.
often <- function(f, times = 80) { for (k in seq_len(times - 1)) capture.output(try(f(), silent = TRUE)); f() }
shown <- function(f) print(tryCatch(often(f), error = conditionMessage))

## Arguments stay lazy wherever that shows.
later <- function(x) function() x
shown(function() { i <- 1; g <- later(i); i <- 2; g() })
second <- function(a, b) b - a
noisy <- function(v) { cat(v, ""); v }
passing <- function(x, y) second(x, y)
shown(function() passing(noisy(1), noisy(2)))
changing <- function(x) { n <<- n + 1; x }
shown(function() { n <<- 1; changing(n) })
unused <- function(x, y) x
shown(function() unused(1, stop("never")))
shown(function() unused(2, no_such_variable + 1))
shown(function() unused(no_such_variable + 1))

## A missing argument can be passed on.
pick <- function(x, i) x[i]
picking <- function(x, i) pick(x, i)
shown(function() list(picking(1:3, 2), picking(1:3)))
asks <- function(a, b) c(a + 1, missing(a), missing(b))
shown(function() { z <- 1; asks(z) })
shown(function() (function(q) asks(q))())

## How an argument was written.
label <- function(x) { x + 1; deparse(substitute(x)) }
shown(function() { w <- 2; label(w * 3) })
peeker <- function() deparse(eval.parent(quote(substitute(x))))
peeked <- function(x) { x + 1; peeker() }
shown(function() { w <- 2; c(peeked(w * 3), peeked(w)) })
reassigned <- function(x) { x <- x + 0; substitute(x) }
shown(function() { w <- 2; reassigned(w) })
describe <- function(x, ...) UseMethod("describe")
describe.default <- function(x, ...) deparse(substitute(x))
describe.inner <- function(x, ...) c("inner", NextMethod())
shown(function() { w <- list(a = 1); c(describe(w$a), lapply(1, describe)[[1]]) })
called <- function(x) { x + 1; list(sys.call(), match.call()) }
shown(function() { w <- 2; called(w) })
tested <- function(x) { x + 1; t.test(x)$data.name }
shown(function() { w <- c(1, 2, 4); tested(w) })

## A name can come to mean another function.
apply_twice <- function(f, x) f(f(x))
shown(function() c(apply_twice(sqrt, 16), apply_twice(function(v) v + 1, 1), apply_twice(`-`, 3)))
shown(function() { c <- 2; c(c, c) })
average <- function() mean(c(a = 1, b = 4))
invisible(often(average)); mean.numeric <- function(x, ...) "mine"; average(); rm(mean.numeric); average()
size <- function() length(structure(list(1), class = "long"))
invisible(often(size)); length.long <- function(x) 99L; size()
field <- function() { p <- structure(list(a = 1), class = "odd"); p$a <- 2; p$a }
invisible(often(field)); `$.odd` <- function(x, name) name; field()

## Changing a part leaves the caller's value alone.
touch <- function(l, v, m) { l$a <- 9; l[["b"]] <- NULL; v["b"] <- 9; v[4] <- 1L; m[1, ] <- 0; m[, "y"] <- c(7, 8); list(l, v, m) }
shown(function() {
  l <- list(a = 1, b = 2); v <- c(a = 1, b = 2); m <- matrix(1:4 / 2, 2, dimnames = list(NULL, c("x", "y")))
  list(touch(l, v, m), l, v, m, m[1, "y"], m[2, ], v["a"], v[["b"]], v["z"], l$ab)
})
shown(function() { s <- list(); s[[1]] <- 1; s[[2]] <- 2; old <- s; s[[2]] <- NULL; s[[1]] <- 5; list(s, old) })
shown(function() { v <- c(1, 2); old <- v; (function() v[2] <<- 5)(); c(v, old) })
shown(function() { e <- new.env(); e$a <- 1; lockBinding("a", e); e$a <- 2 })
shown(function() sapply(c("a", "b", "c", "", "z"), function(s) switch(s, a = , b = "ab", c = "c", "other")))

## Random numbers are drawn in R's order.
set.seed(1)
shown(function() c(rnorm(1, sd = runif(1), mean = runif(1)), cor(runif(3), rnorm(3))))
print(mean(replicate(2e4, cor(runif(3), rnorm(3)) + rnorm(1, sd = runif(1), mean = runif(1)))))

## A builtin forces promises in the order of its formals, however the call lists them.
spread <- function(s, centre) { if (is.null(pi)) return(0); rnorm(sd = s, mean = centre, 1) }
set.seed(1)
tail(sapply(1:40, function(i) paste(round(spread(runif(1), runif(1)), 5), i / 3)), 2)
