"""Compiles calls to Python; argument matching, S3 dispatch and the builtin decorator."""
