x <- faithful$eruptions
density(x)
for (kernel in c("epanechnikov", "rectangular", "triangular", "biweight", "cosine", "optcosine")) {
  print(c(density(x, kernel = kernel, n = 5, cut = 0)$y, density(kernel = kernel, give.Rkern = TRUE)))
}
for (y in list(x, precip, rivers)) {
  print(suppressWarnings(c(bw.nrd0(y), bw.nrd(y), bw.ucv(y), bw.bcv(y), bw.SJ(y), bw.SJ(y, method = "dpi"))))
}
density(c(1, 2, NA, 4), na.rm = TRUE, bw = 0.5, weights = c(0.1, 0.2, 0.3, 0.4), n = 4, cut = 1)$y
density(c(1, 2, Inf), bw = 1, adjust = 2, from = 0, to = 3, n = 3, old.coords = TRUE)[c("y", "n", "bw")]
density(x, width = 2)$bw
tryCatch(density(c(1, NA)), error = conditionMessage)
plot(density(x)); par("usr")
f <- ecdf(c(1, 2, 2, 3.5, 7, 8, 9, 10, NA))
f
f(c(0, 2, 2.5, 10, NA))
summary(f)
knots(f)
quantile(f)
plot(f); par("usr")
ecdf(1:2)
s <- stepfun(1:3, c(1, 2, 4, 3), right = TRUE)
s
s(0:4)
summary(s)
summary(stepfun(1:9, 1:10))
print(plot(s)); par("usr")
ppoints(5); ppoints(1:12); ppoints(0)
print(qqnorm(c(a = 3, b = NA, c = 1, d = 1))); par("usr")
qqline(c(3, 1, 1))
print(qqplot(1:10, c(5, 2, 9)))
density(x, na.rm = TRUE, adjust = 2, kernel = "epanechnikov", from = 2, to = 5, n = 1024)
