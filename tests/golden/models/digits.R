# Printed models follow the options for digits and for the decimal mark.
for (k in c(3, 10)) {
  options(digits = k)
  print(aov(yield ~ block + N * P, npk))
  print(responses <- manova(cbind(mpg, hp) ~ wt + qsec, mtcars))
  writeLines(grep("IQR", lines <- capture.output(summary(stl(log(UKgas), 9))), value = TRUE))
  writeLines(lines[grep("IQR", lines) + 1:3])
}
options(digits = 7)
print(summary.aov(responses), digits = 3)
options(OutDec = ",")
anova(lm(mpg ~ wt, mtcars))
options(OutDec = ".")

set.seed(1)
head(simulate(glm(cbind(ncases, ncontrols) ~ agegp, binomial, esoph))[[1]], 2)
fit <- suppressWarnings(glm(am ~ wt, binomial("log"), mtcars, start = c(-0.1, -0.5), trace = TRUE, maxit = 3))
