library(cluster)
clara(xclara, 3)
summary(clara(USArrests[1:12, ], 2, sampsize = 6))
clara(ruspini[1:12, ], 2, samples = 3, sampsize = 9)$sample
clara(USArrests, 4, "manhattan", stand = TRUE, sampsize = 20)[c("medoids", "objective")]
for (as_pam in c(FALSE, TRUE)) print(clara(quakes, 5, pamLike = as_pam)$clusinfo)
set.seed(1)
table(clara(iris[1:4], 3, rngR = TRUE, cluster.only = TRUE), iris$Species)
summary(fanny(USArrests[1:10, ], 3, tol = 1e-9))
fanny(ruspini, 4, memb.exp = 1.5, metric = "SqEuclidean")$coeff
suppressWarnings(fanny(dist(women), 2, maxit = 1))$membership
sortSilhouette(silhouette(c(1, 2, 1, 2, 2), dist(c(1, 5, 2, 7, 4))))
summary(diana(USArrests[1:4, ]))
c(coef(hclust(dist(cars))), coefHier(agnes(cars)))
