library(MASS)
fit <- glm.nb(Days ~ Sex + Age, quine)
fit
summary(fit)
suppressWarnings(anova(fit))
anova(update(fit, . ~ Sex), fit)
logLik(fit)
AIC(fit)
round(confint(fit, 2:3), 5)
predict(fit, quine[1, ], type = "response", se.fit = TRUE)
dropterm(fit, test = "Chisq")
theta.ml(quine$Days, fitted(fit))
glm(Days ~ Sex, negative.binomial(2), quine)
set.seed(1)
rnegbin(5, 3, 2)
dose.p(glm(am ~ wt, binomial, mtcars), p = 1:3 / 4)
gamma.shape(glm(mpg ~ wt, Gamma, mtcars))

ordered <- polr(Sat ~ Infl + Type, housing, weights = Freq)
ordered
summary(ordered)
confint(ordered)
anova(update(ordered, . ~ Infl), ordered)
predict(ordered, housing[c(1, 7), ], type = "probs")
predict(ordered, housing[c(1, 7), ])
AIC(ordered)
drop1(ordered, test = "Chisq")
summary(update(ordered, method = "probit", Hess = TRUE))$coefficients
coef(update(ordered, method = "cloglog"))

x <- rgamma(60, 3)
for (name in c("normal", "lognormal", "exponential", "gamma", "weibull", "logistic", "t")) {
  print(suppressWarnings(fitdistr(x, name)), digits = 3)
}
fitdistr(quine$Days, "Poisson")
fitdistr(quine$Days, "negative binomial")
print(fitdistr(x, dgamma, list(shape = 1, rate = 1), lower = 0.01), digits = 3)
AIC(fitdistr(x, "normal"))

model <- loglm(~ Hair + Eye * Sex, HairEyeColor, fitted = TRUE)
model
anova(model, update(model, ~ . + Hair:Eye))
residuals(model, "pearson")[, , 1]
loglm(Freq ~ Infl * Type + Sat, housing)$lrt
loglm(~ 1 + 2, UCBAdmissions[, , 1])$pearson
summary(polr(Sat ~ Infl, housing, weights = Freq, Hess = TRUE), correlation = TRUE)
summary(rlm(stack.loss ~ ., stackloss), correlation = TRUE)
