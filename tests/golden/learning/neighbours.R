library(class)
set.seed(1); train <- sample(150, 60); x <- iris[1:2]; y <- iris$Species
for (k in c(1, 2, 4, 7)) print(table(knn(x[train, ], x[-train, ], y[train], k), y[-train]))
knn(x[train, ], x[51:55, ], y[train], k = 5, prob = TRUE); knn(x[train, ], x[51:58, ], y[train], k = 5, l = 4)
table(knn.cv(x, y, k = 3)); runif(1); knn(x, c(5, 3), y, 3); knn1(iris[train, 1:4], iris[1:2, 1:4], y[train])
tryCatch(knn(x, x, y[-1]), error = conditionMessage); tryCatch(knn(x, iris[1:3], y), error = conditionMessage)
