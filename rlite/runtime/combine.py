"""Joining values into one vector: `c` and `unlist`."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from rlite.runtime.build import boxed, name_attrs, simplest
from rlite.runtime.coerce import data_as
from rlite.runtime.values import (
    Character,
    Double,
    Integer,
    Logical,
    Pairlist,
    RList,
    Value,
    Vector,
    length,
)

SCALAR_CLASSES: dict[type, Any] = {float: Double, int: Integer, bool: Logical, str: Character}


def _leaves(items: Sequence[Value], found: list[Value]) -> list[Value]:
    for item in items:
        if isinstance(item, RList):
            _leaves(item.data, found)
        else:
            found.append(item)
    return found


def _width(item: Value) -> int:
    return length(item) if item is None or isinstance(item, Vector) else 1


def _has_names(item: Value, recursive: bool) -> bool:
    if not isinstance(item, Vector):
        return False
    if item.attrs and item.names is not None:
        return True
    return recursive and isinstance(item, RList) and any(_has_names(v, True) for v in item.data)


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


def _joined_names(items: Sequence[Value], tags: Any, recursive: bool) -> list[str | None]:
    """`tag.inner` where both exist; else the tag, numbered if it covers several elements."""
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


def _joined_data(items: Sequence[Any]) -> Vector | None:
    kinds = set(map(type, items))
    if len(kinds) == 1 and (cls := SCALAR_CLASSES.get(next(iter(kinds)))):
        return cls(np.array(items, dtype=cls.dtype))
    if kinds == {float, int}:
        return Double(np.array(items, dtype=np.float64))
    if kinds and kinds <= {float, Double}:
        return Double(np.concatenate([(v,) if type(v) is float else v.data for v in items]))
    parts = [boxed(item) for item in items if item is not None]
    if not parts:
        return None
    parts = [part if isinstance(part, Vector) else RList([part]) for part in parts]
    cls = max({part.plain for part in parts}, key=lambda cls: cls.rank)
    if issubclass(cls, RList):
        joined = [item for part in parts for item in part.elements()]
        return RList(joined) if cls is Pairlist else cls(joined)
    return cls(np.concatenate([data_as(part, cls) for part in parts]))


def _appended(head: Any, tail: Any) -> Vector | None:
    """`c(head, tail)` for a plain vector and more of its own type, as loops grow one; else None."""
    cls = type(head)
    if cls not in SCALAR_CLASSES.values() or head.attrs or len(data := head.data) < 2:
        return None
    if type(tail) is cls and not tail.attrs:
        return cls(np.concatenate((data, tail.data)))
    if SCALAR_CLASSES.get(type(tail)) is not cls:
        return None
    joined = np.empty(len(data) + 1, data.dtype)
    joined[:-1], joined[-1] = data, tail
    return cls(joined)


def combine(
    items: Sequence[Value], tags: Any = None, recursive: bool = False, use_names: bool = True
) -> Any:
    """`c(...)` of values, without dispatch. `tags` are the arguments' or a list's names."""
    if len(items) == 2 and tags is None and (grown := _appended(*items)) is not None:
        return grown
    result = _joined_data(_leaves(items, []) if recursive else items)
    if result is None:
        return None
    is_named: Any = tags is not None
    for item in items:
        if type(item) not in SCALAR_CLASSES and not is_named:
            is_named = (recursive or getattr(item, "attrs", None)) and _has_names(item, recursive)
    if use_names and is_named and len(result):
        if SCALAR_CLASSES.keys() >= set(map(type, items)):
            result.attrs = name_attrs([tag or "" for tag in tags] if type(tags) is tuple else tags)
        else:
            result.attrs = name_attrs(_joined_names(items, tags, recursive))
    return simplest(result)
