library(rpart)
library(e1071)
set.seed(1)
trees <- tune.rpart(Species ~ ., data = iris, maxdepth = 1:3, tunecontrol = tune.control(cross = 3))
summary(trees)
trees$best.model$call
set.seed(2)
library(nnet)
tune.nnet(Species ~ ., data = iris, size = 1:2, decay = 1, tunecontrol = tune.control(nrepeat = 2, cross = 2))

fit <- rpart(mpg ~ wt + hp, mtcars, minsplit = 10)
head(xpred.rpart(fit, rep(1:4, 8)))
set.seed(3)
colSums(xpred.rpart(rpart(Ozone ~ ., airquality, subset = Month > 5), 5))
colSums(xpred.rpart(rpart(Kyphosis ~ ., kyphosis), rep(1:9, 9)))
costly <- rpart(Kyphosis ~ ., kyphosis, cost = c(1, 1.2, 2), xval = rep(1:9, 9))
costly
costly$cptable
costly$variable.importance

near <- 1 / (1 + as.matrix(dist(iris[c(1:5, 51:55), 1:4])))
randomForest::outlier(near, gl(2, 5))
randomForest::margin(cbind(a = c(1, 2, 5), b = c(3, 2, 1)), factor(c("a", "b", "a")))
