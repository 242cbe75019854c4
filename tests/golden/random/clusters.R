library(parallel)
cl <- makeCluster(2)
cl
power <- 2
raise <- function(x) x^power
inherits(try(parLapply(cl, 1:2, raise), silent = TRUE), "try-error")
clusterExport(cl, c("power", "raise"))
power <- 3
parSapply(cl, c(a = 1, b = 2, c = 3), function(x) raise(x))
parSapply(cl, c("a", "b"), toupper)
parLapply(cl, list(), sqrt)
parApply(cl, as.matrix(cars), 2, range)
clusterEvalQ(cl, { cat("unseen\n"); power })
clusterCall(cl, sum, 1, 2)
clusterSplit(cl, letters[1:5])
sapply(2:12, function(n) lengths(splitIndices(n, 5)))

# Workers have streams of their own
set.seed(1)
clusterSetRNGStream(cl, 7)
parSapply(cl, 1:5, function(i) rnorm(1))
unlist(clusterApply(cl, 1:3, runif))
runif(1)
stopCluster(cl)

set.seed(1, "L'Ecuyer-CMRG")
nextRNGSubStream(.Random.seed)
unlist(mclapply(c(a = 1, b = 1, c = 1), runif, mc.cores = 2))
runif(1)
