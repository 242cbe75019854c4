library(MASS)
d <- data.frame(lapply(mtcars[1:12, c("cyl", "am", "gear")], factor))
fit <- mca(d)
fit
lapply(fit[c("rs", "cs", "fs")], function(part) round(abs(part[1:3, ]), 5))
unname(rownames(mca(d, nf = 3, abbrev = TRUE)$cs))
round(abs(predict(fit, d[1:2, ])), 5)
round(abs(predict(fit, data.frame(vs = factor(mtcars$vs[1:12])), type = "factor")), 5)
plot(fit)
