# Under separation the standard errors depend on how the working weights are rounded
summary(glm(Species ~ ., binomial, iris))
