# Lesson 1: simple regression, and what a few unusual cases do to it.
# Does murder go with illiteracy among the US states, and population with area?
library(rlite)
states <- as.data.frame(state.x77)

# Look at each variable first. A circle lies more than 1.5 box lengths from the box,
# and we star the extreme values, which lie more than 3.
starred <- function(x, title) {
  boxplot(x, main = title)
  extreme <- boxplot.stats(x, coef = 3)$out
  points(rep(1, length(extreme)), extreme, pch = 8, cex = 2, col = "red")
  extreme
}
par(mfrow = c(1, 2))
huge <- starred(setNames(states$Area, rownames(states)), "Area")
crowded <- starred(setNames(states$Population, rownames(states)), "Population")
par(mfrow = c(1, 1))
huge
crowded

# A well-behaved pair. With one predictor, Beta is the correlation.
murder <- lm(Murder ~ Illiteracy, states)
summary(std.coef(murder))
cor(states$Murder, states$Illiteracy)
plot(Murder ~ Illiteracy, states)
abline(murder)
predict(murder, data.frame(Illiteracy = 1.5), interval = "prediction")

# The pair with extreme values: area seems to say nothing about population.
size <- lm(Population ~ Area, states)
summary(size)$r.squared

# A case can be unusual in y (a large residual) or in x (a large Mahalanobis distance).
# California is the first kind. Alaska is the second: it pulls the line to itself, so its
# raw residual looks ordinary, and only its deleted residual and Cook's distance give it away.
cases <- casewise(size)
cases[order(-cases$cooks)[1:4], c("standardized", "residual", "deleted", "mahalanobis", "cooks")]
rownames(cases)[cases$outlier]
plot(cases)

# Fit again without the most influential case, and report both fits.
influential <- rownames(cases)[which.max(cases$cooks)]
refit <- lm(Population ~ Area, states, subset = rownames(states) != influential)
rbind(all = coef(size), without = coef(refit))
plot(Population ~ Area, states, main = paste("With and without", influential))
abline(size, lty = 2)
abline(refit)
