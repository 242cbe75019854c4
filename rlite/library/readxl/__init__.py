"""The `readxl` package."""
