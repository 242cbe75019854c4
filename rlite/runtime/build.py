"""R values from Python and numpy ones."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from rlite.runtime.code import Call, Symbol
from rlite.runtime.errors import check_length
from rlite.runtime.values import (
    MAX_INTEGER,
    NA_INTEGER,
    NA_LOGICAL,
    Array,
    Atomic,
    Attrs,
    Character,
    Complex,
    Double,
    Integer,
    Logical,
    Raw,
    RList,
    RObject,
    Value,
    Vector,
)

SCALAR_CLASSES: dict[type, Any] = {float: Double, int: Integer, bool: Logical, str: Character}
_STORED: dict[Any, Any] = {
    np.dtype(cls.dtype): cls for cls in (Raw, Logical, Integer, Double, Complex, Character)
}
_FEW = 100  # names that are worth remembering
Labels = Iterable[str | None] | Character | None


def string_array(items: Iterable[str | None]) -> Array:
    """An object array of strings, with None for NA."""
    if isinstance(items, np.ndarray):
        return items if items.dtype == object else items.astype(object)
    return np.array(items if isinstance(items, (list, tuple)) else list(items), dtype=object)


def labels(items: Labels) -> Character | None:
    """A value for a `names` or `levels` attribute, or for one of the dimnames."""
    if items is None or isinstance(items, Character):
        return items
    return Character(string_array([items] if isinstance(items, str) else items))


def numbered(count: int, prefix: str = "") -> list[str]:
    """Labels for things that have none: "1", "2" and so on, each after the prefix."""
    return [f"{prefix}{number}" for number in range(1, count + 1)]


def name_attrs(names: Labels) -> Attrs | None:
    return None if names is None else {"names": labels(names)}


@lru_cache(maxsize=1024)
def argument_labels(names: tuple[str | None, ...]) -> Character:
    """A value for `names` or `class` that a loop may make again and again; None is no name."""
    return Character(string_array([name or "" for name in names]))


def strings(items: Iterable[str | None], names: Labels = None) -> Character:
    return Character(string_array(items), name_attrs(names))


def doubles(items: Any, names: Labels = None) -> Double:
    return Double(np.asarray(items, dtype=np.float64).ravel(order="F"), name_attrs(names))


def integers(items: Any, names: Labels = None) -> Integer:
    return Integer(np.asarray(items, dtype=np.int32).ravel(order="F"), name_attrs(names))


def logicals(items: Any, names: Labels = None, na: Array | None = None) -> Logical:
    """A logical vector, which is NA where `na` is true."""
    data = np.asarray(items).astype(np.int8).ravel(order="F")
    if na is not None:
        data[na] = NA_LOGICAL
    return Logical(data, name_attrs(names))


def filled(cls: Any, count: float, item: Any) -> Any:
    """A vector of one item repeated; `filled(cls, n, cls.na)` is all NA."""
    size = check_length(count)
    if issubclass(cls, RList):
        return cls([item] * size)
    if type(item) is int and item == 0:
        return cls(np.zeros(size, cls.dtype))  # memory comes zeroed, at no cost until it is used
    data = np.empty(size, cls.dtype)
    data.fill(item)
    return cls(data)


def from_array(array: Array, attrs: Attrs | None = None) -> Atomic:
    """The elements of an array, column by column, as the vector that suits its dtype."""
    data = array if array.ndim == 1 else array.ravel(order="F")
    if (cls := _STORED.get(data.dtype)) is not None:
        return cls(data, attrs)
    code = data.dtype.kind
    if code == "f":
        return Double(data.astype(np.float64, copy=False), attrs)
    if code == "b":
        return Logical(data.view(np.int8), attrs)
    if code in "iu":
        if len(data) and (
            data.item(data.argmax()) > MAX_INTEGER or data.item(data.argmin()) < NA_INTEGER
        ):
            return Double(data.astype(np.float64), attrs)
        return Integer(data.astype(np.int32, copy=False), attrs)
    if code == "c":
        return Complex(data.astype(np.complex128, copy=False), attrs)
    return Character(string_array(data), attrs)


def dimnames_list(dimnames: Sequence[Labels], titles: Labels = None) -> RList | None:
    """A value for the `dimnames` attribute; NULL if it would say nothing."""
    items = [item if item is not None and len(item) else None for item in map(labels, dimnames)]
    if titles is None and items.count(None) == len(items):
        return None
    return RList(items, name_attrs(titles))


@lru_cache(maxsize=256)
def _dim_vector(shape: tuple[int, ...]) -> Integer:
    return Integer(np.array(shape, dtype=np.int32))


def shape_attrs(
    shape: Sequence[int], dimnames: Sequence[Labels] = (), titles: Labels = None
) -> Attrs:
    """The `dim` and `dimnames` attributes; `titles` names the dimensions."""
    attrs: Attrs = {"dim": _dim_vector(tuple(shape))}
    if (len(dimnames) or titles is not None) and (
        names := dimnames_list(dimnames, titles)
    ) is not None:
        attrs["dimnames"] = names
    return attrs


def matrix(array: Array, rows: Labels = None, columns: Labels = None) -> Atomic:
    """An R matrix from a two-dimensional array."""
    return from_array(array, shape_attrs(array.shape, (rows, columns)))


def class_attr(classes: str | Sequence[str]) -> Character:
    return argument_labels((classes,) if isinstance(classes, str) else tuple(classes))


def without_nulls(parts: Mapping[str, Any]) -> dict[str, Any]:
    return {name: part for name, part in parts.items() if part is not None}


def named_list(items: Mapping[str, Any], classes: str | Sequence[str] = ()) -> RList:
    """A list from a mapping, whose values go through `to_value`."""
    keys = tuple(items)
    attrs: Attrs = {"names": argument_labels(keys) if len(keys) < _FEW else strings(keys)}
    if classes:
        attrs["class"] = class_attr(classes)
    return RList(list(map(to_value, items.values())), attrs)


def make_call(function: str | Value, /, *args: Value, **named: Value) -> Call:
    """An unevaluated call; a string names the function."""
    head = Symbol(function) if isinstance(function, str) else function
    names = (*[None] * len(args), *map(r_name, named))
    return Call(head, (*args, *named.values()), names)


def r_name(keyword: str) -> str:
    """The R spelling of a Python keyword: `na_rm` is `na.rm`, `lambda_` is `lambda`."""
    return keyword.removesuffix("_").replace("_", ".")


def to_value(item: Any) -> Value:
    """The R value for a Python one.

    An array of two or more dimensions gets `dim`, and a dict is a named list. A Python list or
    tuple must hold only numbers or only strings (None is NA): build an `RList` for anything else.
    """
    kind = type(item)
    if item is None or kind is float or kind is str or kind is bool or isinstance(item, RObject):
        return item
    if kind is int:
        return item if abs(item) <= MAX_INTEGER else float(item)
    if isinstance(item, np.ndarray):
        if item.ndim == 0:
            return to_value(item.item())
        return from_array(item, shape_attrs(item.shape) if item.ndim > 1 else None)
    if isinstance(item, np.generic):
        return to_value(float(item) if isinstance(item, np.floating) else item.item())
    if kind is complex:
        return Complex(np.array([item]))
    if isinstance(item, Mapping):
        return named_list(item)
    if isinstance(item, (list, tuple, range)):
        if all(element is None or isinstance(element, str) for element in item):
            return strings(list(item))  # type: ignore[arg-type]
        array = np.array(item)
        if array.dtype.kind in "biufc":
            return to_value(array)
    raise TypeError(f"a {kind.__name__} is not an R value")


def simplest(x: Value) -> Value:
    """A Python scalar in place of a plain vector of length one, which is faster to work with."""
    if isinstance(x, Atomic) and not x.attrs and len(x) == 1:
        return x.element(0)
    return x


def boxed(x: Value) -> Any:
    """A vector in place of a Python scalar; anything else as it is."""
    cls = SCALAR_CLASSES.get(type(x))
    if cls is None:
        return x
    data = np.empty(1, cls.dtype)
    data[0] = x
    return cls(data)


def shape_of(x: Vector) -> Attrs | None:
    """Just the names, dim and dimnames among a vector's attributes."""
    if not x.attrs:
        return None
    return {k: v for k, v in x.attrs.items() if k in ("names", "dim", "dimnames")} or None
