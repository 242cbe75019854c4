# The continuity correction takes up the whole difference, and leaves only round-off
prop.test(c(8, 11), c(19, 23))
prop.test(c(2, 4), c(10, 20))
prop.test(3, 10, 0.33)
