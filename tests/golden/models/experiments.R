# Small designed experiments, which are fitted by their own steps.
teeth <- aov(len ~ supp * factor(dose), ToothGrowth)
round(summary(teeth)[[1]]$`Sum Sq`, 6)
round(model.tables(teeth, "means")$tables[[4]], 6)
runs <- expand.grid(A = c(-1, 1), B = c(-1, 1), C = c(-1, 1), replicate = 1:2)
runs$y <- c(45, 71, 48, 65, 68, 60, 80, 65, 43, 100, 45, 104, 75, 86, 70, 96)
fit <- lm(y ~ A * B + C, runs)
round(coef(fit), 6)
round(resid(fit), 6)
round(drop1(fit)$RSS, 6)
round(coef(lm(y ~ A + B + I(-A), runs)), 6)
round(coef(lm(y + 1e9 ~ A, runs))[2], 6)
round(summary(aov(y ~ A * B + Error(factor(replicate)), runs))[[2]][[1]]$`Sum Sq`, 6)
signif(coef(lm(fit)), 7)
signif(psignrank(0:3, 7), 7)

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
