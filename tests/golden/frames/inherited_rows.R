# The first argument with row names of its own gives them, even if they are 1, 2, 3.
cars <- mtcars[1:3, 1:2]
cbind(head(iris[1:2], 3), cars)
cbind(data.frame(u = 1:3), cars)
data.frame(head(iris[1], 3), z = c(a = 1, b = 2, c = 3))
cbind(na.omit(data.frame(u = 1:3)), cars)
head(scale(na.omit(iris[1:2])), 2)

# rbind takes a two-way table cell by cell, and a factor by its codes.
rbind(data.frame(), table(am = mtcars$am, gear = mtcars$gear))
rbind(data.frame(a = 1, day = as.Date("2020-01-01")), factor(c("u", "v")))
rbind(data.frame(a = 1, day = as.Date("2020-01-01")), list(2, "2021-02-03"))

x <- data.frame(a = c(2, NA, 1, NA), b = c("u", "v", NA, NA), p = 1:4)
y <- data.frame(a = c(NA, 1, 2, 5), b = c("v", "k", "u", NA), q = 1:4)
merge(x, y, all = TRUE)
merge(x, y, by = "a", all = TRUE)

data.frame(a = I(c(1.5, 64, NA)), b = I(c(1 / 3, 2, 1e5)), d = I(c("x", "yy", NA)))
as.character(list(4:1, 1:3, c(1L, 3L)))
tryCatch(cars[order(cars$weight), ], error = conditionMessage)
as.matrix(format(data.frame(u = c(1.5, 2))))

grown <- data.frame(u = numeric())
for (i in 1:2) grown[i, ] <- i
as.matrix(grown)
grown <- iris[5:6, 1:2]
grown[3, ] <- 1
attr(grown, "row.names")
