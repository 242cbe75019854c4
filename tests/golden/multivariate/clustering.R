x <- rbind(a = c(1, 0, 3), b = c(2, NA, 0), c = c(0, 0, 5), d = c(4, 1, 1))
for (metric in c("euclidean", "maximum", "manhattan", "canberra", "binary", "minkowski")) print(dist(x, metric, p = 3))
print(dist(1:3), diag = TRUE); dist(1:3, upper = TRUE); as.matrix(dist(x)); as.dist(cor(iris[1:3])); round(dist(x), 1); dist(1)
d <- dist(iris[1:4])
for (linkage in c("ward.D", "ward.D2", "single", "complete", "average", "mcquitty", "median", "centroid")) {
  h <- hclust(d, linkage)
  cat(linkage, sum(h$merge * seq_along(h$merge)), sum(h$order * 1:150), tail(h$height, 2), table(cutree(h, 4)), "\n")
}
h <- hclust(dist(USArrests[1:6, ])); h; h$merge; cutree(h, 2:3); cutree(h, h = 60); cophenetic(h)
tree <- as.dendrogram(h); tree; str(tree); str(tree, max.level = 1); tree[[2]]; labels(rev(tree)); order.dendrogram(reorder(tree, 6:1))
cut(tree, 70); as.hclust(tree)$merge; str(as.dendrogram(hclust(dist(c(1, 2, 5))), hang = 0.1))
plot(h); boxes <- rect.hclust(h, k = 2); boxes; plot(tree, horiz = TRUE); heatmap(as.matrix(mtcars), scale = "column")[1:2]
set.seed(1); k <- kmeans(USArrests[1:12, ], 3); k; head(fitted(k), 2); k$iter
for (algorithm in c("Hartigan-Wong", "Lloyd", "MacQueen")) for (count in c(1, 2, 5, 9)) {
  k <- kmeans(iris[1:4], count, iter.max = 50, algorithm = algorithm); cat(k$size, k$tot.withinss, k$iter, k$ifault, "\n")
}
kmeans(scale(USArrests), 4, nstart = 20)$size; kmeans(faithful, faithful[1:2, ])$centers; runif(1)
set.seed(2); x <- matrix(rnorm(100), ncol = 2); x[1:25, 1] <- x[1:25, 1] + 3; kmeans(x, 3, nstart = 20)$size
d <- as.dendrogram(hclust(dist(c(a = 1, b = 3)))); merge(d, d); order.dendrogram(merge(d, d)); order.dendrogram(merge(d, d, height = 7, adjust = "none"))
kmeans(USArrests[1:8, ], 1)$betweenss
