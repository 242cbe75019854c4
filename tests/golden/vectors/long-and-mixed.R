# Sizes, serialization, numbers among words and searches, on vectors long enough to go in bulk.
set.seed(1)
x <- c(paste0("é", 1:1500), NA, "", strrep("a", 1:600)); y <- c(paste0("a", sample(3000)), NA, "a1")
for (v in list(x, y, rep(y[1:10], 500), c(NA, rep("", 2000)), as.list(1:300), list(1, "a", TRUE, 2i), 1:1e4 + 0L, iris)) print(object.size(v))
for (l in list(as.list(c(1:500, NA, 1:500)), as.list(c(runif(500), NA, NaN, -2147483648, runif(300))), c(as.list(1:300), "a", as.list(runif(300))))) {
  s <- serialize(l, NULL); print(c(length(s), sum(as.integer(s[24:3000])), identical(unserialize(s), l), identical(unserialize(serialize(l, NULL, xdr = FALSE)), l)))
}
t <- c(paste0("$", 1:400), "Inf", " 1e5 ", "0x1A", "NA", NA, "", "nan", "infinity", "1d2", "-.5", "12kg", 1:1000); z <- suppressWarnings(as.numeric(t)); print(z[398:414]); print(sum(is.na(z)))
a <- array(1:120, 2:5); print(a[, 2, c(3, 1), 5]); print(a[2, 2, 1, ]); print(a[, , 0, 1]); print(a[, 3, , 2, drop = FALSE])
u <- c(rnorm(9000), NA, Inf, -Inf, 0); for (k in c(3, 60, 300, 5000)) { b <- sort(c(0, rnorm(k))); print(c(sum(findInterval(u, b), na.rm = TRUE), sum(findInterval(u, b, left.open = TRUE), na.rm = TRUE), sum(approx(b, seq_along(b), u)$y, na.rm = TRUE))) }
print(embed(cbind(1:4, 5:8), 2)); print(ar(lh)$resid[1:6])
codes <- rgb(runif(600), runif(600), runif(600))
for (v in list(codes, tolower(paste0(codes, "8A")), c(codes, "#11223344"), c(codes, NA, "red"))) print(rowSums(col2rgb(v, TRUE)))
made <- toupper(c(paste0("é", 1:2e4), NA, "", paste0("a", 1:2e4)))
for (v in list(made, rev(made), made[rep(19999:20003, 1e4)])) {
  bytes <- serialize(v, NULL)
  print(c(length(bytes), sum(as.integer(bytes[-(1:23)])), identical(unserialize(bytes), v)))
}
for (ties in c("average", "min", "max")) print(rank(c(3, 1, 3, 2, 2, 2, 9, 0, 0), ties.method = ties))
cells <- matrix(round(rnorm(3e5), 2), ncol = 6)
groups <- sample(9000, 3e5, TRUE)
for (f in list(sd, median, which.max, sum)) print(c(sum(apply(cells, 1, f)), sum(tapply(cells, groups, f))))
votes <- matrix(sample(c(1:3, 3 + 1e-7, -Inf, NA), 6e4, TRUE, c(4, 4, 4, 4, 1, 0.2)), ncol = 4)
for (ties in c("random", "first", "last")) print(table(max.col(votes, ties), useNA = "always"))
for (ties in c("average", "min", "max")) print(sum(rank(groups[1:3000], ties.method = ties) * 1:3000))
print(runif(1))
for (v in list(c(1.5, NA, NaN, 1e5, 1 / 3), c("a", NA, "b"), c(TRUE, NA), 1e5L + 0:3)) {
  v <- sample(v, 60, TRUE)
  print(tapply(v, rep(1:12, 5), function(v) length(unique(v))))
  print(apply(matrix(v, 12), 1, paste, collapse = "|")[1:3])
}
