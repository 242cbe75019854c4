day <- as.Date("2020-03-14")
for (days in c(1, 3, 10, 20, 60, 100, 200, 400, 800, 1500, 3000, 30000)) {
  ticks <- pretty(day + c(0, days))
  plot(day + c(0, days), 1:2)
  cat(format(ticks), "|", attr(ticks, "labels"), "|", axis.Date(1, day + c(0, days)), "\n")
}
time <- as.POSIXct("2020-03-14 10:20:30", tz = "America/New_York")
for (seconds in c(40, 200, 1000, 5000, 20000, 80000, 300000)) {
  ticks <- pretty(time + c(0, seconds))
  cat(format(ticks, "%d.%T"), "|", attr(ticks, "labels"), "\n")
}
for (breaks in list("months", "weeks", 5)) print(hist(day + 0:70, breaks)[c("breaks", "counts")])
hist(day + 0:700, "years", plot = FALSE)$counts
