library(MASS)
set.seed(1)
for (fit in list(rlm(stack.loss ~ ., stackloss, method = "MM"), rlm(time ~ dist + climb, hills, method = "MM"))) {
  print(signif(c(coef(fit), scale = fit$s), 7))
}
lqs(medv ~ lstat + rm, Boston, method = "S")[c("crit", "scale")]
gaps <- dist(USArrests)
gaps[c(3, 50)] <- NA
sammon(gaps, cmdscale(dist(USArrests)), niter = 20)$stress
