# A column made by tapply or table loses its labels
means <- tapply(c(1, 2, 4), c("a", "b", "c"), mean)
d <- data.frame(i = 1:3)
d$a <- means
d["b"] <- means
d$n <- table(1:3)
d$a
str(d)

# Vectors are merged as columns named x and y
merge(1:2, c("a", "b"))
merge(cars[1, ], 3:4)

waits <- as.difftime(c(1, 5, 9), units = "days")
waits[[2]]
fivenum(waits)
diff(d$absent)
ifelse(is.na(cars[1, ]), 0, cars[1, ])
