suppressMessages({library(lmtest); library(car); library(MASS)})

# A smaller model is kept to the cases that are complete for the larger.
ozone <- lm(Ozone ~ Solar.R + Wind, airquality)
waldtest(ozone)
waldtest(ozone, "Solar.R")

# Powers that add nothing, and aliased columns, still take degrees of freedom.
d <- transform(mtcars, twice = 2 * wt)
resettest(lm(weight ~ feed, chickwts))
resettest(lm(mpg ~ wt + twice + hp, d))
resettest(lm(mpg ~ am + wt, d), type = "regressor")
coeftest(aov(mpg ~ wt + twice, d))

robust <- rlm(mpg ~ wt + hp, d)
Anova(robust)
Anova(robust, type = 3)
outlierTest(robust)
outlierTest(glm.nb(breaks ~ wool, warpbreaks))

logit <- glm(am ~ wt, binomial, d)
round(head(stdres(logit), 3), 5)
round(head(studres(logit), 3), 5)
head(stdres(update(ozone, weights = Month, na.action = na.exclude)))
