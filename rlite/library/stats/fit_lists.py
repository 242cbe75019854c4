"""Putting together the lists that fits return."""

from rlite.runtime.build import numbered

__all__ = ["numbered"]
