"""Comparing elements: collation, sort order, distinct values and matching."""

from __future__ import annotations

import unicodedata
from collections.abc import Sequence
from functools import lru_cache
from itertools import repeat
from typing import Any

import numpy as np

from rlite.estimation.hashing import key_codes
from rlite.runtime.attributes import inherits, label_strings
from rlite.runtime.coerce import as_vector, coerce
from rlite.runtime.errors import RError
from rlite.runtime.evaluator import current
from rlite.runtime.values import (
    Array,
    Atomic,
    Character,
    Complex,
    Double,
    Integer,
    RList,
    Value,
    Vector,
    is_real_na,
)

# The en_US order of what comes before digits and letters, mapped onto codes below "0".
_SYMBOLS = "\t\n\r _-,;:!?.'\"()[]{}@*/\\&#%`^+<=>|~$"
_PRIMARY = {ord(symbol): place + 1 for place, symbol in enumerate(_SYMBOLS)}
_UNDECOMPOSED = str.maketrans(
    {"ł": "l\u0335", "đ": "d\u0335", "ø": "o\u0338", "æ": "a\u036fe", "œ": "o\u036fe",
     "и": "и0", "й": "и1", "і": "и/", "ї": "и/\u0308", "є": "е~", "ґ": "г\u036f"}
)  # fmt: skip
_LONG = 30_000  # from this length, a hash table in machine code is worth compiling


@lru_cache(maxsize=1 << 16)
def collation_key(text: str) -> tuple[str, str, str]:
    """Sorts as en_US does: by letters, then by accents, then lower case first."""
    if text.isascii():
        return text.lower().translate(_PRIMARY), "", text.swapcase()
    accented = unicodedata.normalize("NFD", text.casefold().translate(_UNDECOMPOSED))
    letters = "".join([c for c in accented if not unicodedata.combining(c)])
    return letters.translate(_PRIMARY), accented if accented != letters else "", text.swapcase()


def _hashable(x: Vector) -> list[Any]:
    if isinstance(x, RList):
        deparse = current().deparse
        return [item if type(item) is str else (deparse(item),) for item in x.data]
    if isinstance(x, Complex):
        return [None if item != item else item for item in x.data.tolist()]
    if isinstance(x, Double) and x.has_na():
        items = x.data.astype(object)
        items[np.isnan(x.data)] = "NaN"
        items[is_real_na(x.data)] = None
        return items.tolist()
    return x.data.tolist()


def _first_places(codes: Array, count: int) -> Array:
    first = np.full(count, len(codes), dtype=np.intp)
    np.minimum.at(first, codes, np.arange(len(codes)))
    return first


def _number_keys(data: Array) -> Array:
    """Integers that are equal just where the numbers are; NA differs from other NaN."""
    if data.dtype.kind != "f":
        return data
    keys = (data + 0.0).view(np.int64)  # the sum turns -0 into 0
    if np.count_nonzero(missing := np.isnan(data)):
        keys[missing] = -1 - is_real_na(data[missing])
    return keys


def _number_codes(data: Array) -> tuple[Array, Array]:
    keys = _number_keys(data)
    low, high = int(keys.min()), int(keys.max())
    if high - low <= min(4 * len(keys), _LONG):
        codes, count = keys.astype(np.intp) - low, high - low + 1
    elif len(keys) >= _LONG:
        return key_codes(keys)
    else:
        distinct, codes = np.unique(keys, return_inverse=True)
        count = len(distinct)
    first = _first_places(codes, count)
    used = np.flatnonzero(first < len(codes))
    used = used[np.argsort(first[used])]
    renumber = np.empty(count, dtype=np.intp)
    renumber[used] = np.arange(len(used))
    return renumber[codes], first[used]


def _item_codes(items: list[Any]) -> tuple[Array, Array]:
    seen: dict[Any, int] = {}
    leaders = np.fromiter(map(seen.setdefault, items, range(len(items))), np.intp, len(items))
    first, numbers = np.fromiter(seen.values(), np.intp, len(seen)), np.empty(len(items), np.intp)
    numbers[first] = np.arange(len(first))
    return numbers.take(leaders), first


def _long_text_codes(data: Array) -> tuple[Array, Array]:
    """`group_codes` by whichever way a sample of the strings suggests is quickest."""
    sample = data[:: len(data) // 2048].tolist()
    if len(set(map(id, sample))) < 0.9 * len(sample):
        # Repeats are the same objects, as after indexing, so one of each address is looked at.
        objects, places = key_codes(np.frombuffer(data.tobytes(), dtype=np.intp))
        codes, first = _item_codes(data[places].tolist())
        return objects if len(first) == len(places) else codes[objects], places[first]
    texts = data.tolist()
    if len(set(sample)) > 0.9 * len(sample):  # a dict would outgrow the cache
        codes, first = key_codes(np.fromiter(map(hash, texts), np.int64, len(texts)))
        repeats = np.flatnonzero((leaders := first[codes]) != np.arange(len(texts)))
        if data[repeats].tolist() == data[leaders[repeats]].tolist():  # no two share a hash
            return codes, first
    return _item_codes(texts)


def group_codes(x: Vector) -> tuple[Array, Array]:
    """Number the distinct values from 0 in order of appearance; NA is a value.

    Gives each element's number, and the position where each value first appears.
    """
    if len(x) > 256 and not isinstance(x, (Character, Complex, RList)):
        return _number_codes(x.data)
    if len(x) >= _LONG and isinstance(x, Character):
        return _long_text_codes(x.data)
    return _item_codes(_hashable(x))


def _comparable(x: Value) -> Vector:
    return Character(label_strings(x)) if inherits(x, "factor") else as_vector(x)


def match(x: Value, table: Value) -> Array:
    """The zero-based position in `table` of each element of `x`, or -1. Factors match by label."""
    if isinstance(x, Integer) and inherits(x, "factor") and len(x) > 256:
        levels = np.append(label_strings(x.attr("levels")), [None])
        return match(Character(levels), table).take(np.maximum(x.data, 0) - 1)
    left, right = _comparable(x), _comparable(table)
    common = max(left.plain, right.plain, key=lambda cls: cls.rank)
    if issubclass(common, RList):
        common = Character
    left, right = coerce(left, common), coerce(right, common)
    if common is Character and len(left) >= _LONG > len(right):
        codes, first = group_codes(left)
        return match_items(left.data[first].tolist(), right.data.tolist()).take(codes)
    if len(left) + len(right) > (_LONG if common is Character else 512) and common is not Complex:
        codes, first = group_codes(common(np.concatenate((right.data, left.data))))
        return np.where(first < len(right), first, -1).take(codes[len(right) :])
    return match_items(_hashable(left), _hashable(right))


def match_items(items: Sequence[Any], table: Sequence[Any]) -> Array:
    """`match` for hashable Python items."""
    places = dict(zip(reversed(table), range(len(table) - 1, -1, -1), strict=True))
    return np.fromiter(map(places.get, items, repeat(-1)), np.intp, len(items))


def sort_key(x: Vector) -> Array:
    """Numbers that sort as the elements do; what stands for an NA is arbitrary."""
    if not isinstance(x, Atomic):
        raise RError(f"unimplemented type '{x.kind}' in 'orderVector1'")
    if isinstance(x, Complex):
        return np.unique(x.data, return_inverse=True)[1]
    if not isinstance(x, Character):
        return x.data
    codes, first = group_codes(x)
    keys = [collation_key(text or "") for text in x.data[first].tolist()]
    ranks = np.empty(len(keys), dtype=np.intp)
    ranks[sorted(range(len(keys)), key=keys.__getitem__)] = np.arange(len(keys))
    return ranks[codes]


def _stable_order(key: Array) -> Array:
    if len(key) > 2048:
        if key.dtype.kind != "f" and int(key.max()) - int(key.min()) < 1 << 16:
            return np.argsort((key - key.min()).astype(np.uint16), kind="stable")  # a radix sort
        # The unstable sort is vectorised and far faster; a second one puts ties back in order.
        places = np.argsort(key)
        ordered = key[places]
        changes = ordered[1:] != ordered[:-1]
        if changes.all():
            return places
        groups = np.concatenate(([0], np.cumsum(changes)))
        return np.sort((groups << 32) | places) & 0xFFFFFFFF
    return np.argsort(key, kind="stable")


def order(
    keys: Sequence[Vector], decreasing: bool | Sequence[bool] = False, na_last: bool | None = True
) -> Array:
    """The zero-based stable ordering by several keys; with `na_last` None, NAs are left out."""
    flags = [decreasing] * len(keys) if isinstance(decreasing, bool) else decreasing
    places: Array | None = None
    for vector, descending in reversed(list(zip(keys, flags, strict=True))):
        key = sort_key(vector)
        if descending:
            key = -key if key.dtype.kind == "f" else -key.astype(np.int64)
        missing = vector.na_mask()  # type: ignore[attr-defined]
        if places is not None:
            key, missing = key[places], missing[places]
        if np.count_nonzero(missing):
            present, absent = np.flatnonzero(~missing), np.flatnonzero(missing)
            step = present[_stable_order(key[present])]
            if na_last is not None:
                step = np.concatenate((step, absent) if na_last else (absent, step))
        else:
            step = _stable_order(key)
        places = step if places is None else places[step]
    return np.empty(0, dtype=np.intp) if places is None else places
