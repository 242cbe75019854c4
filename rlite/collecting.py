"""How often Python's garbage collector runs. R code makes many small objects and few cycles."""

from __future__ import annotations

import gc
from collections.abc import Callable
from typing import TypeVar

T = TypeVar("T")
GC_THRESHOLDS = 20_000, 20, 50


def with_few_collections(action: Callable[[], T]) -> T:
    """The host program gets its own settings back afterwards."""
    usual = gc.get_threshold()
    if not 0 < usual[0] < GC_THRESHOLDS[0]:  # off, or rare enough already
        return action()
    gc.set_threshold(*GC_THRESHOLDS)
    try:
        return action()
    finally:
        gc.set_threshold(*usual)
