suppressMessages(library(car))
fit <- lm(mpg ~ wt, mtcars)
S(fit, correlation = TRUE, adj.r2 = TRUE, resid.summary = TRUE)
S(fit, header = FALSE)
S(aov(mpg ~ wt, mtcars))
S(glm(am ~ wt, binomial, mtcars), exponentiate = FALSE)
brief(aov(mpg ~ wt, mtcars), pvalues = TRUE)
brief(glm(am ~ wt, binomial, mtcars), pvalues = TRUE)

set.seed(1)
replicates <- suppressMessages(Boot(fit, R = 50))
summary(replicates, high.moments = TRUE, extremes = TRUE)
confint(replicates, level = c(0.68, 0.9), type = "perc")

series <- arima(lh, c(2, 0, 0))
linearHypothesis(series, "ar1 = ar2")

scores <- lm(cbind(pre.1, pre.2, pre.3) ~ gender, OBrienKaiser)
within <- summary(Anova(scores, idata = data.frame(time = gl(3, 1)), idesign = ~time))
within$univariate.tests
within$sphericity.tests
