library(cluster)
p <- pam(USArrests[1:12, ], 3); p; summary(p); summary(silhouette(p)); pam(dist(USArrests[1:5, ]), 2); plot(p)
p <- pam(iris[1:4], 3); p$medoids; p$objective; p$clusinfo; pam(ruspini, 4)$isolation; pam(mtcars, 4, metric = "manhattan", stand = TRUE)$id.med
s <- silhouette(c(1, 1, 2, 2, 5), dist(c(1, 2, 4, 8, 20))); s[, ]; summary(s)
d <- daisy(iris[c(1, 2, 51), ]); d; summary(d); daisy(USArrests[1:3, ], stand = TRUE); daisy(flower[1:4, ], type = list(asymm = 3))
a <- agnes(USArrests[1:8, ]); a; a$merge; cutree(a, 3); pltree(a); agnes(USArrests, method = "ward")$ac
diana(USArrests[1:8, ]); diana(ruspini)$dc; cutree(as.hclust(diana(USArrests[1:8, ])), 2)
summary(agnes(USArrests[1:4, ]))
set.seed(1); pam(ruspini, 4, nstart = 3)$id.med; runif(1); is.null(pam(ruspini, 2, keep.diss = FALSE)$diss); length(pam(iris[1:4], 2, keep.diss = TRUE)$diss)
# Among equally near pairs, agnes joins the last.
tied <- dist(cbind(c(1, 4, 2, 2, 3, 1, 4, 3), c(2, 2, 4, 1, 3, 3, 1, 1)), "manhattan")
for (linkage in c("single", "complete")) str(agnes(tied, method = linkage)[1:4])
coef(diana(tied)); summary(daisy(ruspini))

# A tree's first plot is its banner.
pdf(NULL)
for (tree in list(agnes(USArrests), diana(USArrests[1:8, ]))) {
  plot(tree, which.plots = 1)
  print(round(par("usr"), 3))
}
