# setRefClass
fails <- function(code) tryCatch(code, error = function(e) cat("Error:", conditionMessage(e), "\n"))
setClassUnion("MaybeNode", "NULL")
setClassUnion("MaybeText", c("character", "NULL"))
setClass("Note", slots=c(t="MaybeText", when="Date", fit="lm"))
n <- new("Note")
n@t
n@t <- "a"
n@t <- NULL
fails(n@t <- 1)
n@when <- as.Date("2020-01-01")
n@fit <- lm(dist ~ speed, cars)
isVirtualClass("MaybeText")
is("a", "MaybeText")
f <- tempfile()
fails(saveRDS(sq, f))
fails(area(readRDS(f)))
L <- setClass("L", contains="list")
l <- L(list(1, "a"))
length(l)
l[[2]]
l
isS4(1)
fails(slotNames(sq))
isGeneric("area")
is.object(l)
Account <- setRefClass("Account", fields=list(balance="numeric", log="character"), methods=list(deposit=function(x) { "Add money"; balance <<- balance + x; log[length(log) + 1] <<- "in"; invisible(.self) }, show=function() cat("Balance:", balance, "\n"), initialize=function(..., balance=0) { callSuper(..., balance=balance) }))
a <- Account$new()
a$deposit(5)$deposit(1)
a
print(a)
b <- a
b$deposit(1)
a$balance
k <- a$copy()
k$deposit(100)
a$balance
k$log
fails(a$balance <- "x")
a$log[1] <- "z"
a$log
a$field("balance", 3)
a$field("balance")
Savings <- setRefClass("Savings", contains="Account", fields=list(rate="numeric"), methods=list(deposit=function(x) { cat("saving\n"); callSuper(x * 2) }, interest=function() deposit(balance * rate)))
s <- Savings(rate=.5, balance=2)
s$interest()
s
is(s, "Account")
class(s)[1]
Savings$className[1]
Stack <- setRefClass("Stack", fields=list(items="list"))
Stack$methods(push=function(x) { items[[length(items) + 1]] <<- x }, size=function() length(items), pop=function() { x <- items[[size()]]; items[[size()]] <<- NULL; x })
st <- Stack$new()
for (i in 1:50) st$push(i)
st$pop()
st$size()
Node <- setRefClass("Node", fields=list(value="numeric", nxt="ANY"))
n <- Node$new(value=1, nxt=Node$new(value=2, nxt=NULL))
n$nxt$value <- 5
n$nxt$value
is.null(n$nxt$nxt)
Temp <- setRefClass("Temp", fields=list(c="numeric", f=function(v) c * 9 / 5 + 32))
Temp$new(c=100)$f
setMethod("+", signature("Account", "Account"), function(e1, e2) e1$balance + e2$balance)
a + s
P <- setRefClass("P", fields=c("x"), methods=list(initialize=function(x=1) { .self$x <- x }))
P$new(4)$x
P$new()$copy()$x
identical(a, b)
a[["balance"]]
file <- tempfile()
saveRDS(st, file)
loaded <- readRDS(file)
loaded$pop()
c(loaded$size(), st$size(), loaded$copy()$size())
