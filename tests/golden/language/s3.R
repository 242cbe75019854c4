describe <- function(x, ...) UseMethod("describe")
describe.default <- function(x, ..., note = "none") cat("default", note, "\n")
describe.child <- function(x, ...) { cat("child of", .Generic, "\n"); NextMethod(note = "passed") }
describe.parent <- function(x, ...) { cat("parent", deparse(substitute(x)), "\n"); NextMethod() }
describe.numeric <- function(x, ...) cat("numeric\n"); describe.matrix <- function(x, ...) { cat("matrix\n"); NextMethod() }
kid <- structure(list(), class = c("child", "parent"))
describe(kid); describe(1L); describe("a"); describe(matrix(1))
tryCatch((function(x) UseMethod("none"))(1), error = conditionMessage)
money <- function(x) structure(x, class = "money")
print.money <- function(x, ...) cat("$", unclass(x), "\n")
Ops.money <- function(e1, e2) { v <- get(.Generic)(unclass(e1), unclass(e2)); if (.Generic %in% c("+", "*")) money(v) else v }
Math.money <- function(x, ...) money(get(.Generic)(unclass(x), ...))
Summary.money <- function(..., na.rm) money(NextMethod())
`[.money` <- function(x, i) money(NextMethod()); length.money <- function(x) 99L
m <- money(c(1.25, 4)); m + 1; 2 * m; m > 2; sqrt(m); round(m, 1); max(m); m[2]; length(m); list(m, k = list(m))
`$.record` <- function(x, name) paste("field", name)
`$<-.record` <- function(x, name, value) { attr(x, name) <- value; x }
`[[<-.record` <- function(x, i, value) { cat("setting", i, "\n"); NextMethod() }
rec <- structure(list(), class = "record"); rec$a; rec$b <- 1; rec[["c"]] <- 2; unclass(rec)
inherits(kid, "parent"); inherits(kid, c("x", "parent"), which = TRUE); inherits(1L, "numeric"); structure(1:2, class = "plain")
class(matrix(1)); class(quote(a + b)); class(quote(a)); class(sum); class(NULL); class(quote(x <- 1)); typeof(mean); typeof(sum); typeof(`if`)
x <- 1:2; class(x) <- "numeric"; class(x); class(x) <- "character"; x
identical(c(a = 1), c(a = 1)); identical(1L, 1); identical(NA_real_, NaN); identical(list(quote(a + b)), list(quote(a + b)))
