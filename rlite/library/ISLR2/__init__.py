"""The `ISLR2` package."""
