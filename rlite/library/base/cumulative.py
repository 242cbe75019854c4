"""Running sums, products and extremes; differences; extremes in parallel."""

from __future__ import annotations

from typing import Any

import numpy as np

from rlite.estimation.running_sums import running_sums
from rlite.library.api import Dots, Evaluator, RError, Value, builtin, generic, method, warn
from rlite.runtime.arithmetic import arithmetic, recycle
from rlite.runtime.attributes import inherits, is_object, set_attr
from rlite.runtime.build import boxed, name_attrs
from rlite.runtime.coerce import as_doubles, as_integers, as_vector, data_as
from rlite.runtime.ordering import sort_key
from rlite.runtime.subset import subset
from rlite.runtime.summation import HAS_EXTENDED
from rlite.runtime.values import (
    MAX_INTEGER,
    MISSING,
    NA_INTEGER,
    NA_REAL,
    Array,
    Atomic,
    Character,
    Complex,
    Double,
    Integer,
    Logical,
    Vector,
    integer_range,
    is_real_na,
)

_LONG = 1 << 16


def _running_extended(ufunc: Any, data: Array) -> Array:
    if ufunc is np.add and (len(data) > _LONG or not HAS_EXTENDED):
        return running_sums(data)
    return ufunc.accumulate(data.astype(np.longdouble)).astype(np.float64)


def _running_integers(ufunc: Any, data: Array) -> Array:
    wide = ufunc.accumulate(data, dtype=np.int64)
    lost = (data == NA_INTEGER) | (np.abs(wide) > MAX_INTEGER)
    if np.count_nonzero(lost):
        first = lost.argmax()
        if data[first] != NA_INTEGER:
            warn("integer overflow in 'cumsum'; use 'cumsum(as.numeric(.))'")
        wide[first:] = NA_INTEGER
    return np.asarray(wide, dtype=np.int32)


def _declare_running(name: str, ufunc: Any, what: str) -> None:
    is_extreme = ufunc.identity is None

    def body(x: Value) -> Value:
        vector = as_vector(x)
        attrs = name_attrs(vector.names)
        if isinstance(vector, Complex):
            if is_extreme:
                raise RError(f"'{name}' not defined for complex numbers")
            return Complex(ufunc.accumulate(vector.data), attrs)
        if isinstance(vector, (Integer, Logical)) and x is not None and ufunc is not np.multiply:
            return Integer(_running_integers(ufunc, as_integers(vector)), attrs)
        data = as_doubles(vector)
        result = ufunc.accumulate(data) if is_extreme else _running_extended(ufunc, data)
        if is_extreme and len(data) and np.isnan(result[-1]):
            result[np.isnan(result)] = np.nan
            result[np.logical_or.accumulate(is_real_na(data))] = NA_REAL
        return Double(result, attrs)

    body.__doc__ = f"For each element, the {what} of those up to it."
    builtin(f"{name}(x)", dispatch="Math")(body)


_declare_running("cumsum", np.add, "sum")
_declare_running("cumprod", np.multiply, "product")
_declare_running("cummax", np.maximum, "largest")
_declare_running("cummin", np.minimum, "smallest")

generic(__name__, "diff(x, ...)", strict=True)


@method("diff.default(x, lag = 1L, differences = 1L, ...)")
def diff_default(x: Vector, lag: int, differences: int) -> Value:
    """Each element, or row, minus the one `lag` before it; repeated `differences` times."""
    if lag < 1 or differences < 1:
        raise RError("'lag' and 'differences' must be integers >= 1")
    if inherits(x, "factor"):
        raise RError("'diff' is not meaningful for factors")
    is_matrix = len(x.dim or ()) == 2
    count = x.dim[0] if x.dim else len(x)
    if lag * differences >= count:
        return subset(x, [0])
    if type(x) is Double and not x.attrs:
        data = x.data
        for _ in range(differences):
            data = data[lag:] - data[:-lag]
        return Double(data)
    result, rest = x.with_attrs({"class": None}), [MISSING] * is_matrix
    for _ in range(differences):
        later, earlier = (
            subset(result, [integer_range(rows), *rest], drop=not is_matrix)
            for rows in (range(lag + 1, count + 1), range(1, count - lag + 1))
        )
        result, count = boxed(arithmetic("-", later, earlier)), count - lag
    return set_attr(result, "class", x.attr("class"))


def _parallel_pair(a: Atomic, b: Atomic, beats: Any, na_rm: bool) -> Atomic:
    left, right = a.data, b.data
    if isinstance(a, Character):
        ranks = sort_key(Character(np.concatenate((left, right))))
        left, right = ranks[: len(a)], ranks[len(a) :]
    takes_b = beats(right, left)
    a_missing, b_missing = a.na_mask(), b.na_mask()
    if np.count_nonzero(a_missing) or np.count_nonzero(b_missing):
        takes_b = np.where(a_missing | b_missing, a_missing if na_rm else b_missing, takes_b)
    return a.like(np.where(takes_b, b.data, a.data))


def _parallel(r: Evaluator, dots: Dots, beats: Any, na_rm: bool) -> Value:
    if not dots.values:
        raise RError("no arguments")
    first = as_vector(dots.values[0])
    bound = dots.values[-1] if len(dots) == 2 and not na_rm else None
    if type(first) is Double and type(bound) is float and bound == bound:
        return Double(np.where(beats(bound, first.data), bound, first.data), first.attrs)
    if type(first) is type(bound) is Double and len(first.data) == len(bound.data):
        return _parallel_pair(first, bound, beats, False).replace_attrs(first.attrs)
    if is_object(first) and not isinstance(first, Atomic):  # a data frame
        cells = [r.call("as.matrix", x) if is_object(x) else x for x in dots]
        return r.call("[<-", first, value=_parallel(r, Dots(cells), beats, na_rm))
    if inherits(first, "factor") and not all(inherits(x, "factor") for x in dots):
        warn("‘<’ not meaningful for factors")
        return first
    vectors = [as_vector(value) for value in dots]
    if not all(isinstance(x, (Double, Integer, Logical, Character)) for x in vectors):
        raise RError("invalid input type")
    cls: Any = max(Integer, *(x.plain for x in vectors), key=lambda each: each.rank)
    count = max(map(len, vectors)) if all(map(len, vectors)) else 0
    if count and any(count % len(x) for x in vectors):
        warn("an argument will be fractionally recycled")
    parts = [cls(recycle(data_as(x, cls), 1 if count and len(x) == 1 else count)) for x in vectors]
    result = parts[0]
    for part in parts[1:]:
        result = _parallel_pair(result, part, beats, na_rm)
    return result.replace_attrs(first.attrs) if len(first) == count else result


@builtin("pmax(..., na.rm = FALSE)", aliases=("pmax.int",))
def pmax(r: Evaluator, dots: Dots, na_rm: bool) -> Value:
    """At each position, the largest of the arguments' elements."""
    return _parallel(r, dots, np.greater, na_rm)


@builtin("pmin(..., na.rm = FALSE)", aliases=("pmin.int",))
def pmin(r: Evaluator, dots: Dots, na_rm: bool) -> Value:
    """At each position, the smallest of the arguments' elements."""
    return _parallel(r, dots, np.less, na_rm)
