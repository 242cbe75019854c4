fit <- StructTS(Nile, "level")
fit
print(predict(fit, 2), digits = 5)
signif(c(fit$loglik, head(fitted(fit), 2), head(tsSmooth(fit), 2), residuals(fit)[2]), 5)
fit <- StructTS(log10(UKgas), fixed = c(0, NA, NA, NA))
signif(fit$coef, 3)
round(tail(tsSmooth(fit), 2), 3)
model <- makeARIMA(0.5, 0.2, 1)
model[c("Z", "T", "Pn")]
y <- c(1.2, 0.4, NA, 2.2, 1.9)
KalmanLike(y, model)
round(KalmanRun(y, model)$states, 4)
round(KalmanSmooth(y, model)$smooth[3, ], 4)
KalmanForecast(2, attr(KalmanLike(y, model, update = TRUE), "mod"))
