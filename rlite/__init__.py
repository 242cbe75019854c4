"""R for people who learn and teach statistics, written in Python."""

import importlib

__version__ = "0.1.0"


def __getattr__(name: str) -> object:
    """`Session` and `RError` load on first use, so that `rlite --version` stays quick."""
    if name not in ("Session", "RError"):
        raise AttributeError(f"module 'rlite' has no attribute '{name}'")
    return getattr(importlib.import_module("rlite.session"), name)
