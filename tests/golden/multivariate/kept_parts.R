library(cluster)
few <- cars[1:6, ]
pam(few, 2, stand = TRUE)$medoids
summary(agnes(dist(few)))
agnes(few, keep.diss = FALSE)$diss
names(diana(few, keep.data = FALSE))
as.hclust(diana(few))$method
as.hclust(as.dendrogram(hclust(dist(few))))

a_rather_long_name_for_some_data <- mtcars
factanal(a_rather_long_name_for_some_data[, c("mpg", "wt", "hp", "qsec")], factors = 1)
agnes(a_rather_long_name_for_some_data[1:4, c("mpg", "wt", "hp", "qsec")], method = "complete")
