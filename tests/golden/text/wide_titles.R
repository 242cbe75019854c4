# Titles of dimensions that are not ASCII
table(성별 = c("남", "여"), 학년 = 1:2)
table(año = 1:2, país = c("Perú", "Chile"))
table(Группа = c("мужчины", "женщины"), Пол = 1:2)
array(1:4, c(1, 2, 2), list(płeć = "k", b = 1:2, c = 1:2))
cat("Łódź", "São Paulo", "Москва", "東京", "Wien", fill = 24)
print(matrix(c("a", "bbbbbbb", "cc", "d"), 2), right = TRUE, quote = FALSE)
write.csv(cars[1, ], row.names = FALSE, )
