library(e1071)
for (type in 1:3) cat(skewness(rivers, type = type), kurtosis(rivers, type = type), "\n")
skewness(c(1, NA)); kurtosis(airquality$Ozone, na.rm = TRUE); moment(rivers, 3, center = TRUE)
s <- svm(Species ~ ., iris); s; summary(s); s$index; s$rho; table(fitted(s), iris$Species); head(s$coefs, 2)
predict(s, iris[c(1, 51), ], decision.values = TRUE); plot(s, iris, Petal.Width ~ Petal.Length, slice = list(Sepal.Width = 3))
cars <- transform(mtcars, am = factor(am), cyl = factor(cyl))
s <- svm(am ~ wt + cyl, cars, kernel = "linear", cost = 10); summary(s); round(unname(coef(s)), 3); head(s$SV, 2); head(s$decision.values, 2)
set.seed(1); s <- svm(mpg ~ wt + hp, mtcars, kernel = "polynomial"); summary(s); predict(s, mtcars[1:2, ]); head(residuals(s), 2)
summary(svm(Species ~ ., iris, kernel = "linear", cross = 3)); summary(svm(iris[1:4], nu = 0.1))
svm(iris[1:4], iris$Species, type = "nu-classification", kernel = "sigmoid", scale = FALSE, gamma = 0.01)
svm(Species ~ ., iris, class.weights = c(setosa = 1, versicolor = 5, virginica = 1))$nSV
s <- svm(Species ~ ., iris, probability = TRUE); round(attr(predict(s, iris[c(1, 71), ], probability = TRUE), "probabilities"), 3)
set.seed(1); t <- tune(svm, Species ~ ., data = iris, kernel = "linear", ranges = list(cost = c(0.1, 1))); summary(t); t$best.model; plot(t)
tune(svm, mpg ~ wt, data = mtcars); tune.svm(Species ~ ., data = iris, cost = 1:2, gamma = c(0.1, 1), tunecontrol = tune.control(cross = 3))
n <- naiveBayes(am ~ wt + cyl, cars, laplace = 1); n; predict(n, cars[1:5, ]); predict(n, cars[1:2, ], type = "raw")
naiveBayes(iris[1], iris$Species)
fit <- naiveBayes(Survived ~ ., Titanic); fit; predict(fit, as.data.frame(Titanic)[1:4, ], type = "raw"); naiveBayes(Survived ~ Sex, Titanic, laplace = 100)$tables
set.seed(1); summary(tune.knn(iris[1:4], iris[, 5], k = 1:3))
unlist(classAgreement(table(iris$Species, cut(iris$Sepal.Length, 3)))); sigmoid(c(a = -1, b = 2))
svm(iris[1:4], iris$Species, subset = 31:130)$nSV
set.seed(1); best.svm(Species ~ ., data = iris, cost = 1:2)$cost; best.tune(svm, Species ~ ., data = iris, ranges = list(cost = 1:2))$cost
