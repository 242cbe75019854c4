v <- c()
for (i in 1:300) {
  v[paste0("k", i %% 200)] <- i
  if (i == 100) earlier <- v
}
v[c("k1", "k150", "k199")]
for (i in 1:20) absent <- earlier["k150"]
absent
earlier["z"] <- 0L
tail(earlier, 2)
v["z"]
names(v)[1] <- "new"
c(v["new"], v["k1"])
