# Flat tables, records and people, written and read back
file <- tempfile()
for (flat in list(ftable(Titanic), ftable(UCBAdmissions), ftable(HairEyeColor[, , 1]))) {
  write.ftable(flat, file)
  print(read.ftable(file))
}
str(read.ftable(file))
writeLines(c("      Passed", "Class Sex yes no", "A  m 4 1", "   f 6 2", "B  m 3 3", "   f 5 0"), file)
as.table(read.ftable(file))["B", , ]
writeLines(c("a title", "low 1 2 3", "high 4 5 6"), file)
read.ftable(file, skip = 1, row.var.names = "Dose", col.vars = list(Size = c("S", "M", "L")))

d <- data.frame(a = c("x", NA), Long = c(strrep("word ", 30), "p\n\nq\nr"), n = 1:2)
write.dcf(d)
write.dcf(d, file)
read.dcf(file, c("n", "a", "none"))
str(read.dcf(file, all = TRUE))
read.dcf(file, keep.white = "Long")[2, ]
writeLines(c("a: 1", "a: 2", "b:", " x", "", "b: 3"), file)
read.dcf(file)
read.dcf(file, all = TRUE)$a
writeLines("", file)
dim(read.dcf(file))

p <- c(person("Ann", "Lee", email = "a@example.org", role = c("aut", "cre")),
       person(c("Bo", "J."), "Kim", comment = "editor"), person("Org"))
p
p[[2]]
p$family
p[1]$role
format(p, include = c("family", "given"), braces = list(family = c("", ",")))
toBibtex(p)
toString(p)
dput(unclass(as.person("Ann B. Lee <a@example.org>, Bo van Kim (x, y) and Jo")))
person()
toBibtex(citation())[[1]]
unique(numeric_version(c("1.0", "2.1", "1.0")))
formatC(c(100, 1.5, 1234.5), format = "fg", digits = 3, flag = "#", big.mark = ",")

wide <- data.frame(id = 1:2, preA = 1:2, postA = 3:4, preB = 5:6, postB = 7:8)
long <- reshape(wide, 2:5, direction = "long", split = list(regexp = "[a-z][A-Z]", include = TRUE))
long
reshape(long)
reshape(long, direction = "wide")
reshape(long, direction = "wide", idvar = "id", timevar = "time")
tail(ftable(Titanic), 2)
tail(ftable(UCBAdmissions), -4)
apply(ftable(UCBAdmissions), 1, max)
results <- t(sapply(1:2, function(i) list(share = i / 4, label = letters[i], span = 1:2)))
write.csv(results)
write.table(results, quote = FALSE)
