"""The `sandwich` package."""
