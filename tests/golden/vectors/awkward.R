# Dimnames that are all NULL stay.
m <- matrix(1:4, 2, dimnames = list(NULL, c("a", "b")))
colnames(m) <- NULL
str(m)
m
t(m) %*% m
identical(m, matrix(1:4, 2))
str(tail(matrix(0, 0, 2)))
apply(matrix(0, 0, 2), 1:2, range)

# Factors
suppressWarnings(pmax(c(NA, 1.5), factor(c("a", "b")), na.rm = TRUE))
pmax(ordered(c("a", "b")), "z")
pmin(ordered(c(x = "a", y = "b", z = NA)), "a", na.rm = TRUE)
factor(c(1, 0), levels = c(TRUE, FALSE))
factor(1:0, levels = c(TRUE, FALSE))
factor(c(TRUE, FALSE), exclude = 1)
table(c(3L, 1L, 3L), exclude = TRUE)
c(1, NaN) == factor(c("a", "b"))
c(factor(c("lo", "hi")), list())
all.equal(factor(c("a", NA, "b")), factor(c(NA, "a", "b")))
all.equal(factor(c("a", "b")), ordered(c("a", "b", "a", "b")))
all.equal(c(a = 1, b = 2), c(k = "x"))
all.equal(list(1, 2), 3)

# Attributes
counts <- table(mtcars$am, mtcars$vs)
counts - numeric(0)
names(counts) <- "n"
counts
inherits(try(matrix(5) == 1:3, silent = TRUE), "try-error")
inherits(try(as.array(cars), silent = TRUE), "try-error")
mad(as.Date("2020-01-01") + 1:5)
mad(as.difftime(c(1, 5, 6), units = "mins"))
typeof(seq(2L, 2L, length.out = 3))
c(factor(3:4), list(factor(5)))

# A script's own class
money <- function(x) structure(x, class = "money")
format.money <- function(x, ...) paste0("$", unclass(x))
print.money <- function(x, ...) print(format(x), quote = FALSE)
`[.money` <- function(x, i) money(unclass(x)[i])
prices <- money(c(1234.5, 2, 7, 8, 9, 10.25, 11))
str(prices)
quantile(prices)
fivenum(prices)

# Showing
call("f", factor("a"), c(a = 1))
str(c(TRUE, NA, FALSE), vec.len = 1)
str(list(day = as.Date("2020-01-01") + 1:9), vec.len = 1)
print(matrix(c(TRUE, FALSE, NA, TRUE), 2), max = 3)

# Vectors and data frames where one number or vector is usual
pmax(as.Date("2020-01-15"), as.Date("2020-01-14") + 0:2)
rep.int(as.Date("2020-01-15"), 2)
mad(c(1, 4, 2, 8), center = 1:2)
rainbow(c(3, 7))
diff(cars[1:2, "dist", drop = FALSE])
pmin(c(TRUE, NA))
fivenum(airquality["Ozone"])
xtabs(cbind(1 - am, am) ~ vs, mtcars)
