writeLines(c("# note", "x<-1;x", "", "f <- function(a) {", "  a+1 # why", "}", "print(2)",
             paste0("y <- c(", paste(1:60, collapse = ","), ")"), "x + 1"), "s.R")
result <- source("s.R")
result
source("s.R", echo = TRUE)
source("s.R", echo = TRUE, keep.source = TRUE)
source("s.R", print.eval = TRUE)
g <- function() { source("s.R", local = TRUE); ls() }
g()
place <- new.env()
sys.source("s.R", place)
ls(place)
dir.create("inner")
writeLines("basename(getwd())", "inner/where.R")
source("inner/where.R", chdir = TRUE)$value
source(textConnection("z <- 5"))
z
source(exprs = expression(1 + 1), echo = TRUE)
withAutoprint({ a <- 1; a })
writeLines(c("print('never')", "1 +* 2"), "bad.R")
tryCatch(source("bad.R"), error = function(e) cat("syntax error\n"))
