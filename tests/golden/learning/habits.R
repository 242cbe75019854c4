# Arguments and data as labs pass them: subsets, missing values, text, families and weights.
suppressMessages({library(MASS); library(leaps); library(e1071); library(glmnet); library(rpart); library(cluster); library(randomForest)})
coef(regsubsets(mpg ~ wt + hp + qsec, mtcars, subset = cyl > 4), 2)
tryCatch(regsubsets(Ozone ~ ., airquality, na.action = na.fail), error = conditionMessage)
names(lda(am ~ wt + factor(cyl), mtcars))
naiveBayes(am ~ gears, transform(mtcars, gears = letters[gear]), laplace = 1)$tables
for (way in c("backward", "forward")) print(summary(regsubsets(mpg ~ ., mtcars, nbest = 3, nvmax = 5, method = way))$rss)
suppressWarnings(boot::cv.glm(cars, lm(dist ~ speed, cars), K = 5)$delta)
suppressWarnings(boot::cv.glm(airquality, glm(Ozone ~ Wind, data = airquality), K = 3)$delta)

flowers <- as.matrix(iris[-1])
path <- suppressWarnings(glmnet(flowers, iris[, 1]))
str(coef(path, s = 0.01))
suppressWarnings(predict(path, flowers[1:2, ], s = 0.01))
summary(path)
x <- as.matrix(mtcars[c("hp", "wt")])
general <- glmnet(x, mtcars$am, family = binomial)
c(class(general), names(general))
round(predict(general, x[1:2, ], s = 0.05, type = "response"), 3)
round(glmnet(x, mtcars$carb, family = poisson(), lambda = 0.1)$beta[, 1], 3)
set.seed(1)
print(cv.glmnet(x, mtcars$am, family = binomial), digits = 2)

counts <- as.data.frame(Titanic)
rpart(Survived ~ Class + Sex + Age, counts, weights = Freq, minsplit = 4)
rpart(mpg ~ wt + hp, mtcars, weights = am, minsplit = 8, xval = 0)
tryCatch(rpart(mpg ~ wt, mtcars, minsplits = 2), error = conditionMessage)
forest <- randomForest(x, mtcars$mpg, ntree = 7)
forest$forest[c("ncat", "ntree")]
c(predict(forest, unname(x)) == predict(forest, x), predict(forest, x[1, ]) == predict(forest, x)[1]) |> all()

pam(USArrests, 4, pamonce = 2, trace.lev = 0)$id.med
medoids(USArrests, rep(1:2, 25))
summary(silhouette(pam(USArrests, 3)), FUN = median)
ratios <- data.frame(a = c(1, 10, 100, 5), b = c(3, 9, 27, 4), c = 1:4)
daisy(ratios, type = list(logratio = 1, ordratio = "b"))
daisy(ratios, type = list(logratio = 1))
summary(as.dendrogram(hclust(dist(USArrests))))

set.seed(1)
suppressWarnings(boot::cv.glm(cars, glm(cars$dist ~ cars$speed), K = 5)$delta)
boot::boot.ci(boot::boot(precip, function(d, i) mean(d[i]), 100), type = "perc")$percent
predict(svm(factor(am) ~ hp + wt, mtcars), unname(x[3:5, ]))
suppressWarnings(glmnet(x, mtcars$mpg, alpha = 2, lambda = 1)$df)
exp(coef(glmnet(x, mtcars$mpg, lambda = 1)))[2:3, , drop = FALSE]
many <- glmnet(x[rep(1:32, 80), ], mtcars$am[rep(1:32, 80)], family = "binomial", lambda = 0.3)
confusion.glmnet(many, x[rep(1:32, 80), ], mtcars$am[rep(1:32, 80)])
assess.glmnet(predict(many, x), newy = mtcars$am, family = "binomial")[c("class", "auc")]
