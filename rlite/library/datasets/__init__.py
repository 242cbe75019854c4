"""R's `datasets` package."""
