# Many counts at once follow the stream that single draws follow, past a million numbers too.
set.seed(3)
show <- function(x) print(c(sum(x * seq_along(x) / 8), runif(1)))
for (p in c(0.5, 0.03, 0.8)) for (size in c(1, 4, 50, 1000)) show(rbinom(2000, size, p))
for (mean in c(0.1, 3, 9.9, 10)) show(rpois(2000, mean))
show(rbinom(2000, 1, runif(2000)))
show(rbinom(2000, 1, c(0, 0.5, 1, 0.7)))
show(rbinom(2000, 1:2, 0.4))
show(rnorm(6, 1:3, c(1, 0)))
kept <- .Random.seed
show(runif(1.2e6))
.Random.seed <- kept
show(runif(5))
rt(2, numeric(0))
rmultinom(2, 9, c(a = 1, b = 2, c = 0))

# A `data` argument that draws is evaluated as often as R evaluates it.
resample <- function() mtcars[sample(32, replace = TRUE), ]
coef(glm(mpg ~ wt, data = resample()))
coef(aov(mpg ~ wt, resample()))
coef(nls(mpg ~ a + b / wt, resample(), list(a = 1, b = 10)))
t.test(mpg ~ am, resample())$statistic
oneway.test(mpg ~ am, resample())$statistic
runif(1)
