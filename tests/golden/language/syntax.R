show <- function(text) for (e in parse(text = text)) print(e)
shape <- function(e) if (is.call(e)) paste0("(", paste(vapply(as.list(e), shape, ""), collapse = " "), ")") else deparse(e)
for (text in c("-2^2", "-a:b", "!a == b", "!a & b", "a + !b + c", "2^-1*3", "a^b^c", "a <- b <- c", "a = b <- c",
               "1 -> a -> b", "a ->> b", "~a + b | c", "y ~ -x", "a %in% b * c", "a:b %o% c", "a$b$c(d)[e]", "a::b(c)",
               "-a$b", "a ** b", "a || b && c", "x[y[1]]", "x[[y[[1]]]]", "x[, 1]", "x[]", "f(a = )", "f(,)", "'f'(1)",
               "if (a) b else c + d", "a + if (b) c else d + e", "if (a) if (b) c else d", "a ? b", "a@b", "a$'b'",
               "x |> f(y)", "x |> f(y = _)", "x |> _$a[1]", "a +\n b", "(a\n + b)", "{a\n + b}", "{if (a) b\n\n else c}",
               "if (a)\n b", "for (i in x)\n y", "while (a)\n b", "repeat\n a", "{;a;;b}", "x <- -1", "x<-1", "x< -1", "a := b",
               "f('a' = 1, NULL = 2, `b c` = 3)", "zażółć <- кількість + 名前"))
  cat(shape(str2lang(text)), "\n")
c(0x10, 0xFFL, 1e3, 1E-2, .5, 5., 0x1p-2, 1e3L)
typeof(1e3L); 2i; 100000; 123456.7891; 1e-20; 1e5 + 0.1
c("\x41\101", "\u00e9\U{1F600}", 'it\'s', "a\tb\\", r"(a\b)", R"---[a]"b]---", "\u{3b1}")
`a b` <- 1; `a b`; quote(`a b` + 1)
(\(x, y = 2) x + y)(1)
show("function(x, ...) NULL; \\(x) -x; a[[1]]$b; -(1 + 2); (a = 1); !a; a %% b; a %/% b; a / b; a %*% b")
for (text in c("1 +", "a b", "f(", "x[[1]", "'a", "1 < 2 < 3", "else", "_", "'\\q'", "function(a, a) 1", "if (a = 1) b"))
  cat(inherits(try(parse(text = text), silent = TRUE), "try-error"), "")
