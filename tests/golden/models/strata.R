data(oats, package = "MASS")
oats$Nf <- ordered(oats$N)
plots <- aov(Y / 7 ~ Nf * V + Error(B / V), oats)
summary(plots, split = list(Nf = list(L = 1, Dev = 2:3)))
se.contrast(plots, list(oats$N == "0.0cwt", oats$N == "0.2cwt"))
se.contrast(plots, list(oats$V == "Victory", oats$V == "Marvellous"))

peas <- aov(yield ~ N * P * K + Error(block), npk)
se.contrast(peas, cbind(K = ifelse(npk$K == 1, 1, -1), N = ifelse(npk$N == 1, 1, -1)) / 12)
lapply(proj(peas), head, 2)

# Incomplete blocks: the treatments are estimated in two strata.
trial <- data.frame(block = gl(6, 2), t = factor(c(1, 2, 1, 3, 1, 4, 2, 3, 2, 4, 3, 4)))
trial$y <- c(3.1, 4.6, 2.2, 6.9, 3.7, 8.1, 5.3, 5.9, 4.4, 9.5, 7.3, 7.7)
options(contrasts = c("contr.helmert", "contr.poly"))
se.contrast(aov(y ~ t + Error(block), trial), list(trial$t == 1, trial$t == 2))
