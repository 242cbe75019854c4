"""Regular sequences and repeats."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from rlite.estimation.arrays import EPSILON
from rlite.library.api import (
    MISSING,
    Dots,
    Evaluator,
    Integers,
    Missing,
    RError,
    Value,
    builtin,
    generic,
    method,
    warn,
)
from rlite.library.base.shapes import length_of
from rlite.runtime.arithmetic import colon, recycle
from rlite.runtime.attributes import class_of, inherits, is_numeric, is_object, most_attrs
from rlite.runtime.build import SCALAR_CLASSES, boxed, filled, from_array
from rlite.runtime.coerce import as_doubles
from rlite.runtime.deferred import integer_range
from rlite.runtime.errors import check_length
from rlite.runtime.formal import is_formal
from rlite.runtime.subset import take
from rlite.runtime.values import (
    MAX_INTEGER,
    Array,
    Atomic,
    Double,
    Integer,
    Logical,
    RList,
    Vector,
    length,
    type_of,
)

_KEPT_CLASSES = frozenset(  # by `rep`
    "factor Date POSIXct POSIXlt difftime numeric_version roman".split()
)


def one_to(count: int) -> Integer:
    return integer_range(range(1, count + 1))


@builtin("seq_len(length.out)")
def seq_len(length_out: Value) -> Value:
    """The integers from 1 to `length.out`; none if that is zero."""
    if (type(length_out) is int or type(length_out) is float) and 0 <= length_out <= MAX_INTEGER:
        return one_to(int(length_out))
    if length(length_out) != 1:
        warn("first element used of 'length.out' argument")
    if not length(length_out) or not 0 <= (count := as_doubles(length_out)[0]) < math.inf:
        raise RError("argument must be coercible to non-negative integer")
    return one_to(check_length(count))


@builtin("seq_along(along.with)")
def seq_along(along_with: Value) -> Value:
    """The positions of the elements: 1, 2, ..., or none."""
    return one_to(length_of(along_with))


def _number(x: Value, name: str) -> Any:
    """An argument of `seq` as a Python int or float, which keeps R's type; None if left out."""
    if x is MISSING:
        return None
    if type(x) is int or (type(x) is float and math.isfinite(x)):
        return x
    if length(x) != 1:
        raise RError(f"'{name}' must be of length 1")
    if name == "by" and type_of(x) == "character":
        raise RError("non-numeric argument to binary operator")
    number = float(as_doubles(x)[0])
    if not math.isfinite(number) and name != "by":
        raise RError(f"'{name}' must be a finite number")
    return int(number) if isinstance(boxed(x), (Integer, Logical)) and number == number else number


def _steps(start: float, by: float, count: int) -> Vector:
    """`start + (0:(count - 1)) * by`, as integers if both are."""
    if type(start) is type(by) is int and abs(start + by * (count - 1)) <= MAX_INTEGER:
        if not by:
            return filled(Integer, count, start)
        return integer_range(range(start, start + by * count, by))
    return Double(np.arange(count, dtype=np.float64) * by + start)


def _stepped(start: float, end: float, by: float) -> Value:
    span = end - start
    if span == 0 and (end == 0 or by == 0):
        return end if end == 0 else start
    steps = span / by if by else math.inf
    if not math.isfinite(steps):
        raise RError("invalid '(to - from)/by'")
    if steps < 0:
        raise RError("wrong sign in 'by' argument")
    if steps > MAX_INTEGER:
        raise RError("'by' argument is much too small")
    if abs(span) / max(abs(start), abs(end)) < 100 * EPSILON:
        return start
    result = _steps(start if type(end) is int else float(start), by, int(steps + 1e-10) + 1)
    if type(result) is Double and (result.data[-1] - end) * by > 0:
        result.data[-1] = end
    return result


def _divided(start: float, end: float, count: int, is_whole: bool) -> Vector:
    by = (end - start) / max(count - 1, 1)
    is_whole = (is_whole or not by) and type(end) is int and by.is_integer()
    result = _steps(start, int(by) if is_whole else by, count)
    if type(result) is Double and count > 1:
        result.data[-1] = end
    return result


def _of_length(start: Any, end: Any, by: Any, length_out: Value) -> Value:
    count, is_whole = _wanted_length(length_out), type_of(length_out) == "integer"
    if not count or (start is None and end is None and by is None):
        return one_to(count)
    if start is not None and end is not None:
        if by is not None:
            raise RError("too many arguments")
        return _divided(start, end, count, is_whole)
    if by is None:
        by = 1 if is_whole else 1.0
    if end is None:
        return _steps(1.0 if start is None else start, by, count)
    backward = _steps(end, -by, count)
    return backward.like(backward.data[::-1].copy())


def _wanted_length(length_out: Value) -> int:
    if (type(length_out) is int or type(length_out) is float) and 0 <= length_out <= MAX_INTEGER:
        return math.ceil(length_out)
    if length(length_out) != 1:
        if not length(length_out):
            raise RError("argument 'length.out' must be of length 1")
        warn("first element used of 'length.out' argument")
    if not 0 <= (count := as_doubles(length_out)[0]) < math.inf:
        raise RError("'length.out' must be a non-negative number")
    return check_length(math.ceil(count))


generic(__name__, "seq(...)", strict=True)


@method(
    "seq.default(from = 1, to = 1, by, length.out = NULL, along.with = NULL, ...)",
    aliases=("seq.int",),
)
def seq_default(
    from_: Value | Missing,
    to: Value | Missing,
    by: Value | Missing,
    length_out: Value,
    along_with: Value | Missing,
    dots: Dots,
) -> Value:
    """Equally spaced numbers, from any three of the ends, the step and the length."""
    for name in dots.names or ():
        warn(f"extra argument ‘{name or ''}’ will be disregarded")
    if along_with is not MISSING:
        length_out = length_of(along_with)
    if to is MISSING and by is MISSING and length_out is None and from_ is not MISSING:
        if length(from_) == 1 and is_numeric(from_):
            return colon(1, _number(from_, "from"))
        return seq_along(from_)
    start, end, step = _number(from_, "from"), _number(to, "to"), _number(by, "by")
    if length_out is not None:
        return _of_length(start, end, step, length_out)
    start, end = 1.0 if start is None else start, 1.0 if end is None else end
    return colon(start, end) if step is None else _stepped(start, end, step)


@builtin("sequence(nvec, from = 1L, by = 1L, ...)")
def sequence(nvec: Integers, from_: Integers, by: Integers) -> Value:
    """The sequences of these lengths, one after another."""
    count = len(nvec) if len(from_) and len(by) else 0
    sizes, starts, steps = (recycle(part, count) for part in (nvec, from_, by))
    if np.any(sizes < 0):
        raise RError("'nvec' must be a vector of non-negative integers")
    # Each run is a line through the positions of the result.
    numbers = np.arange(check_length(sizes.sum()))
    numbers *= by if len(by) == 1 else steps.repeat(sizes)
    numbers += (starts - (sizes.cumsum() - sizes) * steps).repeat(sizes)
    return from_array(numbers)


def _optional_count(x: Value, name: str) -> int | None:
    """`each` or `length.out`; NA stands for one that was left out."""
    if (type(x) is float or type(x) is int) and 0 <= x <= MAX_INTEGER:
        return int(x)
    if length(x) != 1:
        warn(f"first element used of '{name}' argument")
    count = as_doubles(x)[0] if length(x) else math.nan
    if count < 0 or count == math.inf:
        raise RError(f"invalid '{name}' argument")
    return check_length(count) if count == count else None


def _each_repeated(data: Array, counts: Array) -> Array:
    if len(counts) != len(data):
        raise RError("invalid 'times' argument")
    if len(counts):
        most = counts.item(counts.argmax())
        if not (counts.item(counts.argmin()) > -1 and most < math.inf):
            raise RError("invalid 'times' argument")
        if most * len(counts) > MAX_INTEGER:
            check_length(counts.sum())
    return data.repeat(counts.astype(np.intp))


def _repeated(data: Array, times: Any, each: int, total: int | None) -> Array:
    if each != 1:
        check_length(len(data) * each)
        data = data.repeat(each)
    if total is not None:
        if total and not len(data):
            raise RError("invalid 'each' argument")
        return recycle(data, total)
    if type(times) is not float and type(times) is not int:
        counts = times.data if isinstance(times, Integer) else as_doubles(times)
        if len(counts) != 1:
            return _each_repeated(data, counts)
        times = counts.item()
    if not 0 <= times < math.inf:
        raise RError("invalid 'times' argument")
    check_length(len(data) * times)
    return data if times == 1 and each != 1 else data[None].repeat(int(times), 0).ravel()


def _repeat(x: Value, times: Value, each: int, total: int | None) -> Any:
    if x is None:
        return None
    vector = x if isinstance(x, Vector) else boxed(x)
    if not isinstance(vector, Vector):
        raise RError(f"attempt to replicate an object of type '{type_of(x)}'")
    if not len(vector):
        return filled(vector.plain, total, vector.na) if total else vector
    if isinstance(vector, Atomic) and not vector.attrs:
        return vector.like(_repeated(vector.data, times, each, total))
    if type(vector) is RList and not vector.attrs:
        items = np.fromiter(vector.data, object, len(vector))
        return RList(_repeated(items, times, each, total).tolist())
    if isinstance(vector, Integer) and vector.names is None and inherits(vector, "factor"):
        return Integer(_repeated(vector.data, times, each, total), most_attrs(vector))
    return take(vector, _repeated(np.arange(len(vector)), times, each, total))


@builtin("rep(x, times = 1, length.out = NA, each = 1, ...)", dispatch=True)
def rep(x: Value, times: Value, length_out: Value | Missing, each: Value | Missing) -> Value:
    """Repeat the whole vector `times` times, or each element `each` or `times[i]` times."""
    cls = SCALAR_CLASSES.get(type(x))
    is_plain = length_out is MISSING and each is MISSING
    if cls and is_plain and (type(times) is float or type(times) is int) and 0 <= times < math.inf:
        data = np.empty(check_length(times), cls.dtype)
        data.fill(x)
        return cls(data)
    total = None if length_out is MISSING else _optional_count(length_out, "length.out")
    copies = None if each is MISSING else _optional_count(each, "each")
    result = _repeat(x, times, 1 if copies is None else copies, total)
    keeps_class = is_object(x) and (is_formal(x) or not _KEPT_CLASSES.isdisjoint(class_of(x)))
    return result.with_attrs(most_attrs(x)) if keeps_class else result


def _without_names(x: Value) -> Value:
    """A factor keeps its names."""
    if not isinstance(x, Vector) or not x.attrs or inherits(x, "factor"):
        return x
    return x.with_attrs({"names": None, "dimnames": None})


@builtin("rep.int(x, times)")
def rep_int(x: Value, times: Value) -> Value:
    """Repeat a vector, without its names."""
    return rep(_without_names(x), times, MISSING, MISSING)


@builtin("rep_len(x, length.out)")
def rep_len(r: Evaluator, x: Value, length_out: float) -> Value:
    """Repeat a vector up to this length, without its names."""
    if not 0 <= length_out < math.inf:
        raise RError("invalid 'length.out' value")
    if isinstance(x, Atomic) and not x.attrs and len(x):
        return x.like(recycle(x.data, check_length(length_out)))
    if isinstance(x, RList) and r.find_method("rep", x.classes):  # such as a `POSIXlt`
        return r.call("rep", x, length_out=length_out)
    return rep(_without_names(x), 1, length_out, MISSING)
