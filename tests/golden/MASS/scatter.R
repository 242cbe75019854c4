library(MASS)
cov.rob(stackloss, nsamp = "exact", cor = TRUE)
cov.rob(stackloss[1:2], method = "classical")
cov.trob(stackloss[1:2], cor = TRUE)
set.seed(1)
x <- matrix(rt(180, 3), 60)
cov.mve(x)[1:4]
cov.mcd(x)[1:4]
runif(1)

flowers <- qda(Species ~ ., iris[c(1:20, 51:130), ])
predict(flowers, iris[c(71, 84), ], method = "predictive")
