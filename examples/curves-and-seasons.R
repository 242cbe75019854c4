# Lesson 3: when a straight line will not do. A logit, kernel smoothing, and a seasonal series.
library(rlite)

# 1. A yes-or-no response: diabetes against blood glucose.
women <- MASS::Pima.tr
logit <- glm(type ~ glu, binomial, women)
coef(summary(logit))
exp(10 * coef(logit)["glu"])  # the odds ratio for 10 more units of glucose
table(observed = women$type, predicted = ifelse(fitted(logit) > 0.5, "Yes", "No"))

# A kernel regression of the 0/1 response assumes no shape, so it checks the logit's S.
women$ill <- as.numeric(women$type == "Yes")
plot(ill ~ glu, women)
curve(predict(logit, data.frame(glu = x), type = "response"), add = TRUE)
lines(kernreg(ill ~ glu, women, bandwidth = 30), col = "blue")

# 2. The bandwidth decides what a smoother sees: a head's acceleration in a motorcycle crash.
crash <- MASS::mcycle
chosen <- kernreg(accel ~ times, crash)
chosen
plot(chosen)
lines(kernreg(accel ~ times, crash, bandwidth = 10), col = "red")  # too wide: the dip is lost

# Each prediction is a weighted mean of the cases in its window.
w <- weights(chosen, at = 21)
round(w[w > 0], 3)
c(by.hand = sum(w * crash$accel), predicted = predict(chosen, 21))

# The same window, summed instead of averaged, estimates a density.
waiting <- parzen(faithful$waiting, bandwidth = 8)
hist(faithful$waiting, freq = FALSE)
lines(waiting)

# 3. A series. An average over a whole year removes the seasons.
plot(AirPassengers)
lines(moving.average(AirPassengers, 12), col = "blue")

# The swings grow with the level, so the seasons multiply. Keep the last year back as a test.
past <- window(AirPassengers, end = c(1959, 12))
model <- trend(past, seasonal = "multiplicative")
model
trend(past, seasonal = "additive")$r.squared
plot(model, n.ahead = 12)

forecast <- predict(model, n.ahead = 12)
round(forecast)
actual <- window(AirPassengers, start = 1960)
round(100 * mean(abs(forecast - actual) / actual), 1)  # the mean error, in per cent
