"""R's tools package."""
