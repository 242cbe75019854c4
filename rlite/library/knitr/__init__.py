"""The `knitr` package."""
