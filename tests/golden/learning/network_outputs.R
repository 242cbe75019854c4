library(nnet)
cars <- as.data.frame(scale(mtcars))
set.seed(1)
fits <- list(
  nnet(mpg ~ wt + hp, cars, size = 2, linout = TRUE, skip = TRUE, maxit = 10, weights = rep(1:2, 16)),
  nnet(mpg ~ wt + hp, cars, size = 0, linout = TRUE, skip = TRUE),
  nnet(factor(am) ~ wt + hp, cars, size = 2, decay = 0.1, maxit = 10),
  nnet(pnorm(mpg) ~ wt, cars, size = 1, entropy = TRUE, maxit = 10),
  nnet(am ~ wt + hp, mtcars, size = 2, decay = 0.1, maxit = 10)
)
for (fit in fits) print(signif(predict(fit, data.frame(wt = c(1, NA), hp = 0.5)), 5))
