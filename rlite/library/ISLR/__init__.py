"""The `ISLR` package."""
