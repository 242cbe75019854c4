library(leaps)
fit <- regsubsets(mpg ~ ., mtcars, nvmax = 10)
summary(fit)
str(summary(fit)[c("rsq", "rss", "adjr2", "cp", "bic")])
coef(fit, 3)
coef(fit, 1:2)
vcov(fit, 2)
for (method in c("forward", "backward")) print(summary(regsubsets(mpg ~ ., mtcars, method = method)))
summary(regsubsets(Fertility ~ ., swiss, nbest = 2))$which
summary(regsubsets(Fertility ~ ., swiss, method = "seqrep", nvmax = 3))
summary(regsubsets(as.matrix(swiss[-1]), swiss$Fertility, force.in = 2, force.out = 4))$outmat
summary(regsubsets(Fertility ~ ., swiss, intercept = FALSE, nvmax = 2))[c("which", "cp", "bic", "adjr2")]
summary(regsubsets(Fertility ~ ., swiss, weights = swiss$Education))$bic
summary(regsubsets(Sepal.Length ~ ., iris))$outmat
summary(suppressWarnings(regsubsets(mpg ~ wt + I(2 * wt) + hp + qsec, mtcars)))$rss
leaps(mtcars[4:6], mtcars$mpg, nbest = 2)
leaps(mtcars[4:6], mtcars$mpg, nbest = 1, method = "adjr2", names = names(mtcars)[4:6])
pdf(NULL)
plot(fit, scale = "adjr2")
