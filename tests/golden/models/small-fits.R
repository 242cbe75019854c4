# What a simulation repeats must not depend on what came before.
for (response in c("mpg", "hp")) print(coef(lm(reformulate(c("wt", "qsec"), response), mtcars)))
attr(terms(reformulate(c("wt", "qsec"))), "response")
reformulate(c("a", "."), intercept = FALSE)
g <- gl(3, 2)
for (labels in list(1:3, c("a", "b", "c"))) {
  levels(g) <- labels
  print(colnames(model.matrix(~g)))
  print(colnames(model.matrix(~ g - 1)))
}
fit <- lm(dist ~ speed, cars)
leverages <- hatvalues(fit)
leverages[1] <- 0
hatvalues(fit)[1]

# Likelihoods of small and of large counts
for (k in c(1, 30)) {
  print(AIC(glm(cbind(k * ncases, k * ncontrols) ~ agegp, binomial, esoph)))
  print(AIC(glm(k * breaks ~ wool, poisson, warpbreaks, weights = rep(1:2, 27))))
}
AIC(glm(am ~ wt, binomial, mtcars, weights = carb))
set.seed(1)
x <- rnorm(2500)
glm(rbinom(2500, 1, pnorm(x)) ~ x, binomial("probit"))
