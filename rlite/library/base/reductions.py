"""One number from many: the Summary group and the mean."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from rlite.estimation.sorting import sorted_copy
from rlite.library.api import Dots, Evaluator, RError, Value, builtin, generic, method, warn
from rlite.runtime import summation
from rlite.runtime.attributes import is_number_like
from rlite.runtime.build import boxed, simplest
from rlite.runtime.coerce import as_condition, as_doubles, as_logicals, as_vector
from rlite.runtime.combine import combine
from rlite.runtime.ordering import sort_key
from rlite.runtime.values import (
    MAX_INTEGER,
    NA,
    NA_INT,
    NA_LOGICAL,
    NA_REAL,
    NA_STRING,
    Array,
    Atomic,
    Character,
    Complex,
    Double,
    Integer,
    Logical,
    is_real_na,
    type_of,
)

_SHORT = 64  # up to this length Python adds integers more quickly than numpy
_NA_BYTE = NA_LOGICAL % 256
_SIMPLE = frozenset((float, int, bool, type(None)))
_NUMBERS = (Double, Integer, Logical)
_SUMMABLE = (*_NUMBERS, Complex)
_ORDERED = (*_NUMBERS, Character)


def without_na(x: Atomic) -> Atomic:
    return x.like(x.data.compress(~x.na_mask())) if x.has_na() else x


def _pooled(values: list[Any], allowed: tuple[type, ...], na_rm: bool) -> Any:
    """All the arguments as one vector."""
    pool: Any = values[0] if len(values) == 1 else None
    if not isinstance(pool, allowed):
        for value in values:
            if type(value) not in _SIMPLE and not isinstance(boxed(value), allowed):
                raise RError(f"invalid 'type' ({type_of(value)}) of argument")
        pool = as_vector(combine(values, None, False, False))
    return without_na(pool) if na_rm else pool


def whole_sum(x: Atomic) -> int | None:
    """The exact sum of integers or logicals; None if any is NA."""
    data = x.data
    if isinstance(x, Logical):
        if _NA_BYTE in (flags := data.tobytes()):
            return None
        return flags.count(1) if len(flags) <= 4 * _SHORT else int(np.count_nonzero(data))
    if len(data) <= _SHORT:
        return None if x.na in (numbers := data.tolist()) else sum(numbers)
    return None if x.has_na() else int(np.add.reduce(data, None, np.int64))


@builtin("sum(..., na.rm = FALSE)", dispatch="Summary")
def total(dots: Dots, na_rm: bool) -> Any:
    """The sum of all the elements of all the arguments."""
    values = dots.values
    x = values[0] if len(values) == 1 else None
    if type(x) is float and x == x:
        return x
    if na_rm or not isinstance(x, _SUMMABLE):
        x = _pooled(values, _SUMMABLE, na_rm)
    if isinstance(x, Double):
        return summation.total(x.data)
    if isinstance(x, Complex):
        return complex(summation.total(x.data.real), summation.total(x.data.imag))
    result = whole_sum(x)
    return NA_INT if result is None else result if abs(result) <= MAX_INTEGER else float(result)


@builtin("prod(..., na.rm = FALSE)", dispatch="Summary")
def product(dots: Dots, na_rm: bool) -> Any:
    """The product of all the elements of all the arguments."""
    x = _pooled(dots.values, _SUMMABLE, na_rm)
    if isinstance(x, Complex):
        return x.data.prod()
    return float(np.multiply.reduce(as_doubles(x), None, np.longdouble))


def _extreme(x: Atomic, name: str) -> Value:
    data, is_max = x.data, name == "max"
    if not len(data):
        if isinstance(x, Character):
            warn("no non-missing arguments, returning NA")
            return NA_STRING
        limit = -math.inf if is_max else math.inf
        warn(f"no non-missing arguments to {name}; returning {'-Inf' if is_max else 'Inf'}")
        return limit
    if isinstance(x, Double):
        # argmax stops at the first NaN, and costs far less to call than max.
        best: float = data.item(data.argmax() if is_max else data.argmin())
        return best if best == best or not is_real_na(data).any() else NA_REAL
    if isinstance(x, Character):
        key = sort_key(x)
        return NA_STRING if x.has_na() else data[key.argmax() if is_max else key.argmin()]
    least: int = data.item(data.argmin())
    return NA_INT if least == x.na else data.item(data.argmax()) if is_max else least


def _extreme_of_all(values: list[Any], name: str, na_rm: bool) -> Value:
    """Plain numbers, and the extremes of real vectors, are compared without joining them."""
    if len(values) == 1 and type(x := values[0]) in _NUMBERS and not na_rm:
        return _extreme(x, name)
    if len(values) == 1 and type(x) is Double and len(x.data) > _SHORT:
        best = float((np.fmax if name == "max" else np.fmin).reduce(x.data))
        if best == best:
            return best
    numbers, is_real = [], False
    for value in values:
        kind = type(value)
        if kind is Double and len(data := value.data):
            value, kind = data.item(data.argmax() if name == "max" else data.argmin()), float
        if (kind is not float and kind is not int) or value != value:
            break
        numbers.append(value)
        is_real = is_real or kind is float
    else:
        if numbers:
            best = max(numbers) if name == "max" else min(numbers)
            return float(best) if is_real else best
    return _extreme(_pooled(values, _ORDERED, na_rm), name)


@builtin("max(..., na.rm = FALSE)", dispatch="Summary")
def maximum(dots: Dots, na_rm: bool) -> Value:
    """The largest of all the elements of all the arguments."""
    return _extreme_of_all(dots.values, "max", na_rm)


@builtin("min(..., na.rm = FALSE)", dispatch="Summary")
def minimum(dots: Dots, na_rm: bool) -> Value:
    """The smallest of all the elements of all the arguments."""
    return _extreme_of_all(dots.values, "min", na_rm)


@builtin("range(..., na.rm = FALSE)", dispatch="Summary", aliases=("range.default",))
def value_range(dots: Dots, na_rm: bool) -> Value:
    """The smallest and the largest of all the elements; `finite = TRUE` leaves out infinities."""
    values, finite = dots.values, False
    if dots.names and "finite" in dots:
        values, finite = dots.without("finite").values, as_condition(dots.get("finite"))
    if len(values) != 1 or not isinstance(values[0], Atomic):
        values = [combine(values, None, True, False)]
    x = _pooled(values, _ORDERED, na_rm or finite)
    if finite and isinstance(x, Double):
        x = Double(x.data[np.isfinite(x.data)])
    ends = [_extreme(x, "min"), _extreme(x, "max")]
    return Double(np.array(ends)) if type(x) is Double else combine(ends, None, False, False)


def _truths(value: Value) -> bytes:
    if isinstance(value, Logical):
        return value.data.tobytes()
    if type(value) is bool:
        return b"\1" if value else b"\0"
    vector = boxed(value) if value is not None else as_vector(value)
    truths: Array = as_logicals(vector)
    if len(truths) and not isinstance(vector, Integer):
        warn(f"coercing argument of type '{type_of(value)}' to logical")
    return truths.tobytes()


def _search(dots: Dots, wanted: bool, na_rm: bool) -> Value:
    """`wanted` if some element is that; else NA if some element is; else its opposite."""
    values = dots.values
    truths = _truths(values[0]) if len(values) == 1 else b"".join(map(_truths, values))
    if wanted in truths:
        return wanted
    return NA if not na_rm and _NA_BYTE in truths else not wanted


@builtin("any(..., na.rm = FALSE)", dispatch="Summary")
def any_true(dots: Dots, na_rm: bool) -> Value:
    """Whether at least one element is TRUE."""
    return _search(dots, True, na_rm)


@builtin("all(..., na.rm = FALSE)", dispatch="Summary")
def all_true(dots: Dots, na_rm: bool) -> Value:
    """Whether every element is TRUE."""
    return _search(dots, False, na_rm)


generic(__name__, "mean(x, ...)", strict=True)


def _trimmed_mean(r: Evaluator, x: Atomic, trim: float) -> Any:
    if isinstance(x, Complex):
        raise RError("trimmed means are not defined for complex data")
    if x.has_na():
        return NA_REAL
    if trim >= 0.5:
        return r.call("median", x)
    cut = math.floor(len(x) * trim)
    return summation.mean(sorted_copy(as_doubles(x))[cut : len(x) - cut])


@method("mean.default(x, trim = 0, na.rm = FALSE, ...)")
def mean_default(r: Evaluator, x: Value, trim: Value, na_rm: Value) -> Any:
    """The arithmetic mean, after dropping the fraction `trim` of the values from each end."""
    vector: Any = x
    if not isinstance(x, _SUMMABLE) or x.attrs:
        if not is_number_like(x) and not isinstance(x, Complex):
            warn("argument is not numeric or logical: returning NA")
            return NA_REAL
        vector = boxed(x)
    if na_rm is not False and simplest(na_rm) is True:  # as in R, 1 and "T" are not enough
        vector = without_na(vector)
    if type(trim) is not float:
        if isinstance(trim, bool) or not is_number_like(trim) or len(as_doubles(trim)) != 1:
            raise RError("'trim' must be numeric of length one")
        trim = float(as_doubles(trim)[0])
    if trim > 0 and len(vector):
        return _trimmed_mean(r, vector, trim)
    if isinstance(vector, Double) or not len(vector.data):
        return summation.mean(vector.data)
    if isinstance(vector, Complex):
        return complex(summation.mean(vector.data.real), summation.mean(vector.data.imag))
    whole = whole_sum(vector)
    return NA_REAL if whole is None else whole / len(vector.data)
