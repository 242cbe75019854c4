# Each line printed: workload, seconds, and a checksum that must equal GNU R's.
timed <- function(name, expr) {
  seconds <- system.time(value <- expr)[["elapsed"]]
  cat(name, seconds, signif(sum(value), 6), "\n")
}
set.seed(1)
n <- 5e5
words <- replicate(8000, paste(sample(letters, sample(2:9, 1), TRUE), collapse = ""))
d <- data.frame(
  id = sprintf("ID%07d", sample(n)), customer = sprintf("C%05d", sample(5e4, n, TRUE)),
  state = sample(state.name, n, TRUE), day = as.Date("2015-01-01") + sample(3000, n, TRUE),
  count = sample(c(NA, 1:20), n, TRUE), price = round(rlnorm(n, 3), 2),
  score = ifelse(runif(n) < 0.05, NA, round(rnorm(n), 10))
)
m <- d[1:1e5, ]
time <- as.POSIXct("2021-01-01", tz = "UTC") + runif(n, 0, 3e7)
lines <- apply(matrix(sample(words, 1e6, TRUE), ncol = 10), 1, paste, collapse = " ")
logs <- paste0(time[1:2e5], " [", sample(c("INFO", "ERROR"), 2e5, TRUE), "] ms=", rpois(2e5, 200))
accented <- chartr("aeo", "áéö", paste(sample(words, 1e5, TRUE), sample(words, 1e5, TRUE)))
path <- tempfile()

# Rows, groups and joins, with NA
timed("filter-text", sapply(state.name, function(s) mean(d$price[d$state == s])))
timed("filter-id", { for (i in 1:5) z <- d$id %in% m$id[1:5]; z })
timed("unique-id", { for (i in 1:5) z <- unique(d$id); length(z) })
timed("match-join", { for (i in 1:10) z <- match(d$customer, m$customer, 0); z[1:100] })
timed("left-join", merge(m, data.frame(customer = sprintf("C%05d", 1:4e4), age = 1), all.x = TRUE)$price)
timed("last-row", { o <- d[order(d$customer, d$day), ]; o$price[!duplicated(o$customer, fromLast = TRUE)] })
timed("order-keys", { for (i in 1:5) z <- order(d$count, d$day, -d$price); z[1:10] })
timed("tapply-na", is.na(c(tapply(d$score, d$customer, median, na.rm = TRUE), tapply(d$count, d$customer, sum))))
timed("last-date", as.numeric(aggregate(day ~ customer, m[1:5e4, ], max)$day))
timed("running-total", ave(d$price, d$customer, FUN = cumsum))
timed("top-rows", do.call(rbind, lapply(split(m, m$day), function(p) head(p[order(-p$price), ], 2)))$price)
timed("na.omit", { for (i in 1:3) z <- na.omit(d); z$price })
timed("records", { r <- lapply(1:3000, function(i) list(i = i, w = words[i])); for (i in 1:50) z <- do.call(rbind, r); dim(z) })

# Text
timed("tokens", nchar(unlist(regmatches(lines, gregexpr("[a-z]+", lines)))))
timed("count-matches", sapply(gregexpr("e", lines[1:5e4]), function(at) sum(at > 0)))
timed("split-columns", nchar(do.call(rbind, strsplit(logs, " "))))
timed("squish", nchar(gsub("^\\s+|\\s+$", "", gsub("\\s+", " ", lines))))
timed("last-number", as.numeric(regmatches(logs, regexpr("[0-9]+$", logs))))
timed("grepl-fixed", { for (i in 1:10) z <- grepl("ERROR", logs, fixed = TRUE); z })
timed("substr-long", { for (i in 1:10) z <- substr(logs, 1, 10); nchar(z) })
timed("sort-accents", nchar(sort(accented))[1:100])
timed("format-accents", nchar(format(accented)))
timed("iconv", nchar(iconv(accented, "UTF-8", "ASCII", sub = "")))

# Times
timed("hour", table(format(time, "%H"))[1])
timed("zone", as.POSIXlt(time, tz = "America/Chicago")$hour)

# Files, long and wide
timed("write-mixed", { write.csv(d, path, row.names = FALSE); file.size(path) })
timed("read-mixed", read.csv(path, colClasses = c(day = "Date"), strip.white = TRUE)$price)
wide <- as.data.frame(matrix(round(rnorm(2e6), 6), 2000))
timed("write-wide", { write.csv(wide, path, row.names = FALSE); file.size(path) })
timed("read-wide", read.csv(path)$V7)
timed("wide-columns", { for (j in 1:1000) wide[, j] <- wide[[j]] - mean(wide[[j]]) + 1; wide$V1 })
timed("line-by-line", { con <- file(path, "w"); for (line in lines) writeLines(line, con); close(con); file.size(path) })

# Times as people write them
typed <- gsub("\\b0(\\d[/:])", "\\1", format(time[1:2e5], "%m/%d/%Y %I:%M %p"))
timed("typed-times", as.numeric(as.POSIXct(typed, "UTC", format = "%m/%d/%Y %I:%M %p")))
timed("gc", { for (i in 1:3) gc(); as.numeric(object.size(d)) })
