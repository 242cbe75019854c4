"""Densities, distribution functions and quantiles, as kernels on single numbers that are not NaN.

An invalid parameter gives NaN. `rlite.estimation.distributions` applies them to arrays.
"""
