x <- c(1, 2, 4, 5, 8, 9)
y <- c(2, 3, 7, 7.5, 12, 20)
approx(x, y, n = 5)
approx(x, y, c(0, 1.5, NA, 10), rule = 2:1)
approx(x, y, c(0, 2, 3, 10), method = "constant", f = 0.25, yleft = -1)$y
approx(c(1, 1, 2, NA), c(1, 3, 5, 7), 1.5, ties = max)
tryCatch(approx(c(1, 1, 2), 1:3, 1.5), warning = conditionMessage)
tryCatch(approx(1, 1, 1), error = conditionMessage)
approx(1:4, c(1, NA, 3, 4), c(1.5, 3.5), na.rm = FALSE)$y
approxfun(x, y)(c(0, 3, 9))
spline(x, y, n = 4)
at <- c(0, 1.5, 4, 6.2, 10)
for (method in c("fmm", "natural", "hyman", "monoH.FC")) {
  f <- splinefun(x, y, method)
  for (order in 0:2) print(round(f(at[-3], order), 6))
}
spline(x, c(y[-6], 2), method = "periodic", xout = at)$y
spline(1:3, c(1, 4, 1), method = "periodic", xout = at)$y
spline(1:3, c(1, 4, 2), xout = at)$y
spline(1:2, c(1, 4), xout = at)$y
splinefunH(1:3, c(1, 4, 9), c(2, 4, 6))(at)
set.seed(3)
u <- round(runif(40, 0, 10))
v <- sin(u) + rnorm(40)
unique(lowess(u, v)$y)
unique(lowess(u, v, f = 0.1, iter = 0)$y)
u <- rexp(400)
lowess(u, u^2 + rt(400, 2), f = 0.2)$y[seq(1, 400, 57)]
lowess(1:3, c(2, 1, 5))
lowess(1, 1)
