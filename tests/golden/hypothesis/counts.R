binom.test(7, 23, 0.5)
binom.test(c(19, 4), p = 0.6, alternative = "greater", conf.level = 0.9)
binom.test(0, 9, 0.2)$conf.int
prop.test(41, 90, 0.35)
prop.test(c(30, 18), c(70, 75), alternative = "greater")
prop.test(c(30, 18, 25), c(70, 75, 60), p = c(0.4, 0.3, 0.4))
prop.test(table(mtcars$vs, mtcars$am), correct = FALSE)
prop.test(table(mtcars$vs))$estimate
prop.trend.test(c(12, 20, 25), c(50, 52, 49))
poisson.test(14, 8, r = 1.2)
poisson.test(c(11, 23), c(800, 3011))

gears <- table(cyl = mtcars$cyl, gear = mtcars$gear)
test <- suppressWarnings(chisq.test(gears))
test
test$expected
test$stdres
tryCatch(chisq.test(gears), warning = conditionMessage)
chisq.test(mtcars$vs, factor(mtcars$am))$observed
chisq.test(data.frame(yes = c(20, 31), no = c(40, 22)))
chisq.test(c(a = 18, b = 35, c = 47), p = 1:3, rescale.p = TRUE)$residuals
set.seed(5)
chisq.test(gears - diag(3) + 4, simulate.p.value = TRUE, B = 200)
chisq.test(c(3, 9, 4), simulate.p.value = TRUE, B = 200)$p.value
fisher.test(mtcars$vs, mtcars$am)
fisher.test(matrix(c(5, 0, 1, 6), 2), alternative = "greater", or = 2)
fisher.test(gears)
fisher.test(table(mtcars$carb, mtcars$gear))$p.value
fisher.test(table(mtcars$carb, mtcars$gear), simulate.p.value = TRUE, B = 200)$p.value
mcnemar.test(matrix(c(50, 8, 21, 40), 2))
mantelhaen.test(UCBAdmissions)
mantelhaen.test(UCBAdmissions, exact = TRUE, alternative = "less")
mantelhaen.test(HairEyeColor)

complaint <- function(code) tryCatch(code, error = conditionMessage)
complaint(binom.test(5, 3))
complaint(binom.test(1.5, 3))
complaint(prop.test(5, 3))
complaint(chisq.test(c(1, NA)))
complaint(chisq.test(1:3, p = c(0.5, 0.2, 0.2)))
complaint(chisq.test(1:3, c(1, 1, 1)))
complaint(fisher.test(1:3))
complaint(mcnemar.test(matrix(1:6, 2)))
prop.test(c(13, NA, 25), c(40, 4, 42))$estimate
