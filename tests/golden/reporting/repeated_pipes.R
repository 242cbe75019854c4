library(magrittr)
# A pipeline that has run a few times gives what it gave at first.
for (i in 1:4) print(c(-i, i) %>% abs %>% rev %>% cumsum %>% paste("x", .))
for (i in 1:4) print(i %>% sqrt %>% round(2) %>% max(1.5, .))
for (i in 1:4) {
  x <- i
  x %<>% sqrt %>% floor
  print(x)
}
unused <- function(x) "never forced"
for (i in 1:4) print(stop("no") %>% sqrt %>% unused)
for (i in 1:6) {
  if (i == 5) trunc <- function(x) deparse(substitute(x))
  print(i %>% sqrt %>% trunc)
}
exists(".")
