fit <- MASS::polr(factor(gear) ~ wt + qsec, mtcars, Hess = TRUE)
head(model.matrix(fit), 2)
head(model.matrix(nnet::multinom(factor(gear) ~ wt, mtcars, trace = FALSE)), 2)
