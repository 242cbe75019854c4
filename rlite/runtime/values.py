"""R's vectors and lists, and what all values share.

NULL is `None`. A length-one vector without attributes may be a Python `bool`, `int`, `float` or
`str`; of these only a float can be NA. Values are shared freely, so code changes only what it has
just made: `with_attrs` and `like` give new values.
"""

from __future__ import annotations

import math
import struct
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, ClassVar, Self, TypeAlias

import numpy as np

if TYPE_CHECKING:
    from numpy.typing import NDArray

    Array: TypeAlias = NDArray[Any]
else:
    Array = np.ndarray

NA_INTEGER = -(2**31)
NA_LOGICAL = -128
NA_REAL_LOW_WORD = 1954
NA_REAL: float = struct.unpack("<d", struct.pack("<II", NA_REAL_LOW_WORD, 0x7FF80000))[0]
MAX_INTEGER = 2**31 - 1
_FEW_NAMES, _FEW_SEARCHES = 64, 8


class RObject:
    """Anything that can carry attributes."""

    __slots__ = ("attrs",)
    kind: ClassVar[str]  # what `typeof` says
    attrs: Attrs | None

    def attr(self, name: str) -> Any:
        return self.attrs.get(name) if self.attrs else None

    @property
    def classes(self) -> tuple[str, ...]:
        """The class attribute; empty if there is none."""
        value: Any = self.attrs.get("class") if self.attrs else None
        if value is None:
            return ()
        return (value,) if type(value) is str else value.memo or value.listed()

    def part_count(self) -> int:
        """What `length` says of something that is no vector."""
        return 1

    def replace_attrs(self, attrs: Attrs | None) -> Self:
        """The same value with exactly these attributes."""
        raise NotImplementedError

    def with_attrs(self, changes: Attrs) -> Self:
        """The same value with these attributes set, unchecked; `None` removes one."""
        merged = self.attrs.copy() if self.attrs else {}
        for name, value in changes.items():
            if value is None:
                merged.pop(name, None)
            else:
                merged[name] = value
        return self.replace_attrs(merged or None)


Value: TypeAlias = RObject | bool | int | float | str | None
Attrs: TypeAlias = dict[str, Value]
ArgNames: TypeAlias = tuple[str | None, ...] | None


def _labels(value: Any) -> Array | None:
    if value is None:
        return None
    return np.array([value], dtype=object) if type(value) is str else value.data


class Vector(RObject):
    """An atomic vector or a list. Matrices are stored flat, column by column."""

    __slots__ = ("data", "memo", "pending", "places")
    rank: ClassVar[int]  # place in the coercion order
    na: ClassVar[Any]
    plain: ClassVar[Any]  # the class of its kind that holds its data outright
    data: Any
    pending: Any
    places: Any  # only of long names: how often they were searched, and later a dict of them

    def __init__(self, data: Any, attrs: Attrs | None = None) -> None:
        self.data = data
        self.attrs = attrs
        self.memo: Any = None

    def listed(self) -> tuple[Any, ...]:
        """The elements, which are remembered: only for an attribute, as that never changes."""
        if self.memo is None:
            self.memo = tuple(self.data.tolist())
        return self.memo

    def __len__(self) -> int:
        return len(self.data)

    def __bool__(self) -> bool:
        return True

    def __repr__(self) -> str:
        return f"{self.plain.__name__}({self.data!r}, {self.attrs!r})"

    def like(self, data: Any, attrs: Attrs | None = None) -> Self:
        """A vector of the same kind."""
        return self.plain(data, attrs)

    def replace_attrs(self, attrs: Attrs | None) -> Self:
        return self.plain(self.data, attrs)

    def element(self, position: int) -> Value:
        """The element at a zero-based position, as an R value without attributes."""
        raise NotImplementedError

    def elements(self) -> list[Value]:
        return [self.element(i) for i in range(len(self))]

    @property
    def dim(self) -> tuple[int, ...] | None:
        value: Any = self.attrs.get("dim") if self.attrs else None
        if value is None:
            return None
        return (value,) if type(value) is int else value.memo or value.listed()

    @property
    def dimnames(self) -> list[Array | None] | None:
        value = self.attr("dimnames")
        return None if value is None else [_labels(labels) for labels in value.data]

    @property
    def names(self) -> Array | None:
        """The names, which a one-dimensional array keeps in its dimnames."""
        attrs = self.attrs
        if not attrs:
            return None
        if "names" in attrs:
            return _labels(attrs["names"])
        dimnames: Any = attrs.get("dimnames")
        return _labels(dimnames.data[0]) if dimnames is not None and len(dimnames) == 1 else None

    def position(self, name: str) -> int:
        """Where the first element of exactly this name is, or -1."""
        attrs = self.attrs
        if not attrs:
            return -1
        names: Any = attrs.get("names")
        if names is None and (dimnames := self.attr("dimnames")) is not None and len(dimnames) == 1:
            names = dimnames.data[0]
        return label_position(names, name)


def label_position(labels: Any, name: str) -> int:
    """Where a name first is in an attribute of names, or -1."""
    if labels is None or type(labels) is str:
        return 0 if labels == name else -1
    known = labels.memo
    if known is None or len(known) > _FEW_NAMES:
        if len(labels) > _FEW_NAMES and (places := _places(labels)) is not None:
            return places.get(name, -1)
        known = labels.listed()
    try:
        return known.index(name)
    except ValueError:
        return -1


def _places(labels: Vector) -> dict[str, int] | None:
    """Where each name first is, once the names have been searched often enough to repay that."""
    places = getattr(labels, "places", 0)
    if type(places) is dict:
        return places
    if places < _FEW_SEARCHES:
        labels.places = places + 1
        return None
    labels.places = dict(zip(labels.data[::-1].tolist(), range(len(labels))[::-1], strict=True))
    return labels.places


def longer_labels(labels: Vector, added: Array) -> Character:
    """Names with more at their end. They take over the dict, so a growing vector makes just one."""
    longer = Character(np.concatenate((labels.data, added)))
    longer.places, labels.places = getattr(labels, "places", 0), 0
    if type(longer.places) is dict:
        for place, name in enumerate(added.tolist(), start=len(labels)):
            longer.places.setdefault(name, place)
    return longer


class Atomic(Vector):
    """A vector whose `data` is a one-dimensional numpy array of type `dtype`."""

    __slots__ = ()
    dtype: ClassVar[Any]
    data: Array

    def element(self, position: int) -> Value:
        item = self.data.item(position)
        return self.like(self.data[position : position + 1].copy()) if item == self.na else item

    def elements(self) -> list[Value]:
        items: list[Value] = self.data.tolist()
        return super().elements() if self.na in items else items

    def na_mask(self) -> Array:
        """True where `is.na` is."""
        return np.equal(self.data, self.na)

    def has_na(self) -> bool:
        return bool(np.count_nonzero(self.na_mask()))

    def shaped(self) -> Array:
        """A view of the data with the shape of `dim`."""
        return self.data.reshape(self.dim or -1, order="F")


class Raw(Atomic):
    __slots__ = ()
    kind, rank, na, dtype = "raw", 0, 0, np.uint8

    def element(self, position: int) -> Value:
        return Raw(self.data[position : position + 1].copy())

    def elements(self) -> list[Value]:
        return Vector.elements(self)

    def na_mask(self) -> Array:
        return np.zeros(len(self.data), dtype=bool)


class Logical(Atomic):
    __slots__ = ()
    kind, rank, na, dtype = "logical", 1, NA_LOGICAL, np.int8

    def element(self, position: int) -> Value:
        item = self.data.item(position)
        return NA if item == NA_LOGICAL else item != 0

    def has_na(self) -> bool:
        return 128 in self.data.tobytes()  # the byte of NA

    def elements(self) -> list[Value]:
        return [NA if item == NA_LOGICAL else item != 0 for item in self.data.tolist()]


class Integer(Atomic):
    __slots__ = ()
    kind, rank, na, dtype = "integer", 2, NA_INTEGER, np.int32

    def has_na(self) -> bool:
        data = self.data
        return len(data) > 0 and data.item(data.argmin()) == NA_INTEGER


class Double(Atomic):
    __slots__ = ()
    kind, rank, na, dtype = "double", 3, NA_REAL, np.float64

    def element(self, position: int) -> Value:
        return self.data.item(position)

    def elements(self) -> list[Value]:
        return self.data.tolist()

    def has_na(self) -> bool:
        data = self.data
        return len(data) > 0 and math.isnan(data.item(data.argmin()))  # it stops at a NaN

    def na_mask(self) -> Array:
        return np.isnan(self.data)


class Complex(Atomic):
    __slots__ = ()
    kind, rank, na, dtype = "complex", 4, complex(NA_REAL, NA_REAL), np.complex128

    def element(self, position: int) -> Value:
        return Complex(self.data[position : position + 1].copy())

    def elements(self) -> list[Value]:
        return Vector.elements(self)

    def na_mask(self) -> Array:
        return np.isnan(self.data)


class Character(Atomic):
    __slots__ = ("forms",)
    kind, rank, na, dtype = "character", 5, None, object
    forms: Any  # unset, or the `Texts` of a long one; None if it may change in place

    def na_mask(self) -> Array:
        if type(self) is not Character and (forms := getattr(self, "forms", None)):
            return forms.na_mask()  # without making the strings
        # Comparing the addresses that the array holds is far faster than asking each object.
        return np.frombuffer(np.ascontiguousarray(self.data), np.intp) == id(None)

    def has_na(self) -> bool:
        return None in self.data.tolist() if len(self) < 32 else super().has_na()


class RList(Vector):
    """A list; `data` is a Python list of values."""

    __slots__ = ()
    kind, rank, na = "list", 6, None
    data: list[Any]

    def element(self, position: int) -> Value:
        return self.data[position]

    def elements(self) -> list[Value]:
        return self.data

    def __getitem__(self, name: str) -> Any:
        """The element of exactly this name, or NULL."""
        position = self.position(name)
        return self.data[position] if position >= 0 else None

    def __contains__(self, name: str) -> bool:
        return self.position(name) >= 0

    def __iter__(self) -> Iterator[Any]:
        return iter(self.data)

    def items(self) -> list[tuple[str, Any]]:
        """Pairs of name and element; a name that is absent is empty."""
        names = self.names
        labels = [""] * len(self.data) if names is None else names.tolist()
        return list(zip(labels, self.data, strict=True))


class Pairlist(RList):
    __slots__ = ()
    kind = "pairlist"


class Expression(RList):
    __slots__ = ()
    kind, rank = "expression", 7


VECTOR_TYPES: dict[str, Any] = {
    cls.kind: cls
    for cls in (Raw, Logical, Integer, Double, Complex, Character, RList, Pairlist, Expression)
}
for _cls in VECTOR_TYPES.values():
    _cls.plain = _cls

NA = Logical(np.array([NA_LOGICAL], dtype=np.int8))
NA_INT = Integer(np.array([NA_INTEGER], dtype=np.int32))
NA_STRING = Character(np.array([None], dtype=object))


class S4Object(RObject):
    """An instance of a formal class; its slots are its attributes."""

    __slots__ = ()
    kind = "S4"

    def __init__(self, attrs: Attrs | None) -> None:
        self.attrs = attrs

    def replace_attrs(self, attrs: Attrs | None) -> Self:
        return type(self)(attrs)


SCALAR_KINDS: dict[type, str] = {
    bool: "logical",
    int: "integer",
    float: "double",
    str: "character",
    type(None): "NULL",
}


def type_of(x: Value) -> str:
    """What `typeof` says."""
    return x.kind if isinstance(x, RObject) else SCALAR_KINDS[type(x)]


def length(x: Value) -> int:
    """The length, without dispatch."""
    if isinstance(x, Vector):
        return len(x)
    if x is None:
        return 0
    return x.part_count() if isinstance(x, RObject) else 1


def is_real_na(data: Array) -> Array:
    """True where a double is NA, and not another NaN."""
    low_words = np.ascontiguousarray(data).view(np.uint64) & np.uint64(0xFFFFFFFF)
    return np.isnan(data) & (low_words == NA_REAL_LOW_WORD)


def is_scalar_na(number: float) -> bool:
    """Whether a float is NA, and not another NaN."""
    return number != number and struct.unpack("<II", struct.pack("<d", number))[0] == (
        NA_REAL_LOW_WORD
    )
