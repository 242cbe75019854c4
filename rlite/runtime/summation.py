"""Sums in extended precision, as R's are."""

from __future__ import annotations

import math

import numpy as np

from rlite.estimation.threads import in_blocks
from rlite.runtime.values import Array

# `longdouble` is plain double on Windows and Apple silicon, and slow software on other Arm chips.
HAS_EXTENDED = np.finfo(np.longdouble).nmant == 63
_SHORT = 64 if HAS_EXTENDED else 4096
_LONG = 1 << 16
_BLOCK = 128


def total(data: Array) -> float:
    """The sum of a flat float64 array."""
    count = len(data)
    if count <= _SHORT:
        try:
            result = math.fsum(data.tolist())
        except (OverflowError, ValueError):
            result = math.nan
        return result if result == result else float(data.sum())  # numpy keeps NA's payload
    if HAS_EXTENDED and count <= _LONG:
        return float(np.add.reduce(data, None, np.longdouble))
    whole = count - count % _BLOCK
    return total(np.concatenate((data[:whole].reshape(-1, _BLOCK).sum(axis=1), data[whole:])))


def mean(data: Array) -> float:
    """The mean of a flat float64 array; NaN if it is empty."""
    count = len(data)
    if not count:
        return math.nan
    if HAS_EXTENDED and count <= _LONG:
        return float(np.add.reduce(data, None, np.longdouble) / count)
    first = total(data) / count
    if not math.isfinite(first):
        return first
    return first + math.fsum(in_blocks(lambda part: (data[part] - first).sum(), count)) / count
