size <- factor(c("lo", "hi", NA, "mid"), c("lo", "mid", "hi"), ordered = TRUE)
pmax(size, "mid")
pmin(size, rev(size), na.rm = TRUE)
pmin(c(a = 1, b = 5), 2, 3)
c(lbeta(NA, 0), lchoose(NA, 0), median(c(-Inf, Inf)))
duplicated(list(1, 1L, 1, c(a = 1), c(a = 1), NULL, NULL, list(1), list(1), 0.1 + 0.2, 0.3))
sequence(c(2, 0, 3), from = c(5, 1, 2), by = c(2, 1, -1))
row(matrix(1:4, 2, dimnames = list(c("b", "a"), NULL)), as.factor = TRUE)
all.equal(matrix(1:4, 2), c(a = 1, b = 2))
x <- 1:4
mostattributes(x) <- list(names = letters[1:4], dim = c(2, 2), unit = "m")
attributes(x)
mostattributes(x) <- NULL
x
