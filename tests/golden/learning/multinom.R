library(nnet)
m <- multinom(factor(gear) ~ wt, mtcars); m; summary(m); predict(m, mtcars[1:3, ]); predict(m, mtcars[1:2, ], "probs")
AIC(m); logLik(m); confint(m); head(fitted(m), 2); vcov(m)[1:2, 1:2]
b <- multinom(am ~ wt, mtcars); summary(b); predict(b, mtcars[1:2, ], type = "probs"); table(predict(b))
w <- multinom(tension ~ breaks + wool, warpbreaks, trace = FALSE); summary(w, Wald.ratios = TRUE)
anova(update(w, . ~ . - breaks), w)
