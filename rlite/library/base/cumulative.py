"""Running sums, products and extremes, and differences."""

from __future__ import annotations

from typing import Any

import numpy as np

from rlite.estimation.extremes import has_nan
from rlite.estimation.running_sums import running_sums
from rlite.library.api import RError, Value, builtin, generic, method, warn
from rlite.runtime.arithmetic import arithmetic
from rlite.runtime.attributes import inherits, is_object, name_labels, set_attr
from rlite.runtime.build import boxed, name_attrs
from rlite.runtime.code import MISSING
from rlite.runtime.coerce import as_doubles, as_integers, as_vector
from rlite.runtime.deferred import integer_range
from rlite.runtime.evaluator import current
from rlite.runtime.subset import subset
from rlite.runtime.summation import HAS_EXTENDED
from rlite.runtime.values import (
    MAX_INTEGER,
    NA_INTEGER,
    NA_REAL,
    Array,
    Complex,
    Double,
    Integer,
    Logical,
    Vector,
    is_real_na,
)

_SHORT = 500  # terms, up to which a running sum is made in extended precision


def _running_extended(ufunc: Any, data: Array) -> Array:
    if ufunc is np.add and (len(data) > _SHORT or not HAS_EXTENDED):
        return running_sums(data)
    return ufunc.accumulate(data.astype(np.longdouble)).astype(np.float64)


def _running_extremes(ufunc: Any, data: Array) -> Array:
    """NaN from the first on, and NA from the first of those."""
    if not has_nan(data):
        return ufunc.accumulate(data)
    result, first = np.full(len(data), np.nan), int(np.isnan(data).argmax())
    ufunc.accumulate(data[:first], out=result[:first])
    if (is_na := is_real_na(data[first:])).any():
        result[first + is_na.argmax() :] = NA_REAL
    return result


def _running_integers(ufunc: Any, data: Array) -> Array:
    if not len(data):
        return data
    low, high = data.item(data.argmin()), data.item(data.argmax())
    if max(-low, high) * (len(data) if ufunc is np.add else 1) <= MAX_INTEGER:
        return ufunc.accumulate(data, 0, np.int32)
    wide = ufunc.accumulate(data, 0, np.int64)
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
        if type(x) is Double and not x.attrs and not is_extreme:
            return Double(_running_extended(ufunc, x.data))
        vector = as_vector(x)
        attrs = name_attrs(name_labels(vector)) if vector.attrs else None
        if isinstance(vector, Complex):
            if is_extreme:
                raise RError(f"'{name}' not defined for complex numbers")
            return Complex(ufunc.accumulate(vector.data), attrs)
        if isinstance(vector, (Integer, Logical)) and x is not None and ufunc is not np.multiply:
            return Integer(_running_integers(ufunc, as_integers(vector)), attrs)
        data = as_doubles(vector)
        result = (_running_extremes if is_extreme else _running_extended)(ufunc, data)
        return Double(result, attrs)

    body.__doc__ = f"For each element, the {what} of those up to it."
    builtin(f"{name}(x)", dispatch="Math")(body)


_declare_running("cumsum", np.add, "sum")
_declare_running("cumprod", np.multiply, "product")
_declare_running("cummax", np.maximum, "largest")
_declare_running("cummin", np.minimum, "smallest")

generic(__name__, "diff(x, ...)", strict=True)


def _rows(x: Vector, first: int, last: int, is_matrix: bool) -> Value:
    rows = first if first == last else integer_range(range(first, last + 1))
    return subset(x, (rows, MISSING), drop=False) if is_matrix else subset(x, (rows,))


@method("diff.default(x, lag = 1L, differences = 1L, ...)")
def diff_default(x: Vector | None, lag: int, differences: int) -> Value:
    """Each element, or row, minus the one `lag` before it; repeated `differences` times."""
    if lag < 1 or differences < 1:
        raise RError("'lag' and 'differences' must be integers >= 1")
    if x is None:
        return None
    if type(x) is Double and not x.attrs and lag * differences < len(data := x.data):
        for _ in range(differences):
            data = data[lag:] - data[:-lag]
        return Double(data)
    if isinstance(x, Integer) and not x.attrs and differences == 1 and lag < len(data := x.data):
        return arithmetic("-", Integer(data[lag:]), Integer(data[:-lag]))
    if inherits(x, "factor"):
        raise RError("'diff' is not meaningful for factors")
    is_matrix = len(x.dim or ()) == 2
    count = x.dim[0] if x.dim else len(x)
    if lag * differences >= count:
        return current().call("[", x, 0)
    result = x.with_attrs({"class": None}) if is_object(x) else x
    for _ in range(differences):
        later = _rows(result, lag + 1, count, is_matrix)
        earlier = _rows(
            result if is_matrix else result.like(result.data), 1, count - lag, is_matrix
        )
        result, count = boxed(arithmetic("-", later, earlier)), count - lag
    return set_attr(result, "class", x.attr("class")) if is_object(x) else result
