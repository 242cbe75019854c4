suppressPackageStartupMessages(library(glmnet))
set.seed(1)
wide <- matrix(rnorm(40 * 500), 40)
fit <- glmnet(wide, wide[, 1] + rnorm(40), nlambda = 15)
fit$npasses
slopes <- coef(fit, s = 0.3)[, 1]
slopes[slopes != 0]

# Correlated predictors need many passes, and with many cases those go by inner products.
tall <- matrix(rnorm(1500 * 6), 1500) + 3 * rnorm(1500)
signal <- tall[, 1] - tall[, 2]
for (intercept in c(TRUE, FALSE)) {
  fit <- glmnet(tall, signal + rnorm(1500) > 1, "binomial", nlambda = 15, intercept = intercept)
  print(fit$npasses)
  print(round(coef(fit, s = 0.002)[, 1], 6))
}
