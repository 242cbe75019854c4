"""The distinct values among integer keys: by a table, by sorting or by hashing."""

from __future__ import annotations

import numpy as np

from rlite.estimation.arrays import Indices
from rlite.estimation.kernel_budget import repays_kernel
from rlite.estimation.kernels import kernel
from rlite.estimation.threads import BLOCK, gathered, offsets

_GOLDEN_RATIO = 0x61C8864680B583EB  # Knuth's multiplier, which spreads runs of keys evenly
LONG = 20_000  # from this length, a sample of the keys costs little
_FEW_KEYS = 100


def _slot(key: int, keys: Indices, slots: Indices) -> int:
    """A key's slot, which holds its first position among `keys` from 1, or else 0."""
    mask = len(slots) - 1
    mixed = (key ^ (key >> 32)) * _GOLDEN_RATIO  # once is too little for addresses
    slot = ((mixed ^ (mixed >> 29)) * _GOLDEN_RATIO >> 32) & mask
    while slots[slot] and keys[slots[slot] - 1] != key:
        slot = (slot + 1) & mask
    return slot


@kernel(cost=lambda keys, *rest: 4 * len(keys))
def _number(keys: Indices, slots: Indices, codes: Indices, firsts: Indices) -> int:
    count = 0
    for place in range(len(keys)):
        slot = _slot(keys[place], keys, slots)
        if slots[slot]:
            codes[place] = codes[slots[slot] - 1]
        else:
            slots[slot], codes[place], firsts[count] = place + 1, count, place
            count += 1
    return count


@kernel(cost=lambda keys, table, *rest: 4 * (len(keys) + len(table)))
def _look_up(keys: Indices, table: Indices, slots: Indices, places: Indices) -> None:
    for place in range(len(table)):
        slot = _slot(table[place], table, slots)
        if not slots[slot]:
            slots[slot] = place + 1
    for place in range(len(keys)):
        places[place] = slots[_slot(keys[place], table, slots)] - 1


def _slots(count: int) -> Indices:
    return np.zeros(2 << count.bit_length(), np.int32)


def _hashed_codes(keys: Indices) -> tuple[Indices, Indices]:
    codes, firsts = np.empty(len(keys), np.int64), np.empty(len(keys), np.int64)
    count = _number(np.ascontiguousarray(keys, np.int64), _slots(len(keys)), codes, firsts)
    return codes, firsts[:count]


def _hashed_places(keys: Indices, table: Indices) -> Indices:
    keys, table = np.ascontiguousarray(keys, np.int64), np.ascontiguousarray(table, np.int64)
    _look_up(keys, table, _slots(len(table)), places := np.empty(len(keys), np.int64))
    return places


def dense_span(keys: Indices, room: int) -> range | None:
    """From the least key to the greatest, if a table that long suits work on `room` elements."""
    if not len(keys):
        return None
    low, high = keys.item(keys.argmin()), keys.item(keys.argmax())
    return range(low, high + 1) if high - low <= 2 * room + 2000 else None


def _first_table(keys: Indices, start: int, count: int) -> Indices:
    """Where each of `count` keys from `start` first appears; past the end if it does not."""
    first = np.empty(count, dtype=np.intp)
    first.fill(len(keys))
    for at in range(0, len(keys), BLOCK):
        codes = offsets(keys[at : at + BLOCK], start)
        np.minimum.at(first, codes, np.arange(at, at + len(codes)))
    return first


def _dense_firsts(keys: Indices, span: range) -> Indices:
    table = _first_table(keys, span.start, len(span))
    first = table.compress(table < len(keys))
    first.sort()
    return first


def _dense_codes(keys: Indices, span: range) -> tuple[Indices, Indices]:
    first, numbers = _dense_firsts(keys, span), np.empty(len(span), dtype=np.intp)
    numbers[offsets(keys.take(first), span.start)] = np.arange(len(first))
    return gathered(numbers, keys, span.start), first


def _codes_of_few(keys: Indices) -> tuple[Indices, Indices] | None:
    """`key_codes` if there are so few distinct keys that a short hash tells them apart."""
    if len(set(keys[:: len(keys) // 1000].tolist())) > _FEW_KEYS:
        return None
    parts = [slice(at, at + BLOCK) for at in range(0, len(keys), BLOCK)]
    hashes = np.empty(len(keys), np.int16)
    for part in parts:
        hashes[part] = np.multiply(keys[part], _GOLDEN_RATIO, dtype=np.int64) >> 48
    codes, first = _dense_codes(hashes, range(-(2**15), 2**15))
    known = keys.take(first)
    is_sound = all((known.take(codes[part]) == keys[part]).all() for part in parts)
    return (codes, first) if is_sound else None


def key_codes(keys: Indices) -> tuple[Indices, Indices]:
    """Each key's number from 0 in order of appearance, and where each number first appears."""
    if (span := dense_span(keys, len(keys))) is not None:
        return _dense_codes(keys, span)
    if len(keys) >= LONG and not repays_kernel(4 * len(keys)) and (found := _codes_of_few(keys)):
        return found
    if repays_kernel(30 * len(keys)):
        return _hashed_codes(keys)
    distinct, ranks = np.unique(keys, return_inverse=True)
    return _dense_codes(ranks, range(len(distinct)))


def key_firsts(keys: Indices) -> Indices:
    """The second result of `key_codes`."""
    span = dense_span(keys, len(keys))
    return key_codes(keys)[1] if span is None else _dense_firsts(keys, span)


def key_places(keys: Indices, table: Indices) -> Indices:
    """Where each key first appears in `table`, or -1."""
    span = dense_span(table, len(keys) + len(table))
    if span is None and repays_kernel(30 * (len(keys) + len(table))):
        return _hashed_places(keys, table)
    if span is None:
        codes, first = key_codes(np.concatenate((table, keys)))
        return np.where(first < len(table), first, -1).take(codes[len(table) :])
    first = _first_table(table, span.start - 1, len(span) + 2)
    first[first == len(table)] = -1
    return gathered(first, keys, span.start - 1)  # both ends say "absent"
