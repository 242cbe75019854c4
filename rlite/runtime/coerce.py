"""Changing a value's type. Nothing here dispatches: a factor gives its codes."""

from __future__ import annotations

from collections import defaultdict
from typing import Any

import numpy as np

from rlite.runtime.build import SCALAR_CLASSES, boxed, name_attrs, string_array
from rlite.runtime.code import Call, Symbol
from rlite.runtime.errors import RError
from rlite.runtime.evaluator import current, warn
from rlite.runtime.number_reading import parse_numbers
from rlite.runtime.number_text import (
    NA_BY_COERCION,
    complex_text,
    converted_text,
    number_text,
    number_texts,
    parse_number,
)
from rlite.runtime.texts import texts_of
from rlite.runtime.values import (
    MAX_INTEGER,
    NA_INTEGER,
    NA_LOGICAL,
    NA_REAL,
    Array,
    Atomic,
    Character,
    Complex,
    Double,
    Integer,
    Logical,
    Raw,
    RList,
    Value,
    Vector,
    is_scalar_na,
    type_of,
)

TRUTH = dict.fromkeys(("TRUE", "true", "T", "True"), 1) | dict.fromkeys(
    ("FALSE", "false", "F", "False"), 0
)


def as_vector(x: Value) -> Vector:
    """Any vector, list or call as a `Vector`, with its attributes; NULL is `logical(0)`."""
    if isinstance(x, Vector):
        return x
    if x is None:
        return Logical(np.empty(0, dtype=np.int8))
    if isinstance(x, Call):
        return call_to_list(x)
    vector = boxed(x)
    if not isinstance(vector, Vector):
        raise RError(f"cannot coerce type '{type_of(x)}' to vector of type 'any'")
    return vector


def call_to_list(call: Call) -> RList:
    names = None if call.names is None else ["", *(name or "" for name in call.names)]
    return RList([call.function, *call.args], name_attrs(names))


def list_to_call(items: Vector) -> Call:
    if not len(items):
        raise RError("invalid argument list")
    function, *args = items.elements()
    names = items.names
    return Call(function, args, None if names is None else tuple(n or None for n in names[1:]))


def _list_elements(items: list[Any], target: Any, kind: str) -> Atomic:
    """Single values, each converted to `target` straight from its own type."""
    data = np.empty(len(items), target.dtype)
    places: dict[type, list[int]] = defaultdict(list)
    for place, item in enumerate(items):
        if type(item) in SCALAR_CLASSES:
            places[type(item)].append(place)
        elif isinstance(item, Atomic) and len(item) == 1:
            data[place] = _CONVERTERS[target](item)[0]
        else:
            kind = "language" if kind == "language" else "list"
            raise RError(f"'{kind}' object cannot be coerced to type '{target.kind}'")
    for scalar, at in places.items():
        cls = SCALAR_CLASSES[scalar]
        data[at] = _CONVERTERS[target](cls(np.array(list(map(items.__getitem__, at)), cls.dtype)))
    return target(data)


def _atomic(x: Value, target: Any) -> Atomic:
    """`x` as an atomic vector of any kind; a list is converted to `target` element by element."""
    if isinstance(x, Atomic):
        return x
    if isinstance(x, (RList, Call)):
        return _list_elements(as_vector(x).data, target, type_of(x))
    vector = boxed(x) if x is not None else as_vector(x)
    if not isinstance(vector, Atomic):
        raise RError(f"cannot coerce type '{type_of(x)}' to vector of type '{target.kind}'")
    return vector


def _recast(x: Atomic, dtype: Any, na: Any) -> Array:
    result = x.data.astype(dtype)
    if not isinstance(x, Raw) and x.has_na():
        result[(x.data == x.na).nonzero()[0]] = na  # a mask itself is slower
    return result


def as_doubles(x: Value) -> Array:
    """The elements as a flat float64 array, which may be `x`'s own: do not change it."""
    if type(x) is Double:
        return x.data
    if type(x) is float or type(x) is int:
        return np.array([x], dtype=np.float64)
    if isinstance(x, (Integer, Logical)):
        return _recast(x, np.float64, NA_REAL)
    x = x if type(x) is Character else _atomic(x, Double)
    if isinstance(x, Double):
        return x.data
    if isinstance(x, Character):
        return parse_numbers(x)
    if isinstance(x, Complex):
        if np.any(x.data.imag[~x.na_mask()] != 0):
            warn("imaginary parts discarded in coercion")
        return x.data.real.copy()
    return _recast(x, np.float64, NA_REAL)


def as_integers(x: Value) -> Array:
    """The elements as a flat int32 array, with `NA_INTEGER` for NA."""
    x = x if isinstance(x, Atomic) else _atomic(x, Integer)
    if isinstance(x, Integer):
        return x.data
    if isinstance(x, (Logical, Raw)):
        return _recast(x, np.int32, NA_INTEGER)
    numbers = as_doubles(x)
    if len(numbers) < 30 and sum(map(abs, numbers.tolist())) < MAX_INTEGER:
        return numbers.astype(np.int32)
    fits = np.abs(numbers) < MAX_INTEGER + 1
    if np.count_nonzero(fits) == len(fits):
        return numbers.astype(np.int32)
    if not np.all(fits | np.isnan(numbers)):
        warn("NAs introduced by coercion to integer range")
    return np.where(fits, numbers, NA_INTEGER).astype(np.int32)


def as_logicals(x: Value) -> Array:
    """The elements as a flat int8 array of 0, 1 and `NA_LOGICAL`."""
    x = _atomic(x, Logical)
    if isinstance(x, Logical):
        return x.data
    if isinstance(x, Character):
        if len(x) > 1000 and (repeats := texts_of(x).repeats) is not None:
            return as_logicals(repeats.entries.vector()).take(repeats.numbers)
        return np.array([TRUTH.get(text, NA_LOGICAL) for text in x.data.tolist()], dtype=np.int8)
    result: Array = (x.data != 0).view(np.int8)
    result[x.na_mask()] = NA_LOGICAL
    return result


def _parse_complex(text: str | None) -> complex:
    number = NA_REAL if text is None else parse_number(text)
    if number is not None:
        return Complex.na if is_scalar_na(number) else complex(number)
    try:
        return complex(str(text).strip().replace("j", "?").removesuffix("i") + "j")
    except ValueError:
        warn(NA_BY_COERCION)
        return Complex.na


def as_complexes(x: Value) -> Array:
    x = _atomic(x, Complex)
    if isinstance(x, Complex):
        return x.data
    if isinstance(x, Character):
        return np.array([_parse_complex(text) for text in x.data], dtype=np.complex128)
    return as_doubles(x).astype(np.complex128)


def as_raws(x: Value) -> Array:
    if isinstance(x, Raw):
        return x.data
    numbers = as_integers(x)
    outside = (numbers < 0) | (numbers > 255)
    if outside.any():
        warn("out-of-range values treated as 0 in coercion to raw")
    return np.where(outside, 0, numbers).astype(np.uint8)


def _is_run(x: Vector) -> bool:
    is_whole = isinstance(x, Integer) and not x.has_na()
    return is_whole and set(np.diff(x.data).tolist()) in ({1}, {-1})


def _loosely_typed(item: Value) -> Value:
    """An element as `as.character` writes it: with no attribute but names, and with no `L`."""
    x = boxed(item)
    if not isinstance(x, Vector):
        return item
    attrs = name_attrs(x.names)
    if isinstance(x, RList):
        return x.like(list(map(_loosely_typed, x.data)), attrs)
    if isinstance(x, Atomic) and len(x) and x.na_mask().all() and set(as_strings(x)) == {None}:
        return Logical(as_logicals(x), attrs)
    if isinstance(x, Integer) and len(x) and not _is_run(x):
        return Double(as_doubles(x), attrs)
    return x.like(x.data, attrs)


def _element_text(item: Value) -> str | None:
    if type(item) is str or type(item) is int:
        return str(item)
    if type(item) is float and item == item:
        return number_text(item)
    vector = boxed(item)
    if isinstance(vector, Character) and len(vector) == 1:
        return vector.data[0]
    if isinstance(item, Symbol):
        return item.name
    if isinstance(vector, Atomic):
        if len(vector) == 1 and vector.attr("names") is None:
            return as_strings(vector)[0] or "NA"
        if _is_run(vector):
            return f"{vector.data[0]}:{vector.data[-1]}"
    return current().deparse(_loosely_typed(item))


def as_strings(x: Value) -> Array:
    """The elements as a flat object array of `str`, with None for NA."""
    if isinstance(x, Character):
        return x.data
    if type(x) is str or type(x) is int:
        return np.array([str(x)], dtype=object)
    if type(x) is float and x == x:
        return np.array([converted_text(x)], dtype=object)
    if isinstance(x, Symbol):
        return string_array([x.name])
    if isinstance(x, (RList, Call)):
        return string_array([_element_text(item) for item in as_vector(x).data])
    x = _atomic(x, Character)
    if isinstance(x, Character):
        return x.data
    if isinstance(x, (Double, Integer)):
        return number_texts(x.data)
    if isinstance(x, Raw):
        return string_array([f"{item:02x}" for item in x.data.tolist()])
    if isinstance(x, Complex):
        texts = string_array([complex_text(item) for item in x.data.tolist()])
        texts[texts == "NA"] = None
        return texts
    texts = string_array(["FALSE", "TRUE"])[(x.data == 1).view(np.int8)]
    texts[x.na_mask()] = None
    return texts


def as_items(x: Value) -> list[Any]:
    """The elements as R values; a list gives its own `data`. Other objects are one element."""
    vector = as_vector(x) if x is None or isinstance(x, Call) else boxed(x)
    return vector.elements() if isinstance(vector, Vector) else [x]


_CONVERTERS: dict[Any, Any] = {
    Raw: as_raws,
    Logical: as_logicals,
    Integer: as_integers,
    Double: as_doubles,
    Complex: as_complexes,
    Character: as_strings,
}


def data_as(x: Value, cls: Any) -> Any:
    """The data of `x` for a vector of class `cls`."""
    return _CONVERTERS.get(cls, as_items)(x)


def coerce(x: Value, cls: Any) -> Any:
    """`x` as a vector of class `cls`, with its attributes."""
    if isinstance(x, Vector):
        return x if x.plain is cls else cls(data_as(x, cls), x.attrs)
    return cls(data_as(x, cls))


def as_condition(x: Value) -> bool:
    """The truth of the condition of an `if` or `while`."""
    if x is True or x is False:
        return x
    if type(x) is Logical and len(x.data) == 1 and (item := x.data.item()) != NA_LOGICAL:
        return item != 0
    vector = boxed(x)
    if x is None or (isinstance(vector, Vector) and not len(vector)):
        raise RError("argument is of length zero")
    if isinstance(vector, Vector) and len(vector) > 1:
        raise RError("the condition has length > 1")
    truth = as_logicals(vector)[0] if isinstance(vector, Atomic) else NA_LOGICAL
    if truth != NA_LOGICAL:
        return bool(truth)
    if isinstance(vector, Logical):
        raise RError("missing value where TRUE/FALSE needed")
    raise RError("argument is not interpretable as logical")
