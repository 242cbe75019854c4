# Matching by bytes
x <- c("é1", "añb", "abc")
regexpr("b", x, useBytes = TRUE)
regexpr("b", x)
grepl("^..1", x, useBytes = TRUE)
sub(".", "_", x, useBytes = TRUE)
strsplit("añ", "", useBytes = TRUE)
regmatches(x, regexpr("b", x, useBytes = TRUE))
regmatches(x, gregexpr("[b1]", x, useBytes = TRUE))
nchar(c("\xff", "é"), allowNA = TRUE)
gregexpr("a*", "")
gsub("a|ab|abc", "X", "abcd")

# Numbers that round up to a power of ten
print(c(1 / 3, 999.9995), digits = 4)
format(9999.95, digits = 4, nsmall = 2)
print(c(99999.5, 1), digits = 5)

# Arrays with no slices
array(0, c(2, 3, 0))
array(0, c(2, 2, 0), list(c("a", "b"), c("c", "d"), NULL))

# An empty time zone is the computer's own, unless it is the default
one <- as.POSIXct("2020-03-08 01:30:00", tz = "America/New_York")
as.POSIXlt(one)
as.POSIXlt(one, tz = "")
format(one, "%H")
format(one, "%H", tz = "")
strftime(one, "%H")
parts <- as.POSIXlt("2020-01-31", tz = "UTC")
parts$mon <- parts$mon + 1L
balancePOSIXlt(parts)$mday

# One-way tables as code
dput(table(a = c("x", "y")))
dput(tapply(1:3, c("a", "b", "a"), sum))

# Patterns that may match nothing at all
gsub("\\b.*", "_", "ab 1", perl = TRUE)
gsub("a*?", "_", "baa", perl = TRUE)
regmatches("ab 12", gregexpr("\\b\\d*", "ab 12", perl = TRUE))

# What scan leaves of a line keeps its quotes
con <- textConnection('"a b" "c d" ""')
scan(con, "", n = 1, quiet = TRUE)
scan(con, "", quiet = TRUE)
close(con)

# Less usual values in str and as.character
str(as.difftime(c(22, 15.75, 1 / 3), units = "mins"))
str(setNames(as.Date("2020-01-01") + 0:9, letters[1:10]))
str(c(1.2345 + 2i, 100.5 - 0.12345i, NA))
as.character(list(c(a = 1), c(a = "x"), c(a = 1L), c(NA_real_, NA), c(NaN, NA)))
dput(rep("日本", 12))
