"""Arithmetic, comparison and logic on vectors, with recycling and attributes; no dispatch."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable
from typing import Any

import numpy as np

from rlite.estimation.operators import floor_divide, modulo, power
from rlite.estimation.threads import LONG, combined
from rlite.runtime.attributes import inherits
from rlite.runtime.build import boxed, shape_of, simplest
from rlite.runtime.code import Call, Symbol
from rlite.runtime.coerce import (
    as_complexes,
    as_doubles,
    as_integers,
    as_logicals,
    as_vector,
    data_as,
)
from rlite.runtime.deferred import IntegerRange, integer_range
from rlite.runtime.errors import RError, check_length
from rlite.runtime.evaluator import current, warn
from rlite.runtime.operand_attributes import SHAPES_AND_CLASS, result_attrs, simple_attrs
from rlite.runtime.ordering import against_text, sort_key, text_key
from rlite.runtime.text_search import compared_texts, suits_forms
from rlite.runtime.values import (
    MAX_INTEGER,
    NA,
    NA_INTEGER,
    NA_LOGICAL,
    Array,
    Atomic,
    Character,
    Complex,
    Double,
    Integer,
    Logical,
    Raw,
    RList,
    Value,
    Vector,
    length,
)

Kernel = Callable[..., Any]
_DOUBLES = (float, Double)
_NUMBERS = frozenset((float, int, bool, Double, Integer, IntegerRange, Logical))
_SCALARS = frozenset((float, int, bool))
_OF_SCALARS = {"+": operator.add, "-": operator.sub, "*": operator.mul}
_KEPT = ("names", "dim", "class", "tsp")  # the attributes that matter to a comparison
_LONG_COLUMN = 16  # from which numpy recycles quickly by itself
_TEXTS = frozenset((str, Character))


ARITHMETIC: dict[str, Kernel] = {
    "+": np.add,
    "-": np.subtract,
    "*": np.multiply,
    "/": np.true_divide,
    "^": power,
    "%%": modulo,
    "%/%": floor_divide,
}
_COMPLEX_ARITHMETIC = {op: ARITHMETIC[op] for op in "+-*/"} | {"^": np.power}
COMPARISON: dict[str, Kernel] = {
    "==": np.equal,
    "!=": np.not_equal,
    "<": np.less,
    ">": np.greater,
    "<=": np.less_equal,
    ">=": np.greater_equal,
}


def recycle(data: Any, count: int) -> Any:
    """An array or list repeated or cut to `count` elements."""
    size = len(data)
    if size >= count:
        return data if size == count else data[:count]
    repeats = -(-count // size)
    return (data * repeats if isinstance(data, list) else data[None].repeat(repeats, 0).ravel())[
        :count
    ]


def _aligned(x: Array, y: Array) -> tuple[Array, Array]:
    """Two arrays that numpy broadcasts as R recycles."""
    m, n = len(x), len(y)
    if m == n or m == 1 or n == 1:
        return x, y
    if not m or not n:
        return x[:0], y[:0]
    if max(m, n) % min(m, n):
        warn("longer object length is not a multiple of shorter object length")
    return recycle(x, max(m, n)), recycle(y, max(m, n))


def _number_operand(x: Value) -> Atomic:
    vector = Integer(np.empty(0, dtype=np.int32)) if x is None else boxed(x)
    if not isinstance(vector, (Double, Integer, Logical, Complex)):
        raise RError("non-numeric argument to binary operator")
    return vector


def _magnitude(x: Any) -> int:
    """The largest size among some integers. NA is the least integer, so it is too large."""
    if type(x) is not np.ndarray:
        return abs(x)
    return max(-x.item(x.argmin()), x.item(x.argmax())) if len(x) else 0


def _is_safe(op: str, x: Any, y: Any) -> bool:
    """Whether arithmetic on integers can give neither NA nor overflow."""
    if op in ("%%", "%/%"):
        return type(y) is int and y > 0 and len(x) > 0 and x.item(x.argmin()) != NA_INTEGER
    return _fits(op, _magnitude(x), _magnitude(y))


def _fits(op: str, a: int, b: int) -> bool:
    return max(a, b, a * b if op == "*" else a + b) <= MAX_INTEGER


def _integer_arithmetic(op: str, x: Array, y: Array) -> Array:
    if _is_safe(op, x, y):
        return ARITHMETIC[op](x, y)
    missing = (x == NA_INTEGER) | (y == NA_INTEGER)
    if op in ("%%", "%/%"):
        missing = missing | (y == 0)
        result = ARITHMETIC[op](x, y)
    elif len(x) and len(y) and _fits(op, *[max(int(np.abs(v).max()), 0) for v in (x, y)]):
        result = ARITHMETIC[op](x, y)  # the size of NA is negative
    else:
        wide = ARITHMETIC[op](x.astype(np.int64), y)
        overflow = np.abs(wide) > MAX_INTEGER
        if np.count_nonzero(overflow) and np.any(overflow & ~missing):
            warn("NAs produced by integer overflow")
            missing = missing | overflow
        result = wide.astype(np.int32)
    result[missing.nonzero()[0]] = NA_INTEGER
    return result


def _doubles(x: Any) -> Any:
    """A float or a float64 array."""
    kind = type(x)
    if kind is Double:
        return x.data
    if (kind is Integer or kind is Logical) and not x.has_na():
        return x.data.astype(np.float64)
    return x if kind is float else float(x) if kind is int or kind is bool else as_doubles(x)


def _integers(x: Any) -> Any:
    """An int or an int32 array."""
    return x.data if type(x) is Integer else as_integers(x) if isinstance(x, Vector) else int(x)


def _plain_doubles(x: Any) -> Any:
    """The same if `x` is a number or numbers with no attributes; else None."""
    return _doubles(x) if type(x) in _NUMBERS and not getattr(x, "attrs", None) else None


def arithmetic_into(spare: Double, op: str, left: Any, right: Any) -> bool:
    """Write `left op right` over an operand that nothing else refers to; say if it could."""
    a, b = _plain_doubles(left), _plain_doubles(right)
    if op == "^" and type(b) is float and b == 2:
        op, b = "*", a
    if op not in "+-*/" or a is None or b is None:
        return False
    if is_aligned := type(a) is float or type(b) is float or len(a) == len(b):
        combined(ARITHMETIC[op], a, b, spare.data)
    return is_aligned


def arithmetic(op: str, left: Any, right: Any) -> Any:
    """`left op right` for `+ - * / ^ %% %/%`."""
    kernel = ARITHMETIC[op]
    first, second = type(left), type(right)
    if first is Double:
        a, attrs = left.data, left.attrs
        if second is float and (attrs is None or "class" not in attrs):
            return Double(kernel(a, right) if len(a) < LONG else combined(kernel, a, right), attrs)
        if second is Double and attrs is right.attrs is None and len(a) == len(b := right.data):
            return Double(kernel(a, b) if len(a) < LONG else combined(kernel, a, b))
    elif first is float and second is Double and right.attrs is None:
        b = right.data
        return Double(kernel(left, b) if len(b) < LONG else combined(kernel, left, b))
    elif first in _SCALARS and second in _SCALARS and op in _OF_SCALARS:
        result = _OF_SCALARS[op](left, right)
        if type(result) is float or abs(result) <= MAX_INTEGER:
            return result
    if (
        first in _NUMBERS
        and second in _NUMBERS
        and (attrs := simple_attrs(left, right, SHAPES_AND_CLASS)) is not False
    ):
        if first in _DOUBLES or second in _DOUBLES or op in "/^":
            a, b = _doubles(left), _doubles(right)
            if type(a) is float and type(b) is float:
                return float(kernel(a, b))
            return Double(combined(kernel, a, b), attrs)
        a, b = _integers(left), _integers(right)
        if (type(a) is not int or type(b) is not int) and _is_safe(op, a, b):
            return Integer(kernel(a, b), attrs)
    if first is Complex and left.attrs is None and op in _COMPLEX_ARITHMETIC:
        if second is float:
            return Complex(_COMPLEX_ARITHMETIC[op](left.data, right))
        if second is Complex and right.attrs is None and len(right.data) == len(left.data):
            return Complex(_COMPLEX_ARITHMETIC[op](left.data, right.data))
    return _general_arithmetic(op, left, right)


def _general_arithmetic(op: str, left: Value, right: Value) -> Value:
    x, y = _number_operand(left), _number_operand(right)
    attrs = result_attrs(x, y, keep_all=True)
    for array, other, kinds in ((x, y, "array-vector"), (y, x, "vector-array")):
        if array.attrs and len(array) == 1 < len(other) and array.dim and not other.dim:
            advice = "Use c() or as.vector() instead."
            warn(f"Recycling array of length 1 in {kinds} arithmetic is deprecated.\n  {advice}")
    rank = max(x.rank, y.rank)
    if rank == Complex.rank:
        if op not in _COMPLEX_ARITHMETIC:
            raise RError("invalid operation on complex numbers")
        return Complex(_COMPLEX_ARITHMETIC[op](*_aligned(as_complexes(x), as_complexes(y))), attrs)
    if rank <= Integer.rank and op not in ("/", "^"):
        data = _integer_arithmetic(op, *_aligned(as_integers(x), as_integers(y)))
        return simplest(Integer(data, attrs))
    if attrs and "levels" in attrs and inherits(Double(None, attrs), "factor"):
        attrs = {k: v for k, v in attrs.items() if k not in ("class", "levels")} or None
    a, b = as_doubles(x), as_doubles(y)
    rows, count = sorted((len(a), len(b)))
    if op in "+-*/" and _LONG_COLUMN <= rows < count and not count % rows:  # as in `X * w`
        return Double(ARITHMETIC[op](a.reshape(-1, rows), b.reshape(-1, rows)).ravel(), attrs)
    a, b = _aligned(a, b)
    return simplest(
        Double(combined(ARITHMETIC[op], a, right if type(right) is float else b), attrs)
    )


def unary(op: str, operand: Any) -> Any:
    """`-x`, `+x` and `!x`."""
    if op == "-" and type(operand) is Double:
        return Double(-operand.data, operand.attrs)
    is_range = type(operand) is IntegerRange and not operand.attrs
    if op == "-" and is_range and type(run := operand.pending) is range:
        return integer_range(range(-run.start, -run.stop, -run.step))
    if op == "!" and type(operand) is Logical and not operand.has_na():
        return Logical((~operand.data.view(np.bool_)).view(np.int8), operand.attrs)
    x = boxed(operand)
    if op == "!":
        if isinstance(x, Raw):
            return Raw(~x.data, x.attrs)
        is_empty = isinstance(x, Vector) and not len(x)
        if not is_empty and not isinstance(x, (Logical, Integer, Double, Complex)):
            raise RError("invalid argument type")
        truth = as_logicals(x)
        result = np.where(truth == NA_LOGICAL, truth, truth ^ 1)
        return simplest(Logical(result, x.attrs if isinstance(x, Logical) else shape_of(x)))
    if isinstance(x, Logical):
        x = Integer(as_integers(x), shape_of(x))
    if not isinstance(x, (Integer, Double, Complex)):
        raise RError("invalid argument to unary operator")
    return simplest(x.like(-x.data, x.attrs) if op == "-" else x)  # -NA_INTEGER wraps to itself


def _comparison_operand(op: str, x: Value) -> Vector:
    if isinstance(x, (Symbol, Call)):
        x = x.name if isinstance(x, Symbol) else current().deparse(x)
    vector = as_vector(x) if x is None else boxed(x)
    if not isinstance(vector, Vector):
        raise RError(f"comparison ({op}) is possible only for atomic and list types")
    if isinstance(vector, RList):
        items = [boxed(item) for item in vector.data]
        scalars = all(isinstance(item, Atomic) and len(item) == 1 for item in items)
        kinds = [item.plain for item in items] if scalars else [Character]
        common = max(kinds, key=lambda cls: cls.rank, default=Logical)
        return common(data_as(vector, common), vector.attrs)
    return vector


def _without_na(x: Any) -> Any:
    """A scalar or a vector's data, for numpy to compare; None if there is an NA."""
    if isinstance(x, Atomic):
        return None if x.has_na() else x.data
    return np.array(x, object) if type(x) is str else x if x == x else None


def _compared_attrs(left: Any, right: Any) -> Any:
    attrs = simple_attrs(left, right)
    if attrs is False and not isinstance(right, Vector) and left.attrs.keys().isdisjoint(_KEPT):
        return None
    return attrs


def compare(op: str, left: Any, right: Any) -> Any:
    """`left op right` for `== != < > <= >=`."""
    kernel = COMPARISON[op]
    if type(left) is str and type(right) is str:
        if op in ("==", "!="):
            return (left == right) == (op == "==")
        key = text_key() or str
        first, second = key(left), key(right)
        return bool(kernel((first > second) - (first < second), 0))
    is_search = isinstance(left, Character) and op in ("==", "!=") and suits_forms(left, right)
    if is_search:  # with no attributes, deferred strings are left unmade
        attrs = (left.attrs or getattr(right, "attrs", None)) and _compared_attrs(left, right)
        if attrs is not False:
            return Logical(compared_texts(left, right, op == "=="), attrs or None)
    kinds = _NUMBERS if type(left) in _NUMBERS or op not in ("==", "!=") else _TEXTS
    if (
        type(left) in kinds
        and type(right) in kinds
        and (attrs := _compared_attrs(left, right)) is not False
    ):
        a, b = _without_na(left), _without_na(right)
        if a is not None and b is not None:
            are_scalars = type(a) is not np.ndarray and type(b) is not np.ndarray
            return bool(kernel(a, b)) if are_scalars else Logical(kernel(a, b).view(np.int8), attrs)
    x, y = _comparison_operand(op, left), _comparison_operand(op, right)
    if inherits(x, "factor") and inherits(y, "factor"):  # whose methods were not compatible
        raise RError("comparison of these types is not implemented")
    attrs = result_attrs(x, y, keep_all=False)
    common = x.plain if x.rank >= y.rank else y.plain
    own = [each.plain if common is Double and each.plain is Integer else common for each in (x, y)]
    a, b = _aligned(data_as(x, own[0]), data_as(y, own[1]))  # numpy compares those as they are
    missing = own[0](a).na_mask() | own[1](b).na_mask()
    if op not in ("==", "!="):
        if common is Complex:
            raise RError("invalid comparison with complex values")
        if common is Character and len(b) == 1 < len(a) and b[0] is not None:
            a, b = against_text(a, b[0]), np.zeros(1, np.int8)
        elif common is Character:
            ranks = sort_key(Character(np.concatenate((a, b))))
            a, b = ranks[: len(a)], ranks[len(a) :]
    result = kernel(a, b).view(np.int8)
    result[missing.nonzero()[0]] = NA_LOGICAL
    return simplest(Logical(result, attrs))


def logic(op: str, left: Any, right: Any) -> Any:
    """`left & right` and `left | right`."""
    are_plain = type(left) is Logical and type(right) is Logical
    if (
        are_plain
        and (attrs := simple_attrs(left, right)) is not False
        and not (left.has_na() or right.has_na())
    ):
        return Logical(left.data & right.data if op == "&" else left.data | right.data, attrs)
    x, y = (as_vector(v) if v is None else boxed(v) for v in (left, right))
    if isinstance(x, Raw) and isinstance(y, Raw):
        bits = np.bitwise_and if op == "&" else np.bitwise_or
        return Raw(bits(*_aligned(x.data, y.data)), result_attrs(x, y, keep_all=False))
    if not all(isinstance(v, (Logical, Integer, Double, Complex)) for v in (x, y)):
        raise RError("operations are possible only for numeric, logical or complex types")
    attrs = result_attrs(x, y, keep_all=False)
    a, b = _aligned(as_logicals(x), as_logicals(y))
    result = np.minimum(a, b)  # NA where either is; mended below where the other decides
    if op == "&":
        result *= (a != 0) & (b != 0)
    else:
        result = np.where((a == 1) | (b == 1), np.int8(1), result)
    return simplest(Logical(result, attrs))


def scalar_logic(x: Value, op: str, side: str) -> Value:
    """An operand of `&&` or `||`: True, False or `NA`."""
    if type(x) is int or (type(x) is float and x == x):
        return x != 0
    vector = boxed(x)
    if not isinstance(vector, Atomic) or isinstance(vector, (Character, Raw)):
        raise RError(f"invalid '{side}' type in 'x {op} y'")
    if len(vector) > 1:
        raise RError(f"'length = {len(vector)}' in coercion to 'logical(1)'")
    truth = as_logicals(vector)[0] if len(vector) else NA_LOGICAL
    return NA if truth == NA_LOGICAL else bool(truth)


def _range_end(x: Value) -> float:
    if type(x) is int or (type(x) is float and x == x):
        return x
    if not length(x):
        raise RError("argument of length 0")
    if length(x) > 1:
        warn(f"numerical expression has {length(x)} elements: only the first used")
    vector = as_vector(x)
    number = float(as_doubles(vector.like(vector.data[:1]))[0])
    if number != number:
        raise RError("NA/NaN argument")
    return number


def colon(left: Any, right: Any) -> Value:
    """`left:right`."""
    if type(left) in (int, float) and type(right) in (int, float) and abs(left) + abs(right) < 1e9:
        first, last = int(left), int(right)
        if first == left and last == right:
            step = 1 if last > first else -1
            return first if first == last else integer_range(range(first, last + step, step))
    start, end = _range_end(left), _range_end(right)
    span = abs(end - start) + 1e-10
    if not span < 2**52:
        raise RError("result would be too long a vector")
    count, step = check_length(math.floor(span) + 1), 1 if end >= start else -1
    if start == int(start) and max(abs(start), abs(start + step * (count - 1))) <= MAX_INTEGER:
        first = int(start)
        return first if count == 1 else integer_range(range(first, first + step * count, step))
    return Double(start + step * np.arange(count, dtype=np.float64))
