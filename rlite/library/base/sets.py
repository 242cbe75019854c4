"""Vectors as sets."""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterable
from itertools import filterfalse
from typing import Any

import numpy as np

from rlite.library.api import (
    Evaluator,
    Value,
    builtin,
)
from rlite.library.base.matching import KEPT_CLASSES, is_in, short_keys, unique_default
from rlite.library.base.time_values import compact
from rlite.runtime.attributes import (
    inherits,
    is_object,
    most_attrs,
    set_attr,
)
from rlite.runtime.coerce import as_vector
from rlite.runtime.combine import combine
from rlite.runtime.subset import gather, subset
from rlite.runtime.values import (
    Array,
    Atomic,
)


def _set_operands(r: Evaluator, x: Value, y: Value) -> list[Any]:
    """Two values as plain vectors, unless they are of one class that means something."""
    if not getattr(x, "attrs", None) and not getattr(y, "attrs", None):
        return [x, y]
    x, y = compact(x), compact(y)
    if any(inherits(x, name) and inherits(y, name) for name in KEPT_CLASSES):
        return [set_attr(part, "names", None) for part in (x, y)]
    return [r.call("as.vector", part) for part in (x, y)]


def _of_few(x: Value, y: Value, choose: Callable[[list[Any], list[Any]], Iterable[Any]]) -> Value:
    """The distinct items chosen by Python; None unless both are short, plain and of one type."""
    if not (isinstance(x, Atomic) and isinstance(y, x.plain)):
        return None
    if (left := short_keys(x)) is None or (right := short_keys(y)) is None or x.attrs:
        return None
    return x.plain(np.fromiter(dict.fromkeys(choose(left, right)), x.dtype))


def _holds(x: Value, table: Value) -> Array:
    return as_vector(is_in(x, table)).data.view(bool)


def _joined(r: Evaluator, x: Value, y: Value) -> Value:
    return r.call("c", x, y) if is_object(x) else combine([x, y])


def _members(x: Value, mask: Array) -> Value:
    vector = as_vector(x)
    chosen = vector.like(gather(vector, mask.nonzero()[0]), most_attrs(vector) or None)
    return unique_default(chosen, False, False)


@builtin("union(x, y)")
def union(r: Evaluator, x: Value, y: Value) -> Value:
    """The distinct values that are in either."""
    return _of_few(x, y, operator.add) or unique_default(
        _joined(r, *_set_operands(r, x, y)), False, False
    )


@builtin("intersect(x, y)")
def intersect(r: Evaluator, x: Value, y: Value) -> Value:
    """The distinct values that are in both."""
    if x is None or y is None:
        return None
    if few := _of_few(x, y, lambda left, right: filter(set(right).__contains__, left)):
        return few
    x, y = _set_operands(r, x, y)
    return _joined(
        r, _members(x, _holds(x, y)), r.call("[", y, 0) if is_object(y) else subset(y, [0])
    )


@builtin("setdiff(x, y)")
def setdiff(r: Evaluator, x: Value, y: Value) -> Value:
    """The distinct values of `x` that are not in `y`."""
    if few := _of_few(x, y, lambda left, right: filterfalse(set(right).__contains__, left)):
        return few
    x, y = _set_operands(r, x, y)
    return None if x is None else _members(x, ~_holds(x, y))


@builtin("setequal(x, y)")
def setequal(x: Value, y: Value) -> bool:
    """Whether both hold the same values, whatever their order and number."""
    return bool(_holds(x, y).all() and _holds(y, x).all())
