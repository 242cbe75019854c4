# The size of the estimate, not of the limits, sets the decimals.
library(boot)
set.seed(1)
b <- boot(city$x, function(x, i) mean(x[i]), 199)
boot.ci(b, type = c("norm", "perc"))
print(boot.ci(b, type = "perc"), hinv = sqrt)
boot.ci(boot(city$x, function(x, i) c(mean = mean(x[i])), 99), type = "norm")$normal
pdf(NULL); plot(b, qdist = "chisq", df = 3)
