"""Numerical methods on numpy arrays, with no R value in sight."""
