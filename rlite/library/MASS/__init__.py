"""The `MASS` package."""
