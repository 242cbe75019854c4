data(oats, package = "MASS")
oats$Nf <- ordered(oats$N)
plots <- aov(Y / 7 ~ Nf * V + Error(B / V), oats)
summary(plots, split = list(Nf = list(L = 1, Dev = 2:3)))
se.contrast(plots, list(oats$N == "0.0cwt", oats$N == "0.2cwt"))
se.contrast(plots, list(oats$V == "Victory", oats$V == "Marvellous"))

peas <- aov(yield ~ N * P * K + Error(block), npk)
se.contrast(peas, cbind(K = ifelse(npk$K == 1, 1, -1), N = ifelse(npk$N == 1, 1, -1)) / 12)
lapply(proj(peas), head, 2)

TukeyHSD(aov(yield ~ block, npk, weights = rep(1:3, 8)))$block[1:3, ]
anova(lm(I(sqrt(yield) + log(yield) + yield / 100 + exp(-yield) + sqrt(yield + 1) + 1 / yield) ~ N, npk))
summary(aov(breaks ~ wool * tension, warpbreaks), split = list(tension = 1:2))
as.matrix(model.frame(~u, data.frame(u = 4:6)))
dummy.coef(lm(mpg ~ hp, mtcars))

# No treatment varies between the blocks
within_only <- aov(yield ~ N * P + Error(block), npk)
lapply(proj(within_only), head, 2)
within_only[[1]]
within_only[2:3]
coef(within_only)
coef(summary(aov(yield ~ N, npk)))
model.tables(within_only, "means")
