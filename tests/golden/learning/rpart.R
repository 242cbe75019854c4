library(rpart)
set.seed(1); f <- rpart(Kyphosis ~ ., kyphosis); f; printcp(f); summary(f); f$frame[1:3, 1:8]; head(f$where)
predict(f, kyphosis[1:2, ]); predict(f, type = "class")[1:3]; p <- prune(f, 0.05); p; p$cptable; table(p$where); p$variable.importance
plot(f); text(f, use.n = TRUE); plotcp(f); f$splits[1:6, ]
f <- rpart(Mileage ~ ., cu.summary); f; summary(f); labels(f); predict(f, cu.summary[1:5, ]); head(residuals(f), 2)
rpart(Species ~ ., iris, cp = 0, minsplit = 5)$cptable; rpart(Species ~ ., iris, parms = list(split = "information"))
rpart(Kyphosis ~ ., kyphosis, parms = list(prior = c(0.65, 0.35))); rpart(Kyphosis ~ ., kyphosis, parms = list(loss = matrix(c(0, 3, 1, 0), 2)))
f <- rpart(Ozone ~ ., airquality, control = rpart.control(cp = 0.001)); f; f$cptable; f$variable.importance
f <- rpart(Type ~ Country + Price + Reliability, cu.summary); f$frame[1:5]; f$cptable[, 1:3]; f$variable.importance
rpart(am ~ wt + hp, mtcars, method = "class", weights = cyl); rpart(mpg ~ wt, mtcars[1:5, ])
path.rpart(f, 4); rsq.rpart(rpart(mpg ~ wt, mtcars))
f <- rpart(Species ~ ., iris, x = TRUE); head(f$x, 2); residuals(f, "pearson")[c(60, 71)]; residuals(f, "deviance")[c(60, 71)]
# A factor stands in for a split only if it sends two cases or more the wrong way.
for (codes in list(c(1, 1, 2, 2, 2, 2, 2), c(1, 1, 2, 1, 2, 2, 2))) {
  d <- data.frame(x = 1:7, y = rep(0:1, 3:4), f = factor(codes))
  print(rpart(y ~ x + f, d, minsplit = 2, xval = 0, maxcompete = 0)$splits)
}
m <- as.matrix(mtcars[c("wt", "hp")]); f <- rpart(mtcars$mpg ~ m); f; m <- unname(m); predict(rpart(mtcars$mpg ~ m), list(m = m[1:2, ]))
# Splits that are equally good but for round-off.
set.seed(2); f <- rpart(X1 ~ ., data.frame(matrix(rnorm(200), 40)), minsplit = 4); f; f$cptable; snip.rpart(f, c(4, 3)); f$frame$complexity
rpart(type ~ ., MASS::fgl, minsplit = 5); rsq.rpart(rpart(mpg ~ ., mtcars))
rpart(y ~ x, data.frame(x = 1:30, y = gl(2, 15)))
