setClass("Pet", representation(name = "character"))
invisible(suppressMessages(setMethod("summary", "Pet", function(object, ...) object@name)))
c("summary.lm", "summary,Pet-method") %in% methods(summary)
