power.t.test(n = c(10, 25), delta = 0.8)
power.t.test(delta = -0.5, power = 0.8, type = "paired")
power.t.test(30, power = 0.9, type = "one.sample", alternative = "one.sided")
power.t.test(30, 1, sd = NULL, power = 0.9, strict = TRUE)$sd
power.t.test(30, 1, sig.level = NULL, power = 0.9)$sig.level
power.prop.test(p1 = 0.3, p2 = 0.45, power = 0.85)
power.prop.test(200, p1 = 0.3, power = 0.85)$p2
power.anova.test(groups = 5, between.var = 2, within.var = 7, power = 0.9)
tryCatch(power.t.test(n = 10), error = conditionMessage)
