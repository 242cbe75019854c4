"""Where numbers fall among sorted ones."""

from __future__ import annotations

import numpy as np

from rlite.estimation.arrays import Floats, Indices
from rlite.estimation.sorting import is_sorted

_FEW, _MANY = 24, 1000  # entries in the table, and values to look up
_UNCACHED = 1 << 14  # entries of a table, past which each bisection waits for memory


def count_up_to(table: Floats, x: Floats) -> Indices:
    """How many of a sorted table are at most each of `x`; anything for NaN."""
    if len(x) < _MANY or _FEW < len(table) < _UNCACHED:
        return table.searchsorted(x, "right")
    if len(table) <= _FEW:  # bisection would mostly be wrong guesses of the processor's
        return np.add.reduce(x >= table[:, None], dtype=np.int8).astype(np.intp)
    if is_sorted(x):
        return table.searchsorted(x, "right")
    order, counts = x.argsort(), np.empty(len(x), np.intp)
    counts[order] = table.searchsorted(x.take(order), "right")
    return counts
