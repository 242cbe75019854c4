# A fit's call shows ..1 for code that reached it through dots
lapply(list(mpg ~ wt), lm, data = mtcars)
lapply(list(lh), arima, order = c(1, 0, 0), method = "CSS")[[1]]$call
fit <- function(...) glm(..., family = binomial)
logit <- fit(am ~ wt, data = mtcars)
logit$call
anova(logit)
round(confint(logit), 3)
head(model.frame(logit), 2)
predict(logit, data.frame(wt = 3))
smaller <- function(...) update(lm(...), . ~ . - hp)
smaller(mpg ~ wt + hp, mtcars)
