# Infinity is padded only beside its negative.
levels(cut(1, c(0, 45, Inf)))
levels(cut(1, c(-Inf, 45, Inf), right = FALSE))

str(I(c(7.9524, 1 / 3, 100)))
str(I(matrix(1:4 / 3, 2)))
str(list(logLik(lm(dist ~ speed, cars))))

power.t.test(n = c(5, 100), delta = c(0.5, 1.25))
summary(as.table(c(a = 1L, b = NA)))

wide <- data.frame(id = 1:2, a1 = 1:2, a2 = 3:4)
str(reshape(wide, varying = 2:3, v.names = "a", direction = "long"))

c(a = 1i, b = NA)

options(OutDec = ",")
as.character(2.5)
table(c(0.5, 1.5, 1.5))
