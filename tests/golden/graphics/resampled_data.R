# R evaluates `data` twice in these methods, which shows in the random stream.
pdf(NULL)
set.seed(1)
boxplot(len ~ dose, data = ToothGrowth[sample(60, 20), ])$n
plot(len ~ dose, data = ToothGrowth[sample(60, 20), ])
points(len ~ dose, data = ToothGrowth[sample(60, 20), ])
stripchart(len ~ dose, data = ToothGrowth[sample(60, 20), ])
par("usr")
runif(1)
