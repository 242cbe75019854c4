minutes <- as.difftime(c(30, 90), units = "mins")
hour <- as.difftime(1, units = "hours")
pmax(minutes, hour)
pmin(hour, minutes)
times <- as.POSIXlt(c("2020-01-03", "2020-01-01"), tz = "UTC")
pmax(times, as.POSIXlt("2020-01-02", tz = "UTC"))
pmin(as.Date(times), "2020-01-02")
median(times)
rep_len(times, 3)

ratio <- function(n, d) structure(list(n = n, d = d), class = "ratio")
length.ratio <- function(x) length(x$n)
names.ratio <- function(x) NULL
`[.ratio` <- function(x, i) ratio(x$n[i], x$d[i])
xtfrm.ratio <- function(x) x$n / x$d
is.na.ratio <- function(x) is.na(x$n)
print.ratio <- function(x, ...) print(paste0(x$n, "/", x$d))
levels.ratio <- function(x) unique(x$d)
x <- ratio(c(3, 1, 2), c(4, 2, 3))
median(x)
nlevels(x)

apply(matrix(1:4, 2, dimnames = list(c("a", "b"), NULL)), 2, factor)
