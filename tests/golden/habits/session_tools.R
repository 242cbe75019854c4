start <- as.relistable(list(mean = 1, spread = list(sd = 2:3)))
relist(unlist(start) * 2)
find("sd", mode = "function", numeric = TRUE)
find("^sd$", simple.words = FALSE)
apropos("^sd$", where = TRUE)
apropos("^pi$", mode = "function")
isS3stdGeneric(summary)
area <- function(shape) { UseMethod("area") }
isS3stdGeneric(area)
isS3stdGeneric(sd)
getNamespaceName("stats")
isNamespace(asNamespace("stats"))
packageName(environment(sd))
"sum" %in% builtins()
str(packageVersion("base") > "4")
str(numeric_version("1.2"))
str(as.roman(1:3))
options(OutDec = ",")
str(c(2.5, 1 / 3))
options(OutDec = ".")

profile <- tempfile()
writeLines(c("sample.interval=20000", '"g" "f" ', '"g" "f" ', '"f" ', '"h" "g" "g" "f" ', '"g" '), profile)
summaryRprof(profile)[-1]
summaryRprof(profile)$by.self[1, ]

dim(choices <- combn(12, 5))
choices[, c(1, 9, 100, 792)]
table(combn(10, 4, sum))
str(combn(c(1.5, 2, NA, 4), 2, mean, na.rm = TRUE))
gray(0:300 / 300)[c(2, 150)]
