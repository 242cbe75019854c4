"""Whether two values are the same in every respect."""

from __future__ import annotations

import math
from collections.abc import Sequence
from itertools import repeat
from typing import NamedTuple

import numpy as np

from rlite.runtime.build import boxed
from rlite.runtime.code import Call, Closure, Symbol
from rlite.runtime.environment import Environment
from rlite.runtime.values import Array, Atomic, RList, RObject, Value, is_real_na

_BLOCK = 8192  # elements to compare at a time


class Rules(NamedTuple):
    """What counts as a difference."""

    are_zeros_alike: bool = True
    are_nans_alike: bool = True
    are_attributes_unordered: bool = True
    are_environments_alike: bool = False


_USUAL = Rules()


def _same_bits(x: Array, y: Array, rules: Rules) -> bool:
    """Of equal doubles, whether the signs of zeros and the kinds of NaN agree where they must."""
    x, y = (np.ascontiguousarray(each).view(np.float64) for each in (x, y))
    counts = np.where(np.isnan(x), not rules.are_nans_alike, not rules.are_zeros_alike)
    return x[counts].tobytes() == y[counts].tobytes()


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


def _same_items(x: Sequence[Value], y: Sequence[Value], rules: Rules) -> bool:
    return len(x) == len(y) and all(map(identical, x, y, repeat(rules)))


def _same_content(x: RObject, y: RObject, rules: Rules) -> bool:
    if isinstance(x, Atomic) and isinstance(y, Atomic):
        if rules is _USUAL or x.data.dtype.kind not in "fc":
            return _same_elements(x, y)
        return _same_elements(x, y) and _same_bits(x.data, y.data, rules)
    if isinstance(x, RList) and isinstance(y, RList):
        return _same_items(x.data, y.data, rules)
    if isinstance(x, Call) and isinstance(y, Call):
        left, right = (x.function, *x.args), (y.function, *y.args)
        return x.names == y.names and _same_items(left, right, rules)
    if isinstance(x, Closure) and isinstance(y, Closure):
        same_home = x.env is y.env or rules.are_environments_alike
        left, right = ((*f.formals.values(), f.definition.body) for f in (x, y))
        return same_home and list(x.formals) == list(y.formals) and _same_items(left, right, rules)
    return getattr(x, "name", None) == getattr(y, "name", None)


def identical(left: Value, right: Value, rules: Rules = _USUAL) -> bool:
    if left is right:
        return True
    is_scalar = type(left) is type(right) and not isinstance(left, RObject)
    if is_scalar and left == left and (left or rules.are_zeros_alike or type(left) is not float):
        return left == right
    x, y = boxed(left), boxed(right)
    if not isinstance(x, RObject) or not isinstance(y, RObject) or x.kind != y.kind:
        return False
    if isinstance(x, (Environment, Symbol)):
        return False
    if x.attrs or y.attrs:
        a, b = x.attrs or {}, y.attrs or {}
        same_names = a.keys() == b.keys() if rules.are_attributes_unordered else list(a) == list(b)
        if not same_names or not all(identical(a[name], b[name], rules) for name in a):
            return False
    return _same_content(x, y, rules)
