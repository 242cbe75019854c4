"""Choosing subsets of predictors."""
