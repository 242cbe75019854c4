"""Methods that stand on least squares."""
