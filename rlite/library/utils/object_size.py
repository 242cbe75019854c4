"""`object.size`: the memory that a value would take in GNU R."""

from __future__ import annotations

import math
from collections.abc import Iterable

import numpy as np

from rlite.library.api import Dots, Evaluator, RError, Value, builtin, method
from rlite.runtime.build import boxed, class_attr, doubles, strings
from rlite.runtime.coerce import as_doubles
from rlite.runtime.number_text import number_text
from rlite.runtime.values import (
    Call,
    Character,
    Closure,
    Integer,
    Logical,
    Pairlist,
    RList,
    RowNumbers,
    Symbol,
    Vector,
)

_NODE, _VECTOR_HEADER, _POINTER = 56, 48, 8  # bytes in a 64-bit GNU R
_UNITS = {
    "legacy": (1024, ("b", "Kb", "Mb", "Gb", "Tb", "Pb")),
    "IEC": (1024, ("B", "KiB", "MiB", "GiB", "TiB", "PiB")),
    "SI": (1000, ("B", "kB", "MB", "GB", "TB", "PB")),
}


def _vector_bytes(size: int) -> int:
    pools = (0, 8, 16, 32, 48, 64, 128)
    return _VECTOR_HEADER + next((pool for pool in pools if size <= pool), -(-size // 8) * 8)


def _linked_bytes(pairs: Iterable[tuple[str | None, Value]]) -> int:
    return sum(_NODE * (1 + bool(name)) + _size(item) for name, item in pairs)


def _counts_up(numbers: Integer) -> bool:
    return np.array_equal(numbers.data, np.arange(1, len(numbers) + 1))


def _size(value: Value) -> int:
    x = boxed(value)
    if x is None:
        return 0
    if isinstance(x, RowNumbers):
        return _vector_bytes(8 * bool(len(x)))
    if isinstance(x, Pairlist):
        return _linked_bytes(x.items())
    attrs = {} if isinstance(x, Symbol) else dict(x.attrs or {})
    if isinstance(rows := attrs.get("row.names"), Integer) and _counts_up(rows):
        attrs["row.names"] = RowNumbers(len(rows))
    size = _linked_bytes(attrs.items())
    if isinstance(x, RList):
        return size + _vector_bytes(_POINTER * len(x)) + sum(map(_size, x.data))
    if isinstance(x, Character):
        texts = (text.encode(errors="surrogateescape") for text in set(x.data.tolist()) - {None})
        return (
            size + _vector_bytes(_POINTER * len(x)) + sum(_vector_bytes(len(t) + 1) for t in texts)
        )
    if isinstance(x, Vector):
        return size + _vector_bytes(len(x) * (4 if isinstance(x, Logical) else x.data.itemsize))
    if isinstance(x, Call):
        return size + _linked_bytes([(None, x.function), *x.items()])
    if isinstance(x, Closure):
        size += _linked_bytes(x.formals.items()) + _size(x.definition.body)
    return size + _NODE


@builtin("object.size(x)")
def object_size(x: Value) -> Value:
    """The bytes that GNU R would use to store an object."""
    return doubles([_size(x)]).with_attrs({"class": class_attr("object_size")})


@method('format.object_size(x, units = "b", standard = "auto", digits = 1L, ...)')
def format_object_size(
    x: Value, units: str, standard: str, digits: int | None, dots: Dots
) -> Character:
    """A size as text, in bytes or in a larger unit; "auto" picks one."""
    if standard == "auto":
        standard = "IEC" if units.endswith("iB") else "SI" if units == "kB" else "legacy"
    if standard not in _UNITS:
        raise RError("invalid 'standard' argument")
    base, names = _UNITS[standard]
    known = [name.upper() for name in names]
    if units != "auto" and units.upper() not in known:
        raise RError(f"Unit “{units}” is not part of standard “{standard}”")

    def text(size: float) -> str:
        fitting = min(int(math.log(max(size, 1), base)), len(names) - 1)
        power = fitting if units == "auto" else known.index(units.upper())
        unit = "bytes" if names[power] == "b" else names[power]
        return f"{number_text(round(size / base**power, digits))} {unit}"

    return strings([text(size) for size in as_doubles(x).tolist()])


@method(
    'print.object_size(x, quote = FALSE, units = "b", standard = "auto", digits = 1L, ...)',
    visible=False,
)
def print_object_size(
    r: Evaluator, x: Value, quote: bool, units: str, standard: str, digits: int, dots: Dots
) -> Value:
    """Print a size with its unit."""
    texts = format_object_size(x, units, standard, digits, dots)
    r.out.show(texts) if quote else r.out.lines(texts.data)
    return x
