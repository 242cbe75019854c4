# Correct digits of lm() on NIST's certified regressions. FOLDER holds their .dat files:
#   rlite scripts/accuracy.R FOLDER, and Rscript scripts/accuracy.R FOLDER for GNU R's figures.
folder <- commandArgs(TRUE)[1]

powers <- function(degree) reformulate(sprintf("I(x^%d)", seq_len(degree)), "y")
models <- list(
  Norris = powers(1), Pontius = powers(2), NoInt1 = y ~ x - 1, NoInt2 = y ~ x - 1,
  Filip = powers(10), Longley = y ~ ., Wampler1 = powers(5), Wampler2 = powers(5),
  Wampler3 = powers(5), Wampler4 = powers(5), Wampler5 = powers(5)
)

# The least log relative error, absolute where the certified value is zero; NIST gives 15 digits.
correct_digits <- function(estimate, certified) {
  error <- abs(estimate - certified) / ifelse(certified == 0, 1, abs(certified))
  min(-log10(error), 15)
}

cat("| Data set | Coefficients | Standard errors |\n|---|---|---|\n")
for (name in names(models)) {
  lines <- readLines(file.path(folder, paste0(name, ".dat")))
  certified <- read.table(text = grep("^ *B[0-9]+ ", lines[1:60], value = TRUE))
  cases <- read.table(text = lines[-(1:60)])
  names(cases)[1:2] <- c("y", "x")
  fit <- lm(models[[name]], cases, tol = if (name == "Filip") 1e-10 else 1e-7)
  errors <- sqrt(diag(suppressWarnings(vcov(fit))))
  cat(sprintf(
    "| %s | %.1f | %.1f |\n",
    name, correct_digits(coef(fit), certified[[2]]), correct_digits(errors, certified[[3]])
  ))
}
