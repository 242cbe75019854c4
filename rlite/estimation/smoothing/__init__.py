"""Interpolation and scatterplot smoothers."""
