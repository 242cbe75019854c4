print(hist(faithful$waiting))
par("usr")
hist(c(0.1, 0.2, 0.3, NA, Inf, 0.30000000001), breaks = seq(0, 0.4, 0.1), plot = FALSE)$counts
hist(1:10, breaks = c(1, 5, 10), right = FALSE, plot = FALSE)[1:4]
for (rule in list("Scott", "FD", 3, 30, function(x) 4, range)) {
  print(hist(precip, breaks = rule, plot = FALSE)$counts)
}
hist(5, plot = FALSE)$breaks
hist(matrix(1:6, 2), prob = TRUE, xlim = c(0, 10), labels = TRUE)
par("usr")
c(nclass.Sturges(precip), nclass.scott(precip), nclass.FD(precip), nclass.FD(c(rep(1, 30), 2, 9)))
tryCatch(hist(letters), error = conditionMessage)
tryCatch(hist(1:10, breaks = 2:5), error = conditionMessage)
stem(faithful$eruptions)
stem(islands)
stem(mtcars$mpg, scale = 2)
stem(c(1, 1, 1))
stem(precip, width = 20)
set.seed(2)
for (n in c(5, 25, 26, 100, 101, 300)) {
  for (spread in c(0.004, 0.6, 1.5, 30)) stem(rnorm(n, sample(c(0, 3, -9), 1) * spread, spread))
}
