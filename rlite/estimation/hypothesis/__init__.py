"""Hypothesis tests on samples without missing values."""
