suppressMessages(library(lmtest))
several <- lm(cbind(mpg, qsec) ~ wt, mtcars)
sigma(several)
coeftest(several)
coefci(several)

logLik(glm(carb ~ wt, quasipoisson, mtcars))
waldtest(MASS::polr(Sat ~ Cont, MASS::housing, Freq, Hess = TRUE))
