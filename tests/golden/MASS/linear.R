library(MASS)
pdf(NULL)
str(boxcox(Volume ~ log(Height) + log(Girth), data = trees, lambda = seq(-0.25, 0.25, length.out = 5), plotit = FALSE))
best <- boxcox(lm(dist ~ speed, cars))
best$x[which.max(best$y)]
max(best$y)
str(logtrans(Days ~ Age, data = quine, alpha = c(1, 2, 3), plotit = FALSE))
ridge <- lm.ridge(Employed ~ ., longley, lambda = c(0, 0.01, 0.1))
ridge
select(ridge)
ridge$GCV
plot(ridge)
lm.ridge(mpg ~ wt + hp, mtcars, lambda = 2)
fit <- lm(mpg ~ wt + hp + drat, mtcars)
head(cbind(stdres(fit), studres(fit)), 3)
dropterm(fit, test = "F", sorted = TRUE)
addterm(glm(am ~ wt, binomial, mtcars), ~ . + hp, test = "Chisq")
stepAIC(fit, ~ .^2)$anova

huber <- rlm(stack.loss ~ ., stackloss)
huber
summary(huber)
anova(huber)
predict(huber, stackloss[1:2, ], se.fit = TRUE)
coef(rlm(stack.loss ~ ., stackloss, psi = psi.hampel, a = 1.5, scale.est = "Huber"))
summary(rlm(stack.loss ~ ., stackloss, psi = psi.bisquare, weights = Air.Flow))$coefficients
summary(rlm(stack.loss ~ ., stackloss, weights = rep(1:3, 7), wt.method = "case"))$coefficients
summary(rlm(calls ~ year, phones, method = "MM"))
lqs(calls ~ year, phones)
lqs(calls ~ year, phones, method = "lms")
set.seed(1)
lqs(mpg ~ wt + hp + qsec, mtcars)
unlist(huber(chem))
unlist(hubers(chem))
extractAIC(rlm(dist ~ speed, cars))
