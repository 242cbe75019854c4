cars <- transform(mtcars, cyl = factor(cyl), w = rep(c(1, 2, 0.5, 3), 8))
fit <- lm(mpg ~ wt * cyl + log(hp), cars)
fit
summary(fit)
anova(fit)
confint(fit, c("wt", "cyl6"), level = 0.9)
round(vcov(fit)[1:3, 1:3], 4)
c(AIC(fit), BIC(fit), deviance(fit), sigma(fit), nobs(fit), df.residual(fit))
logLik(fit)
logLik(fit, REML = TRUE)
names(fit)
fit$qr$qr[1:3, 1:3]
fit$qr$qraux
head(effects(fit), 9)
summary(fit)$fstatistic
smaller <- update(fit, . ~ . - wt:cyl)
anova(lm(mpg ~ 1, cars), smaller, fit)
anova(smaller, fit, test = "Chisq")
anova(smaller, fit, test = "Cp")
AIC(smaller, fit)
labels(fit)
variable.names(fit)
formula(lm(mpg ~ ., mtcars[1:4]))

# Weights, some of them zero, an offset, a subset and missing values.
cars$w[3] <- 0
cars$hp[c(2, 5)] <- NA
fit <- lm(mpg ~ wt + hp + offset(qsec / 10), cars, subset = gear < 5, weights = w, na.action = na.exclude)
summary(fit, correlation = TRUE)
names(fit)
head(residuals(fit))
head(fitted(fit))
head(residuals(fit, "pearson"))
head(weights(fit))
head(predict(fit, interval = "confidence"))
anova(fit)
logLik(fit)

# Aliased columns, no intercept, no terms, no degrees of freedom.
aliased <- lm(mpg ~ wt + I(2 * wt) + qsec, cars)
summary(aliased)
vcov(aliased)
confint(aliased)
anova(aliased)
aliased$qr$pivot
summary(lm(mpg ~ cyl - 1, cars))
summary(lm(mpg ~ 1, cars))
coef(lm(mpg ~ 1, cars))
lm(mpg ~ 0, cars)
summary(lm(mpg ~ 0, cars))
summary(lm(mpg ~ wt + qsec + disp + drat, cars[3:5, ]))
summary(lm(mpg ~ wt, cars[1:5, ]))
coef(lm(mpg ~ wt, cars[1, ]))
summary(lm(breaks ~ ordered(tension) + wool, warpbreaks, contrasts = list(wool = "contr.sum")))

fit <- lm.fit(cbind(1, 1:5), c(1, 3, 2, 6, 7))
str(fit)
lm.wfit(cbind(a = 1, b = 1:5), c(1, 3, 2, 5, 7), 1:5)$coefficients
.lm.fit(cbind(1, 1:5), c(1, 3, 2, 5, 7))[c("coefficients", "effects", "rank", "pivoted")]

message_of <- function(expr) tryCatch(expr, condition = conditionMessage)
message_of(lm(y ~ x, list(y = c(NA, 1), x = c(1, NA))))
message_of(lm(y ~ x, list(y = c(1, Inf, 2), x = 1:3)))
message_of(lm(y ~ log(x), list(y = 1:3, x = 0:2)))
message_of(lm(mtcars$mpg ~ iris$Species))
message_of(lm(y ~ g, list(y = 1:3, g = rep("a", 3))))
message_of(lm(mpg ~ wt, cars, weights = -w))
message_of(lm(mpg ~ wt, as.matrix(mtcars)))
message_of(lm(mpg ~ nothing, cars))
message_of(lm(mpg ~ wt + I(2 * wt), cars, singular.ok = FALSE))
message_of(lm(mpg ~ hp, cars, na.action = na.fail))
message_of(summary(lm(y ~ x, list(y = 2 * (1:6) + 1, x = 1:6))))
message_of(anova(lm(mpg ~ wt, cars), lm(mpg ~ hp, cars)))
