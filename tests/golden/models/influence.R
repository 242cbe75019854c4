fit <- lm(stack.loss ~ ., stackloss)
head(cbind(hatvalues(fit), rstandard(fit), rstudent(fit), cooks.distance(fit), dffits(fit), covratio(fit)))
head(rstandard(fit, type = "predictive"))
head(dfbeta(fit), 3)
head(dfbetas(fit), 3)
str(lm.influence(fit))
influence.measures(fit)
summary(influence.measures(fit))
hat(stackloss$Air.Flow)[1:4]

d <- data.frame(y = c(1, 3, 2, NA, 6, 5, 9, 4), x = 1:8, w = c(1, 2, 1, 1, 2, 1, 3, 1), lone = 1:8 == 8)
fit <- lm(y ~ x + lone, d, weights = w, na.action = na.exclude)
hatvalues(fit)
rstandard(fit)
unname(cooks.distance(fit))
d$w[2] <- 0
rstudent(lm(y ~ x, d, weights = w))

fit <- glm(am ~ wt, binomial, mtcars)
head(cbind(hatvalues(fit), rstandard(fit), rstandard(fit, type = "pearson"), rstudent(fit), cooks.distance(fit)))
head(dfbetas(fit), 3)
names(influence(fit))
head(rstudent(glm(mpg ~ wt, Gamma, mtcars)))
head(rstandard(lm(cbind(mpg, hp) ~ wt, mtcars)), 3)
