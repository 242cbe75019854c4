"""Kernel smoothing, after Wand and Jones (1995)."""
