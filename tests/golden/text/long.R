# Long vectors take other paths than short ones.
set.seed(1)
n <- 21000
digest <- function(v) sum(as.numeric(v) * (seq_along(v) %% 97), na.rm = TRUE)
pick <- function(set) sample(set, n, TRUE)
x <- paste0(pick(c("a", "B", "b", "_", "Z9", "")), pick(c(letters, LETTERS)), pick(1:40), pick(c("", " x", "-Y")))
x[c(5, 900)] <- NA
digest(order(x))
digest(order(x, method = "radix", decreasing = TRUE))
k <- pick(-3:3)
day <- as.Date("2020-01-01") + pick(1:50)
digest(order(k, day, x, decreasing = c(TRUE, FALSE, TRUE), method = "radix"))
digest(order(pick(c(TRUE, FALSE)), pick(c(-2e9, 2e9, 1)), pick(1:1e5), pick(1:1e5), pick(c(1, NA))))
digest(order(pick(letters), -k, pick(c(0.5, 2))))

parts <- strsplit(x, "[ -]")
digest(lengths(parts))
digest(nchar(unlist(parts)))
parts[4:6]
digest(nchar(sapply(strsplit(x, "[0-9]+"), "[", 2)))
found <- gregexpr("[A-Z]", x)
digest(lengths(found))
digest(nchar(unlist(regmatches(x, found))))
found[4:5]
digest(regexpr("[a-z][0-9]*", x))
digest(nchar(gsub("^_|[0-9]{2}$", "<>", x)))
digest(suppressWarnings(as.numeric(substring(x, 3))))
digest(sapply(split(k, day), sum))
for (v in list(pick(c(NA, 1:5)), pick(c(NA, NaN, -1, 2)), pick(c(NA, Inf, -Inf, 0)), pick(c(NA, TRUE, FALSE)), pick(c(NA, 2147483647L, -2147483647L)))) {
  cat(digest(order(v)), digest(order(v, na.last = FALSE)), digest(order(v, k, decreasing = TRUE)), "\n")
}

con <- textConnection(c(paste(1:3000, collapse = " "), "a 'b c' d e"))
digest(replicate(2999, scan(con, n = 1, quiet = TRUE)))
scan(con, "", n = 2, quiet = TRUE)
scan(con, "", n = 1, quiet = TRUE)
scan(con, "", quiet = TRUE)
close(con)
nchar(strsplit(paste0("a", strrep(" ", 2000), "b ,c  ,d"), " *,")[[1]])
