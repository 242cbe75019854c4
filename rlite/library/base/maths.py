"""Elementary functions and rounding: the Math group."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from rlite.estimation.arrays import as_scalars, distinct
from rlite.estimation.threads import LONG, mapped
from rlite.library.api import MISSING, Evaluator, Missing, RError, Value, builtin, warn
from rlite.runtime.arithmetic import arithmetic, recycle
from rlite.runtime.attributes import is_number_like
from rlite.runtime.build import boxed
from rlite.runtime.code import Function
from rlite.runtime.coerce import as_complexes, as_doubles, as_integers
from rlite.runtime.frames import is_frame
from rlite.runtime.rounding import (
    round_decimals,
    round_number,
    round_significant,
    significant_number,
)
from rlite.runtime.values import Array, Atomic, Complex, Double, Integer, Logical

Kernel = Callable[..., Any]
_NUMBERS = frozenset((float, int))
_VECTORISED = frozenset((np.exp, np.log, np.log2, np.log10, np.log1p, np.expm1))


def math_operand(x: Value) -> Atomic:
    vector = boxed(x)
    if not isinstance(vector, (Double, Integer, Logical, Complex)):
        raise RError("non-numeric argument to mathematical function")
    return vector


def _with_missing_kept(result: Array, operands: list[Array]) -> Array:
    """Warn of NaN that the operands did not hold, and keep their NA from turning into NaN."""
    if len(result) and math.isnan(result.item(result.argmin())):  # it stops at a NaN
        undefined = np.isnan(result)
        for operand in reversed(operands):
            missing = np.isnan(operand)
            np.copyto(result, operand, where=missing)
            undefined &= ~missing
        if undefined.any():
            warn("NaNs produced")
    return result


def map_real(kernel: Kernel, *args: Any) -> Double:
    """Apply a function of real arrays to recycled arguments; the first longest gives attributes."""
    if _NUMBERS.issuperset(map(type, args)) and math.isfinite(sum(args)):
        result = kernel(*map(as_doubles, args))
        if result.item() != result.item():
            warn("NaNs produced")
        return Double(result)
    vectors = [math_operand(arg) for arg in args]
    if any(isinstance(vector, Complex) for vector in vectors):
        raise RError("unimplemented complex function")
    count = max(map(len, vectors)) if all(map(len, vectors)) else 0
    operands = [recycle(as_doubles(vector), count) for vector in vectors]
    attrs = next(vector.attrs for vector in vectors if len(vector) == count)
    result = kernel(*operands)
    for operand in operands:
        if Double(operand).has_na():
            result[np.isnan(operand)] = np.nan
    return Double(_with_missing_kept(result, operands), attrs)


def _map(kernel: Kernel, x: Value, takes_complex: bool = True) -> Value:
    if type(x) is Double:
        data, attrs = x.data, x.attrs
    elif isinstance(x, Complex):
        return Complex(kernel(x.data), x.attrs) if takes_complex else map_real(kernel, x)
    else:
        data, attrs = as_doubles(vector := math_operand(x)), vector.attrs
    if len(data) >= LONG:
        result = mapped(kernel, data)
    else:
        result = as_scalars(kernel, data) if kernel in _VECTORISED else kernel(data)
    return Double(_with_missing_kept(result, [data]), attrs)


def declare_math(
    name: str,
    doc: str,
    kernel: Kernel,
    scalar: Kernel | None = None,
    takes_complex: bool = True,
    module: str = __name__,
) -> Callable[[Value], Value]:
    """Declare a member of the Math group. `scalar` is a short cut that may raise."""

    def body(x: Value) -> Value:
        if scalar is not None and ((type(x) is float and x == x) or type(x) is int):
            try:
                return float(scalar(x))
            except (ValueError, OverflowError):
                pass
        return _map(kernel, x, takes_complex)

    body.__doc__ = doc
    builtin(f"{name}(x)", dispatch="Math", module=module)(body)
    return body


def _floor(x: float) -> float:
    return math.copysign(math.floor(x), x)  # an int would lose the sign of zero


def _ceiling(x: float) -> float:
    return math.copysign(math.ceil(x), x)


def _sin_pi(x: Array) -> Array:
    turn = np.mod(x, 2)
    return np.where(turn % 1 == 0, 0.0, np.sin(np.pi * np.where(turn > 1, turn - 2, turn)))


def _cos_pi(x: Array) -> Array:
    turn = np.abs(x) % 2
    return np.where(turn % 1 == 0.5, 0.0, np.cos(np.pi * turn))


def _tan_pi(x: Array) -> Array:
    turn = np.mod(x, 1)
    exact = np.select([turn == 0.25, turn == 0.75], [1.0, -1.0], np.tan(np.pi * turn))
    return np.where(turn == 0.5, np.nan, exact)


declare_math("sqrt", "The square root.", np.sqrt, math.sqrt)
declare_math("exp", "The exponential function.", np.exp, math.exp)
declare_math("expm1", "exp(x) - 1, accurate near zero.", np.expm1, math.expm1, False)
declare_math("log1p", "log(1 + x), accurate near zero.", np.log1p, math.log1p, False)
_log2 = declare_math("log2", "The logarithm to base 2.", np.log2, math.log2)
_log10 = declare_math("log10", "The logarithm to base 10.", np.log10, math.log10)
declare_math("floor", "Round down to a whole number.", np.floor, _floor, False)
declare_math("ceiling", "Round up to a whole number.", np.ceil, _ceiling, False)
declare_math("sinpi", "sin(pi * x), exact at multiples of a half.", _sin_pi, None, False)
declare_math("cospi", "cos(pi * x), exact at multiples of a half.", _cos_pi, None, False)
declare_math("tanpi", "tan(pi * x), exact at multiples of a quarter.", _tan_pi, None, False)
for _name, _what in (("sin", "sine"), ("cos", "cosine"), ("tan", "tangent")):
    for _h, _kind in (("", ""), ("h", "hyperbolic ")):
        _stem = _name + _h
        declare_math(_stem, f"The {_kind}{_what}.", getattr(np, _stem), getattr(math, _stem))
        declare_math(
            f"a{_stem}",
            f"The inverse {_kind}{_what}.",
            getattr(np, f"arc{_stem}"),
            getattr(math, f"a{_stem}"),
        )


@builtin("abs(x)", dispatch="Math")
def absolute(x: Value) -> Value:
    """The absolute value; for a complex number, the modulus."""
    if type(x) is float or type(x) is int:
        return abs(x)
    if type(x) is Double:
        return Double(mapped(np.abs, x.data), x.attrs)
    vector = math_operand(x)
    if isinstance(vector, (Integer, Logical)):
        return Integer(np.abs(as_integers(vector)), vector.attrs)  # NA wraps to itself
    return Double(np.abs(vector.data), vector.attrs)


declare_math("sign", "-1, 0 or 1, by the sign.", np.sign, lambda x: (x > 0) - (x < 0), False)


@builtin("trunc(x, ...)", dispatch="Math")
def trunc(x: Value) -> Value:
    """Drop the fraction: round toward zero."""
    if type(x) is float and abs(x) >= 1 and math.isfinite(x):
        return float(math.trunc(x))
    return _map(np.trunc, x, takes_complex=False)


@builtin("log(x, base = exp(1))", dispatch="Math", aliases=("logb",))
def log(x: Value, base: Value | Missing) -> Value:
    """The logarithm, natural unless a base is given."""
    if base is MISSING:
        return math.log(x) if (type(x) is float or type(x) is int) and x > 0 else _map(np.log, x)
    if type(base) in (float, int) and base in (2, 10):
        return _log2(x) if base == 2 else _log10(x)
    if isinstance(x, (int, float)) and isinstance(base, (int, float)) and x > 0 and base > 1:
        return math.log(x) / math.log(base)
    if isinstance(x, Complex) or isinstance(base, Complex):
        logs = (Complex(np.log(as_complexes(part))) for part in (x, base))
        return boxed(arithmetic("/", *logs)).replace_attrs(boxed(x).attrs)
    return map_real(lambda a, b: np.where(b == 10, np.log10(a), np.log(a) / np.log(b)), x, base)


@builtin("atan2(y, x)")
def atan2(y: Value, x: Value) -> Value:
    """The angle between the x axis and the line from the origin to (x, y)."""
    if isinstance(y, (int, float)) and isinstance(x, (int, float)) and y == y and x == x:
        return math.atan2(y, x)
    return map_real(np.arctan2, y, x)


def _rounded(kernel: Kernel, x: Value, digits: Value) -> Value:
    if isinstance(x, Complex):
        result = np.empty(len(x), dtype=np.complex128)
        places = recycle(as_doubles(digits), len(x))
        if kernel is round_significant:  # the larger part sets the decimals of both
            larger = np.maximum(np.abs(x.data.real), np.abs(x.data.imag))
            places = places - 1 - np.floor(np.log10(np.where(larger > 0, larger, 1)))
        result.real, result.imag = (round_decimals(v, places) for v in (x.data.real, x.data.imag))
        return Complex(result, x.attrs)
    if isinstance(x, Double) and type(digits) in (float, int):
        return Double(mapped(lambda part: kernel(part, digits), x.data), x.attrs)
    return map_real(kernel, x, digits)


@builtin("round(x, digits = 0, ...)", dispatch="Math")
def round_to_decimals(x: Value, digits: Value) -> Value:
    """Round to a number of decimal places; a half goes to the even digit."""
    if type(x) is float and isinstance(digits, (float, int)) and digits % 1 == 0:
        return round_number(x, int(digits))
    if type(x) is int and isinstance(digits, (float, int)) and digits >= 0:
        return float(x)
    return _rounded(round_decimals, x, digits)


@builtin("signif(x, digits = 6)", dispatch="Math")
def signif(x: Value, digits: Value) -> Value:
    """Round to a number of significant digits."""
    if type(x) is float and isinstance(digits, (float, int)) and digits % 1 == 0:
        return significant_number(x, int(digits))
    return _rounded(round_significant, x, digits)


@builtin('zapsmall(x, digits = getOption("digits"), mFUN, min.d = 0L, zero.digits)')
def zapsmall(
    r: Evaluator,
    x: Value,
    digits: float,
    mfun: Function | None,
    min_d: float,
    zero_digits: float | None,
) -> Value:
    """Round so that values which are tiny beside the largest become zero."""
    if is_frame(x):
        x = r.call("as.matrix", x)
    sizes = np.abs(as_complexes(math_operand(x)))
    if (is_na := np.isnan(sizes)).all():
        return x
    largest = as_doubles(r.call(mfun, x, is_na))[0] if mfun else sizes[~is_na].max()
    fewest = min_d if zero_digits is None else zero_digits
    places = max(fewest, digits - math.log10(largest)) if largest > 0 else digits
    return r.call("round", x, places)


@builtin("jitter(x, factor = 1, amount = NULL)")
def jitter(r: Evaluator, x: Value, factor: float, amount: float | None) -> Value:
    """Add a little uniform noise: by default, up to a fifth of the least gap between values."""
    if not is_number_like(x):
        raise RError("'x' must be numeric")
    values = as_doubles(x)
    if not len(finite := values[np.isfinite(values)]):
        return x
    spread = np.ptp(finite) or abs(finite[0]) or 1.0
    if amount is None:
        levels = distinct(round_decimals(finite, 3 - math.floor(math.log10(spread))))
        gap = np.diff(levels).min() if len(levels) > 1 else (levels[0] or spread) / 10
        amount = factor / 5 * abs(gap)
    elif amount == 0:
        amount = factor * (spread / 50)
    return r.call("+", x, r.call("runif", len(values), -amount, amount))
