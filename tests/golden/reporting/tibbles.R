library(tibble)
as_tibble(mtcars)
as_tibble(airquality)[5:6, ]
head(as_tibble(penguins_raw), 3)
t <- tibble(n = c(0.00123456, -0.5, 99.96, NA), big = c(1e-20, 1, 2.5, 1234567), twice = 2 * n,
            `a b` = c("x", "", NA, "y"), day = as.Date("2024-01-31"), l = list(1, "a", NULL, 1:3))
t
t[, 1]
t[2:3, "n", drop = TRUE]
t[["twice"]]
suppressWarnings(t$tw)
t[0, 1:2]
str(t[1:2])
as.data.frame(t[1:2])
print(as_tibble(iris), n = 2, width = 40)
glimpse(iris)
