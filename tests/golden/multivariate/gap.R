library(cluster)
set.seed(1)
gaps <- clusGap(ruspini, kmeans, 4, B = 5, nstart = 2)
gaps
print(gaps, method = "globalmax", digits = 3)
plot(gaps)
by_tree <- function(x, k) list(cluster = cutree(hclust(dist(x)), k))
clusGap(cars, by_tree, 3, B = 4, d.power = 2, spaceH0 = "original")$Tab
f <- c(2, 3, 5, 4, 7, 8, 5, 4)
for (rule in c("firstSEmax", "Tibs2001SEmax", "globalSEmax", "firstmax", "globalmax")) {
  print(sapply(c(0.25, 1, 2, 4), function(k) maxSE(f, c(1, 1, 2, 1, 1, 3, 1, 1), rule, k)))
}
