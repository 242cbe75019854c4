# Each line printed: workload, seconds, and a checksum that must equal GNU R's.
timed <- function(name, expr) {
  seconds <- system.time(value <- expr)[["elapsed"]]
  cat(name, seconds, signif(sum(value), 6), "\n")
}
set.seed(1)
n <- 1e6
g <- sample(state.name, n, TRUE)
x <- round(rnorm(n, 50, 10), 2)
u <- runif(n)
k <- sample(1e5, n, TRUE)
code <- sprintf("%s-%06d", sample(state.abb, n, TRUE), sample(n))
day <- as.Date("2000-01-01") + k %% 7000

# Text, a column at a time
timed("gsub-fixed", nchar(gsub("-", "", code)))
timed("gsub-class", nchar(gsub("[^0-9]", "", code)))
timed("gsub-repeated", nchar(gsub(" ", "_", g)))
timed("sub-groups", nchar(sub("^([A-Z]+)-(\\d+)$", "\\2\\1", code)))
timed("grepl", grepl("^N.*7$", code))
timed("grepl-repeated", grepl("New", g))
timed("substr", substr(code, 1, 2) == "NY")
timed("strsplit", lengths(strsplit(code, "-")))
timed("tolower", tolower(code) == code)
timed("trimws", nchar(trimws(code)))
timed("nchar", nchar(code))
timed("format", nchar(format(u)))
timed("format-rounded", nchar(format(x, nsmall = 2)))
timed("sprintf", nchar(sprintf("%d: %.2f", k, u)))
timed("as.character", c(nchar(digits <- as.character(u)), nchar(as.character(k))))
timed("as.numeric", as.numeric(digits))
timed("format-date", nchar(dates <- format(day, "%d/%m/%Y")))
timed("as.Date", as.numeric(as.Date(dates, "%d/%m/%Y")))

# Text, dates and classes in loops
timed("loop-paste0", { s <- 0; for (i in 1:1e5) s <- s + nchar(paste0("run_", i, ".csv")); s })
timed("loop-sprintf", { s <- 0; for (i in 1:1e5) s <- s + nchar(sprintf("%d: %5.2f", i, u[i])); s })
timed("loop-substr", { s <- 0; for (w in code[1:1e5]) s <- s + (substr(w, 1, 1) == "N"); s })
timed("loop-strsplit", { s <- 0; for (w in code[1:1e5]) s <- s + nchar(strsplit(w, "-")[[1]][2]); s })
timed("loop-gsub", { s <- 0; for (w in code[1:5e4]) s <- s + grepl("A", w) + nchar(gsub("0", "", w)); s })
timed("loop-format", { s <- 0; for (v in u[1:2e4]) s <- s + nchar(format(v, digits = 3)); s })
timed("loop-date", { d <- day[1]; s <- 0; for (i in 1:3e4) { d <- d + 1; s <- s + (d > day[2]) }; s })
setClass("Account", representation(balance = "numeric"))
invisible(setGeneric("interest", function(account, rate) standardGeneric("interest")))
setMethod("interest", "Account", function(account, rate) account@balance * rate)
timed("loop-S4", { a <- new("Account", balance = 100); s <- 0; for (i in 1:1e5) s <- s + interest(a, 0.01); s })

# Files
d <- data.frame(k, g, x, u)
path <- tempfile()
timed("saveRDS", { saveRDS(d, path); 1 })
timed("readRDS", readRDS(path)$x)
timed("writeLines", { writeLines(digits, path); file.size(path) })
timed("readLines", length(readLines(path)))
timed("scan", scan(path, quiet = TRUE))
timed("write.csv", { write.csv(d, path); 1 })
timed("write.csv-small", { for (i in 1:100) write.csv(iris, path, row.names = FALSE); file.size(path) })
timed("read.csv-small", { for (i in 1:100) small <- read.csv(path); small$Sepal.Width })

# Groups, joins and order
timed("factor", as.integer(f <- factor(g)))
timed("tapply", tapply(x, g, mean))
timed("split", sapply(split(d, f), nrow))
timed("ave", ave(x, f))
timed("unique", c(length(unique(k)), length(unique(code)), length(unique(x))))
timed("duplicated", duplicated(d[1:2e5, c("k", "g")]))
timed("match", c(match(g, state.name), k %in% 1:500))
timed("merge", merge(d[1:2e5, ], data.frame(k = 1:1e5, w = u[1:1e5]))$w)
timed("sort", c(sort(u)[10], order(k, x)[10], rank(x)[10]))
timed("sort-text", nchar(sort(code[1:1e5])))
timed("subset", subset(d, x > 50 & g != "Ohio")$u)
timed("ifelse", c(ifelse(x > 50, x, 0), ifelse(u > 0.5, "high", "low") == "low"))
timed("rbind", do.call(rbind, lapply(1:500, function(i) data.frame(i, g = g[i], x = x[i])))$x)
timed("arithmetic", { for (i in 1:5) z <- cumsum(log(u) * (x - mean(x)) / sd(x)) + pmax(x, 50); z[10] })
