# Rows that come from a data frame keep their names, unless those are taken.
picked <- mtcars[0, 1:2]
for (i in c(3, 5, 3)) picked[nrow(picked) + 1, ] <- mtcars[i, 1:2]
picked
d <- data.frame(a = 1:2, b = factor(c("u", "x")), row.names = c("r", "s"))
d[3, ] <- data.frame(a = 9L, b = "u")
d[5:6, ] <- d[1:2, ]
d
rownames(rbind(d[1:2, ], list(7, "x"), list(8, "u"), c(9, "u")))
mtcars[c("Vol", "Ma", "", "Valiant", NA), 1:2]
tail(cars, 2.2)
head(cars, -47.5)

# Groups without cases
g <- factor(c("u", "v", NA, "u"), levels = c("v", "u", "w"))
aggregate(c(1, 2, 3, 6), list(g = g), mean, drop = FALSE)
ave(c(1, 2, 3, 6), g)
tapply(c(2e9L, 1L, 1L, 2e9L), g, sum)
