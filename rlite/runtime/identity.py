"""Whether two values are the same in every respect."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from rlite.runtime.build import boxed
from rlite.runtime.environment import Environment
from rlite.runtime.values import (
    Array,
    Atomic,
    Call,
    Closure,
    RList,
    RObject,
    Symbol,
    Value,
    is_real_na,
)

_BLOCK = 8192  # elements to compare at a time


def _same_doubles(x: Array, y: Array) -> bool:
    differs = (x != y).nonzero()[0]
    if not len(differs):
        return True
    if not math.isnan(x.item(differs[0])):
        return False
    x, y = x.take(differs), y.take(differs)
    return bool((np.isnan(x) & np.isnan(y) & (is_real_na(x) == is_real_na(y))).all())


def _same_block(a: Array, b: Array) -> bool:
    if a.tobytes() == b.tobytes():
        return True
    if a.dtype.kind == "c":
        return _same_doubles(a.real, b.real) and _same_doubles(a.imag, b.imag)
    return _same_doubles(a, b) if a.dtype.kind == "f" else not np.count_nonzero(a != b)


def _same_elements(x: Atomic, y: Atomic) -> bool:
    a, b = x.data, y.data
    if len(a) <= _BLOCK or len(a) != len(b):
        return len(a) == len(b) and _same_block(a, b)
    return all(_same_block(a[k : k + _BLOCK], b[k : k + _BLOCK]) for k in range(0, len(a), _BLOCK))


def _same_items(x: Sequence[Value], y: Sequence[Value]) -> bool:
    return len(x) == len(y) and all(map(identical, x, y))


def _same_content(x: RObject, y: RObject) -> bool:
    if isinstance(x, Atomic) and isinstance(y, Atomic):
        return _same_elements(x, y)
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
    if type(left) is type(right) and not isinstance(left, RObject) and left == left:
        return left == right
    x, y = boxed(left), boxed(right)
    if not isinstance(x, RObject) or not isinstance(y, RObject) or x.kind != y.kind:
        return False
    if isinstance(x, (Environment, Symbol)):
        return False
    if x.attrs or y.attrs:
        a, b = x.attrs or {}, y.attrs or {}
        if a.keys() != b.keys() or not all(identical(a[name], b[name]) for name in a):
            return False
    return _same_content(x, y)
