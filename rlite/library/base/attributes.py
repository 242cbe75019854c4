"""Reading and setting attributes."""

from __future__ import annotations

import contextlib
from typing import Any

from rlite.library.api import (
    Dots,
    RError,
    Value,
    builtin,
)
from rlite.runtime import attributes
from rlite.runtime.attributes import attr, set_attr
from rlite.runtime.build import named_list
from rlite.runtime.coerce import as_strings, coerce
from rlite.runtime.deferred import RowNumbers
from rlite.runtime.values import VECTOR_TYPES, Character, RList, RObject, length, type_of

_OLD_SPELLINGS = {
    ".Names": "names",
    ".Dim": "dim",
    ".Dimnames": "dimnames",
    ".Tsp": "tsp",
    ".Label": "levels",
}


def _shown(value: Value) -> Value:
    return value.replace_attrs(None) if isinstance(value, RowNumbers) else value


@builtin("attr(x, which, exact = FALSE)")
def get_attribute(x: Value, which: str, exact: bool) -> Value:
    """One attribute of a value, or NULL. The start of its name is enough."""
    if which == "names" and (names := attributes.names_of(x)) is not None:
        return Character(names)
    attrs = (x.attrs if isinstance(x, RObject) else None) or {}
    if which not in attrs and not exact:
        starts = [name for name in attrs if name.startswith(which)]
        which = starts[0] if len(starts) == 1 else which
    return _shown(attrs.get(which))


@builtin("`attr<-`(x, which, value)")
def set_attribute(x: Value, which: str, value: Value) -> Value:
    """Set one attribute; NULL removes it."""
    return set_attr(x, which, value)


@builtin("attributes(x)")
def get_attributes(x: Value) -> Value:
    """All of a value's attributes, as a list."""
    if not isinstance(x, RObject) or not x.attrs:
        return None
    return named_list({name: _shown(value) for name, value in x.attrs.items()})


def _with_attributes(x: Value, items: list[tuple[Any, Value]]) -> Value:
    for name, value in (
        items if len(items) < 2 else sorted(items, key=lambda item: item[0] != "dim")
    ):
        if not name:
            raise RError("attributes must be named")
        x = set_attr(RList([]) if x is None else x, name, value)
    return x


@builtin("`attributes<-`(x, value)")
def set_attributes(x: Value, value: RList) -> Value:
    """Replace all of a value's attributes."""
    if isinstance(x, RObject) and x.attrs:
        x = x.replace_attrs(None)
    return _with_attributes(x, value.items())


@builtin("`mostattributes<-`(obj, value)")
def set_most_attributes(obj: Value, value: RList) -> Value:
    """Replace a value's attributes, leaving out names and dimensions that do not fit it."""
    if not len(value):
        return obj
    shape = ("dim", "dimnames", "names")
    result = set_attributes(obj, named_list({k: v for k, v in value.items() if k not in shape}))
    for name in shape:
        if name == "names" and (length(value[name]) != length(obj) or attr(result, "dim")):
            continue
        with contextlib.suppress(RError):
            result = set_attr(result, name, value[name]) if name in value else result
    return result


@builtin("structure(.Data, ...)")
def structure(data: Value, dots: Dots) -> Value:
    """A value with the given attributes added."""
    items = [(_OLD_SPELLINGS.get(name or "", name), value) for name, value in dots.items()]
    if type_of(data) == "double" and "factor" in as_strings(dots.get("class")).tolist():
        data = coerce(data, VECTOR_TYPES["integer"])
    return _with_attributes(data, items)


@builtin("comment(x)")
def comment(x: Value) -> Value:
    """The note attached to a value, which is never printed with it."""
    return attr(x, "comment")


@builtin("`comment<-`(x, value)")
def set_comment(x: Value, value: Value) -> Value:
    """Attach a note to a value."""
    return set_attr(x, "comment", value)
