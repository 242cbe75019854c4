"""Between R's values and the forms in which machine code holds them."""

from __future__ import annotations

import math
from collections.abc import Sequence
from itertools import repeat
from typing import Any

import numpy as np

from rlite.interpreter.native.operands import (
    DOUBLE,
    INTEGER,
    LOGICAL,
    NO_NAMES,
    NULL,
    TEXT,
    UNTRACKED,
    Axes,
    Form,
    Names,
)
from rlite.runtime.build import boxed, name_attrs, shape_attrs, simplest, string_array
from rlite.runtime.environment import Environment
from rlite.runtime.values import (
    Array,
    Atomic,
    Character,
    Closure,
    Double,
    Function,
    Integer,
    Logical,
    RList,
    Value,
)

SCALAR_TAGS = {bool: LOGICAL, int: INTEGER, float: DOUBLE, str: TEXT, type(None): NULL}
_VECTOR_FORMS: dict[Any, Form] = {
    Logical: Form(True, NO_NAMES, "i8", LOGICAL),
    Integer: Form(True, NO_NAMES, "i32", INTEGER),
    Double: Form(True, NO_NAMES, "double", DOUBLE),
    Character: Form(True, NO_NAMES, "double", TEXT),
}
_CLASSES = {form.tag.least: cls for cls, form in _VECTOR_FORMS.items()}
_MOST_NAMES = 64


def identity(value: Any) -> Any:
    """What code relies on of a value that it does not hold whole; None for other values."""
    if isinstance(value, Function):
        return value.definition if type(value) is Closure else value
    if type(value) is RList or isinstance(value, Environment):
        names = _names(value.names) if type(value) is RList else False
        return names, value.classes, frozenset(value.attrs or ())
    keys = frozenset(getattr(value, "attrs", None) or ())
    is_series = keys == {"tsp", "class"} and value.classes == ("ts",)
    if isinstance(value, Atomic) and (is_series or (keys == {"dim"} and len(value.dim or ()) > 2)):
        return keys, len(value.dim or ())
    return None


def _names(labels: Array | None) -> Names:
    if labels is None:
        return None
    return UNTRACKED if len(labels) > _MOST_NAMES else tuple(labels.tolist())


def vector_form(value: Any) -> Form | None:
    """The form of a value taken as a vector where it lies; None if machine code has none."""
    if value is None:
        return Form(True, tag=NULL)
    x = boxed(value)
    form = _VECTOR_FORMS.get(getattr(x, "plain", None))
    if form is None or not x.attrs:
        return form
    if x.attrs.keys() == {"names"}:
        return form._replace(axes=(_names(x.names),))
    if x.attrs.keys() <= {"dim", "dimnames"} and len(x.dim or ()) == 2:
        axes = tuple(map(_names, x.dimnames or (None, None)))
        has_titles = getattr(x.attr("dimnames"), "attrs", None)
        return form._replace(axes=(UNTRACKED, UNTRACKED) if has_titles else axes)
    return None


def numbers_of(x: Atomic, codes: dict[str, int]) -> Array:
    """A new array of doubles for the elements. Strings are added to `codes`."""
    if isinstance(x, Character):
        texts = x.data.tolist()
        for text in set(texts).difference(codes, (None,)):
            codes[text] = len(codes)
        return np.fromiter(map(codes.get, texts, repeat(math.nan)), np.float64, len(texts))
    numbers = x.data.astype(np.float64)
    if not isinstance(x, Double) and x.has_na():
        numbers[x.na_mask()] = Double.na
    return numbers


def vector_of(numbers: Array, code: int, texts: Sequence[str]) -> Atomic:
    """A new vector, of the type that a tag's code stands for."""
    cls = _CLASSES[code]
    if cls is Double:
        return Double(numbers.copy())
    if cls is Character:
        places = np.where(np.isnan(numbers), -1, numbers).astype(np.intp)
        return Character(string_array([*texts, None]).take(places))
    return cls(np.where(np.isnan(numbers), cls.na, numbers).astype(cls.dtype))


def value_of(
    numbers: Array, code: int, texts: Sequence[str], axes: Axes, dims: Sequence[int] = ()
) -> Value:
    if code == NULL.least:
        return None
    x = vector_of(numbers, code, texts)
    if axes != NO_NAMES:
        x.attrs = name_attrs(axes[0]) if len(axes) == 1 else shape_attrs(dims, axes)
    return simplest(x)
