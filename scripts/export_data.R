# Given a package and names of its data sets, prints each as JSON, one a line.
# Run by export_data.py.

quoted <- function(x) {
  text <- gsub('(["\\\\])', "\\\\\\1", enc2utf8(x))
  ifelse(is.na(x), "null", paste0('"', text, '"'))
}

numbers <- function(x) {
  text <- ifelse(is.finite(x), sprintf("%.17g", x), paste0('"', x, '"'))
  replace(text, is.na(x) & !is.nan(x), "null")
}

items <- function(x) {
  switch(typeof(x),
    logical = , integer = , double = numbers(as.double(x)),
    character = quoted(x),
    list = vapply(x, encode, ""),
    stop("cannot export a ", typeof(x))
  )
}

encode <- function(x) {
  if (is.null(x)) return("null")
  if (is.environment(x)) return(sprintf('{"type":"environment","data":"%s"}', environmentName(x)))
  attrs <- vapply(attributes(x), encode, "")
  if (is.data.frame(x) && .row_names_info(x) < 0) {
    attrs["row.names"] <- sprintf('{"type":"row numbers","data":%d}', nrow(x))
  }
  attributes(x) <- NULL
  data <- if (is.language(x)) quoted(deparse1(x)) else paste0("[", paste(items(x), collapse = ","), "]")
  members <- paste(sprintf('"%s":%s', names(attrs), attrs), collapse = ",")
  sprintf('{"type":"%s","data":%s,"attributes":{%s}}', typeof(x), data, members)
}

package <- commandArgs(TRUE)[1]
found <- new.env()
topics <- unique(sub(".*[(](.*)[)]", "\\1", data(package = package)$results[, "Item"]))
data(list = topics, package = package, envir = found)
for (name in commandArgs(TRUE)[-1]) cat(encode(found[[name]]), "\n", sep = "")
