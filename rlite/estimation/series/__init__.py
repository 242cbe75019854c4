"""Time series models and decompositions."""
