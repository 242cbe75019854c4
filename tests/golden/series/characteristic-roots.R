# The imaginary parts of real roots are round-off, which R prints
polyroot(c(1, -0.5, -0.3))
polyroot(c(1, -2, 1))
polyroot(c(1, -1.5, 0.75))
