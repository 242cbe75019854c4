# The line of levels at each width.
for (width in 30:34) print(factor(1:100)[1], width = width)
attenu$station[1:3]

# Further arguments reach the function unevaluated, and are evaluated once.
by(warpbreaks, ~tension, with, coef(lm(breaks ~ wool)))
tapply(1:4, c(1, 1, 2, 2), function(x, k) x[1] * k, k = {
  cat("once\n")
  2
})

days <- as.Date("2020-01-01") + c(0, 7, 21)
diff(days, units = "weeks")
diff(as.POSIXct(days), units = "hours")

str(with(trees[1:3, ], xyz.coords(Volume ~ Girth + Height)))
"Ops.factor" %in% methods("Ops")

# A number that rounds up to a power of ten widens a summary.
summary(c(0.1, 9999.9, 0))
summary(data.frame(x = c(99999.5, 0.000123456, 1)))
