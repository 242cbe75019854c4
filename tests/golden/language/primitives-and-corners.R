show <- function(expr) print(tryCatch(expr, error = conditionMessage, warning = conditionMessage))
show(mean[1])
show(sum[1])
show(df$x)
show(sqrt(1, 2))
show(length())
show(suppressWarnings(ordered(1:2) == factor(2:3)))
show(matrix(5) + 1:3)
show(1:3 * matrix(5))
c(-2, -0.5, -1, 0, 1, NA)^Inf
attributes(matrix(1:4, 2, dimnames = list(NULL, c("a", "b")))[, 0])
x <- structure(c(a = 1, b = 2), class = "k", unit = "m")
x[2] <- list(1)
attributes(x)
replicate(2, table(g = 1:2))
sapply(1:2, function(i) table(g = 1:2, h = 1:2), simplify = "array")
words <- strsplit(rep(c("a b", "c d e"), 40), " ")
table(unlist(words))
table(sapply(words, function(w) w[2]))
attributes(replicate(2, data.frame(a = 1, b = 2)))
attributes(replicate(2, data.frame(a = 1:2, b = 2)))
replicate(2, data.frame(a = 1, b = 2))[, "b", ]
x <- 1:5
for (k in 0:2) { print(x[-seq_len(k)]); x[-seq_len(k)] <- k }
x[-1:-2]; x[-(4:7)]; x[-(3:2)]; x[-(0:1)]; x[-(6:7)]
unlist(list(a = ordered(1:2), ordered(1:2)))
sapply(ordered(1:2), max)
