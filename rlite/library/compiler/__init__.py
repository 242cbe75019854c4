"""R's `compiler` package. rlite compiles all code anyway."""
