"""Costly work on long columns, such as making strings, done once for rows that are the same."""

from __future__ import annotations

import math
from collections.abc import Callable

import numpy as np

from rlite.estimation.hashing import hashed_codes, key_codes, row_hashes
from rlite.estimation.threads import BLOCK
from rlite.runtime.values import Array

LONG = 1000  # fewer rows than this are not worth a look
_SLOTS = 2**16  # of a table of addresses


def _keys(column: Array) -> Array:
    """Integers that are equal only for equal elements: their bits, or their addresses."""
    if column.dtype == object:
        return np.frombuffer(np.ascontiguousarray(column), np.uintp)
    return column.view(f"u{column.itemsize}")


def _sample(column: Array) -> Array:
    return column[:: math.isqrt(len(column)) // 3]


def _are_few(hashes: Array, count: int) -> bool:
    """Whether most of `count` values are repeats, by Chao's estimate from a sample of them."""
    sizes = np.unique(hashes, return_counts=True)[1]
    once, twice = (np.count_nonzero(sizes == size) for size in (1, 2))
    return bool(len(sizes) + once * once / (2 * twice + 1) < count / 3)


def distinct_rows(*columns: Array) -> tuple[Array, Array] | None:
    """Where one of each distinct row is, and which of those each row equals; None if few repeat.

    Strings count as the same only if they are one object.
    """
    count = len(columns[0])
    if count < LONG or not _are_few(row_hashes([_keys(_sample(each)) for each in columns]), count):
        return None
    keys = [_keys(column).view(f"i{column.itemsize}") for column in columns]
    numbers, places = hashed_codes(keys) if len(keys) > 1 else key_codes(keys[0])
    return places, numbers


def without_repeats(work: Callable[..., Array], *columns: Array) -> Array:
    """`work(*columns)`, which has an element for each row, from the distinct rows alone."""
    if (distinct := distinct_rows(*columns)) is None:
        return work(*columns)
    places, numbers = distinct
    return work(*[column.take(places) for column in columns]).take(numbers)


def equal_to_text(texts: Array, text: str) -> Array:
    """`texts == text`. The objects met in a sample are known by their addresses, unread."""
    if len(texts) < BLOCK or len(set(_keys(sample := _sample(texts)).tolist())) > len(sample) / 4:
        return texts == text
    known, result = np.zeros(_SLOTS, np.uintp), np.zeros(len(texts), bool)
    known[_keys(sample) >> 4 & _SLOTS - 1] = _keys(sample)
    matches = set(_keys(sample[sample == text]).tolist())
    for start in range(0, len(texts), BLOCK):
        block, found = texts[start : start + BLOCK], result[start : start + BLOCK]
        slots = (addresses := _keys(block)).view(np.intp) >> 4
        slots &= _SLOTS - 1
        for address in matches:
            found |= addresses == address
        others = (known.take(slots) != addresses).nonzero()[0]
        found[others] = block.take(others) == text
    return result


def interned(texts: Array) -> Array:
    """The same strings; if most are repeats, the equal ones are one object."""
    if len(texts) < LONG:
        return texts
    sample = _sample(texts)
    hashes = np.fromiter(map(hash, sample.flat), np.int64, len(sample))
    if not _are_few(hashes, len(texts)) or _are_few(_keys(sample), len(texts)):
        return texts
    return np.fromiter(map({}.setdefault, texts.flat, texts.flat), object, len(texts))
