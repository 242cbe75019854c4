# Samples and models that leave nothing to estimate an error from.
same <- sleep$extra[1:10]
t.test(same, same, "less", paired = TRUE)$conf.int
names(anova(glm(mpg ~ wt, data = mtcars[c(1, 3), ])))
summary(lm(Ozone ~ 0, airquality))
rgamma(0, 1:3)
names(attributes(anova(lm(mpg ~ wt, mtcars))))
names(attributes(summary(aov(mpg ~ wt, mtcars))[[1]]))
for (d in list(same[1:3], women$height / 65, precip[1:30] / 40)) {
  print(suppressWarnings(ks.test(d, "pnorm", 1, exact = TRUE))$p.value)
}
prop.test(c(3, 9), c(20, 21), p = c(0.3, 0.4))$data.name
