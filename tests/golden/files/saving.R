fails <- function(e) tryCatch(suppressWarnings(e), error = function(x) conditionMessage(x))
values <- list(NULL, NA, c(a = 1.5, b = NA, c = NaN), c("é", NA, ""), 1i, as.raw(1:2), iris, Titanic,
               Nile, quote(f(x, y = 2)), quote(a), y ~ x, expression(1, b), pairlist(a = 1), list())
for (options in list(list(), list(ascii = TRUE), list(version = 2), list(compress = "xz"))) {
  do.call(saveRDS, c(list(values, "v.rds"), options))
  print(identical(readRDS("v.rds"), values))
}
serialize(list(a = 1L, b = "x"), NULL, version = 2)[-(1:14)]
counter <- local({ n <- 0; function(by = 1) n <<- n + by })
counter()
copy <- unserialize(serialize(counter, NULL))
print(copy(2))
print(counter())
x <- 1:3
y <- "b"
save(x, "y", file = "w.RData")
rm(x, y)
print(load("w.RData"))
x
place <- new.env()
load("w.RData", place, verbose = TRUE)
ls(place)
fails(save(absent, file = "w.RData"))
save.image("all.RData")
sort(load("all.RData", new.env()))
writeLines("a,b", "text.csv")
fails(readRDS("text.csv"))
fails(load("text.csv"))
fails(readRDS("absent.rds"))
`a b` <- list(a = quote(b), c = 0.5)
dump(c("x", "a b"), "")
dump("x", "x.R")
rm(x)
source("x.R")
x
dput(head(iris, 2), "iris.R")
dget("iris.R")
