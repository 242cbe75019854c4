f <- factor(c(a = "low", b = "high", c = NA, d = "low"))
f
levels(f); nlevels(f); as.integer(f); f[2, drop = TRUE]; f[0]; f[[1]]
factor(c(10, 2, NaN, NA, 2))
factor(c(10, 2, NA), exclude = NULL)
factor(c(1, 2, 3), levels = 3:1, labels = c("x", "y", "x"), ordered = TRUE)
factor(1:3, labels = "L")
factor(c(TRUE, FALSE, NA)); factor(character()); factor(NULL)
factor(letters[1:4], exclude = "b")
factor(as.Date("2020-03-01") + c(3, 0, 3))
factor(state.name)[1:2]
print(f, max.levels = 0); print(f, quote = TRUE)
f[2] <- "low"; f; droplevels(f)
tryCatch(f[1] <- "other", warning = conditionMessage)
levels(f) <- c("H", "L", "extra"); f
levels(f) <- list(all = c("H", "L"), none = "extra"); f
g <- factor(c("a", "b", "c")); levels(g)[2:3] <- "z"; g
levels(g) <- c(NA, "z"); g
is.na(g) <- 2; g; addNA(g); addNA(g) == "z"
c(factor("b"), factor(c("a", "b"))); c(factor("b"), 5)
rep(factor(c("u", "v")), each = 2); rev(factor(1:3)); sort(factor(c("b", "a"))); unique(factor(c(2, 2, 1)))
o <- ordered(c("lo", "hi", "mid"), c("lo", "mid", "hi"))
o < "hi"; o >= o[3]; "mid" > o; max(o); range(o); o == "lo"; as.ordered(3:2)
tryCatch(f + 1, warning = conditionMessage)
tryCatch(sqrt(f), error = conditionMessage)
tryCatch(max(f), error = conditionMessage)
tryCatch(factor(1:2) == factor(2:3), error = conditionMessage)
tryCatch(factor(1:2, levels = c(1, 1)), error = conditionMessage)
tryCatch(factor(1:3, labels = 1:2), error = conditionMessage)
gl(2, 3); gl(2, 1, 5, labels = c("ctl", "trt"), ordered = TRUE)
interaction(c("a", "b", NA), c(1, 2, 1)); interaction(c("a", "b"), 1:2, drop = TRUE, sep = "_")
interaction(list(c("a", "b"), 1:2), lex.order = TRUE); gl(2, 2):gl(2, 1, 4)
relevel(factor(1:3), "3"); relevel(factor(letters[1:3]), 2)
with(InsectSprays, reorder(spray, count, median))[1:3]
reorder(c("a", "b", "a"), c(5, 1, 3), decreasing = TRUE)
cut(c(1, 5, 10, NA), c(0, 5, 10)); cut(1:10, 3); cut(rep(1, 2), 2)
cut(c(0, 5, 10), c(0, 5, 10), right = FALSE, include.lowest = TRUE)
cut(c(1, 12345), c(-Inf, 1000, 20000, Inf)); cut(c(1, 12345), c(0, 1000, 20000), dig.lab = 5)
cut(1:4, 2, labels = FALSE); cut(1:4, c(0, 2, 4), c("s", "l"), ordered_result = TRUE)
cut(1.0002, c(1.0001, 1.0002, 1.0003))
tryCatch(cut(1:3, c(1, 1, 3)), error = conditionMessage)
as.vector(o); as.list(o[1:2]); as.logical(factor(c("TRUE", "x")))
factor(c(TRUE, FALSE), 0:1, c("no", "yes")); factor(0.1 + 0.2, levels = 0.3); factor(c(1, NA), c(NA, 1), exclude = NULL)
