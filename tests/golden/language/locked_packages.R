# A script cannot overwrite what a package defines.
failure <- function(expr) tryCatch(expr, error = conditionMessage)
failure((function() sum <<- 3)())
failure((function() letters[1] <<- "z")())
failure((function() for (i in 1:100) cars$speed[i] <<- 0)())
failure(assign("pi", 3, baseenv()))
c(sum(1:3), pi)
bindingIsLocked("pi", baseenv())
environmentIsLocked(asNamespace("stats"))
attach(list(height = 1))
(function() height <<- 2)()
height
e <- new.env(); failure(e[[""]] <- 1); ls(e)
