set.seed(2); n <- 32000
inputs <- list(
  c(NA, NaN, -0, 0, Inf, round(rnorm(n), 3), NA, NaN), c(NA, sample(1e9, n, TRUE), 7L, 7L, NA),
  sample(c(NA, "NA", state.name), n, TRUE), paste0("a", sample(n, n, TRUE)),
  factor(sample(c(NA, letters), n, TRUE)), c(NA, NaN, 0, -0, 1:300 / 2)
)
for (x in inputs) {
  print(c(length(unique(x)), sum(which(duplicated(x))), sum(as.numeric(match(x, rev(x)))), sum(x %in% c(NA, x[9])), anyDuplicated(x)))
}
x <- rnorm(7e4); cumsum(x)[c(10, 7e4)]; x[5e4] <- Inf; cumsum(x)[7e4]; x[6e4] <- NA; cumsum(x)[7e4]
