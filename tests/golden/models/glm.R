fit <- glm(am ~ wt + hp, binomial, mtcars)
fit
summary(fit)
anova(fit)
anova(fit, test = "Rao")
anova(fit, test = FALSE)
anova(update(fit, . ~ wt), fit)
anova(update(fit, . ~ wt), fit, test = "Rao")
suppressWarnings(confint(fit))
confint.default(fit)
head(sapply(c("deviance", "pearson", "working", "response"), residuals, object = fit), 3)
predict(fit, data.frame(wt = 2:3, hp = 100), type = "response", se.fit = TRUE)
predict(fit, data.frame(wt = 2:3, hp = 100), type = "terms")
logLik(fit)
BIC(fit)
names(fit)
fit$R
family(fit)
for (link in c("probit", "cloglog", "cauchit")) print(coef(glm(vs ~ mpg, binomial(link), mtcars)))

grouped <- glm(cbind(ncases, ncontrols) ~ agegp, binomial, esoph)
print(summary(grouped), show.residuals = TRUE)
AIC(glm(ncases / (ncases + ncontrols) ~ agegp, binomial, esoph, weights = ncases + ncontrols))
summary(update(grouped, family = quasibinomial))$coefficients
coef(glm(Species ~ Sepal.Width, "binomial", iris))

counts <- glm(breaks ~ wool + tension, poisson, warpbreaks, offset = log(rep(1:2, 27)))
summary(counts)
confint(counts, "woolB", level = 0.9)
anova(update(counts, family = quasipoisson))
update(counts, family = quasipoisson)
summary(glm(mpg ~ wt, Gamma, mtcars))
confint(glm(mpg ~ wt, Gamma(link = log), mtcars))
glm(mpg ~ wt, inverse.gaussian, mtcars)
glm(mpg ~ wt + I(2 * wt), data = mtcars)
glm(mpg ~ wt, gaussian("log"), mtcars, weights = hp, subset = cyl > 4)
coef(glm(mpg ~ wt, quasi(power(1 / 3), "mu^2"), mtcars))
glm(am ~ 0, binomial, mtcars)
summary(glm(carb ~ wt, poisson, mtcars, weights = rep(0:1, 16)))$coefficients
invisible(glm(carb ~ wt, poisson, mtcars, start = c(0, 0), trace = TRUE))
glm.fit(cbind(1, mtcars$wt), mtcars$am, family = binomial())$coefficients
binomial()$linkinv(c(a = 0, b = 1))
own <- poisson()
own$variance <- function(mu) mu + 0
coef(glm(carb ~ wt, own, mtcars))

warnings_of <- function(expr) {
  withCallingHandlers(invisible(expr), warning = function(w) {
    cat(conditionMessage(w), "\n")
    invokeRestart("muffleWarning")
  })
}
warnings_of(glm(I(x > 5) ~ x, binomial, list(x = 1:10)))
warnings_of(glm(I(mpg / 40) ~ wt, binomial, mtcars))
message_of <- function(expr) tryCatch(expr, error = conditionMessage)
message_of(glm(mpg ~ wt, binomial, mtcars))
message_of(glm(-mpg ~ wt, poisson, mtcars))
message_of(glm(am ~ wt, Gamma, mtcars))
message_of(glm(am ~ wt, binomial(log), mtcars))
message_of(glm(am ~ wt, binomial, mtcars, start = 1))
message_of(binomial("nothing"))
names(summary(fit))
