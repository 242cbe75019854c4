"""Comparing elements: sort order, distinct values and matching."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, TypeGuard

import numpy as np

from rlite.estimation.hashing import LONG, key_codes, key_firsts, key_places
from rlite.estimation.sorting import stable_order
from rlite.estimation.threads import gathered
from rlite.runtime.attributes import inherits, label_strings
from rlite.runtime.build import SCALAR_CLASSES, boxed, string_array
from rlite.runtime.coerce import as_vector, coerce
from rlite.runtime.collation import collation_key, rough_signs, text_key, text_order
from rlite.runtime.errors import RError
from rlite.runtime.evaluator import current
from rlite.runtime.items import first_by_item, item_codes
from rlite.runtime.items import match_items as match_items
from rlite.runtime.text_search import text_places
from rlite.runtime.texts import Texts, texts_of
from rlite.runtime.values import (
    MAX_INTEGER,
    SCALAR_KINDS,
    Array,
    Atomic,
    Character,
    Complex,
    Double,
    Integer,
    Logical,
    RList,
    Value,
    Vector,
    is_real_na,
    type_of,
)

_ONE = np.ones((), np.int32)  # numpy adds this more quickly than a Python number
_FEW = 100  # up to this many numbers, Python's dict is quicker than numpy


def one_based(places: Array) -> Integer:
    """Zero-based positions as R's."""
    numbers = places.astype(np.int32)
    numbers += _ONE
    return Integer(numbers)


def _item_key(item: Value) -> Any:
    """Equal for elements of a list that are identical."""
    if type(item) in SCALAR_KINDS and item == item:
        return SCALAR_KINDS[type(item)], (item,), None
    vector = boxed(item)
    if not isinstance(vector, Vector):
        return id(item) if type_of(item) == "environment" else current().deparse(item)
    attrs = vector.attrs and frozenset((k, _item_key(v)) for k, v in vector.attrs.items())
    return vector.kind, tuple(_hashable(vector)), attrs or None


def _hashable(x: Vector) -> list[Any]:
    if isinstance(x, RList):
        return list(map(_item_key, x.data))
    if isinstance(x, Complex):
        return [None if item != item else item for item in x.data.tolist()]
    if isinstance(x, Double) and x.has_na():
        items = x.data.astype(object)
        items[np.isnan(x.data)] = "NaN"
        items[is_real_na(x.data)] = None
        return items.tolist()
    return x.data.tolist()


def _unlisted(x: Vector) -> Vector:
    """A long list of scalars of one type as an atomic vector, whose elements compare alike."""
    if isinstance(x, RList) and len(x) > _FEW and len(kinds := set(map(type, x.data))) == 1:
        cls = SCALAR_CLASSES.get(kinds.pop())
        return x if cls is None else cls(np.array(x.data, cls.dtype))
    return x


def _number_keys(x: Vector) -> Array:
    """Integers that are equal just where the numbers are; NA differs from other NaN."""
    data = x.data
    if not isinstance(x, Double):
        return data
    keys = (data + 0.0).view(np.int64)  # the sum turns -0 into 0
    if x.has_na():
        missing = np.isnan(data).nonzero()[0]
        keys[missing] = -1 - is_real_na(data[missing])
    return keys


def _is_keyed(x: Vector, count: int) -> bool:
    """Whether `count` elements like these are best compared as `_number_keys`."""
    if isinstance(x, Double):
        return count > 4 * _FEW
    return count > _FEW and not isinstance(x, (Character, Complex, RList))


def _is_many_strings(x: Vector) -> TypeGuard[Character]:
    return isinstance(x, Character) and len(x) > _FEW


def group_codes(x: Vector) -> tuple[Array, Array]:
    """Number the distinct values from 0 in order of appearance; NA is a value.

    Gives each element's number, and the position where each value first appears.
    """
    if _is_keyed(x := _unlisted(x), len(x)):
        return key_codes(_number_keys(x))
    if _is_many_strings(x):
        return (texts := texts_of(x)).codes(), texts.firsts()
    return item_codes(_hashable(x))


def first_places(x: Vector) -> Array:
    """The second result of `group_codes`."""
    if _is_keyed(x := _unlisted(x), len(x)):
        return key_firsts(_number_keys(x))
    if _is_many_strings(x):
        return texts_of(x).firsts()
    places = first_by_item(_hashable(x))
    first = np.fromiter(places.values(), np.intp, len(places))
    first.sort()
    return first


def row_codes(columns: Sequence[Vector]) -> tuple[Array, Array]:
    """As `group_codes`, for the rows that several columns make."""
    codes, first = group_codes(columns[0])
    for column in columns[1:]:
        if len(first) == len(codes):
            break
        own, places = group_codes(column)
        codes, first = key_codes(codes * len(places) + own)
    return codes, first


def _comparable(x: Value) -> Vector:
    if isinstance(x, Vector) and not x.attrs:
        return x
    return Character(label_strings(x)) if inherits(x, "factor") else as_vector(x)


def match(x: Value, table: Value) -> Array:
    """The zero-based position in `table` of each element of `x`, or -1. Factors match by label."""
    if isinstance(x, Integer) and x.attrs and len(x) > 256 and inherits(x, "factor"):
        levels = np.append(np.array([None]), label_strings(x.attr("levels")))
        return gathered(match(Character(levels), table), x.data)
    left, right = _comparable(x), _comparable(table)
    if left.plain is not right.plain or isinstance(left, RList):
        common = (left if left.rank > right.rank else right).plain
        common = Character if issubclass(common, RList) else common
        left, right = coerce(left, common), coerce(right, common)
    if _is_keyed(left, len(left) + len(right)):
        return key_places(_number_keys(left), _number_keys(right))
    if (
        isinstance(left, Character)
        and isinstance(right, Character)
        and len(right) + len(left) > _FEW
    ):
        return text_places(texts_of(left), texts_of(right))
    return match_items(_hashable(left), _hashable(right))


def against_text(texts: Array, text: str) -> Array:
    """-1, 0 or 1 as each string sorts before, with or after one; arbitrary for NA."""
    signs = rough_signs(texts, text)
    undecided = (signs == 0).nonzero()[0]
    ranks = _text_ranks(Character(np.append(texts.take(undecided), string_array([text]))), False)
    signs[undecided] = np.sign(ranks[:-1] - ranks[-1])
    return signs


def _text_ranks(x: Character, by_code_point: bool) -> Array:
    by_code_point = by_code_point or text_key() is None
    if len(x) <= _FEW:
        texts = [text or "" for text in x.data.tolist()]
        return match_items(texts, sorted(set(texts), key=None if by_code_point else collation_key))
    return _many_text_ranks(texts_of(x), by_code_point)


def _many_text_ranks(texts: Texts, by_code_point: bool) -> Array:
    if texts.repeats is not None:
        entries, numbers, _ = texts.repeats
        return gathered(_many_text_ranks(entries, by_code_point), numbers)
    codes, first = texts.groups or (None, None)
    ranks = np.empty(texts.count if first is None else len(first), np.int32)
    ranks[text_order(texts, first, by_code_point)] = np.arange(len(ranks))
    return ranks if codes is None else gathered(ranks, codes)


def sort_key(x: Vector, by_code_point: bool = False) -> Array:
    """Numbers that sort as the elements do; what stands for an NA is arbitrary."""
    if not isinstance(x, Atomic):
        raise RError(f"unimplemented type '{x.kind}' in 'orderVector1'")
    if isinstance(x, Character):
        return _text_ranks(x, by_code_point)
    return np.unique(x.data, return_inverse=True)[1] if isinstance(x, Complex) else x.data


def _beyond(key: Array, missing: Array, is_last: bool) -> Any:
    """A key just past all the others at one end, or None if there is no room for one."""
    if key.dtype.kind == "f":
        end = np.inf if is_last else -np.inf
        return None if (key == end).any() else end
    present = key.compress(~missing)
    end = int(present.max(initial=0)) + 1 if is_last else int(present.min(initial=0)) - 1
    return end if abs(end) <= np.iinfo(key.dtype).max else None


def _order_apart(key: Array, missing: Array, na_last: bool | None) -> Array:
    if na_last is not None and len(key) >= LONG and (end := _beyond(key, missing, na_last)):
        return stable_order(np.where(missing, key.dtype.type(end), key))
    present = (~missing).nonzero()[0]
    places = present.take(stable_order(key.take(present)))
    if na_last is None:
        return places
    absent = missing.nonzero()[0]
    return np.concatenate((places, absent) if na_last else (absent, places))


def _whole_span(x: Vector) -> range | None:
    """From the least element to the greatest, if all are whole numbers that an integer can hold."""
    if not isinstance(x, (Logical, Integer, Double)) or x.has_na():
        return None
    data = x.data
    if isinstance(x, Double) and not all(
        (part == part.round()).all() for part in (data[:64], data)
    ):
        return None
    low, high = data.min().item(), data.max().item()
    return range(int(low), int(high) + 1) if max(-low, high) <= MAX_INTEGER else None


def _merged_keys(keys: Sequence[Any], flags: Sequence[bool]) -> tuple[list[Any], list[bool]]:
    """Fewer keys that give the same order: neighbours of few whole values become one."""
    merged: list[Any] = []
    directions: list[bool] = []
    room = 0  # how many values the last one can still be multiplied by
    for key, is_down in zip(keys, flags, strict=True):
        if isinstance(key, Character) and not key.has_na():
            key = Integer(sort_key(key))
        if (span := _whole_span(key)) is None or len(span) > MAX_INTEGER:
            room = 0
        else:
            data = key.data.astype(np.int32)
            key, is_down = Integer(span[-1] - data if is_down else data - span[0]), False
            if len(span) <= room:
                key.data += merged.pop().data * np.int32(len(span))
                directions.pop()
            room = (room if len(span) <= room else MAX_INTEGER) // len(span)
        merged.append(key)
        directions.append(is_down)
    return merged, directions


def _taken(data: Array, places: Array) -> Array:
    return data.take(places) if len(places) < LONG else gathered(data, places)


def order(
    keys: Sequence[Any], decreasing: bool | Sequence[bool] = False, na_last: bool | None = True
) -> Array:
    """The zero-based stable ordering by several vectors; with `na_last` None, NAs are left out."""
    places: Array | None = None
    flags = [decreasing] * len(keys) if isinstance(decreasing, bool) else decreasing
    if keys and len(keys[0]) >= LONG and (len(keys) > 1 or isinstance(keys[0], Double)):
        keys, flags = _merged_keys(keys, flags)
    for number in range(len(keys) - 1, -1, -1):
        vector = keys[number]
        key = sort_key(vector)
        if flags[number]:
            key = -key if key.dtype.kind == "f" else ~key
        if places is not None:
            key = _taken(key, places)
        if vector.has_na():
            missing = vector.na_mask()
            step = _order_apart(key, missing if places is None else missing.take(places), na_last)
        else:
            step = stable_order(key, may_be_narrow=places is not None)
        places = step if places is None else _taken(places, step)
    return np.empty(0, dtype=np.intp) if places is None else places
