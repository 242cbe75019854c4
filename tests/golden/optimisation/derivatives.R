cases <- expression(
  -x, y - x, x * x, y / x, x / (1 + x), x^3, x^0, x^n, x^-1, 2^x, x^x, (2 * x)^3, -x^2, exp(-x),
  log(2 * x), cos(2 * x), tan(2 * x), tanh(x), sqrt(1 - x^2), pnorm(2 * x), dnorm(2 * x), acos(2 * x),
  atan(2 * x), gamma(2 * x), trigamma(x), psigamma(x, 3), log1p(2 * x), log2(2 * x), cospi(2 * x),
  tanpi(2 * x), lfactorial(x), a * exp(-b * x) - cos(x), (1 - x) / (1 - x^2), x * (x + y) * (x - 1),
  (a - x)^2, 1 / sqrt(x), y, 3, -(x + y) * x
)
for (e in cases) print(D(e, "x"))
D(D(expression(x^3 / (1 + sin(x))), "x"), "x")
deriv(~ x^2 + y^2, c("x", "y"))
growth <- deriv(~ b0 + b1 * (1 - exp(-x / th)), c("b0", "b1", "th"), c("b0", "b1", "th", "x"), hessian = TRUE)
growth
attr(growth(1, 2, 3, 1:2), "gradient")
deriv(quote(sin(x) * cos(y) * sin(x)), "x", TRUE)
deriv3(~ x * y + exp(x * y), c("x", "y"))
tryCatch(D(quote(abs(x)), "x"), error = conditionMessage)
