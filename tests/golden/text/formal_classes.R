# setClass, setGeneric and setMethod
fails <- function(code) tryCatch(code, error = function(e) cat("Error:", conditionMessage(e), "\n"))
setClass("Shape", representation("VIRTUAL", label="character"), prototype(label="shape"))
setClass("Circle", contains="Shape", slots=c(r="numeric"))
Rect <- setClass("Rect", contains="Shape", slots=list(w="numeric", h="numeric"), validity=function(object) if (any(object@w < 0)) "w is negative" else TRUE)
Square <- setClass("Square", contains="Rect")
setGeneric("area", function(shape, ...) standardGeneric("area"))
setMethod("area", "Circle", function(shape, ...) pi * shape@r^2)
setMethod("area", "Rect", function(shape, times=1, ...) times * shape@w * shape@h)
c1 <- new("Circle", r=1)
sq <- Square(w=2, h=2)
area(c1)
area(sq, times=2)
sapply(list(c1, sq), area)
fails(Rect(w=-1))
is(sq)
isVirtualClass("Shape")
identical(c1, new("Circle", r=1))
sq@w[2] <- 5
sq@w
all.equal(c1, c1)
setMethod("initialize", "Square", function(.Object, ..., side=1) { .Object <- callNextMethod(.Object, ..., w=side, h=side); .Object@label <- "square"; .Object })
new("Square", side=3)
Square()@w
setMethod("initialize", "Circle", function(.Object, ...) { .Object <- callNextMethod(); if (!length(.Object@r)) .Object@r <- 9; .Object })
new("Circle")@r
new("Circle", r=2)@r
setGeneric("label<-", function(x, value) standardGeneric("label<-"))
setReplaceMethod("label", "Shape", function(x, value) { x@label <- value; validObject(x); x })
label(c1) <- "round"
c1@label
setMethod("show", "Shape", function(object) cat("<", class(object), object@label, ">\n"))
c1
print(sq)
list(a=c1)
format(1)
invisible(lapply(list(c1), show))
show(1:3)
setGeneric("meet", function(a, b) standardGeneric("meet"))
setMethod("meet", signature("Shape", "Shape"), function(a, b) "shapes")
setMethod("meet", signature("Circle", "Shape"), function(a, b) paste("circle,", callNextMethod()))
setMethod("meet", signature(b="numeric"), function(a, b) "number")
setMethod("meet", signature("ANY", "missing"), function(a, b) "alone")
meet(c1, sq)
meet(sq, c1)
meet("x", 1L)
meet(c1)
meet(b=2, a=1)
fails(meet(1, "a"))
existsMethod("meet", c("Circle", "Shape"))
hasMethod("area", "Square")
existsMethod("area", "Square")
is(getMethod("area", "Circle"), "function")
selectMethod("area", "Square")(sq)
Money <- setClass("Money", representation(v="numeric"))
m <- Money(v=c(1.5, 4))
setMethod("+", signature("Money", "Money"), function(e1, e2) Money(v=e1@v + e2@v))
(m + m)@v
setMethod("Arith", signature("numeric", "Money"), function(e1, e2) Money(v=callGeneric(e1, e2@v)))
(2 * m)@v
(2 - m)@v
fails(m * 2)
setMethod("Compare", signature("Money", "Money"), function(e1, e2) get(.Generic)(e1@v, e2@v))
m == m
setMethod("Math", "Money", function(x) Money(v=callGeneric(x@v)))
sqrt(m)@v
setMethod("Summary", "Money", function(x, ..., na.rm=FALSE) callGeneric(x@v, ..., na.rm=na.rm))
max(m)
range(m)
setMethod("-", signature("Money", "missing"), function(e1, e2) Money(v=-e1@v))
(-m)@v
setMethod("length", "Money", function(x) length(x@v))
length(m)
setMethod("[", "Money", function(x, i, ...) Money(v=x@v[i]))
m[2]@v
setReplaceMethod("[", "Money", function(x, i, ..., value) { x@v[i] <- value; x })
m[1] <- 7
m@v
setMethod("$", "Money", function(x, name) slot(x, name))
m$v
setMethod("as.character", "Money", function(x, ...) paste0("$", x@v))
as.character(m)
setMethod("mean", "Money", function(x, ...) mean(x@v))
mean(m)
mean(1:3)
setMethod("c", "Money", function(x, ...) "joined")
c(m, m)
setMethod("names", "Money", function(x) "v")
names(m)
setAs("Money", "numeric", function(from) from@v)
as(m, "numeric")
toString.Money <- function(x, ...) "S3"
toString(m)
isVirtualClass("Money")
setMethod("plot", signature(x="Money", y="missing"), function(x, y, ...) cat("plotted\n"))
plot(m)
setMethod("summary", "Money", function(object, ...) callNextMethod())
is.numeric(m)
given <- function(x, ...) c(hasArg(x), hasArg("y"))
given(1)
given(y = 2)
existsFunction("given")
