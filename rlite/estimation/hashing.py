"""The distinct values among integer keys: by a table or by hashing."""

from __future__ import annotations

from collections.abc import Sequence
from functools import reduce
from typing import Any

import numpy as np

from rlite.estimation.arrays import Indices
from rlite.estimation.threads import BLOCK, gathered, in_blocks, offsets

Columns = Sequence[Indices] | Indices  # of a table of integers

_GOLDEN_RATIO = 0x61C8864680B583EB  # Knuth's multiplier, which spreads runs of keys evenly
LONG = 20_000  # from this length, a sample of the keys costs little
_FEW_KEYS, _START = 100, 4096
_STRETCH = 1 << 14  # keys whose hashes stay in the cache


def row_hashes(columns: Columns, salt: int = 0) -> Indices:
    """An unsigned hash of each row of integers; its high bits are the well mixed ones."""
    hashes: Any = np.uint64(salt)
    for column in columns:
        hashes = column.astype(np.uint64) ^ hashes
        hashes *= _GOLDEN_RATIO
        hashes ^= hashes >> 32
    hashes *= _GOLDEN_RATIO + 2 * salt
    return hashes


def _slots(columns: Columns, part: slice, salt: int, bits: int) -> Indices:
    return (row_hashes([column[part] for column in columns], salt) >> 64 - bits).view(np.int64)


def _stretches(count: int) -> list[slice]:
    return [slice(at, at + _STRETCH) for at in range(0, count, _STRETCH)]


def _mark_unequal(
    marks: Indices, part: slice, is_due: Indices, keys: Columns, table: Columns, at: Indices
) -> None:
    """Mark those rows of a stretch that are due a check, and differ from the table's rows `at`."""
    rows: Any = part
    if is_few := np.count_nonzero(is_due) < len(at) // 2:
        at, rows = at.take(rows := is_due.nonzero()[0]), rows + part.start
    at = at.astype(np.intp)
    tests = [own.take(at) != key[rows] for key, own in zip(keys, table, strict=True)]
    marks[rows] = reduce(np.logical_or, tests) & (is_few or is_due)


def _hash_table(columns: Columns, salt: int) -> tuple[Indices, Indices, Indices]:
    """Slots that hold the first row to reach them; that row for each; and those that it is not."""
    count = len(columns[0])
    bits, leaders = max(count.bit_length(), 12), np.arange(count, dtype=np.int32)
    table, is_lost = np.full(1 << bits, -1, np.int32), np.zeros(count, bool)
    for part in _stretches(count):
        slots = _slots(columns, part, salt, bits)
        np.minimum.at(table.view(np.uint32), slots, leaders[part].view(np.uint32))
        is_led = (found := table.take(slots)) != leaders[part]
        leaders[part] = found
        _mark_unequal(is_lost, part, is_led, columns, columns, found)
    return table, leaders, is_lost.nonzero()[0]


def first_equal_rows(columns: Columns, salt: int = 0) -> Indices:
    """For each row of integers, the position of the first that equals it.

    Those that find another row in their slot try again among themselves, with another hash.
    """
    leaders, lost = _hash_table(columns, salt)[1:]
    if len(lost):
        leaders[lost] = lost.take(first_equal_rows([each[lost] for each in columns], salt + 1))
    return leaders


def row_places(keys: Columns, table: Columns, salt: int = 0) -> Indices:
    """Where each row of integers first appears in a table of them, or -1."""
    if not len(table[0]):
        return np.full(len(keys[0]), -1)
    slots, lost = _hash_table(table, salt)[::2]
    places, is_open = np.empty(len(keys[0]), np.intp), np.zeros(len(keys[0]), bool)

    def look_up(part: slice) -> None:
        places[part] = at = slots.take(_slots(keys, part, salt, len(slots).bit_length() - 1))
        _mark_unequal(is_open, part, at >= 0, keys, table, at)

    in_blocks(look_up, len(places), _STRETCH)
    if len(rest := is_open.nonzero()[0]):
        found = row_places([key[rest] for key in keys], [each[lost] for each in table], salt + 1)
        places[rest] = np.append(lost, -1).take(found)
    return places


def are_distinct(columns: Columns) -> bool:
    """True only if no two rows of integers are equal, and nearly always then."""
    for step in (len(columns[0]) // _STRETCH * 4, 1):
        if step:
            rows = [column[::step] for column in columns]
            parts = [[row[part] for row in rows] for part in _stretches(len(rows[0]))]
            (hashes := np.concatenate(list(map(row_hashes, parts)))).sort()
            if (hashes[1:] == hashes[:-1]).any():
                return False
    return True


def _own_places(leaders: Indices) -> Indices:
    return (leaders == np.arange(len(leaders), dtype=np.int32)).nonzero()[0]


def hashed_codes(columns: Columns) -> tuple[Indices, Indices]:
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


def _short_hashes(keys: Indices) -> Indices:
    hashes = np.multiply(keys, _GOLDEN_RATIO, dtype=np.int64).view(np.uint64)
    hashes >>= 48
    return hashes.view(np.int64)


def _codes_of_few(keys: Indices) -> tuple[Indices, Indices] | None:
    """`key_codes` if most keys are among a few at the start, which a short hash tells apart."""
    if len(keys) < LONG or len(seen := set(keys[:: len(keys) // 1000].tolist())) > _FEW_KEYS:
        return None
    known = keys.take(first := _own_places(first_equal_rows([keys[:_START]])))
    numbers = np.zeros(2**16, np.int16)
    numbers[slots := _short_hashes(known)] = np.arange(len(known))
    if len(set(slots.tolist())) < len(slots) or len(seen - set(known.tolist())) > len(seen) // 4:
        return None
    codes = np.empty(len(keys), np.intp)

    def number(part: slice) -> Indices:
        codes[part] = numbers.take(_short_hashes(keys[part]))
        return (known.take(codes[part]) != keys[part]).nonzero()[0] + part.start

    if len(rest := np.concatenate(in_blocks(number, len(keys)))):
        later, places = hashed_codes([keys.take(rest)])
        codes[rest], first = later + len(first), np.append(first, rest.take(places))
    return codes, first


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
        return row_places([keys], [table])
    first = _first_table(table, span.start - 1, len(span) + 2)
    first[first == len(table)] = -1
    return gathered(first, keys, span.start - 1)  # both ends say "absent"
