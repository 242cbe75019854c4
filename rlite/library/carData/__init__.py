"""The `carData` package."""
