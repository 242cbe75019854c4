fit <- lm(cbind(mpg, hp) ~ wt + factor(cyl), mtcars)
fit
summary(fit)
vcov(fit)[1:3, 4:6]
confint(fit)[c(1, 6), ]
predict(fit, mtcars[1:2, ])
head(residuals(fit), 2)
deviance(fit)
estVar(fit)
anova(fit)
anova(update(fit, . ~ wt), fit, test = "Wilks")
names(summary(lm(cbind(log(mpg), hp) ~ wt, mtcars)))

flowers <- manova(as.matrix(iris[1:3]) ~ Species + Petal.Width, iris)
flowers
for (test in c("Pillai", "Wilks", "Hotelling-Lawley", "Roy")) print(summary(flowers, test = test))
summary(flowers)$SS$Species
summary.aov(flowers)
tryCatch(manova(mpg ~ wt, mtcars), error = conditionMessage)
tryCatch(summary(manova(cbind(mpg, 2 * mpg) ~ wt, mtcars)), error = conditionMessage)

str(loglin(HairEyeColor, list(c(1, 2), 3), param = TRUE, fit = TRUE, print = FALSE))
loglin(HairEyeColor, list(1:2, c(1, 3), c("Eye", "Sex")))
line <- lsfit(mtcars[c("wt", "hp")], mtcars$mpg)
str(line)
ls.print(line)
str(ls.diag(line))
coef(lsfit(1:5, c(2, 4, 5, 4, 7), wt = 5:1, intercept = FALSE))

measures <- as.matrix(iris[c(1:6, 51:56), 1:4])
repeated <- lm(measures ~ gl(2, 6))
design <- data.frame(a = gl(2, 2), b = gl(2, 1, 4))
anova(repeated, X = ~1, test = "Spherical")
anova(repeated, update(repeated, ~1), X = ~1, test = "Spherical")
anova(repeated, M = ~ a + b, X = ~a, idata = design, test = "Spherical")
anova(repeated, update(repeated, ~1), X = ~1)
anova(repeated, T = diff(diag(4)), test = "Wilks")
