suppressMessages(library(car))
fit <- lm(mpg ~ wt + hp, mtcars)
Tapply(mpg ~ cyl + am, mean, data = mtcars)
symbox(~dist, data = cars)[c("stats", "names")]
signif(invResPlot(lm(dist ~ speed, cars)), 3)
print(mmps(fit))
print(dfbetasPlots(fit))
subsets(leaps::regsubsets(mpg ~ ., mtcars[1:5]), statistic = "cp", legend = FALSE)
names(boot::glm.diag.plots(glm(am ~ wt, binomial, mtcars), ret = TRUE))


curve <- densityPlot(cars$dist)
signif(c(range(curve$x), curve$y[c(100, 200, 300)]), 2)
names(densityPlot(Sepal.Length ~ Species, data = iris))
