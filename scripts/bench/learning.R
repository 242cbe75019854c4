# Each line printed: workload, seconds, and a checksum that must equal GNU R's.
timed <- function(name, expr) {
  seconds <- system.time(value <- expr)[["elapsed"]]
  cat(name, seconds, signif(sum(value), 6), "\n")
}
for (package in c("class", "cluster", "e1071", "nnet", "randomForest", "rpart")) {
  suppressPackageStartupMessages(library(package, character.only = TRUE))
}
set.seed(1)
n <- 2e4
x <- matrix(rnorm(n * 10), n)
d <- data.frame(x, g = factor(sample(letters[1:5], n, TRUE)))
d$y <- x[, 1] + sin(2 * x[, 2]) + x[, 3] * x[, 4] + rnorm(n)
d$b <- factor(d$y > 0)
flowers <- as.matrix(iris[1:4])
folds <- rep_len(1:10, n)

timed("rpart-small", replicate(100, rpart(Species ~ ., iris, xval = folds[1:150])$cptable))
timed("rpart-large", rpart(y ~ . - b, d, cp = 0.001, xval = folds)$cptable)
timed("rpart-classes", rpart(b ~ . - y, d, cp = 0.002, xval = folds)$cptable)
timed("kmeans-starts", replicate(50, kmeans(flowers, 3, nstart = 50)$tot.withinss))
timed("kmeans-large", kmeans(x, 5, iter.max = 50, nstart = 5)$size)
timed("knn-small", replicate(500, sum(knn(flowers[-1:-30, ], flowers[1:30, ], iris$Species[-1:-30], 3) == "setosa")))
timed("knn-large", knn(x[1:15000, ], x[-1:-15000, ], d$b[1:15000], 5) == "TRUE")
timed("hclust", hclust(dist(x[1:4000, ]))$height)
timed("pam", pam(x[1:1500, ], 4)$objective)
timed("prcomp", replicate(10, prcomp(x, scale. = TRUE)$sdev))
timed("multinom", round(deviance(multinom(g ~ X1 + X2 + X3 + X4, d, trace = FALSE))))
timed("naiveBayes", predict(naiveBayes(b ~ . - y, d), d[1:3000, ]) == "TRUE")
timed("svm-small", replicate(50, svm(Species ~ ., iris)$tot.nSV))
timed("svm-large", round(svm(b ~ . - y, d[1:4000, ])$tot.nSV, -2))
timed("tune", tune(svm, Species ~ ., data = iris, ranges = list(cost = 2^(0:4), gamma = 2^(-2:0)))$performances$cost)
# A forest's numbers depend on its random draws, so these two sum only its size.
timed("forest-small", replicate(5, randomForest(Species ~ ., iris, importance = TRUE)$ntree))
timed("forest-large", randomForest(y ~ . - b, d[1:4000, ], ntree = 100)$ntree)
