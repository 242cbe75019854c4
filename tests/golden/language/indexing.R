attempt <- function(expr) tryCatch(expr, error = conditionMessage, warning = conditionMessage)
x <- c(a = 1, b = 2, c = 3)
x[-1]; x[c(TRUE, NA)]; x[c("c", "z")]; x[5]; x[0]; x[2.9]; x[NULL]; x[c(0, NA, 1)]; x[[2]]; x[factor("k")]; x[-5]; letters[NA_integer_]
attempt(x[c(-1, 1)]); attempt(x[c(-1, NA)]); attempt(x[[5]]); attempt(x[["z"]]); attempt(x[[1:2]]); attempt(x$a); attempt(x[1, 1]); attempt(x[list(1)]); attempt(sum[1]); attempt(x[[0]]); attempt(x[[-1]]); attempt(x[[NA]])
x[5] <- 9; x; x["new"] <- 0; x; x[x > 2] <- NA; x; x[] <- 1:2; x; x[[1]] <- "s"; x
y <- 1:4; attempt(y[1:3] <- 1:2); attempt(y[1] <- NULL); attempt(y[c(1, NA)] <- 1:2); attempt(y[[1]] <- 1:2); y[c(1, NA)] <- 0L; y; y[6] <- 1.5; y
n <- NULL; n[3] <- 1L; n; n <- NULL; n[["a"]] <- 1:2; n; n <- NULL; n[["a"]] <- 1; n; n <- NULL; n$a$b <- 1; n; NULL[1]; NULL$a
l <- list(alpha = 1, beta = list(1, k = 2)); l$al; l[["al"]]; l[["al", exact = FALSE]]; l[[c(2, 2)]]; l["z"]; attempt(l[[3]])
l$alpha <- NULL; l[3] <- list(NULL); l[[c(1, 1)]] <- "deep"; l; l[2:3] <- NULL; length(l)
m <- matrix(1:6, 2, dimnames = list(c("r", "s"), c("a", "b", "c")))
m[1, ]; m[, "b"]; m[, 2, drop = FALSE]; m[-1, -1]; m[2, 3]; m[m > 2]; m[cbind(1:2, 2:3)]; m[cbind("r", "c")]; m[[2, "a"]]; m[0, ]; m[c(1, NA), ]
attempt(m[3, 1]); attempt(m["z", ]); attempt(m[c(TRUE, TRUE, TRUE), ]); attempt(m[1, 1:2] <- 1:3); attempt(m[1, 1, 1]); attempt(m[1, 4] <- 0)
m[1, ] <- 0; m[cbind(2, 2)] <- 0.5; m; m[8] <- 1; m
a <- array(1:12, c(2, 3, 2)); a[2, , ]; a[, , 1]; a[1, 2, 2]; a[, 1, , drop = FALSE]
one <- array(1:3, 3, list(k = c("a", "b", "c"))); one[2:3]; one["a"]
e <- quote(f(a, b = 2)); e[[1]]; e$b; e[-2]; e$c <- 3; e[[2]] <- NULL; e
v <- c(1, 2); v + { v[1] <- 9; 0 }; v[{ v[1] <- 5; 1 }]; for (i in v) { v[2] <- 0; cat(i, "") }; w <- v; w[1] <- -1; v
