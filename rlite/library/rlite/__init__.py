"""The `rlite` package: regression methods that courses teach and base R lacks."""
