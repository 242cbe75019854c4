attempt <- function(expr) tryCatch(expr, error = conditionMessage, warning = conditionMessage)
c(1, -1, 0) / 0; NA_real_ + 1; NA_integer_ + 1L; NA^0; 1^NA; (-8)^(1/3); 10^400; 0L %/% 0L; 5 %% 0; 5 %/% 0; -7 %% 3; 7 %% -3; -7L %/% 2L; 1 %% 0.1; 1 %/% 0.1; 5 %% Inf
is.nan(c(NA, NaN) * 2); is.nan(c(NA, NaN)^2.5); is.nan(c(NA, NaN) %% 2); typeof(TRUE + TRUE); typeof(1L / 1L); typeof(2L^2L); typeof(-TRUE)
attempt(.Machine$integer.max + 1L); suppressWarnings(c(2L, 46341L) * 46341L); 1:6 + 1:2; numeric() + 1; NULL + 1; NULL > 1
c(a = 1, b = 2) + c(x = 1, y = 2); 1 + c(x = 1); matrix(1:4, 2) * 1:2; attempt(matrix(1:4, 2) + matrix(1:2)); attempt(matrix(1:2) + 1:4)
structure(1:2, unit = "m") * 2; structure(1:2, unit = "m") > 1; matrix(1:4, 2) == 2; !c(a = 0, b = NA, c = 2)
"a" < "B"; "10" < 9; TRUE == "TRUE"; c("a", NA) == "a"; list(1, 2) == 2; quote(a) == "a"; NaN == NaN; 0.1 + 0.2 == 0.3; sum(c(.1, .2, .3)) == .6
t <- c(TRUE, FALSE, NA); outer(t, t, "&"); outer(t, t, "|"); NA && FALSE; NA || TRUE; NA && TRUE; FALSE && stop()
3:1; 1.5:4; 0:-1; (1 + 2i) * (3 - 1i); as.raw(12) & as.raw(10)
as.integer(c("1", " 2 ", "3.9", "1e2", "0x1A")); as.logical(c("T", "true", "no")); as.numeric(c("Inf", "NA", "1e+")); attempt(as.integer(3e9))
as.character(c(1e5, 1e15, 1e-4, 0.1 + 0.2, 1/3, 123456.7, 100, 1e5 + 1, -0, NaN)); as.character(100000L)
x <- 1:40000 / 4; y <- (x - 1)^2 * 2 + (x + 1) / (x * 3) - (x + 0) %% 3 + 1:2; c(sum(x), sum(y))
s <- 0L; for (i in 1:100) s <- s + i %/% 3L - i %% 2L; s
s <- 1L; suppressWarnings(for (i in 1:40) s <- s * 2L); s
for (i in 1:2) print(c(NaN < i, i / 0, -i %% 3, i^2, NA_real_ == i, i %/% 0))
