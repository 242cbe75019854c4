# A variable with a function's name does not hide that function from `sapply` and its kin.
m <- matrix(1:4, 2)
sum <- 3; mean <- c(1, 2); max <- "min"; sd <- list(1); var <- NULL
apply(m, 1, sum)
sapply(list(1:3), mean)
sapply(list(1:3), max)
sapply(list(1:3), var)
tapply(1:4, c(1, 1, 2, 2), sd)
aggregate(mtcars$mpg, list(mtcars$am), FUN = mean)
mapply(sum, 1:2, 3:4)
Reduce(sum, 1:3)
sweep(m, 1, 1:2, sum)
match.fun(sum)(1:3)
f <- function(FUN) { FUN <- match.fun(FUN); FUN(1:3) }
for (i in 1:40) total <- f(sum) + sapply(1:2, sum)
total
replicate(60, apply(m, 1, mean))[, 60]
number <- 1
tryCatch(sapply(1, number), error = conditionMessage)
tryCatch(f(number), error = conditionMessage)
tryCatch(sapply(1, number + 1), error = conditionMessage)
