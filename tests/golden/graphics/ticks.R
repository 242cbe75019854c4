set.seed(1)
for (i in 1:60) {
  x <- rnorm(2, sample(c(0, 0, 50), 1)) * 10^sample(-4:6, 1)
  cat(pretty(x, sample(0:12, 1)), "\n")
}
for (x in list(0, 1, 10, 1234, -7.5, c(0, 1e-20), c(NA, 3, Inf, 8), numeric())) print(pretty(x))
pretty(c(0, 97), min.n = 5, high.u.bias = 0)
show <- function() cat(signif(par("usr"), 9), "|", par("xaxp"), "|", axTicks(1), "|", axTicks(2), "\n")
for (i in 1:40) {
  plot(rnorm(2) * 10^sample(-3:5, 1), 10^rnorm(2, 0, sample(c(0.1, 1, 2, 6), 1)), log = "y")
  show()
}
plot(1, 1); show()
plot(0, 0); show()
plot(1:3, xlim = c(10, -4), ylim = c(1000, 1), log = "y"); show()
plot(1:10, xaxs = "i", lab = c(10, 3, 7)); show()
plot(1:10, (1:10)^2, asp = 1); show()
plot(1:10, asp = 3); show()
print(axis(3))
print(axis(4, c(5, NA, 2), c("a", "b", "c")))
axisTicks(c(0, 3), TRUE)
axisTicks(c(-1, 23), FALSE, nint = 10)
extendrange(1:3)
n2mfrow(2); n2mfrow(5); n2mfrow(11); n2mfrow(30)
