# Methods called by name, as an editor's completion suggests them
as.POSIXct.Date(as.Date("2020-03-01"))
as.POSIXlt.character("2020-03-01 10:30")$min
as.list.data.frame(cars[1, ])

# Labels and colours that are left empty
plot(cbind(mdeaths, fdeaths), main = NULL)
coplot(mpg ~ wt | factor(am), mtcars, xlab = NA)
biplot(prcomp(USArrests), col = NULL)

# A part of a list of tables prints as they do
summary(aov(len ~ supp, ToothGrowth))[1]
summary(aov(yield ~ N + Error(block), npk))[2]
summary(lm(cbind(mpg, hp) ~ 1, mtcars))[2]

# Fits side by side, as sapply leaves them
sapply(1:2, function(k) lm(dist ~ speed, cars))
cbind(a = list(quote(x), as.raw(1), expression(1), reformulate(strrep(letters[1:3], 40))))
