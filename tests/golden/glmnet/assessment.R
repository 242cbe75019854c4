suppressMessages(library(glmnet))
x <- as.matrix(mtcars[2:4])
fit <- glmnet(x, mtcars$mpg)
b <- coef(fit, s = c(4, 1))
b != 0
which(b == 0)
b[b != 0]
b * 2
b + 1
cbind(b, b[, 1, drop = FALSE])
cbind(1, x[1:2, ]) %*% b
mean(as.vector(mtcars$mpg - cbind(1, x) %*% coef(fit, s = 1))^2)
drop(coef(fit, s = 1))
assess.glmnet(fit, x, mtcars$mpg, s = 1)
logit <- glmnet(x, mtcars$am, "binomial")
str(assess.glmnet(logit, x, mtcars$am, s = 0.1))
confusion.glmnet(logit, x, mtcars$am, s = 0.1)
