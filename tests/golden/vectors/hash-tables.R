h <- hashtab()
h[["a"]] <- 1
sethash(h, 1:2, "integers")
sethash(h, c(1, 2), "doubles")
sethash(h, c(x = 1, y = 2), "named")
h[[list(NA, -0)]] <- NULL
c(gethash(h, c(1L, 2L)), h[[c(1, 2)]], h[[c(x = 1, y = 2)]])
gethash(h, list(NA, 0), "absent")
gethash(h, "b", "absent")
same <- h
c(remhash(same, c(1, 2)), remhash(same, "b"), length(h))
count <- 0
maphash(h, function(key, value) count <<- count + length(key))
count
clrhash(h)
c(numhash(same), is.hashtab(h), is.hashtab(list()))
