library(KernSmooth)
x <- faithful$eruptions
y <- faithful$waiting
some <- c(60, 150, 220, 330)
for (kernel in c("normal", "box", "epanech", "biweight", "triweight")) {
  estimate <- bkde(x, kernel)
  print(c(range(estimate$x), estimate$y[some], dpik(x, kernel = kernel)))
}
bkde(x, bandwidth = 0.3, canonical = TRUE, gridsize = 21, range.x = c(2, 5), truncate = FALSE)$y
for (level in 0:4) print(c(dpik(y, level = level), unname(dpih(y, "iqr", level = level))))
bkfe(x, 4, 0.3)
joint <- bkde2D(faithful, c(0.5, 6))
c(range(joint$x1), range(joint$x2), joint$fhat[cbind(c(15, 35), c(15, 35))])
locpoly(x, y, bandwidth = 0.3)$y[some]
locpoly(x, y, drv = 1, degree = 3, bandwidth = 0.6)$y[some]
locpoly(x, bandwidth = 0.25)$y[some]
dpill(x, y)
dpill(cars$speed, cars$dist)
head(densCols(x, y))
smoothScatter(x, y); par("usr")
