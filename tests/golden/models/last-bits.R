# What round-off decides, which is the same as in R only with the same BLAS routines.

# Doses: the sum of squares for supp is exactly 205.35
summary(aov(len ~ supp * dose, ToothGrowth))

# Polynomial contrasts keep the round-off that stands for their zeros, which decides their layout
contr.poly(3)
contr.poly(3, contrasts = FALSE)
summary(aov(len ~ supp * ordered(dose), ToothGrowth))
loglin(HairEyeColor, list(1, 2, 3))$df
dfbeta(lm(weight ~ group, PlantGrowth))[c(1, 11, 21), ]
cov2cor(vcov(lm(len ~ supp + dose, ToothGrowth)))
resid(glm(c(10, 20, 30, 15) ~ gl(2, 2) * gl(2, 1, 4), poisson))
1 - pf(150, 2, 27)
