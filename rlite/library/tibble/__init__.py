"""The `tibble` package: the data frames that `readxl` gives."""
