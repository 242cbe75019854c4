"""The `magrittr` package."""
