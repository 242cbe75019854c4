Map(t.test, list(1:5, 2:9), list(3:9, 1:4))[[2]]$data.name
mapply(function(a, b) deparse(substitute(b)), 1:2, 3:4)
mapply(rep, 1:2, times = 2:1)
counts <- table(c("a", "b"))
counts["a"] <- counts["a"] + 1L
counts
as.character(split(cars[1:4, ], 1:2))
as.character(list(list(a = 1, b = factor("x")), sum = quote(a + b), NULL, 1:3, c(a = 2)))
by(sleep$extra, sleep$group, shapiro.test)[[1]]$data.name
by(cars, cars$speed > 15, lm, formula = dist ~ speed)[[2]]$call
by(as.matrix(cars), cars$speed > 15, function(part) deparse(substitute(part)))
