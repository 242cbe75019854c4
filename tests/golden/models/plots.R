pdf(NULL)
limits <- function(fit, which) {
  for (panel in which) {
    plot(fit, which = panel)
    print(round(par("usr"), 4))
  }
}
limits(lm(mpg ~ wt + hp, mtcars), 1:6)
limits(lm(mpg ~ wt, mtcars, weights = hp), 1:3)
limits(glm(am ~ wt, binomial, mtcars), c(1, 3:6))
limits(aov(breaks ~ wool * tension, warpbreaks), 5)
plot(TukeyHSD(aov(breaks ~ tension, warpbreaks)), las = 1)
round(par("usr"), 4)
fit <- lm(mpg ~ log(wt) + factor(am), mtcars)
termplot(fit, se = TRUE, partial.resid = TRUE, smooth = panel.smooth, rug = TRUE)
str(termplot(fit, se = TRUE, plot = FALSE))
plot(profile(glm(carb ~ wt, poisson, mtcars)))
