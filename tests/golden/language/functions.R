message_of <- function(expr) tryCatch({ expr; "no error" }, error = conditionMessage)
f <- function(first, second = first * 2, ..., last = 0) list(first, second, list(...), last)
dput(f(1)); dput(f(sec = 5, 2, 3, la = 4)); dput(f(1, , 3))
g <- function(abc, abd) 1
message_of(g(ab = 1)); message_of(g(1, 2, 3)); message_of(g(1, 2, z = x + 1, 4)); message_of(g(abc = 1, abc = 2)); message_of(f())
message_of((function(x = x) x)()); message_of(nothing()); message_of(nothing); message_of((1)(2)); message_of((function(...) ..2)(1))
lazy <- function(a, b) { cat("in\n"); b; b; invisible() }
lazy(stop("never"), cat("once\n"))
m <- function(a, b = 1) c(missing(a), missing(b)); pass <- function(x, y = 2) m(x, y)
m(); m(1, 2); pass(); pass(1, 2)
counter <- function() { n <- 0; function() n <<- n + 1 }
k <- counter(); k(); print(k())
adders <- lapply(1:3, function(i) function(x) x + i); adders[[2]](10)
c <- 3; c(c, c); rm(c)
h <- function(...) c(...length(), nargs(), ..1, ...elt(2)); h(5, 6, 7)
(function(...) ...names())(a = 1, 2)
(function(...) substitute(list(...)))(a + b, k = 2)
(function(x) substitute(x * y))(a + b); substitute(a + b, list(a = 1, b = quote(z)))
w <- function(x, y, ...) match.call(); w(y = 1, 2, z = 3); (function(...) w(...))(a, 2)
(function(x, ...) match.call(expand.dots = FALSE))(1, 2, k = 3)$...
(function(x) sys.call())(1 + 2); (function() (function() sys.call(-1))())()
outer <- function() { v <- "outer"; inner() }; inner <- function() get("v", parent.frame()); outer()
e <- function() { on.exit(cat("a\n")); on.exit(cat("b\n"), add = TRUE); on.exit(cat("c\n"), TRUE, FALSE); 1 }; e()
(function() { on.exit(return(2)); 1 })(); local({ on.exit(cat("left\n")); 3 })
(function() { tryCatch(return(1), finally = cat("finally\n")); 2 })()
for (i in 1:3) { tryCatch(if (i == 2) next, error = identity); cat(i, "") }; i
do.call("sum", list(1, 2)); do.call(w, list(quote(pi), 2))[-1]; eval(quote(a + b), list(a = 1, b = 2)); eval(quote(return(4)))
t <- function(type = c("linear", "log")) match.arg(type); t(); t("li"); message_of(t("l"))
switch("c", a = 1, 2); is.null(switch("c", a = 1)); switch(2, "a", "b"); switch("a", a = , b = "ab"); switch(3, 1)
formals(f)$second; body(counter); names(formals(g)); body(g) <- quote(abc); g(7); args(g)
bquote(a + .(1 + 2)); bquote(f(..(list(1, 2))), splice = TRUE); all.vars(y ~ log(x) + z); all.names(quote(a + b))
(invisible(1)); withVisible(invisible(1))$visible; v <- function() x <- 1; v(); if (FALSE) 1; identity(invisible(2))
`second<-` <- function(x, value) { x[2] <- value; x }; x <- 1:3; second(x) <- 9L; x
l <- list(a = list(b = 1:3)); names(l$a$b)[2] <- "two"; l$a$b; second(l$a$b) <- 0L; l$a$b
local({ `+` <- function(a, b) "mine"; 1 + 2 }); 1 + 2
sapply(list(1:3, 4:6), `[`, 2); Reduce(`+`, 1:4, accumulate = TRUE); `if`(TRUE, 1, 2); `(`(1); do.call(`&&`, list(TRUE, FALSE))
deep <- function(n) if (n == 0) 0 else 1 + deep(n - 1); deep(800)
env <- new.env(); assign("a", 1:3, env); env$a[2] <- 0L; env[["b"]] <- 2; mget(c("a", "b"), env); ls(env); exists("zz", env)
lockBinding("b", env); message_of(env$b <- 3); lockEnvironment(env); message_of(env$z <- 1)
makeActiveBinding("tick", k, environment()); tick; tick; delayedAssign("later", { cat("now\n"); 1 }); later
environmentName(globalenv()); environmentName(baseenv()); environment(); emptyenv(); search()
