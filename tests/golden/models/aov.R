fit <- aov(yield ~ block + N * P, npk)
fit
summary(fit)
summary(fit, intercept = TRUE)
summary(fit)[[1]][["Pr(>F)"]]
rownames(summary(fit)[[1]])
model.tables(fit, se = TRUE)
model.tables(aov(breaks ~ wool * tension, warpbreaks), "means", se = TRUE)
head(proj(fit)[, ], 2)
replications(~ . - yield, npk)
aov(yield ~ block + N * P * K, npk)
coef(aov(yield ~ block + N * P * K, npk))
aov(weight ~ 1, PlantGrowth)
aov(lm(weight ~ group, PlantGrowth))
summary(aov(Ozone ~ factor(Month), airquality, subset = Day > 3))
aov(Ozone ~ factor(Month), airquality)
saturated <- aov(y ~ a * b, expand.grid(a = gl(2, 1), b = gl(2, 1)) |> transform(y = c(1, 4, 2, 9)))
saturated
summary(saturated)
summary(aov(breaks ~ wool * tension, warpbreaks, contrasts = list(tension = "contr.poly")),
        split = list(tension = list(L = 1, Q = 2)))

uneven <- aov(mpg ~ factor(cyl) * factor(am), mtcars[-1, ])
model.tables(uneven)
model.tables(uneven, "means")
TukeyHSD(uneven)
TukeyHSD(aov(breaks ~ wool + tension, warpbreaks), "tension", ordered = TRUE, conf.level = 0.9)
TukeyHSD(aov(mpg ~ factor(cyl):factor(vs), mtcars))[[1]][1:4, ]
suppressWarnings(TukeyHSD(aov(len ~ dose + supp, ToothGrowth)))
tryCatch(suppressWarnings(TukeyHSD(aov(len ~ dose, ToothGrowth))), error = conditionMessage)

strata <- aov(yield ~ N * P * K + Error(block), npk)
strata
summary(strata)
coef(strata)
model.tables(strata, se = TRUE)
eff.aovlist(strata)
summary(aov(uptake ~ Type * factor(conc) + Error(Plant / factor(conc)), CO2))
subjects <- aov(extra ~ group + Error(ID / group), sleep)
subjects
summary(subjects)
model.tables(subjects, "means")

dummy.coef(lm(breaks ~ wool * tension, warpbreaks))
dummy.coef(lm(mpg ~ wt + factor(am), mtcars))
alias(fit)
se.contrast(fit, list(N == "0", N == "1"), data = npk)
se.contrast(fit, cbind((npk$N == "0") - 0.5, (npk$P == "0") - 0.5) / 6)
