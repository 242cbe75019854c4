"""Joining values into one vector: `c` and `unlist`."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache
from operator import attrgetter
from typing import Any

import numpy as np

from rlite.runtime.build import (
    SCALAR_CLASSES,
    argument_labels,
    boxed,
    name_attrs,
    simplest,
    string_array,
    strings,
)
from rlite.runtime.coerce import data_as
from rlite.runtime.deferred import deferred
from rlite.runtime.unmade_texts import chained_texts
from rlite.runtime.values import Character, Double, Pairlist, RList, Value, Vector, length

_PLAIN = frozenset(SCALAR_CLASSES.values())
_SCALARS = frozenset(SCALAR_CLASSES)
_FLAT = _PLAIN | _SCALARS
_ATTRS, _DATA, _RANK = map(attrgetter, ("attrs", "data", "rank"))
_LISTS = frozenset((RList,))
_MANY = 32  # items


def plain_type(items: Sequence[Any]) -> Any:
    """The type of atomic vectors that all have the same one, and no attributes; else None."""
    cls = type(items[0])
    is_plain = cls in _PLAIN and len(set(map(type, items))) == 1 and not any(map(_ATTRS, items))
    return cls if is_plain else None


def distinct_lengths(items: Sequence[Any]) -> set[int]:
    kinds = set(map(type, items))
    if _PLAIN.issuperset(kinds):
        return set(map(len, map(_DATA, items)))
    return {1} if _SCALARS.issuperset(kinds) else set(map(length, items))


def _leaves(items: Sequence[Value], found: list[Value]) -> list[Value]:
    for item in items:
        if not isinstance(item, RList):
            found.append(item)
        elif _FLAT.issuperset(map(type, item.data)):
            found += item.data
        else:
            _leaves(item.data, found)
    return found


def _width(item: Value) -> int:
    return length(item) if item is None or isinstance(item, Vector) else 1


def _any_has_names(items: Sequence[Any], recursive: bool) -> bool:
    if len(items) > _MANY and plain_type(items):
        return False
    for item in items:
        if getattr(item, "attrs", None) and isinstance(item, Vector) and item.names is not None:
            return True
        if recursive and isinstance(item, RList) and _any_has_names(item.data, True):
            return True
    return False


def _inner_names(item: Value, recursive: bool) -> list[str | None]:
    if recursive and isinstance(item, RList):
        return _joined_names(item.data, item.names, True)
    names = item.names if isinstance(item, Vector) else None
    return [""] * _width(item) if names is None else names.tolist()


def _untagged_count(item: Value, recursive: bool) -> int:
    """How many elements are not under a name of an inner list."""
    if recursive and isinstance(item, RList):
        return sum(_untagged_count(inner, True) for name, inner in item.items() if name == "")
    return _width(item)


def _are_single(items: Sequence[Any]) -> bool:
    """Whether each item is one atomic value with no attributes."""
    vectors = [item for item in items if type(item) not in _SCALARS]
    return all(type(x) in _PLAIN and not x.attrs and len(x.data) == 1 for x in vectors)


def _joined_names(items: Sequence[Value], tags: Any, recursive: bool) -> list[str | None]:
    """`tag.inner` where both exist; else the tag, numbered if it covers several elements."""
    if type(tags) is np.ndarray and _are_single(items):
        return tags.tolist()
    joined: list[str | None] = []
    for place, item in enumerate(items):
        inner = _inner_names(item, recursive)
        tag = "" if tags is None else tags[place]
        if tag == "" or (tag is None and isinstance(tags, tuple)):
            joined += inner
        elif inner == [""]:
            joined.append(tag)
        else:
            tag, numbered = tag or "NA", _untagged_count(item, recursive) != 1
            joined += [
                f"{tag}{number if numbered else ''}" if name == "" else f"{tag}.{name or 'NA'}"
                for number, name in enumerate(inner, start=1)
            ]
    return joined


@cache
def _plain_class(kinds: frozenset[type]) -> Any:
    """The one type of some scalars and vectors, or that of doubles and whole scalars; else None."""
    classes = {SCALAR_CLASSES.get(kind) or getattr(kind, "plain", None) for kind in kinds}
    if Double in classes and kinds <= {float, int, bool, Double}:
        return Double
    return classes.pop() if len(classes) == 1 and classes <= _PLAIN else None


def _joined_plainly(items: Sequence[Any], kinds: frozenset[type]) -> Any:
    """The joined data, if there is a `_plain_class`; else None."""
    if (cls := _plain_class(kinds)) is None:
        return None
    if _SCALARS.issuperset(kinds):
        return cls(np.array(items, cls.dtype))
    if _SCALARS.isdisjoint(kinds):
        return cls(np.concatenate(list(map(_DATA, items))))
    parts = [np.array((x,), cls.dtype) if type(x) in _SCALARS else x.data for x in items]
    return cls(np.concatenate(parts))


def _joined_by_type(items: Sequence[Any], kinds: frozenset[type]) -> Vector:
    """Many atomic scalars and vectors, converted a type at a time."""
    cls = max([SCALAR_CLASSES.get(kind, kind) for kind in kinds], key=_RANK)
    owners = np.fromiter(map(id, map(type, items)), np.intp, len(items))
    objects, sizes = np.fromiter(items, object, len(items)), np.ones(len(items), np.intp)
    parts = {}
    for kind in kinds:
        is_own = owners == id(kind)
        own = objects[is_own].tolist()
        parts[id(kind)] = data_as(_joined_plainly(own, frozenset((kind,))), cls)
        if kind in _PLAIN:
            sizes[is_own] = list(map(len, map(_DATA, own)))
    owners = owners.repeat(sizes)
    data = np.empty(len(owners), cls.dtype)
    for owner, part in parts.items():
        data[owners == owner] = part
    return cls(data)


def _joined_data(items: Sequence[Any]) -> Vector | None:
    parts = [
        item
        if isinstance(item, Vector)
        else boxed(item)
        if type(item) in _SCALARS
        else RList([item])
        for item in items
        if item is not None
    ]
    if not parts:
        return None
    cls = max(parts, key=_RANK).plain
    if issubclass(cls, RList):
        joined = [item for part in parts for item in part.elements()]
        return RList(joined) if cls is Pairlist else cls(joined)
    return cls(np.concatenate([x.data if x.plain is cls else data_as(x, cls) for x in parts]))


def _appended(head: Any, tail: Any) -> Vector | None:
    """`c(head, tail)` for a plain vector and more of its own type, as loops grow one; else None."""
    cls = type(head)
    if cls not in _PLAIN or head.attrs or len(data := head.data) < 2:
        return None
    if type(tail) is cls and not tail.attrs:
        return cls(np.concatenate((data, tail.data)))
    if SCALAR_CLASSES.get(type(tail)) is not cls and (cls is not Double or type(tail) is not int):
        return None
    joined = np.empty(len(data) + 1, data.dtype)
    joined[:-1], joined[-1] = data, tail
    return cls(joined)


def _names(items: Sequence[Value], tags: Any, recursive: bool, count: int) -> Character:
    """Long names are seldom read, so they are made only then."""
    if count <= _MANY:
        return strings(_joined_names(items, tags, recursive))
    return deferred(Character, count, lambda: string_array(_joined_names(items, tags, recursive)))


def combine(
    items: Sequence[Any], tags: Any = None, recursive: bool = False, use_names: bool = True
) -> Any:
    """`c(...)` of values, without dispatch. `tags` are the arguments' or a list's names."""
    if tags is None and len(items) == 2:
        head, tail = items
        if type(head) is float and (type(tail) is float or type(tail) is int):
            return Double(np.array(items, np.float64))
        if (grown := _appended(head, tail)) is not None:
            return grown
    leaves, kinds = items, frozenset(map(type, items))
    are_scalars = _SCALARS.issuperset(kinds)
    if kinds == _LISTS and tags is None and not recursive and not any(map(_ATTRS, items)):
        return RList([element for item in items for element in item.data])
    if recursive and not are_scalars and any(issubclass(kind, RList) for kind in kinds):
        leaves = _leaves(items, [])
        kinds = frozenset(map(type, leaves))
    if len(leaves) > _MANY and type(None) in kinds:
        leaves, kinds = [leaf for leaf in leaves if leaf is not None], kinds - {type(None)}
    if not kinds <= _FLAT and (texts := chained_texts(leaves)) is not None:
        result: Any = texts.vector()
    elif (result := _joined_plainly(leaves, kinds)) is None:
        is_flat = len(leaves) > _MANY and kinds <= _FLAT
        result = _joined_by_type(leaves, kinds) if is_flat else _joined_data(leaves)
    if result is None or not use_names or not len(result):
        return simplest(result)
    if are_scalars and tags is not None:
        result.attrs = name_attrs(argument_labels(tags) if type(tags) is tuple else tags)
    elif not are_scalars and (tags is not None or _any_has_names(items, recursive)):
        result.attrs = name_attrs(_names(items, tags, recursive, len(result)))
    return simplest(result) if len(result) == 1 else result
