"""The `cluster` package."""
