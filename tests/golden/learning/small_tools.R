suppressMessages({library(e1071); library(nnet); library(glmnet); library(randomForest)})
pdf(NULL)
set.seed(1)
cmeans(iris[1:6, 1:2], iris[c(1, 6), 1:2])
cmeans(iris[1:4], 3, m = 1.5)[c("centers", "iter", "withinerror", "size")]
impute(airquality[4:7, 1:3])
probplot(precip)
rwiener(frequency = 5)
counts <- table(c(1, 1, 2, 3, 3, 3, 1), c("a", "b", "b", "c", "a", "c", "a"))
matchClasses(counts)
matchClasses(counts, "exact")
which.is.max(c(1, 3, 3, 3, 2))
net <- nnet(Species ~ Petal.Width, iris, size = 1, maxit = 3, decay = 0.1, trace = FALSE)
round(nnetHess(net, iris$Petal.Width, class.ind(iris$Species))[1:2, ], 2)
makeX(warpbreaks[1:2, ])
makeX(data.frame(a = c(1, NA, 3), b = c("u", "v", NA)), na.impute = TRUE)[, 1:3]
x <- as.matrix(mtcars[c("wt", "qsec")])
head(roc.glmnet(glmnet(x, mtcars$am, "binomial"), x, mtcars$am, s = 0.1), 3)
best.rpart(Species ~ ., data = iris, minsplit = c(5, 20))$cptable[, 1]

# A forest's numbers depend on its draws, so only its shape and rough accuracy can agree.
randomForest(iris[1:4], ntree = 20)
forest <- randomForest(Species ~ ., iris, ntree = 20, importance = TRUE)
both <- combine(forest, forest)
both
identical(predict(both, iris, "prob"), predict(forest, iris, "prob"))
all.equal(both$importance, forest$importance)
grow(forest, 5)$ntree
halves <- lapply(0:1, function(k) randomForest(mpg ~ wt + hp, mtcars[1:32 %% 2 == k, ], ntree = 20))
inner <- data.frame(wt = c(2.01, 3.33, 4.07), hp = c(77.7, 133.3, 201.1))
all.equal(predict(do.call(combine, halves), inner), rowMeans(sapply(halves, predict, inner)))
sizes <- rfcv(iris[1:4], iris$Species, ntree = 30)
sizes$error.cv < 0.15
rfcv(mtcars[-1], mtcars$mpg, ntree = 10, scale = "", step = -4)$n.var
found <- predict(forest, iris[c(1, 1, 150), ], nodes = TRUE, proximity = TRUE)
unname(found$proximity)
dim(attr(found, "nodes"))
classCenter(iris[1:100, 1:4], iris$Species[1:100, drop = TRUE], outer(iris[1:100, 5], iris[1:100, 5], "==") + 0, 50)
