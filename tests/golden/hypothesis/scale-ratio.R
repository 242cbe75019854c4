set.seed(2)
x <- rnorm(12)
y <- rnorm(11, sd = 2)
ansari.test(x, y, conf.int = TRUE)
ansari.test(x, y, conf.int = TRUE, exact = FALSE)
ansari.test(x, y, "less", conf.int = TRUE, conf.level = 0.9)$conf.int
ansari.test(x, y, "greater", conf.int = TRUE, exact = FALSE)$conf.int
