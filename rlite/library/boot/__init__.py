"""The `boot` package."""
