dput(cbind(NULL, numeric(0)))
dput(rbind(matrix(0, 0, 2), numeric(0)))
dput(cbind(a = NULL, integer(0)))
dput(cbind(TRUE, 2L, NA))
dput(cbind(NULL, as.raw(1)))
do.call(rbind, lapply(setNames(1:10, letters[1:10]), function(i) c(n = i, square = i^2)))

d <- data.frame(n = 1:4, x = c(0.5, NA, 2, 4))
str(suppressWarnings(rowsum(d, c("u", "v", NA, "u"), na.rm = TRUE)))
rowsum(c(2e9L, 2e9L, 1L), as.Date("2020-01-01") + c(1, 1, 0))
unstack(data.frame(x = 3:1, g = factor(c("u", "v", "u"), levels = c("v", "u", "w"))))
d[FALSE, ] <- NULL
dim(d)

day <- as.Date("2020-01-02")
c(day %in% factor("2020-01-02"), day %in% 18263, day %in% day)
match(as.roman(5), c("I", "V"))

# Text is a time in the computer's zone, not in that of the time that it meets.
Sys.setenv(TZ = "UTC")
time <- as.POSIXct("2020-01-01 10:00", tz = "America/New_York")
time == c("2020-01-01 10:00", "2020-01-01 15:00")
time[2] <- "2020-01-01 10:00"
time
Sys.unsetenv("TZ")

strwrap(c("aaa bbb ccc ddd eee fff", "a b c d e f g h i"), 16, prefix = ">>>> ", initial = "")

counts <- table(g = c(1, 1, 2))
counts %*% matrix(1:4, 2, dimnames = list(r = 1:2, c = 3:4))
t(counts) %*% tapply(1:2, 1:2, sum)
is.na(aggregate(iris[1], iris[5], function(v) c(m = mean(v), s = sd(v))))

times <- .POSIXct(c(0, 1e9 + 0.1, 1620622916.9891036, -0.25, 1e-7, NA), "UTC")
as.character(times)
as.character(times, digits = 2)
