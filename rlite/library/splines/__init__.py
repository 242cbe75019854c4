"""Regression splines."""
