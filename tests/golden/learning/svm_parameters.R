library(e1071)
for (type in c("C", "nu-c", "one", "eps", "nu-r")) for (kernel in c("linear", "poly", "radial", "sigmoid")) {
  y <- if (type %in% c("C", "nu-c")) factor(mtcars$am) else mtcars$mpg
  shown <- capture.output(svm(mtcars["wt"], y, type = type, kernel = kernel))
  cat(type, kernel, grep("^ +[a-z.0]+:", shown, value = TRUE), "\n")
}

answers <- data.frame(x = c(1, 2, 3, 7, 8, 9), y = rep(c(FALSE, TRUE), each = 3))
predict(naiveBayes(y ~ x, answers), answers)

odd <- c(TRUE, FALSE)
fixed <- tune.control(sampling = "fix")
tune(svm, iris[odd, 1:2], iris[odd, 5], validation.x = iris[!odd, 1:2],
     validation.y = iris[!odd, 5], ranges = list(cost = c(0.1, 1)), tunecontrol = fixed)$performances
tune(svm, Species ~ Sepal.Width, data = iris[odd, ], validation.x = iris[!odd, ],
     ranges = list(cost = c(0.1, 1)), tunecontrol = fixed)$performances
