# Each line printed: workload, seconds, and a checksum that must equal GNU R's.
# A workload named "-first" attaches its package and makes one small call: the wait for imports.
timed <- function(name, expr) {
  set.seed(1)
  seconds <- system.time(value <- expr)[["elapsed"]]
  cat(name, seconds, signif(sum(value), 6), "\n")
}
quietly <- function(package) suppressPackageStartupMessages(library(package, character.only = TRUE))
set.seed(1)
n <- 1e5
x <- matrix(rnorm(n * 8), n)
d <- data.frame(x, g = factor(sample(letters[1:4], n, TRUE)))
d$y <- 20 + x[, 1] + 0.5 * x[, 2] + rt(n, 5)
d$count <- rnbinom(n, mu = exp(1 + x[, 1] / 3), size = 2)
d$grade <- cut(d$y, c(-Inf, 19, 20, 21, Inf), ordered_result = TRUE)
some <- d[1:2e4, ]
wide <- data.frame(matrix(rnorm(5000 * 26), 5000))
wide$y <- wide$X1 + wide$X2 / 5 + rnorm(5000)
slopes <- y ~ X1 + X2 + X3 + X4 + X5 + X6 + X7 + X8 + g
small <- lm(mpg ~ wt + hp + qsec, mtcars)
large <- lm(slopes, d)
spread <- cov(mtcars[1:4])

timed("MASS-first", {quietly("MASS"); lda(Species ~ ., iris)$svd})
timed("lda-small", replicate(100, predict(lda(Species ~ ., iris), iris)$posterior[, 1]))
timed("lda-large", predict(lda(grade ~ X1 + X2 + X3 + X4 + X5 + X6, d))$posterior[, 1])
timed("qda-small", replicate(100, predict(qda(Species ~ ., iris), iris)$posterior[, 1]))
timed("qda-large", predict(qda(x, d$grade), x)$posterior[, 1])
timed("boxcox-small", replicate(50, boxcox(small, plotit = FALSE)$y))
timed("boxcox-large", boxcox(count + 1 ~ X1 + X2 + g, data = d, plotit = FALSE)$y)
timed("stepAIC-small", replicate(3, coef(stepAIC(lm(mpg ~ ., mtcars), trace = 0))))
timed("stepAIC-large", coef(stepAIC(lm(slopes, some), trace = 0)))
timed("rlm-small", replicate(100, coef(rlm(stack.loss ~ ., stackloss))))
timed("rlm-large", coef(rlm(slopes, d)))
timed("lm.ridge-small", replicate(100, lm.ridge(mpg ~ ., mtcars, lambda = 0:50)$GCV))
timed("lm.ridge-large", lm.ridge(slopes, d, lambda = 0:50)$GCV)
timed("glm.nb-small", replicate(20, glm.nb(Days ~ Sex + Age, quine)$theta))
timed("glm.nb-large", glm.nb(count ~ X1 + X2 + g, some)$theta)
timed("polr-small", round(replicate(20, deviance(polr(Sat ~ Infl + Type, housing, Freq, Hess = TRUE))), 2))
timed("polr-large", round(deviance(polr(grade ~ X1 + X2 + g, some, Hess = TRUE))))
timed("fitdistr-small", round(replicate(50, suppressWarnings(fitdistr(precip, "gamma"))$loglik), 2))
timed("fitdistr-large", round(suppressWarnings(fitdistr(d$count + 0.5, "weibull"))$loglik))
timed("mvrnorm-first", mvrnorm(100, 1:4, spread))
timed("mvrnorm-small", replicate(2000, mvrnorm(20, 1:4, spread)[1]))
timed("mvrnorm-large", mvrnorm(1e6, 1:4, spread))
timed("ginv-small", replicate(2000, ginv(spread)))
timed("ginv-large", ginv(matrix(x, 2000)))
timed("fractions-small", nchar(replicate(300, as.character(fractions(1:9 / 7)))))
timed("fractions-large", nchar(as.character(fractions(d$count / 12))))

timed("car-first", {quietly("car"); vif(small)})
timed("vif-small", replicate(300, vif(small)))
timed("vif-large", replicate(5, vif(large)))
timed("Anova-small", replicate(50, Anova(lm(breaks ~ wool * tension, warpbreaks))[[1]]))
timed("Anova-large", Anova(large)[[1]])
timed("Anova-glm", Anova(glm(count ~ X1 + X2 + g, poisson, some))[[1]])
timed("hypothesis-small", replicate(100, linearHypothesis(small, "wt = hp")$F[2]))
timed("hypothesis-large", replicate(5, linearHypothesis(large, c("X3 = 0", "X4 = X5"))$F[2]))
timed("leveneTest-small", replicate(100, leveneTest(weight ~ feed, chickwts)$F[1]))
timed("leveneTest-large", leveneTest(y ~ g, d)$F[1])
timed("ncvTest-small", replicate(100, ncvTest(small)$ChiSquare))
timed("ncvTest-large", ncvTest(large)$ChiSquare)
timed("outlierTest-small", replicate(300, outlierTest(small)$rstudent))
timed("outlierTest-large", outlierTest(large)$rstudent)
timed("durbinWatson-small", replicate(10, durbinWatsonTest(small)$p))
timed("durbinWatson-large", durbinWatsonTest(lm(y ~ X1, wide))$p)
timed("power-small", round(replicate(30, powerTransform(small)$lambda), 3))
timed("power-large", round(powerTransform(count + 1 ~ X1 + g, d)$lambda, 3))
# The plots are drawn on a device that writes no file.
pdf(NULL)
timed("avPlots-small", replicate(10, avPlots(small)$wt[1]))
timed("avPlots-large", avPlots(lm(y ~ X1 + X2 + X3, some))$X1[1])
timed("crPlots-small", length(replicate(10, crPlots(small))))
timed("crPlots-large", length(crPlots(lm(y ~ X1 + X2, some[1:5000, ]))))
timed("residualPlots-small", replicate(10, nchar(capture.output(residualPlots(small))[1])))
timed("residualPlots-large", nchar(capture.output(residualPlots(lm(y ~ X1 + X2, d[1:2e4, ])))[1]))
timed("qqPlot-small", replicate(10, qqPlot(small)))
timed("qqPlot-large", qqPlot(d$y))
timed("influencePlot-small", replicate(30, influencePlot(small)$Hat))
timed("influencePlot-large", influencePlot(lm(slopes, some))$Hat)

timed("lmtest-first", {quietly("lmtest"); bptest(small)$statistic})
timed("bptest-small", replicate(300, bptest(small)$statistic))
timed("bptest-large", bptest(large)$statistic)
timed("dwtest-small", replicate(100, dwtest(small)$p.value))
timed("dwtest-large", dwtest(large)$statistic)
timed("bgtest-small", replicate(100, bgtest(small, 2)$statistic))
timed("bgtest-large", bgtest(large, 4)$statistic)
timed("resettest-small", replicate(100, resettest(small)$statistic))
timed("resettest-large", resettest(large)$statistic)
timed("gqtest-small", replicate(100, gqtest(small)$statistic))
timed("gqtest-large", gqtest(large)$statistic)
timed("lrtest-small", replicate(50, lrtest(small, "hp")$Chisq[2] + waldtest(small, "hp")$F[2]))
timed("lrtest-large", lrtest(large, "g")$Chisq[2] + waldtest(large, "g")$F[2])
timed("coeftest-small", replicate(300, coeftest(small)[, 3]))
timed("coeftest-large", replicate(5, coeftest(large)[, 3]))

timed("sandwich-first", {quietly("sandwich"); vcovHC(small)})
timed("vcovHC-small", replicate(200, vcovHC(small, "HC1")))
timed("vcovHC-large", vcovHC(large))
timed("vcovCL-small", replicate(100, vcovCL(small, mtcars$cyl)))
timed("vcovCL-large", vcovCL(large, d$count))
timed("vcovBS-small", replicate(5, vcovBS(small)))
timed("vcovBS-large", vcovBS(lm(slopes, some), ~count, R = 50))
timed("NeweyWest-small", replicate(30, NeweyWest(small)))
timed("NeweyWest-large", NeweyWest(lm(slopes, some)))

mean_of <- function(x, i) mean(x[i])
timed("boot-first", {quietly("boot"); boot(precip, mean_of, 1000)$t})
timed("boot-small", replicate(10, boot(precip, mean_of, 2000)$t))
timed("boot-large", boot(some$y, mean_of, 500)$t)
timed("boot-lm", boot(mtcars, function(d, i) coef(lm(mpg ~ wt, d[i, ])), 500)$t)
timed("boot.ci", replicate(5, boot.ci(boot(precip, mean_of, 2000), type = c("norm", "perc", "bca"))$bca))
timed("boot.ci-large", boot.ci(boot(some$y[1:1000], mean_of, 2000), type = c("norm", "perc", "bca"))$bca)
timed("cv.glm-small", cv.glm(cars, glm(dist ~ poly(speed, 2), data = cars))$delta)
timed("cv.glm-large", cv.glm(some, glm(count ~ X1 + X2 + g, poisson, some), K = 10)$delta)

timed("leaps-first", {quietly("leaps"); summary(regsubsets(mpg ~ ., mtcars))$bic})
timed("regsubsets-small", replicate(100, summary(regsubsets(mpg ~ ., mtcars))$bic))
timed("regsubsets-large", summary(regsubsets(y ~ ., wide, nvmax = 26))$rss)
timed("regsubsets-long", summary(regsubsets(slopes, d, method = "forward"))$rss)

timed("KernSmooth-first", {quietly("KernSmooth"); bkde(precip)$y})
timed("bkde-small", replicate(200, bkde(precip, bandwidth = dpik(precip))$y))
timed("bkde-large", bkde(x, bandwidth = dpik(c(x)))$y)
timed("bkde2D-small", replicate(100, bkde2D(faithful, c(0.5, 5))$fhat))
timed("bkde2D-large", bkde2D(x[, 1:2], c(0.2, 0.2), c(201, 201))$fhat)
timed("locpoly-small", replicate(30, with(faithful, locpoly(waiting, eruptions, bandwidth = dpill(waiting, eruptions))$y)))
timed("locpoly-large", locpoly(d$X1, d$y, bandwidth = dpill(d$X1, d$y))$y[100:300])

# Base R has no writer of workbooks, but a gzip file holds all that an entry of a zip file needs.
write_workbook <- function(table) {
  path <- tempfile(fileext = ".xlsx")
  words <- function(..., size = 2) writeBin(as.integer(c(...)), raw(), size, "little")
  cells <- function(column) if (is.numeric(column)) paste0("<c><v>", column, "</v></c>") else
    paste0('<c t="inlineStr"><is><t>', column, "</t></is></c>")
  rows <- c(paste(cells(names(table)), collapse = ""), do.call(paste0, lapply(table, cells)))
  link <- '<Relationships><Relationship Id="r" Type="%s" Target="%s"/></Relationships>'
  kind <- "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
  parts <- list(
    "_rels/.rels" = sprintf(link, file.path(kind, "officeDocument"), "xl/workbook.xml"),
    "xl/_rels/workbook.xml.rels" = sprintf(link, file.path(kind, "worksheet"), "sheet.xml"),
    "xl/workbook.xml" = sprintf('<workbook xmlns:r="%s"><sheets><sheet name="a" r:id="r"/></sheets></workbook>', kind),
    "xl/sheet.xml" = c("<worksheet><sheetData>", paste0("<row>", rows, "</row>"), "</sheetData></worksheet>"))
  entries <- directory <- raw()
  for (name in names(parts)) {
    out <- gzfile(path, "w"); writeLines(parts[[name]], out); close(out)
    gz <- readBin(path, "raw", file.size(path))
    packed <- gz[11:(length(gz) - 8)]
    facts <- c(words(20, 0, 8, 0, 33), tail(gz, 8)[1:4], words(length(packed), size = 4), tail(gz, 4), words(nchar(name), 0))
    directory <- c(directory, words(0x4b50, 0x201, 20), facts, raw(10), words(length(entries), size = 4), charToRaw(name))
    entries <- c(entries, words(0x4b50, 0x403), facts, charToRaw(name), packed)
  }
  ending <- c(words(0x4b50, 0x605, 0, 0, 4, 4), words(length(directory), length(entries), size = 4), raw(2))
  writeBin(c(entries, directory, ending), path)
  path
}
sheets <- c(write_workbook(iris), write_workbook(some))
timed("readxl-first", {quietly("readxl"); read_excel(sheets[1])$Sepal.Length})
timed("read_excel-small", replicate(50, read_excel(sheets[1])$Sepal.Length))
timed("read_excel-large", read_excel(sheets[2])$y)

timed("ISLR2-first", {quietly("ISLR2"); Auto$mpg})
timed("ISLR2-large", c(dim(Caravan), dim(Khan$xtrain), dim(NCI60$data), dim(Bikeshare)))
timed("ISLR-large", c(dim(ISLR::Caravan), dim(ISLR::Khan$xtrain), dim(ISLR::NCI60$data), dim(ISLR::Wage)))
timed("ISLR-first", {quietly("ISLR"); ISLR::Hitters$Hits})

timed("knitr-first", {quietly("knitr"); nchar(kable(head(iris)))})
timed("kable-small", nchar(replicate(100, kable(head(mtcars), digits = 1))))
timed("kable-large", nchar(kable(d[1:5000, ], digits = 2)))

timed("magrittr-first", {quietly("magrittr"); precip %>% sqrt %>% mean})
timed("pipe-small", vapply(1:5e4, function(i) i %>% sqrt %>% round(2) %>% max(3, .), 0))
timed("pipe-large", replicate(10, d %>% subset(X1 > 0) %>% transform(z = y * X2) %$% mean(z)))
