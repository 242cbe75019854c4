set.seed(2)
for (i in 1:12) {
  y <- replace(sample(20, 11), sample(c(1:3, 9:11), 1 + i %% 3), NA)
  k <- c(3, 5, 7, 5)[1 + i %% 4]
  cat(runmed(y, k), "|", smoothEnds(y, k), "\n")
}
smooth(1:9, "S")
