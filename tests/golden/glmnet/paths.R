suppressMessages(library(glmnet))
x <- as.matrix(mtcars[-1]); y <- mtcars$mpg
fit <- glmnet(x, y, nlambda = 6); fit; fit$npasses
coef(fit, s = 1); coef(fit, s = c(1, 0.123456789))[1:3, ]; fit$beta[1:2, 1:2]; dim(coef(glmnet(x, y)))
predict(fit, x[1:2, ], s = c(a = 1, b = 0.5)); round(predict(fit, x[1:2, ]), 4); predict(fit, type = "nonzero", s = c(1, 2))
b <- coef(fit, s = 1); b[b != 0]; b[, 1]; b@i; b@x; summary(b); as.matrix(b); round(b, 2); deviance(fit)
coef(fit, s = 0.3, exact = TRUE, x = x, y = y)[, 1]
ridge <- glmnet(x, y, alpha = 0, lambda = 10^seq(3, -2, length = 20), control = list(thresh = 1e-12)); coef(ridge)[, 12]
coef(glmnet(x, y, alpha = 0.5, weights = 1:32, standardize = FALSE, penalty.factor = c(0, 1:9), exclude = 3), s = 0.2)[, 1]
coef(glmnet(x, y, intercept = FALSE, lower.limits = -1, upper.limits = 2), s = 0.2)[, 1]
head(glmnet(x, y, alpha = 0)$lambda, 3); length(glmnet(x, y, control = list(dfmax = 3))$lambda)
logit <- glmnet(x, factor(mtcars$mpg > 20), family = "binomial", nlambda = 10, lambda.min.ratio = 0.01); logit
coef(logit, s = 0.05); predict(logit, x[1:2, ], s = 0.1, type = "response"); predict(logit, x[4:5, ], s = 0.1, type = "class")
counts <- glmnet(x[, -10], mtcars$carb, family = "poisson", offset = log(mtcars$wt)); length(counts$lambda)
predict(counts, x[1:2, -10], s = 0.1, type = "response", newoffset = c(0, 1))
flowers <- as.matrix(iris[1:4])
species <- glmnet(flowers, iris$Species, family = "multinomial", lambda = c(0.3, 0.1), control = list(thresh = 1e-14))
round(predict(species, flowers[c(1, 60), ], s = 0.1, type = "response"), 3); predict(species, flowers[c(1, 60), ], s = 0.1, type = "class")
set.seed(1)
cv <- cv.glmnet(x, y, nfolds = 4); cv; cv$lambda.min; coef(cv); predict(cv, x[1:2, ], s = "lambda.min"); cv$glmnet.fit$call
cv.glmnet(x, y, alpha = 0, type.measure = "mae", foldid = rep(1:4, 8))
for (m in c("deviance", "class", "auc", "mse")) print(cv.glmnet(flowers[51:150, ], rep(0:1, each = 50), family = "binomial", type.measure = m, nfolds = 5, nlambda = 20, lambda.min.ratio = 0.02))
cv.glmnet(x[, -10], mtcars$carb, family = "poisson", nfolds = 4, nlambda = 20)
wide <- matrix(rnorm(20 * 500), 20); signif(coef(glmnet(wide, wide[, 1] - wide[, 2], control = list(thresh = 1e-14)), s = 0.3)[1:3], 4)
tryCatch(glmnet(x[, 1, drop = FALSE], y), error = conditionMessage)
tryCatch(glmnet(x, y[-1]), error = conditionMessage)
tryCatch(predict(fit, x[, 1:2]), error = conditionMessage)
pdf(NULL); plot(fit, label = TRUE); plot(fit, "norm"); plot(cv)
