p <- prcomp(USArrests, scale = TRUE); p; summary(p); head(p$x, 3); names(p); predict(p, USArrests[1:2, 4:1])
summary(prcomp(iris[1:4], rank. = 2)); prcomp(USArrests, tol = 0.1); prcomp(t(USArrests[1:3, ]), center = FALSE)$rotation
f <- prcomp(~ Ozone + Wind, airquality, na.action = na.exclude); f$x[4:6, ]; names(f); f$call
q <- princomp(USArrests, cor = TRUE); q; summary(q, loadings = TRUE); loadings(q); head(predict(q), 2)
princomp(~ ., iris[1:4]); princomp(covmat = cov(USArrests)); predict(q, USArrests[1:2, ]); q$scale
a <- factanal(mtcars[1:6], 2, scores = "regression"); a; round(head(a$scores, 2), 4); round(a$rotmat, 4)
print(factanal(mtcars[1:6], 2, rotation = "promax"), digits = 2, cutoff = 0.3, sort = TRUE); factanal(mtcars[1:3], 1)
factanal(factors = 2, covmat = ability.cov, rotation = "none"); factanal(covmat = cor(swiss), factors = 2)
round(head(factanal(~ ., 2, swiss, scores = "Bartlett")$scores, 2), 3); varimax(p$rotation[, 1:2])
cancor(LifeCycleSavings[2:3], LifeCycleSavings[-(2:3)]); head(cmdscale(eurodist), 3)
cmdscale(dist(USArrests[1:5, ]), eig = TRUE)$GOF; cmdscale(eurodist, add = TRUE)$ac
mahalanobis(USArrests[1:2, ], colMeans(USArrests), cov(USArrests)); mahalanobis(c(1, 1), c(0, 0), diag(2))
biplot(p, scale = 0); biplot(q); plot(p); screeplot(q, type = "lines")
