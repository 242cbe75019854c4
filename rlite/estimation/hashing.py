"""Numbering the distinct values of a long array, through a hash table."""

from __future__ import annotations

import numpy as np

from rlite.estimation.arrays import Indices
from rlite.estimation.kernels import kernel

_GOLDEN_RATIO = 0x61C8864680B583EB  # Knuth's multiplier, which spreads runs of keys evenly


@kernel(cost=lambda keys, *rest: 4 * len(keys))
def _number(keys: Indices, slots: Indices, codes: Indices, firsts: Indices) -> int:
    """A slot holds the position, from 1, where its key first appeared."""
    mask, count = len(slots) - 1, 0
    for place in range(len(keys)):
        key = keys[place]
        slot = ((key ^ (key >> 32)) * _GOLDEN_RATIO >> 32) & mask
        while slots[slot] and keys[slots[slot] - 1] != key:
            slot = (slot + 1) & mask
        if slots[slot]:
            codes[place] = codes[slots[slot] - 1]
        else:
            slots[slot], codes[place], firsts[count] = place + 1, count, place
            count += 1
    return count


def key_codes(keys: Indices) -> tuple[Indices, Indices]:
    """Each key's number from 0 in order of appearance, and where each number first appears."""
    codes, firsts = np.empty(len(keys), np.int64), np.empty(len(keys), np.int64)
    slots = np.zeros(2 << len(keys).bit_length(), np.int32)
    count = _number(np.ascontiguousarray(keys, np.int64), slots, codes, firsts)
    return codes, firsts[:count]
