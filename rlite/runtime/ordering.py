"""Comparing elements: sort order, distinct values and matching."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import repeat
from typing import Any

import numpy as np

from rlite.estimation.hashing import LONG, key_codes, key_firsts, key_places
from rlite.estimation.sorting import SHORT, stable_order
from rlite.estimation.threads import gathered
from rlite.runtime.attributes import inherits, label_strings
from rlite.runtime.build import SCALAR_CLASSES, boxed, string_array
from rlite.runtime.coerce import as_vector, coerce
from rlite.runtime.collation import collation_key, rough_signs, text_key, text_order
from rlite.runtime.errors import RError
from rlite.runtime.evaluator import current
from rlite.runtime.letters import string_hashes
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


def _item_codes(items: list[Any]) -> tuple[Array, Array]:
    seen: dict[Any, int] = {}
    leaders = np.fromiter(map(seen.setdefault, items, range(len(items))), np.intp, len(items))
    first, numbers = np.fromiter(seen.values(), np.intp, len(seen)), np.empty(len(items), np.intp)
    numbers[first] = np.arange(len(first))
    return numbers.take(leaders), first


def _addresses(data: Array) -> Array:
    return np.frombuffer(np.ascontiguousarray(data), dtype=np.intp)


def _codes_by_address(data: Array) -> tuple[Array, Array]:
    """`group_codes` of strings. Repeats are often one object, which is read just once."""
    objects, places = key_codes(_addresses(data))
    contents, first = _codes_by_content(data.take(places))
    if len(first) == len(places):
        return objects, places
    return gathered(contents, objects), places.take(first)


def _is_many_strings(x: Vector) -> bool:
    """Whether it is quicker to compare addresses first."""
    return isinstance(x, Character) and len(x) > 30 * _FEW


def _are_apart(data: Array) -> bool:
    """Whether nearly all of many strings are objects of their own, to judge by a sample."""
    if len(data) < LONG:
        return False
    sample = data[:: len(data) // 2048].tolist()
    return len(set(map(id, sample))) > 0.995 * len(sample)


def _text_codes(data: Array) -> tuple[Array, Array]:
    return _codes_by_content(data) if _are_apart(data) else _codes_by_address(data)


def _text_places(x: Array, table: Array) -> Array:
    """`match` for strings. Python's dicts are slow once they outgrow the cache."""
    if min(len(x), len(table)) >= LONG:
        places = key_places(*string_hashes(x, table))
        copies = ((places >= 0) & (_addresses(x) != _addresses(table).take(places))).nonzero()[0]
        if (x.take(copies) == table.take(places.take(copies))).all():  # no two share a hash
            return places
    return match_items(x, table)


def _codes_by_content(data: Array) -> tuple[Array, Array]:
    sample = data[:: len(data) // 2048].tolist() if len(data) >= LONG else []
    if len(set(sample)) > 0.9 * len(sample):  # a dict would outgrow the cache
        codes, first = key_codes(*string_hashes(data))
        if len(first) == len(data):
            return codes, first
        leaders = first.take(codes)
        copies = (leaders != np.arange(len(data))).nonzero()[0]
        if (data.take(copies) == data.take(leaders.take(copies))).all():  # no two share a hash
            return codes, first
    return _item_codes(data.tolist())


def group_codes(x: Vector) -> tuple[Array, Array]:
    """Number the distinct values from 0 in order of appearance; NA is a value.

    Gives each element's number, and the position where each value first appears.
    """
    if _is_keyed(x := _unlisted(x), len(x)):
        return key_codes(_number_keys(x))
    return _text_codes(x.data) if _is_many_strings(x) else _item_codes(_hashable(x))


def first_places(x: Vector) -> Array:
    """The second result of `group_codes`."""
    if _is_keyed(x := _unlisted(x), len(x)):
        return key_firsts(_number_keys(x))
    if _is_many_strings(x):
        if _are_apart(x.data):
            return _codes_by_content(x.data)[1]
        objects = key_firsts(_addresses(x.data))
        return objects.take(_codes_by_content(x.data.take(objects))[1])
    places = _first_by_item(_hashable(x))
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
    count = len(left.data) + len(right.data)
    if _is_keyed(left, count):
        return key_places(_number_keys(left), _number_keys(right))
    if not _is_many_strings(left):
        if _is_many_strings(right):
            return match_items(left.data, right.data)
        return match_items(_hashable(left), _hashable(right))
    if _are_apart(left.data):
        return _text_places(left.data, right.data)
    codes, first = key_codes(_addresses(left.data))
    return _text_places(left.data.take(first), right.data).take(codes)


def _first_by_item(items: Sequence[Any]) -> dict[Any, int]:
    return dict(zip(reversed(items), range(len(items) - 1, -1, -1)))  # noqa: B905


def _first_place(item: Any, table: Array) -> int:
    for start in range(0, len(table), LONG):
        if (is_equal := np.equal(table[start : start + LONG], np.array([item], object))).any():
            return start + int(is_equal.argmax())
    return -1


def match_items(items: Any, table: Any) -> Array:
    """`match` for lists or object arrays of hashable Python items."""
    if len(items) == 1 and type(table) is not np.ndarray:  # a search is quicker than making a dict
        return np.array([table.index(items[0]) if items[0] in table else -1])
    if len(items) == 1:
        return np.array([_first_place(items[0], table)])
    if len(table) > 4 * len(items) + SHORT:  # the smaller dict is the quicker
        return key_places(match_items(items, items), match_items(table, items))
    places = _first_by_item(table.tolist() if type(table) is np.ndarray else table)
    each = items.flat if type(items) is np.ndarray else items
    return np.fromiter(map(places.get, each, repeat(-1)), np.intp, len(items))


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
    codes, first = group_codes(x)
    distinct = x.data if len(first) == len(codes) else x.data.take(first)
    if (is_na := Character(distinct).na_mask()).any():
        distinct = np.where(is_na, "", distinct)
    ranks = np.empty(len(first), dtype=np.int32)
    ranks[text_order(distinct, by_code_point)] = np.arange(len(first))
    return ranks.take(codes)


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


def order(
    keys: Sequence[Any], decreasing: bool | Sequence[bool] = False, na_last: bool | None = True
) -> Array:
    """The zero-based stable ordering by several vectors; with `na_last` None, NAs are left out."""
    places: Array | None = None
    flags = [decreasing] * len(keys) if isinstance(decreasing, bool) else decreasing
    if len(keys) > 1 and len(keys[0]) >= LONG:
        keys, flags = _merged_keys(keys, flags)
    for number in range(len(keys) - 1, -1, -1):
        vector = keys[number]
        key = sort_key(vector)
        if flags[number]:
            key = -key if key.dtype.kind == "f" else ~key
        if places is not None:
            key = key.take(places)
        if vector.has_na():
            missing = vector.na_mask()
            step = _order_apart(key, missing if places is None else missing.take(places), na_last)
        else:
            step = stable_order(key)
        places = step if places is None else places.take(step)
    return np.empty(0, dtype=np.intp) if places is None else places
