# An empty subscript drops the class, unless a method puts it back.
kept <- function(x) cat(sort(names(attributes(x[]))), "|", class(x[]), "\n")
for (x in list(structure(1:4, class = "foo", a = 1), structure(1:4, tsp = c(1, 4, 1)), ts(1:4), factor(1:2), table(1:2), dist(1:3), poly(1:5, 2), as.Date("2020-01-01"))) kept(x)
