set.seed(42)
runif(3)
rnorm(3, 10, 2)
rnorm(4, 1:2, c(1, 0))
runif(c(9, 9), 0, c(1, 100))
rnorm(0)
rnorm(40000)[c(1, 40000)]
runif(1)

saved <- .Random.seed
saved[1:3]
first <- rnorm(2)
.Random.seed <- saved
identical(rnorm(2), first)
assign(".Random.seed", saved, envir = globalenv())
identical(rnorm(2), first)
rm(.Random.seed)
exists(".Random.seed")
invisible(runif(1))
length(.Random.seed)

RNGkind()
for (kind in c("Wichmann-Hill", "Marsaglia", "Super", "L'Ecuyer")) {
  suppressWarnings(set.seed(7, kind))
  print(c(runif(1), rnorm(1)))
  print(.Random.seed)
}
set.seed(7, "default", "Box-Muller")
rnorm(3)
rt(2, 5)
suppressWarnings(RNGversion("3.5.0"))
RNGkind()
set.seed(1)
sample(10)
sample(300, 5, TRUE, prob = 1:300)
sample(1e12, 2)
tryCatch(set.seed(NA), error = conditionMessage)
