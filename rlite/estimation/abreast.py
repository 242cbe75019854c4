"""Loops of a kernel whose machine code takes several turns at once, in vector instructions.

The loop's variable may only be the last subscript of arrays of floats, and the only operators are
`+`, `-`, `*` and `/`, also in any function that it calls.
"""

from __future__ import annotations

from collections.abc import Iterable
from functools import reduce
from operator import add

LANES = 8

# `for i in abreast(count)` may only assign to elements, and no turn may use another's.
abreast = range


def sum_abreast(terms: Iterable[float]) -> float:
    """Of `term for i in range(count)`: the terms that fill no vector, then each lane's sum."""
    listed = list(terms)
    whole = len(listed) - len(listed) % LANES
    lanes = [reduce(add, listed[lane:whole:LANES], 0.0) for lane in range(LANES)]
    return reduce(add, listed[whole:] + lanes, 0.0)
