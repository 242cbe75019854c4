"""The distinct values among integer keys: by a table or by hashing."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from rlite.estimation.arrays import Indices
from rlite.estimation.threads import BLOCK, gathered, offsets

_GOLDEN_RATIO = 0x61C8864680B583EB  # Knuth's multiplier, which spreads runs of keys evenly
LONG = 20_000  # from this length, a sample of the keys costs little
_FEW_KEYS = 100
_STRETCH = 1 << 14  # keys whose hashes stay in the cache


def row_hashes(columns: Sequence[Indices], salt: int = 0) -> Indices:
    """An unsigned hash of each row of integers; its high bits are the well mixed ones."""
    hashes: Any = np.uint64(salt)
    for column in columns:
        hashes = column.astype(np.uint64) ^ hashes
        hashes *= _GOLDEN_RATIO
        hashes ^= hashes >> 32
    hashes *= _GOLDEN_RATIO + 2 * salt
    return hashes


def first_equal_rows(columns: Sequence[Indices], salt: int = 0) -> Indices:
    """For each row of integers, the position of the first that equals it.

    The first row to reach a slot of a hash table keeps it. Those that find another row there try
    again among themselves, with another hash.
    """
    count = len(columns[0])
    bits, leaders = count.bit_length(), np.arange(count, dtype=np.int32)
    table, is_lost = np.full(1 << bits, count, np.int32), np.zeros(count, bool)
    for at in range(0, count, _STRETCH):
        part = slice(at, at + _STRETCH)
        slots = (row_hashes([column[part] for column in columns], salt) >> 64 - bits).view(np.int64)
        np.minimum.at(table, slots, leaders[part])
        leaders[part] = table.take(slots)
        for column in columns:
            is_lost[part] |= column.take(leaders[part]) != column[part]
    del table
    if len(lost := is_lost.nonzero()[0]):
        leaders[lost] = lost.take(first_equal_rows([each.take(lost) for each in columns], salt + 1))
    return leaders


def _own_places(leaders: Indices) -> Indices:
    return (leaders == np.arange(len(leaders), dtype=np.int32)).nonzero()[0]


def hashed_codes(columns: Sequence[Indices]) -> tuple[Indices, Indices]:
    """`key_codes` for rows of integers."""
    leaders = first_equal_rows(columns)
    first, numbers = _own_places(leaders), np.empty(len(leaders), np.intp)
    numbers[first] = np.arange(len(first))
    return gathered(numbers, leaders), first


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
    if len(keys) < LONG or len(set(keys[:: len(keys) // 1000].tolist())) > _FEW_KEYS:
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
    return _codes_of_few(keys) or hashed_codes([keys])


def key_firsts(keys: Indices) -> Indices:
    """The second result of `key_codes`."""
    if (span := dense_span(keys, len(keys))) is not None:
        return _dense_firsts(keys, span)
    return _own_places(first_equal_rows([keys]))


def key_places(keys: Indices, table: Indices) -> Indices:
    """Where each key first appears in `table`, or -1."""
    span = dense_span(table, len(keys) + len(table))
    if span is None:
        places = first_equal_rows([np.concatenate((table, keys))])[len(table) :].astype(np.intp)
        places[places >= len(table)] = -1
        return places
    first = _first_table(table, span.start - 1, len(span) + 2)
    first[first == len(table)] = -1
    return gathered(first, keys, span.start - 1)  # both ends say "absent"
