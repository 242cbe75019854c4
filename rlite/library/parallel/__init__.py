"""R's `parallel` package. Its work is done in turn, in the session itself."""
