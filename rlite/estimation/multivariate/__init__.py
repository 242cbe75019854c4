"""Distances, clustering and factor analysis."""
