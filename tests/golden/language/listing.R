# Environments list their variables in the order of R's hash table
e <- new.env()
for (name in c("z", "alpha", "m", "beta", "count")) e[[name]] <- nchar(name)
unlist(eapply(e, sqrt))
for (name in c(state.abb, month.name, "é")) assign(name, 1, e)
names(e)
(function(a, b) { k <- 1; j <- 2; names(as.list(environment())) })(1, 2)
names(list2env(list(a = 1, z = 2, k = 3)))
names(as.environment(list(a = 1, z = 2, k = 3)))
names(new.env())

# The C locale sorts by character code
invisible(Sys.setlocale("LC_COLLATE", "C"))
sort(c("a", "B", NA, "_"))
factor(c("a", "B"))
table(rep(c("a", "B"), 300))
"a" < "B"
invisible(Sys.setlocale("LC_COLLATE", "en_US.UTF-8"))
"a" < "B"

# A script is told of a missing help page
?maen
topic <- "nothing.such"
help(topic)

# An environment without a table lists its newest variable first
e <- new.env(hash = FALSE)
for (name in c("z", "a", "m")) e[[name]] <- 1
names(e)
saveRDS(e, file <- tempfile())
mget(c("a", "z"), readRDS(file))
