library(MASS)
fit <- lda(Species ~ ., iris)
fit
predicted <- predict(fit, iris[c(1, 71, 84, 134), ])
lapply(predicted, function(part) if (is.numeric(part)) round(part, 4) else part)
table(predict(fit)$class, iris$Species)
round(predict(fit, iris[71, ], dimen = 1, prior = c(0.2, 0.6, 0.2))$posterior, 4)
round(lda(Species ~ ., iris, CV = TRUE)$posterior[c(71, 84), ], 5)
lda(type ~ glu + bmi + factor(npreg > 2), Pima.tr, prior = c(0.5, 0.5), subset = age < 50)
plain <- lda(iris[1:2], iris$Species, method = "mle")
coef(plain)
predict(plain, c(5, 3))$class
table(predict(plain)$class)
lda(type ~ ., fgl)$scaling[1:3, ]

quadratic <- qda(Species ~ ., iris)
quadratic
quadratic$scaling[, , 2]
round(predict(quadratic, iris[c(71, 84), ])$posterior, 5)
round(qda(Species ~ ., iris, CV = TRUE)$posterior[c(71, 84), ], 5)

message_of <- function(expr) tryCatch(expr, condition = conditionMessage)
message_of(lda(Species ~ Sepal.Length + as.integer(Species), iris))
message_of(lda(Species ~ Sepal.Length + I(2 * Sepal.Length), iris))
message_of(lda(Species ~ ., iris[1:100, ]))
message_of(lda(Species ~ ., iris, prior = c(0.5, 0.5)))
message_of(qda(Species ~ ., iris[c(1:3, 51:150), ]))

pdf(NULL)
plot(fit)
plot(fit, dimen = 1, type = "both")
