library(tibble)
people <- tribble(~name, ~age, ~`is tall`, "Ann", 31, TRUE, "Bo", NA, FALSE)
people
tribble(~x, ~y, 1L, 1:2, 2L, "a")$y
view(people)
named <- rownames_to_column(mtcars[1:2, 1:2], "car")
named
column_to_rownames(named, "car")
column_to_rownames(people, "name")
rowid_to_column(people)
enframe(c(a = 1, b = NA))
enframe(c("x", "y"), value = "letter")
deframe(people[1:2])
empty <- tribble(~a, ~b)
empty
str(empty)
glimpse(empty)
empty$a
empty[1, ]
rbind(empty, tibble(a = 1, b = "x"))
tribble()
