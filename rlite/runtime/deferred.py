"""Vectors whose elements are made only when something reads them."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np

from rlite.runtime.values import Array, Attrs, Character, Double, Integer, Logical, RList, Vector


def _deferred_class(plain: Any) -> Any:
    """A subclass whose instances make their data on first use, and then become `plain`."""

    def get_data(self: Any) -> Any:
        source = self.pending
        if type(source) is range:
            self.data = np.arange(source.start, source.stop, source.step, dtype=np.int32)
        else:
            self.data = source[1]()
        return self.data

    def set_data(self: Any, data: Any) -> None:
        self.__class__ = plain
        self.data = data
        self.pending = None

    def length(self: Any) -> int:
        return len(self.pending) if type(self.pending) is range else int(self.pending[0])

    def replace_attrs(self: Any, attrs: Attrs | None) -> Any:
        return deferred(plain, len(self), lambda: self.data, attrs)

    members = {"data": property(get_data, set_data), "__len__": length, "__slots__": ()}
    return type(plain.__name__, (plain,), {**members, "replace_attrs": replace_attrs})


_DEFERRED: dict[type, Any] = {
    cls: _deferred_class(cls) for cls in (Logical, Integer, Double, Character, RList)
}
_DEFERRED_CLASSES = frozenset(_DEFERRED.values())
IntegerRange = _DEFERRED[Integer]
V = TypeVar("V", bound=Vector)


def deferred(
    cls: type[V],
    length: int,
    make: Callable[[], Any],
    attrs: Attrs | None = None,
    pick: Callable[[Array], Any] | None = None,
) -> V:
    """A vector whose data `make` computes when something first reads it.

    `pick` computes just the elements at some zero-based positions, or gives None to have all made.
    """
    vector: V = object.__new__(_DEFERRED[cls])
    vector.pending = (length, make, pick)
    vector.attrs, vector.memo = attrs, None
    return vector


def picker(x: Vector) -> Callable[[Array], Any] | None:
    """The `pick` of a vector that is still deferred."""
    return x.pending[2] if type(x) in _DEFERRED_CLASSES and type(x.pending) is tuple else None


def integer_range(numbers: range) -> Integer:
    """The integers of a Python range, stored only once something reads them."""
    vector: Integer = object.__new__(IntegerRange)
    vector.pending = numbers
    vector.attrs = vector.memo = None
    return vector


class RowNumbers(Integer):
    """The automatic row names of a data frame, which R tells from the same numbers set by hand."""

    __slots__ = ()

    def __init__(self, count: int) -> None:
        self.pending = count
        self.attrs = self.memo = None

    def __len__(self) -> int:
        return self.pending

    @property
    def data(self) -> Array:  # type: ignore[override]
        return np.arange(1, self.pending + 1, dtype=np.int32)
