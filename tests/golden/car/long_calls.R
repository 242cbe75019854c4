suppressPackageStartupMessages(library(car))
fit <- lm(salary ~ rank * sex + discipline + yrs.service, Salaries)
S(fit)
compareCoefs(fit, lm(salary ~ sex, Salaries))
Confint(fit, vcov. = hccm)
cat(knitr::kable(mtcars[1, 1:2], "latex"), knitr::kable(mtcars[1, 1:2], "rst"), sep = "\n")
set.seed(2)
medians <- boot::boot(MASS::Boston$medv, function(x, i) median(x[i]), 999)
boot::boot.ci(medians, type = c("norm", "basic", "perc", "bca"))
set.seed(1)
for (digits in 2:5) {
  some <- transform(mtcars[sample(32, 25), ], mpg = 1000 * mpg)
  compareCoefs(lm(mpg ~ wt, some), lm(mpg ~ wt + hp + qsec, some), zvals = TRUE, pvals = digits > 3, digits = digits)
}
# An estimate of 1234.46 is rounded to 1234.5 first, and 1235.46 to 1235.5.
for (level in c(1234.46, 1235.46)) compareCoefs(lm(y ~ 1, list(y = level + c(-200, 200))))
