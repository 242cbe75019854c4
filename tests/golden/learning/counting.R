library(e1071)
permutations(3)
permutations(4)[c(2, 7, 13, 24), ]
bincombinations(2)
set.seed(1)
rdiscrete(6, c(0.2, 0.5, 0.3), c("a", "b", "c"))
hamming.distance(1:3, c(1, 3, 3))
hamming.distance(rbind(a = 1:2, b = 2:1, c = c(1, 1)))
