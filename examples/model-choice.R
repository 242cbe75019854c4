# Lesson 2: multiple regression, from a stepwise choice of terms to a race between kinds of model.
# What sets the value of homes in the census tracts of Boston?
library(rlite)
homes <- MASS::Boston[c("medv", "crim", "indus", "nox", "rm", "age", "dis", "rad", "tax", "ptratio", "lstat")]

# Start with everything. Slopes in different units do not compare: Beta and elasticity do.
# A low tolerance marks a predictor that the others nearly determine.
full <- lm(medv ~ ., homes)
round(cbind(beta = std.coef(full), elasticity = elasticity(full), tolerance = tolerance(full)), 3)

# Watch the first two steps of forward selection, then let it run both ways to the end.
first <- stepwise(medv ~ ., homes, direction = "forward", steps = 2, trace = TRUE)
chosen <- stepwise(medv ~ ., homes, f.enter = 4, f.remove = 3.9)
chosen

# Backward elimination need not agree. When it does, the choice is the more believable.
backward <- stepwise(medv ~ ., homes, direction = "backward")
setequal(labels(chosen), labels(backward))

# The p-values of a model chosen this way are too small: the same data picked and tested it.
summary(std.coef(chosen))

# rad and tax are strongly correlated, so their Betas are large and of opposite signs.
# A ridge penalty shrinks both.
with(homes, cor(rad, tax))
path <- ridge(medv ~ ., homes, lambda = seq(0, 0.5, by = 0.05))
plot(path)
round(std.coef(path)[c("0", "0.1", "0.5"), c("rad", "tax")], 3)

# A fit is judged on cases that it has not seen. All four models get the same split.
race <- compare.models(medv ~ ., homes, test = 0.3, seed = 1)
race
plot(race)

# The forest wins because the effects curve and interact. Which predictors does it lean on?
shares <- sort(importance(race)[, "medv"], decreasing = TRUE)
round(shares, 2)
barplot(shares, las = 2, ylab = "Share of importance")
