a_rather_long_name_for_a_series <- as.numeric(lh)
fit <- ar(a_rather_long_name_for_a_series[a_rather_long_name_for_a_series > 0], order.max = 2)
fit
head(fit$resid, 3)
smoothed <- HoltWinters(
  a_rather_long_name_for_a_series[a_rather_long_name_for_a_series > 0], 0.5, FALSE, FALSE
)
smoothed
