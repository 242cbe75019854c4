failure <- function(code) tryCatch({ code; "ran" }, error = conditionMessage)

setGeneric("g", function(x, y = 2, k = 3, ...) standardGeneric("g"), valueClass = "numeric")
setMethod("g", "numeric", function(x, y, k = 5, ...) c(y, k))
setMethod("g", "character", function(x, ...) x)
g(1)
failure(g("a"))
failure(g(matrix(1)))
is(matrix(1), "numeric")
g@signature

setGeneric("h", function(x) standardGeneric("h"))
failure(setMethod("h", "numeric", function(x, extra) 1))

setGeneric("joined", function(...) standardGeneric("joined"))
setMethod("joined", "character", function(...) paste(...))
setMethod("joined", "numeric", function(...) sum(...))
joined("a", "b")
joined(1L, 2.5)
failure(joined(TRUE)) == "ran"

A <- setClass("A", slots = c(x = "numeric"), prototype = list(x = 1))
setClass("B", contains = "A")
names(getClass("B")@contains)
getClass("A")@subclasses$B@distance
getClass("A")@prototype@x
failure(setClass("Bad", slots = c(x = "numeric"), prototype = list(x = "a")))
print.A <- function(x, ...) cat("S3 print\n")
A()
print(A())
list(A())
setMethod("as.numeric", "A", function(x, ...) x@x)
setMethod("Complex", "A", function(z) "complex")
as.double(A())
Re(A())
getGroupMembers("Ops", recursive = TRUE)

setClass("Fit", contains = "lm", slots = c(note = "character"))
fit <- new("Fit", lm(dist ~ speed, cars), note = "n")
fit
predict(fit)[1]
setClass("Tagged", contains = "numeric")
new("Tagged", c(a = 1))

Named <- setRefClass("Named", fields = "name", methods = list(who = function() name))
Aged <- setRefClass("Aged", fields = "age", methods = list(older = function() age <<- age + 1))
Both <- setRefClass("Both", contains = c("Named", "Aged"))
one <- Both(name = "n", age = 1)
one$older()
c(one$who(), one$age, is(one, "Aged"))
tryCatch(setRefClass("Slip", fields = "b", methods = list(set = function() b <- 1)),
         warning = conditionMessage)

failure(setClass("Loose", slots = c(d = "Date", l = "list"), prototype = list(d = NA, l = NULL)))
new("Tagged", diag(2))
setClass("Grade", contains = "factor")
new("Grade", factor(c("a", "b")))
