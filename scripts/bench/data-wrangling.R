# Each line printed: workload, seconds, and a checksum that must equal GNU R's.
timed <- function(name, expr) {
  seconds <- system.time(value <- expr)[["elapsed"]]
  cat(name, seconds, signif(sum(value), 6), "\n")
}
set.seed(4)
n <- 2e5
w <- replicate(2e4, paste(sample(letters, sample(2:10, 1), TRUE), collapse = ""))
word <- function(from = w) sample(from, n, TRUE)
d <- data.frame(
  id = 1:n, email = paste0(word(), ".", word(), "@", word(w[1:50]), ".com"),
  phone = sprintf("(%03d) %03d-%04d", sample(200:999, n, TRUE), sample(999, n, TRUE), sample(9999, n, TRUE)),
  amount = paste0("$", format(round(rlnorm(n, 7), 2), big.mark = ",", trim = TRUE)),
  when = format(as.POSIXct("2020-01-01", tz = "UTC") + sample(3e7, n), "%m/%d/%Y %H:%M"),
  note = paste0(word(), ", ", word(), ' "', word(), '" ', word()), z = rnorm(n)
)
m <- d[1:1e5, ]
book <- paste(sample(w, 1e6, TRUE, 1 / seq_along(w)), collapse = " ")
p <- tempfile()

# Files as they come
timed("write-quotes", { write.csv(d, p, row.names = FALSE); file.size(p) })
timed("read-quotes", read.csv(p, colClasses = c(amount = "character"))$z)
writeLines(c("a,b", sprintf("%.17g,%.6e", d$z, d$z)), p)
timed("read-digits", read.csv(p)$a)
writeLines(c("# A comment", "a b", paste(d$id, "x", "# another")), p)
timed("read-comments", as.numeric(read.table(p, header = TRUE)$a))
writeLines(c("a,b,c", paste0(d$id, ",x", ifelse(d$id %% 100, ",1", ""))), p)
timed("read-ragged", as.numeric(read.csv(p, fill = TRUE)$a))
timed("serialize-list", length(unserialize(serialize(as.list(d$z), NULL))))

# Columns of text
timed("valid-email", grepl("^[[:alnum:]._-]+@[[:alnum:].-]+\\.[a-z]{2,}$", d$email))
timed("domain", table(sub(".*@", "", d$email))[1])
timed("phone-groups", nchar(sub("\\((\\d+)\\) (\\d+)-(\\d+)", "\\1\\2\\3", d$phone)))
timed("money", as.numeric(gsub("[$,]", "", d$amount)))
timed("parse-when", as.numeric(as.POSIXct(d$when, "UTC", format = "%m/%d/%Y %H:%M")))
timed("capital", nchar(paste0(toupper(substr(d$email, 1, 1)), substring(d$email, 2))))
timed("pos-substr", nchar(substr(d$email, 1, regexpr("@", d$email, fixed = TRUE) - 1)))
timed("vapply-split", nchar(vapply(strsplit(d$email, "@", fixed = TRUE), `[`, "", 1)))
timed("keywords", sapply(w[1:100], function(k) sum(grepl(k, m$note, fixed = TRUE))))
timed("many-alt", grepl(paste0("\\b(", paste(w[1:50], collapse = "|"), ")\\b"), m$note))
timed("recode-loop", { z <- m$note; for (k in w[1:30]) z <- gsub(k, "X", z); nchar(z) })
timed("dup-rows", duplicated(m[-1]))
timed("regexec", lengths(regmatches(m$email, regexec("(\\w+)@(\\w+)", m$email))))
timed("compare", d$email == rev(d$email))
timed("factor-many", nlevels(factor(d$email)))
timed("join-text", merge(m[c("email", "z")], d[c("email", "id")])$z)

# One long string
timed("book-split", length(ws <- strsplit(book, " ")[[1]]))
timed("book-freq", sort(table(ws), decreasing = TRUE)[1:3])
timed("book-gsub", nchar(gsub("\\b(\\w)(\\w*)\\b", "\\2\\1ay", book, perl = TRUE)))
timed("book-fail", grepl("a.*b.*Z", book))

# Middling tables, many times
s <- data.frame(id = sprintf("S%04d", sample(2000)), g = sample(letters[1:8], 2000, TRUE), x = rnorm(2000))
timed("mid-equal", { k <- 0; for (i in 1:2e4) k <- k + sum(s$g == letters[i %% 8 + 1]); k })
timed("mid-find", { k <- 0; for (i in 1:2e4) k <- k + match(s$id[i %% 2000 + 1], s$id); k })
timed("mid-tapply", { for (i in 1:1000) z <- tapply(s$x + i, s$g, mean); z })
timed("mid-substr", { for (i in 1:2000) z <- substr(s$id, 2, 3) == "01"; z })
timed("mid-paste", { for (i in 1:300) z <- paste(s$id, s$g, i); nchar(z) })
timed("mid-read", { write.csv(s, p); for (i in 1:100) z <- read.csv(p); z$x })

# Matrices
a <- matrix(rnorm(1e6), 1000)
timed("product", (a %*% a)[1])
timed("inverse", solve(a)[1])
timed("svd", svd(matrix(a, ncol = 20))$d)
