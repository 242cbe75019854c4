# An error in a built-in replacement function names the assignment as it was written.
blamed <- function(code) cat(deparse(conditionCall(tryCatch(code, error = identity))), "\n")
x <- 1:4
parts <- list(a = 1:2)
blamed(names(x) <- 1:9)
blamed(dim(x) <- 3)
blamed(attr(x, "dim") <- 7)
blamed(names(parts$a) <- 1:9)
blamed(names(cars) <- 1:9)
blamed(names(x)[9] <- "a")

# A function that only picks an element still matches partly, and dispatches.
`$.odd` <- function(x, name) "method"
items <- list(list(ab = 1), list(a = 2), list(b = 3), structure(list(a = 4), class = "odd"))
str(lapply(items, function(item) item$a))
str(lapply(items, function(item) item[["a"]]))
