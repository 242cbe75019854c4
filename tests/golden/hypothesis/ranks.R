a <- c(1.83, 0.52, 1.62, 2.48, 1.68, -0.88, 1.55, 3.06, NA)
b <- c(0.87, 0.65, 0.59, 2.05, 1.06, 1.29, 1.17, 3.14, 0.2)
wilcox.test(a, mu = 1, conf.int = TRUE)
wilcox.test(a, b, alternative = "greater", conf.int = TRUE, conf.level = 0.9)
wilcox.test(a, b, paired = TRUE, exact = FALSE, correct = FALSE)
suppressWarnings(wilcox.test(mpg ~ am, mtcars, conf.int = TRUE))
tryCatch(wilcox.test(c(0, 1, 2)), warning = conditionMessage)
kruskal.test(count ~ spray, InsectSprays)
kruskal.test(list(a, b, 1:3))$p.value
fligner.test(count ~ spray, InsectSprays)
mood.test(round(a), round(b))
ansari.test(a, b)
ansari.test(len ~ supp, ToothGrowth, exact = FALSE, alternative = "less")
friedman.test(cbind(a, b, 1))
plots <- data.frame(y = c(a[1:6], b[1:6]), dose = gl(3, 4), field = gl(4, 1, 12))
friedman.test(y ~ dose | field, plots)
quade.test(plots$y, plots$dose, plots$field)

cor.test(a, b)
cor.test(~ mpg + wt, mtcars, alternative = "less", conf.level = 0.99)
cor.test(a, b, method = "kendall")
cor.test(a, b, method = "spearman")
cor.test(mtcars$qsec, mtcars$wt, method = "kendall", exact = FALSE, continuity = TRUE)
cor.test(sin(1:20), cos(1:20) + 1:20, method = "spearman")$p.value

ks.test(a, b)
ks.test(a, "pnorm", 1, 2, alternative = "greater")
ks.test(b, pexp)
ks.test(len ~ supp, ToothGrowth)
ks.test(sin(1:200), punif, -1, 1)
set.seed(3)
ks.test(a, b, exact = FALSE, simulate.p.value = TRUE, B = 99)$p.value

Box.test(lh, 5, "Ljung", fitdf = 1)
Box.test(presidents)$statistic
PP.test(log(airmiles))
