"""The `lmtest` package."""
