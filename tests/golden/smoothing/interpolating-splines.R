library(splines)
x <- c(1, 2, 4, 5, 7)
y <- c(1, 3, 4, 8, 9)
pieces <- interpSpline(x, y)
pieces
class(pieces)
for (k in 0:3) print(predict(pieces, c(0, 1, 1.5, 2, 7, 8), deriv = k)$y)
basis <- interpSpline(x, y, bSpline = TRUE)
basis
predict(basis, c(0, 3, 8))
zapsmall(coef(polySpline(basis)))
c(splineKnots(basis), splineOrder(basis), splineOrder(pieces))
backSpline(pieces)
predict(backSpline(pieces), c(0, 1, 2, 5, 9, 10))$y
backSpline(interpSpline(weight ~ height, women))
cycle <- periodicSpline(x, c(1, 3, 4, 8, 1))
cycle
polySpline(cycle)
as.data.frame(predict(cycle, c(0, 3, 9)))
asVector(predict(cycle, nseg = 2))
interpSpline(c(x, NA), c(y, 1), na.action = na.omit)
plot(pieces)
backSpline(interpSpline(1:6, exp(1:6 / 3), bSpline = TRUE))
