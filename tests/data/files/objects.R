# The objects that GNU R stored in this folder: Rscript -e 'source("objects.R"); store()'
objects <- list(
  counting = 1:1000, halves = as.double(1:10), labels = as.character(1:3), sorted = sort(c(2, 1)),
  missing = list(NA, NA_integer_, NA_real_, NaN, NA_character_), text = c("é", ""), frame = iris,
  part = cars[2:3, ], table = Titanic, day = as.Date("2024-01-31"), code = quote(f(x, y = x[, 1]))
)
store <- function() {
  latin <- iconv("café", "UTF-8", "latin1")
  adder <- function(n) function(x, times = 2) { for (i in 1:times) x <- x + n; x }
  add3 <- compiler::cmpfun(adder)(3)
  fit <- glm(am ~ wt, binomial, mtcars)
  environment(fit$terms) <- environment(fit$formula) <- environment(attr(fit$model, "terms")) <- globalenv()
  save(objects, latin, add3, fit, file = "stored.RData", compress = "xz")
  saveRDS(objects[-c(1, 7)], "text.rds", ascii = TRUE, version = 2)
}
