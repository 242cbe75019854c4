dput(c(a = 1.5, b = NA)); dput(1:10); dput(c(1, 2, 3)); dput(c(2L, NA)); dput(NA_character_); dput(c(NA_real_, NA_real_))
dput(list(a = 1, `b c` = list(NULL, "x"), 3)); dput(character()); dput(matrix(1:4, 2)); dput(1e-15); dput(1/3); dput(100000); dput(123456)
dput(c(a = 1L, b = 3L)); dput(c(a = 1L, b = 2L)); dput(c(x = "a\n\"")); dput(as.raw(1:2)); dput(1 + 2i); dput(c(TRUE, NA)); dput(-1L)
dput(structure(1:3, class = "a", `odd name` = TRUE)); dput(structure(list(), names = character())); dput(quote(x)); dput(y ~ x)
dput(seq(0.5, 30)); dput(as.list(1:30)); dput(letters); dput(expression(a + b, 1))
dput(factor(c("a", "b", "a"))); dput(data.frame(a = 1:2, b = c("x", "y")))
f <- function(x, y = c("a", "b"), ...) {
  if (x > 1) y else if (x < 0) { z <- 1; z } else for (i in 1:10) next
  while (TRUE) { if (a) break }
  repeat {}
  g <- function(u) u^2
  lapply(x, function(v) { if (v) 1 else 2 })
  w <- if (x) 1 else 2
  c(if (x) 1 else 2, list(if (x) 3))
  switch(x, a = , b = 2, stop("a rather long message that goes on for a while", call. = FALSE), 4)
}
f
deparse(f)[1:3]
deparse(quote(if (a) b else c))
quote(lm(formula = a_long_response_name ~ first_predictor + second_predictor + third_predictor + fourth, data = d, weights = w))
quote(aaaaaaaaaaaaaaaaaaaaaaa * bbbbbbbbbbbbbbbbbbbbbbbbbbbbb * cccccccccccccccccccc * dddddddddddddddd / eeeeeeeeeeeee)
quote(aaaaaaaaaaaaaaaaaaaaaaa == 1 & bbbbbbbbbbbbbbbbbbbbbbbbbbbbb > 2 & cccccccccccccccccccc < 3 | dddddddddddddddd %in% e)
call("*", quote(a + b), quote(c - d)); call("-", quote(a - b), quote(c - d)); call("^", -1, 2); call("-", quote(a + b))
call("$", quote(a + b), quote(c)); call("+", quote(if (a) b), 1); call("f", 1:3, c(a = 1), "s", NULL); call("+", 1, 2, 3)
as.call(list(function(x) x, 1)); call("[", quote(a + b), 1); call("!", quote(a && b))
deparse(quote(`a b`)); deparse(quote(`a b`(1))); deparse(1:3, control = NULL); deparse(c(1, 2, 3), control = NULL); deparse(pi, control = "digits17")
deparse1(quote({a; b})); as.character(quote(f(x, "y", 1L, g(z)))); as.character(list(1, "a", 1:3, c(1, 3), list(1), NULL, c(2L, 5L)))
