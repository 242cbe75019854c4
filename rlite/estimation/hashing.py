"""The distinct values among integer keys: by a table, by sorting or by hashing."""

from __future__ import annotations

import numpy as np

from rlite.estimation.arrays import Indices
from rlite.estimation.kernels import kernel

_GOLDEN_RATIO = 0x61C8864680B583EB  # Knuth's multiplier, which spreads runs of keys evenly
LONG = 30_000  # from this length, a hash table in machine code is worth compiling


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


def _hashed_codes(keys: Indices) -> tuple[Indices, Indices]:
    codes, firsts = np.empty(len(keys), np.int64), np.empty(len(keys), np.int64)
    slots = np.zeros(2 << len(keys).bit_length(), np.int32)
    count = _number(np.ascontiguousarray(keys, np.int64), slots, codes, firsts)
    return codes, firsts[:count]


def dense_span(keys: Indices, room: int) -> range | None:
    """From the least key to the greatest, if a table that long suits work on `room` elements."""
    if not len(keys):
        return None
    low, high = keys.item(keys.argmin()), keys.item(keys.argmax())
    return range(low, high + 1) if high - low <= 2 * room + 2000 else None


def offsets(keys: Indices, start: int) -> Indices:
    """`keys - start`, of the type that numpy indexes with."""
    result = keys.astype(np.intp)
    result -= start
    return result


def _first_table(codes: Indices, count: int) -> Indices:
    """Where each code first appears; past the end if it does not."""
    first = np.empty(count, dtype=np.intp)
    first.fill(len(codes))
    np.minimum.at(first, codes, np.arange(len(codes)))
    return first


def _first_in_order(table: Indices, count: int) -> Indices:
    first = table.compress(table < count)
    first.sort()
    return first


def key_codes(keys: Indices) -> tuple[Indices, Indices]:
    """Each key's number from 0 in order of appearance, and where each number first appears."""
    if (span := dense_span(keys, len(keys))) is not None:
        codes, count = offsets(keys, span.start), len(span)
    elif len(keys) >= LONG:
        return _hashed_codes(keys)
    else:
        distinct, codes = np.unique(keys, return_inverse=True)
        count = len(distinct)
    first = _first_in_order(_first_table(codes, count), len(keys))
    renumber = np.empty(count, dtype=np.intp)
    renumber[codes.take(first)] = np.arange(len(first))
    return renumber.take(codes), first


def key_firsts(keys: Indices) -> Indices:
    """The second result of `key_codes`."""
    if (span := dense_span(keys, len(keys))) is None:
        return key_codes(keys)[1]
    return _first_in_order(_first_table(offsets(keys, span.start), len(span)), len(keys))


def key_places(keys: Indices, table: Indices) -> Indices:
    """Where each key first appears in `table`, or -1."""
    span = dense_span(table, len(keys) + len(table))
    if span is None:
        codes, first = key_codes(np.concatenate((table, keys)))
        return np.where(first < len(table), first, -1).take(codes[len(table) :])
    first = _first_table(offsets(table, span.start - 1), len(span) + 2)
    first[first == len(table)] = -1
    return first.take(offsets(keys, span.start - 1), mode="clip")  # both ends say "absent"
