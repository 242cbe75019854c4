library(nnet)
data(housing, package = "MASS")
fit <- multinom(Sat ~ Infl + Cont, housing, Freq)
chosen <- step(fit, ~ . + Type)
chosen$anova
formula(step(fit, trace = 0))[[3]]

small <- multinom(Sat ~ Cont, housing, Freq, trace = FALSE)
summary(small, correlation = TRUE)
confint(small, "ContHigh")
confint(multinom(am ~ wt, mtcars, trace = FALSE), 2, level = 0.9)
