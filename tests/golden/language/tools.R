ifelse(1:2 > 0, "yes")
ifelse(FALSE, , "no")
tryCatch(ifelse(c(TRUE, FALSE), 1), error = conditionMessage)
callCC(function(leave) { for (i in 1:9) if (i == 3) leave(i); 0 })
withRestarts(computeRestarts()[[1]], skip = function() 1)
length(tools::assertError(stop("no")))
tryCatch(tools::assertWarning(1), error = function(e) "none")
as.hexmode(255) & "f0"
as.octmode(8) | 3
numToBits(-2.5)
prmatrix(diag(2), rowlab = c("", ""), collab = c("a", "b"))
as.matrix(noquote("a"))
str(quote(glm(formula = cbind(yes, no) ~ age.group + unclass(dose.group), family = binomial, d)))

next_one <- function(a) a + 1
trace("next_one", quote(cat("a is", a, "\n")))
next_one(1)
trace(next_one, exit = function() cat("done\n"), print = FALSE)
next_one(2)
untrace(next_one)
next_one(3)
trace(next_one)
next_one(4)

describe <- function(x) UseMethod("describe")
describe.pet <- function(x) 1
attr(methods(describe), "info")
methods(class = "pet")
c(isS3method("describe.pet"), isS3method("t.test"), isS3method("plot.new"))

library(MASS, include.only = "ginv")
c(exists("ginv"), exists("lda"))
unloadNamespace("MASS")
exists("ginv")

setClass("Shape", representation(name = "character"))
setClass("Square", contains = "Shape")
setGeneric("area", function(shape, scale) standardGeneric("area"))
setMethod("area", "Shape", function(shape, scale) 1)
setMethod("area", c("Shape", "numeric"), function(shape, scale) scale)
area(new("Square"), 2L)
showMethods("area")
methods("area")
unclass(new("Shape", name = "a"))
canCoerce(new("Square"), "Shape")
is(1L)
is(matrix(1))
is(Nile)

Account <- setRefClass("Account", fields = list(total = "numeric"), methods = list(
  add = function(amount) {
    "Pay money in"
    total <<- total + amount
  }
))
Saver <- setRefClass("Saver", contains = "Account", fields = list(rate = "numeric"))
Saver(total = 1, rate = 2)
Account$help("add")
all.equal(Account(total = 1), Account(total = 1))
