"""Costly work on long columns, such as making strings, done once for rows that are the same."""

from __future__ import annotations

import math
from collections.abc import Callable

import numpy as np

from rlite.estimation.hashing import hashed_codes, key_codes, row_hashes
from rlite.runtime.values import Array

LONG = 1000  # fewer rows than this are not worth a look
_WORTH_HASHING = 4000


def addresses(texts: Array) -> Array:
    """Where the objects of an array are, which tells repeats of one without reading it."""
    return np.frombuffer(np.ascontiguousarray(texts), np.intp)


def _keys(column: Array) -> Array:
    """Integers that are equal only for equal elements: their bits, or their addresses."""
    return addresses(column) if column.dtype == object else column.view(f"i{column.itemsize}")


def _sample(column: Array) -> Array:
    return column[:: math.isqrt(len(column)) // 3]


def variety(hashes: Array) -> float:
    """How many distinct values there are, by Chao's estimate from a sample of them."""
    hashes = np.sort(hashes)
    # How many values are the same as the next, as the one after that, and as the third.
    pairs, triples, fours = (np.count_nonzero(hashes[k:] == hashes[:-k]) for k in (1, 2, 3))
    distinct = len(hashes) - pairs
    once, twice = distinct - (pairs - triples), pairs - 2 * triples + fours
    return float(distinct + once * once / (2 * twice + 1))


def mostly_repeat(texts: Array, most: float) -> bool:
    """Whether many strings seem to have fewer than `most` distinct texts."""
    if len(texts) < LONG:
        return False
    sample = _sample(texts)
    return variety(np.fromiter(map(hash, sample.flat), np.int64, len(sample))) < most


def are_few_objects(texts: Array) -> bool:
    """Whether most of many strings seem to be repeats of the same objects."""
    return len(texts) >= LONG and variety(addresses(_sample(texts))) < len(texts) / 3


def distinct_rows(*columns: Array) -> tuple[Array, Array] | None:
    """Where one of each distinct row is, and which of those each row equals; None if few repeat.

    Strings count as the same only if they are one object.
    """
    count = len(columns[0])
    if (
        count < _WORTH_HASHING
        or variety(row_hashes([_keys(_sample(each)) for each in columns])) > count / 3
    ):
        return None
    keys = list(map(_keys, columns))
    numbers, places = hashed_codes(keys) if len(keys) > 1 else key_codes(keys[0])
    return places, numbers


def without_repeats(work: Callable[..., Array], *columns: Array) -> Array:
    """`work(*columns)`, which has an element for each row, from the distinct rows alone."""
    if (distinct := distinct_rows(*columns)) is None:
        return work(*columns)
    places, numbers = distinct
    return work(*[column.take(places) for column in columns]).take(numbers)
