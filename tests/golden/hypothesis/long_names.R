chisq.test(c(11, 23, 30, 45, 50, 66, 70, 88, 90, 101, 110, 123, 130, 144, 150, 165, 170, 186))
chisq.test(
  factor(rep(c(1, 2, 1, 2), c(20, 10, 15, 25)), labels = c("treated", "untreated"), levels = 1:2),
  1:70 > 30
)$data.name
lmtest::bptest(mpg ~ wt + hp + qsec + disp + drat + gear + carb + am + vs + cyl + I(wt^2), data = mtcars)
