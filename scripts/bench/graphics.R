# Each line printed: workload, seconds, and a checksum that must equal GNU R's.
# A workload's time runs from opening its device until the file is written.
timed <- function(name, device, expr) {
  seconds <- system.time({
    device(tempfile())
    expr
    usr <- par("usr")
    dev.off()
  })[["elapsed"]]
  cat(name, seconds, signif(sum(usr), 6), "\n")
}
on_each <- function(name, expr, devices = c("pdf", "png")) {
  code <- substitute(expr)
  for (device in devices) timed(paste0(name, "-", device), get(device), eval(code))
}
set.seed(1)
n <- 1e5
x <- rnorm(n)
y <- x + rnorm(n)
g <- factor(sample(letters[1:5], n, TRUE))
z <- outer(1:300, 1:300, function(i, j) sin(i / 30) * cos(j / 20))
fit <- lm(mpg ~ wt + hp, mtcars)
all <- c("pdf", "png", "jpeg", "svg", "postscript")

on_each("first", plot(cars), all)
on_each("small", for (i in 1:30) plot(cars$speed, cars$dist, main = paste("Plot", i)), all)
on_each("hist", for (i in 1:30) hist(x[1:200] * i, col = "grey"))
on_each("boxplot", for (i in 1:20) boxplot(len ~ dose, ToothGrowth, col = 2:4))
on_each("barplot", for (i in 1:20) barplot(VADeaths, beside = TRUE, legend = TRUE))
on_each("curves", for (i in 1:10) {
  curve(dnorm, -4, 4)
  for (df in 1:5) curve(dt(x, df), add = TRUE, col = df, lty = df)
  legend("topright", paste("df", 1:5), col = 1:5, lty = 1:5)
})
on_each("diagnostics", for (i in 1:5) {
  par(mfrow = c(2, 2))
  plot(fit)
})
on_each("pairs", for (i in 1:2) pairs(mtcars[1:7], col = mtcars$gear))
on_each("scatter-1e3", for (i in 1:10) plot(x[1:1000], y[1:1000]))
on_each("scatter-1e5", plot(x, y), c("pdf", "png", "svg"))
on_each("groups-1e5", plot(x, y, col = g, pch = as.integer(g)))
on_each("shades-2e4", plot(x[1:2e4], y[1:2e4], col = rainbow(2e4), cex = abs(x[1:2e4]), pch = 19))
on_each("walk-1e5", plot(cumsum(x), type = "l"))
on_each("spikes-2e4", plot(x[1:2e4], type = "h"))
on_each("hist-1e6", hist(rep(x, 10), breaks = 200))
on_each("boxplot-1e5", boxplot(x ~ g))
on_each("qqnorm-1e5", qqnorm(x))
on_each("density-1e5", plot(density(x)))
on_each("matplot", matplot(apply(matrix(x, 500), 2, cumsum), type = "l"))
on_each("bars-5000", barplot(abs(x[1:5000])))
on_each("labels-5000", {
  plot(x[1:5000], y[1:5000], type = "n")
  text(x[1:5000], y[1:5000], 1:5000)
})
on_each("image", image(z))
on_each("contour", contour(z))
on_each("persp", persp(z[1:100, 1:100], col = "lightblue", shade = 0.5))
on_each("point-loop", {
  plot(0, xlim = c(-4, 4), ylim = c(-4, 4))
  for (i in 1:5000) points(x[i], y[i], col = i %% 8)
})
on_each("line-loop", {
  plot(0, xlim = c(-4, 4), ylim = c(-4, 4))
  for (i in 1:2000) {
    lines(x[i + 0:1], y[i + 0:1], col = "grey")
    segments(x[i], 0, x[i], 0.1)
    abline(x[i], y[i])
  }
})
k <- 1:5000
on_each("arrows-5000", {
  plot(x[k], y[k], type = "n")
  arrows(x[k], y[k], x[k] + 0.1, y[k] + 0.1, 0.03, col = g[k])
})
on_each("coloured-labels", {
  plot(x[k], y[k], type = "n")
  text(x[k], y[k], g[k], col = as.integer(g[k]), srt = 45)
})
on_each("stacked-bars", barplot(matrix(abs(x[k]), 10)))
on_each("bubbles", symbols(x[k], y[k], circles = abs(x[k]), inches = 0.1, bg = g[k]))
on_each("label-loop", {
  plot(0, xlim = c(-4, 4), ylim = c(-4, 4))
  for (i in 1:2000) text(x[i], y[i], i)
})
