"""Turns the Python of a kernel into machine code; see `rlite.estimation.kernels`."""
