d <- data.frame(x = 1:4, s = c("a", "b", NA, "d"), f = factor(c("u", "v", "u", "v")), row.names = c("one", "two", "three", "four"))
d[2, ]; d[-1, "x"]; d[, 1, drop = FALSE]; d[c(1, 1, NA, 9), ]; d["th", ]; d[d$s == "a", ]
d[c("f", "x", "x")]; d[0]; d[0, ]; d[1, , drop = TRUE]; d[[2, "f"]]; d[["nothing"]]; d[2, 3]; d[cbind(1:2, 1:2)]
d[, c(TRUE, FALSE)]; d[TRUE, -(1:2)]; d[1, "nothing"]
tryCatch(d[, "nothing"], error = conditionMessage)
tryCatch(d[5], error = conditionMessage)
e <- d; e$y <- c(a = 1, b = 2); e$s <- NULL; e[["z"]] <- "k"; e[[5]] <- 0; e
tryCatch(e$w <- 1:3, error = conditionMessage)
e <- d; e[e$x > 2, "x"] <- c(30.5, 40); e[1, ] <- list(0, "z", "v"); e["five", "x"] <- 5; e
e <- d; e[2, "new"] <- TRUE; e[c("p", "q")] <- 1:8; e[, "x"] <- NULL; e
e <- d; e[[1, "f"]] <- "v"; e[3:4, c("x", "s")] <- d[1:2, 1:2]; e
e <- d; e[is.na(e)] <- "none"; e[e == "u"] <- NA; e
tryCatch(e[1, "f"] <- "w", warning = conditionMessage)
tryCatch(e[c(TRUE, NA), "x"] <- 0, error = conditionMessage)
tryCatch(e[, 9] <- 0, error = conditionMessage)
tryCatch(e[1:2, 1:2] <- 1:3, error = conditionMessage)
n <- data.frame(a = c(1, -2), b = c(-3, 4))
n[n < 0] <- c(20, 30); n; n[cbind(1, 1)] <- 0; n[] <- lapply(n, function(v) v / 2); n
n[4, ] <- c(7, 8); n[, 3] <- 1; n[2:3] <- NULL; n
empty <- data.frame(a = numeric(), b = character())
for (i in 1:2) empty[i, ] <- list(i, letters[i]); empty
blank <- data.frame(); blank[1, "k"] <- 3; blank
grid <- data.frame(matrix(NA, 2, 2)); grid[1, ] <- c("a", "b"); grid[FALSE, 1] <- 0; grid
subset(airquality, Temp > 95 & Ozone > 0, select = c(Ozone, Temp:Day)); subset(head(cars, 2), select = -speed)
subset(c(1, NA, 3), c(TRUE, NA, TRUE)); subset(as.matrix(head(cars, 3)), c(TRUE, FALSE, TRUE), dist)
transform(head(cars, 2), speed = -speed, ratio = dist / speed)
within(head(cars, 2), { a <- speed + 1; b <- a * 2; rm(dist) }); within(list(p = 1), q <- p + 1)
with(cars, mean(dist[speed > 20]))
n <- data.frame(a = c(1, NA), b = c(4, 9), row.names = c("r", "s"))
n * 2; n + n; -n; n / c(1, 2, 3, 4); n > 3; sqrt(n); round(n / 7, 2); max(n, na.rm = TRUE); is.na(n); is.na(cars[1:2, ])
tryCatch(log(iris), error = conditionMessage)
tryCatch(sum(iris), error = conditionMessage)
r <- data.frame(a = c(1, 1, 2, 1), b = c("x", "x", "x", NA))
duplicated(r); duplicated(r, fromLast = TRUE); unique(r); anyDuplicated(r)
complete.cases(r); complete.cases(1:2, c(NA, 1)); na.omit(r); attr(na.exclude(r), "na.action")
na.omit(c(a = 1, b = NA)); na.omit(cbind(c(1, 2, NA), c(NA, 2, 3)))
tryCatch(na.fail(r), error = conditionMessage)
transform(data.frame(`a b` = 1:2, check.names = FALSE), `c d` = 0); transform(1:2, z = 1)
wide <- data.frame(a = 1:2); wide$m <- cbind(1:2, c(1000, 2000) / 3); wide
