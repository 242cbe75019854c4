"""R's `stats4` package."""
