Sys.setenv(RLITE_EXAMPLE = 12)
Sys.getenv("RLITE_EXAMPLE")
Sys.getenv(c("RLITE_EXAMPLE", "RLITE_ABSENT"), unset = NA)
Sys.unsetenv("RLITE_EXAMPLE")
Sys.getenv("RLITE_EXAMPLE")
Sys.getlocale("LC_COLLATE")
suppressWarnings(Sys.setlocale("LC_ALL", "Klingon"))
Sys.setlocale("LC_TIME", "C")
interactive()
commandArgs(trailingOnly = TRUE)
names(Sys.info())
names(.Platform)
names(R.version)
R.version$major
getRversion() >= "4.1.0"
packageVersion("stats") > "3.6"
numeric_version(c("1.10", "1.9")) > "1.9.0"
package_version("2.3-4")
package_version("2.3-4")$minor
compareVersion("1.0", "1.0.1")
system("echo hello", intern = TRUE)
dimnames(gc())
sapply(list(NULL, 1, 1:10, numeric(100), letters, c("a", "a"), list(1), mtcars, iris, quote(f(x, y = 1)),
            c(a = 1), factor("a"), matrix(0, 2, 2), NA_character_, raw(33), raw(129)), object.size)
object.size(mtcars)
print(object.size(mtcars), units = "Kb")
format(object.size(numeric(1e6)), units = "auto")
format(object.size(numeric(1e6)), units = "MB", standard = "SI")
format(object.size(1:1e4), units = "KiB")
