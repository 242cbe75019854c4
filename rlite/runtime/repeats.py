"""Costly work on long columns, such as making strings, done once for rows that are the same."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence

import numpy as np

from rlite.runtime.values import Array

LONG = 1000  # fewer rows than this are not worth a look
_GOLDEN_RATIO = np.uint64(0x9E3779B97F4A7C15)  # Knuth's multiplier, which spreads keys evenly


def _keys(column: Array) -> Array:
    """Integers that are equal only for equal elements: their bits, or their addresses."""
    if column.dtype == object:
        return np.frombuffer(column.tobytes(), np.uintp)
    return column.view(f"u{column.itemsize}")


def _hashes(keys: Sequence[Array], salt: int = 0) -> Array:
    hashes = np.full(len(keys[0]), salt, np.uint64)
    for key in keys:
        hashes ^= key
        hashes *= _GOLDEN_RATIO
        hashes ^= hashes >> np.uint64(32)
    hashes *= _GOLDEN_RATIO
    return hashes


def _sample(column: Array) -> Array:
    return column[:: math.isqrt(len(column)) // 3]


def _are_few(hashes: Array, count: int) -> bool:
    """Whether most of `count` values are repeats, by Chao's estimate from a sample of them."""
    sizes = np.unique(hashes, return_counts=True)[1]
    once, twice = (np.count_nonzero(sizes == size) for size in (1, 2))
    return bool(len(sizes) + once * once / (2 * twice + 1) < count / 3)


def _leaders(keys: Sequence[Array]) -> Array:
    """For each row, the position of the one that stands for all those equal to it.

    Rows claim the slots of a hash table all at once. Those that lose to another value try again.
    """
    rows = leaders = np.arange(len(keys[0]), dtype=np.int32)
    bits = len(rows).bit_length()
    table, claims = np.empty(1 << bits, np.int32), keys
    while len(rows):
        slots = _hashes(claims, len(rows))
        slots >>= np.uint64(64 - bits)
        table[slots.view(np.int64)] = rows
        winners = table.take(slots.view(np.int64))
        is_lost = np.zeros(len(rows), bool)
        for key, claim in zip(keys, claims, strict=True):
            is_lost |= key.take(winners) != claim
        if rows is leaders:
            leaders = winners
        else:
            leaders[rows] = winners
        rows = rows[is_lost]
        claims = [key.take(rows) for key in keys]
    return leaders


def distinct_rows(*columns: Array) -> tuple[Array, Array] | None:
    """Where one of each distinct row is, and which of those each row equals; None if few repeat.

    Strings count as the same only if they are one object.
    """
    count = len(columns[0])
    if count < LONG or not _are_few(_hashes([_keys(_sample(each)) for each in columns]), count):
        return None
    leaders = _leaders([_keys(column) for column in columns])
    numbers = np.arange(count, dtype=np.int32)
    places = np.flatnonzero(leaders == numbers)
    numbers[places] = np.arange(len(places))
    return places, numbers.take(leaders)


def without_repeats(work: Callable[..., Array], *columns: Array) -> Array:
    """`work(*columns)`, which has an element for each row, from the distinct rows alone."""
    if (distinct := distinct_rows(*columns)) is None:
        return work(*columns)
    places, numbers = distinct
    return work(*[column.take(places) for column in columns]).take(numbers)


def interned(texts: Array) -> Array:
    """The same strings; if most are repeats, the equal ones are one object."""
    if len(texts) < LONG:
        return texts
    sample = _sample(texts)
    hashes = np.fromiter(map(hash, sample.flat), np.int64, len(sample))
    if not _are_few(hashes, len(texts)) or _are_few(_keys(sample), len(texts)):
        return texts
    return np.fromiter(map({}.setdefault, texts.flat, texts.flat), object, len(texts))
