"""Vectors as sets."""

from __future__ import annotations

from typing import Any

import numpy as np

from rlite.library.api import (
    Evaluator,
    Value,
    builtin,
)
from rlite.library.base.matching import KEPT_CLASSES, matched_places, unique_default
from rlite.runtime.attributes import (
    class_of,
    inherits,
    most_attrs,
    set_attr,
)
from rlite.runtime.coerce import as_vector
from rlite.runtime.subset import gather
from rlite.runtime.values import (
    Array,
)


def _set_operands(r: Evaluator, x: Value, y: Value) -> list[Any]:
    """Two values as plain vectors, unless they are of one class that means something."""
    if class_of(x) == class_of(y) and any(inherits(x, name) for name in KEPT_CLASSES):
        return [set_attr(part, "names", None) for part in (x, y)]
    return [r.call("as.vector", part) for part in (x, y)]


def _members(x: Value, mask: Array) -> Value:
    vector = as_vector(x)
    chosen = vector.like(gather(vector, np.flatnonzero(mask)), most_attrs(vector) or None)
    return unique_default(chosen, False, False)


@builtin("union(x, y)")
def union(r: Evaluator, x: Value, y: Value) -> Value:
    """The distinct values that are in either."""
    return unique_default(r.call("c", *_set_operands(r, x, y)), False, False)


@builtin("intersect(x, y)")
def intersect(r: Evaluator, x: Value, y: Value) -> Value:
    """The distinct values that are in both."""
    if x is None or y is None:
        return None
    x, y = _set_operands(r, x, y)
    return r.call("c", _members(x, matched_places(x, y) >= 0), r.call("[", y, 0))


@builtin("setdiff(x, y)")
def setdiff(r: Evaluator, x: Value, y: Value) -> Value:
    """The distinct values of `x` that are not in `y`."""
    x, y = _set_operands(r, x, y)
    return None if x is None else _members(x, matched_places(x, y) < 0)


@builtin("setequal(x, y)")
def setequal(x: Value, y: Value) -> bool:
    """Whether both hold the same values, whatever their order and number."""
    return bool(np.all(matched_places(x, y) >= 0) and np.all(matched_places(y, x) >= 0))
