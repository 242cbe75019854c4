"""Whether two values are the same in every respect."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from rlite.runtime.build import boxed
from rlite.runtime.environment import Environment
from rlite.runtime.values import (
    Array,
    Atomic,
    Call,
    Closure,
    Complex,
    Double,
    RList,
    RObject,
    Symbol,
    Value,
    is_real_na,
)


def _same_doubles(x: Array, y: Array) -> bool:
    return bool(
        np.array_equal(x, y, equal_nan=True) and np.array_equal(is_real_na(x), is_real_na(y))
    )


def _same_items(x: Sequence[Value], y: Sequence[Value]) -> bool:
    return len(x) == len(y) and all(map(identical, x, y))


def _same_content(x: RObject, y: RObject) -> bool:
    if isinstance(x, (Double, Complex)) and isinstance(y, (Double, Complex)):
        return _same_doubles(x.data.real, y.data.real) and _same_doubles(x.data.imag, y.data.imag)
    if isinstance(x, Atomic) and isinstance(y, Atomic):
        return bool(np.array_equal(x.data, y.data))
    if isinstance(x, RList) and isinstance(y, RList):
        return _same_items(x.data, y.data)
    if isinstance(x, Call) and isinstance(y, Call):
        return x.names == y.names and _same_items((x.function, *x.args), (y.function, *y.args))
    if isinstance(x, Closure) and isinstance(y, Closure):
        same_head = x.env is y.env and list(x.formals) == list(y.formals)
        parts = [(*f.formals.values(), f.definition.body) for f in (x, y)]
        return same_head and _same_items(*parts)
    return getattr(x, "name", None) == getattr(y, "name", None)


def identical(left: Value, right: Value) -> bool:
    if left is right:
        return True
    x, y = boxed(left), boxed(right)
    if not isinstance(x, RObject) or not isinstance(y, RObject) or x.kind != y.kind:
        return False
    if isinstance(x, (Environment, Symbol)):
        return False
    a, b = x.attrs or {}, y.attrs or {}
    if a.keys() != b.keys() or not all(identical(a[name], b[name]) for name in a):
        return False
    return _same_content(x, y)
