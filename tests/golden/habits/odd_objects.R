summary(list(1, "a"))
summary(data.frame(p = c(4.835e-07, NA), q = c(1.23456e-9, 2e-9)))
t(summary(1:4))
scale(table(mtcars$am, mtcars$vs))
prmatrix(diag(2))
tryCatch(summary(mean), error = conditionMessage)
class(tracemem(letters))
untracemem(letters)
getAnywhere("nothing.here")
answer <- 42
getAnywhere(answer)
sd <- 1
"sd" %in% conflicts()
conflicts(detail = TRUE)$.GlobalEnv
timestamp("now")
parallel::mclapply(c(a = 1, b = 4), sqrt, mc.cores = 1)
parallel::mcmapply(function(a, b) a + b, 1:2, 3:4, mc.cores = 1)


by(1:4, factor(c(1, 1, 2, 2), labels = c("a rather long label", "another one"), levels = 1:2), sum)
