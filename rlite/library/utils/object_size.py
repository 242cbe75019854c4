"""`object.size`: the memory that a value would take in GNU R."""

from __future__ import annotations

import math
from collections.abc import Iterable
from typing import Any

import numpy as np

from rlite.library.api import Dots, Evaluator, RError, Value, builtin, method
from rlite.runtime.build import class_attr, doubles, strings
from rlite.runtime.code import Call, Closure, Symbol
from rlite.runtime.coerce import as_doubles
from rlite.runtime.deferred import RowNumbers
from rlite.runtime.letters import encoded
from rlite.runtime.number_text import number_text
from rlite.runtime.repeats import LONG
from rlite.runtime.texts import texts_of
from rlite.runtime.values import Atomic, Attrs, Character, Integer, Pairlist, RList

_NODE, _VECTOR_HEADER, _POINTER = 56, 48, 8  # bytes in a 64-bit GNU R
_ELEMENT_BYTES = {"raw": 1, "logical": 4, "integer": 4, "double": 8, "complex": 16}
_POOLS = (0, 8, 16, 32, 48, 64, 128)  # the sizes that small vectors are rounded up to
_POOLED = [min(pool for pool in _POOLS if pool >= size) for size in range(_POOLS[-1] + 1)]
_UNITS = {
    "legacy": (1024, ("b", "Kb", "Mb", "Gb", "Tb", "Pb")),
    "IEC": (1024, ("B", "KiB", "MiB", "GiB", "TiB", "PiB")),
    "SI": (1000, ("B", "kB", "MB", "GB", "TB", "PB")),
}


def _vector_bytes(size: int) -> int:
    return _VECTOR_HEADER + (_POOLED[size] if size < len(_POOLED) else -(-size // 8) * 8)


def _text_bytes(x: Character) -> int:
    """Each distinct string counts once."""
    if len(x) < LONG:
        return sum([_vector_bytes(len(encoded(text)) + 1) for text in {*x.data.tolist()} - {None}])
    if (repeats := (texts := texts_of(x)).repeats) is not None:
        return _text_bytes(repeats.entries.vector())
    sizes = np.empty(len(x), np.intp)
    for part, text in texts.blocks():
        if text is not None and text.codes.itemsize == 1:
            sizes[part] = text.sizes
        else:
            sizes[part] = [len(encoded(each)) for each in texts.present(part)]
    sizes[texts.missing] = -1
    tally = zip(*np.unique(sizes.take(texts.firsts()), return_counts=True), strict=True)
    return sum(int(count) * _vector_bytes(int(size) + 1) for size, count in tally if size >= 0)


def _linked_bytes(pairs: Iterable[tuple[str | None, Value]]) -> int:
    return sum(_NODE * (1 + bool(name)) + _size(item) for name, item in pairs)


def _counts_up(numbers: Integer) -> bool:
    return np.array_equal(numbers.data, np.arange(1, len(numbers) + 1))


def _attribute_bytes(attrs: Attrs) -> int:
    rows = attrs.get("row.names")
    if isinstance(rows, Integer) and not isinstance(rows, RowNumbers) and _counts_up(rows):
        attrs = {**attrs, "row.names": RowNumbers(len(rows))}
    return _linked_bytes(attrs.items())


def _size(value: Value) -> int:
    if type(value) in (float, int, bool):
        return _VECTOR_HEADER + 8
    if type(value) is str:
        return _VECTOR_HEADER + _POINTER + _vector_bytes(len(encoded(value)) + 1)
    x: Any = value
    if x is None:
        return 0
    if isinstance(x, RowNumbers):
        return _vector_bytes(8 * bool(len(x)))
    if isinstance(x, Pairlist):
        return _linked_bytes(x.items())
    size = 0 if isinstance(x, Symbol) or not x.attrs else _attribute_bytes(x.attrs)
    if isinstance(x, RList):
        return size + _vector_bytes(_POINTER * len(x)) + sum(map(_size, x.data))
    if isinstance(x, Character):
        return size + _vector_bytes(_POINTER * len(x)) + _text_bytes(x)
    if isinstance(x, Atomic):
        return size + _vector_bytes(len(x) * _ELEMENT_BYTES[x.kind])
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
