"""Text to R calls and symbols, and back."""
