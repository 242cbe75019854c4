"""Sums in extended precision, as R's are."""

from __future__ import annotations

import math

import numpy as np

from rlite.estimation.threads import in_blocks
from rlite.runtime.values import Array

# `longdouble` is plain double on Windows and Apple silicon, and slow software on other Arm chips.
HAS_EXTENDED = np.finfo(np.longdouble).nmant == 63
_SHORT = 64 if HAS_EXTENDED else 4096
MEDIUM = 3000  # beyond this length, extended precision is slower than `in_two_parts`
LONG = 1 << 16
_BLOCK = 128
_LARGEST_SPLIT = 1e290  # past which the shift that splits the terms could overflow


def in_two_parts(data: Array, count: int) -> tuple[Array, Array] | None:
    """Coarse parts of which any `count` add up exactly, and tiny remainders; None if not finite.

    This is the extraction of Rump, Ogita and Oishi (2008).
    """
    flat = data.ravel("K")
    size = max(abs(flat.item(flat.argmax())), abs(flat.item(flat.argmin())))
    if not size < _LARGEST_SPLIT:
        return None
    shift = math.ldexp(1.0, math.frexp(size)[1] + count.bit_length() + 1)
    coarse = data + shift
    coarse -= shift
    return coarse, data - coarse


def total(data: Array) -> float:
    """The sum of a flat float64 array."""
    count = len(data)
    if count <= _SHORT:
        try:
            result = math.fsum(data.tolist())
        except (OverflowError, ValueError):
            result = math.nan
        return result if result == result else float(data.sum())  # numpy keeps NA's payload
    if HAS_EXTENDED and count <= MEDIUM:
        return float(np.add.reduce(data, None, np.longdouble))
    if count <= LONG:
        parts = in_two_parts(data, count)
        return float(data.sum() if parts is None else parts[0].sum() + parts[1].sum())
    whole = count - count % _BLOCK
    return total(np.concatenate((data[:whole].reshape(-1, _BLOCK).sum(axis=1), data[whole:])))


def mean(data: Array) -> float:
    """The mean of a flat float64 array; NaN if it is empty."""
    count = len(data)
    if not count:
        return math.nan
    if HAS_EXTENDED and count <= LONG:
        parts = in_two_parts(data, count) if count > MEDIUM else None
        sums = data if parts is None else np.array([parts[0].sum(), parts[1].sum()])
        return float(np.add.reduce(sums, None, np.longdouble) / count)
    first = total(data) / count
    if not math.isfinite(first):
        return first
    return first + math.fsum(in_blocks(lambda part: (data[part] - first).sum(), count)) / count
