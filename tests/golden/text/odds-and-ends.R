v <- numeric_version(c("1.10", "1.9", "1.9.2"))
max(v); range(v, "0.3"); sort(v); order(v); c(v, "2.0"); v[[3]]; v[[3, 2]]
rawShift(as.raw(c(1, 129)), 1); rawShift(as.raw(c(1, 129)), -2)
range(.leap.seconds); length(.leap.seconds)
sprintf("%.2f", cars[1, ]); formatC(NaN, format = "d")
day <- as.Date("2020-02-28")
for (i in 1:2) print(day <- day + 1)
day - 1L; day > as.Date(NA); day + NA_real_; (day + 0:3)[2.7]
setClass("Length", contains = "numeric", representation(unit = "character"))
setMethod("show", "Length", function(object) cat("a length\n"))
x <- new("Length", c(1, 2), unit = "m")
showDefault(x); getDataPart(x); hasMethods("show"); getValidity(getClass("Length")); validObject(x)
long <- data.frame(n = c(NA, -199:200), x = c(1e5, NA, NaN, 1e-20, 1:397 / 7), s = c(NA, rep(c("é", "a\"b"), 200)))
lines <- capture.output(write.csv(long))
lines[c(1:7, 402)]
format(long$x[-4], nsmall = 2)[c(1:5, 400)]; sprintf("%8.3f", long$x)[1:6]; as.character(long$x)[1:6]
write.csv(long[1:2, 0])
as.character(list(4:1, c(1L, 3L), c(a = 1L, b = 2L), c(1L, NA), integer()))
