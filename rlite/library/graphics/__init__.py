"""R's `graphics` package."""
