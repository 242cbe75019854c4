"""Gamma and beta functions, binomial coefficients, Bessel functions and bit operations."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from rlite.estimation.elementwise import Elementwise
from rlite.estimation.probability.special import trigamma
from rlite.estimation.scipy_parts import special
from rlite.library.api import Choice, Evaluator, Integers, RError, Value, builtin, warn
from rlite.library.base.maths import declare_math, map_real
from rlite.runtime.arithmetic import arithmetic, recycle
from rlite.runtime.attributes import is_number_like, is_object
from rlite.runtime.coerce import as_integers, as_raws
from rlite.runtime.ordering import row_codes
from rlite.runtime.values import MAX_INTEGER, NA_INTEGER, Array, Double, Integer

_FACTORIALS = np.array([float(math.factorial(n)) for n in range(171)])
_SHORT = 100
_positive_trigamma = Elementwise(trigamma, 8)
_MAX_EXACT_CHOICE = 1030  # beyond it, choose(2k, k) overflows


def _is_pole(x: Array) -> Array:
    return np.logical_and(x <= 0, x == np.floor(x))


def _positive(x: float) -> float:
    """For a short cut."""
    if not x > 0:
        raise ValueError("it may be a pole")
    return float(x)


def _gamma(x: Array) -> Array:
    small = (x == np.floor(x)) & (x >= 1) & (x <= len(_FACTORIALS))
    if np.count_nonzero(small) == len(x):
        return _FACTORIALS.take(x.astype(np.intp) - 1)
    values = np.where(_is_pole(x), np.nan, special("gamma")(x))
    values[small] = _FACTORIALS[x[small].astype(np.intp) - 1]
    return values


def _gamma_of_number(x: float) -> float:
    if x % 1 == 0 and 1 <= x <= len(_FACTORIALS):
        return _FACTORIALS.item(int(x) - 1)
    return special("gamma")(_positive(x))


def _log_gamma(x: Array) -> Array:
    return np.where(np.isinf(x), np.inf, special("gammaln")(x))


def _polygamma(x: Array, order: Any) -> Array:
    order = np.rint(order)
    values = special("polygamma")(order, x) if np.any(order) else special("psi")(x)
    return np.where(_is_pole(x), np.where(order % 2, np.inf, np.nan), values)


def _trigamma(x: Array) -> Array:
    values = _positive_trigamma(np.where(x > 0, x, 1 - x))
    if (x > 0).all():
        return values
    reflected = np.where(_is_pole(x), np.inf, (np.pi / np.sin(np.pi * x)) ** 2 - values)
    return np.where(x > 0, values, reflected)


_declare = partial(declare_math, takes_complex=False, module=__name__)
_gamma_of = _declare("gamma", "The gamma function.", _gamma, _gamma_of_number)
_log_gamma_of = _declare(
    "lgamma",
    "log(abs(gamma(x))).",
    _log_gamma,
    lambda x: abs(x) if math.isinf(x) else special("gammaln")(x),
)
_declare(
    "digamma",
    "The derivative of lgamma.",
    lambda x: _polygamma(x, 0),
    lambda x: special("psi")(_positive(x)),
)
_declare(
    "trigamma",
    "The second derivative of lgamma.",
    _trigamma,
    lambda x: _positive_trigamma.at(_positive(x)),
)


@builtin("psigamma(x, deriv = 0L)")
def psigamma(x: Value, deriv: Value) -> Value:
    """A derivative of digamma."""
    return map_real(_polygamma, x, deriv)


@builtin("factorial(x)")
def factorial(r: Evaluator, x: Value) -> Value:
    """`gamma(x + 1)`: for a whole number, the product of 1, 2, ..., x."""
    if isinstance(x, (int, float)):
        return _gamma_of(x + 1.0)
    if not is_object(x):
        return _gamma_of(arithmetic("+", x, 1.0))
    return r.call("gamma", r.call("+", x, 1.0))


@builtin("lfactorial(x)")
def lfactorial(r: Evaluator, x: Value) -> Value:
    """The logarithm of the factorial."""
    if not is_object(x):
        return _log_gamma_of(arithmetic("+", x, 1.0))
    return r.call("lgamma", r.call("+", x, 1.0))


def _of_positive(function: Callable[..., Any], a: Any, b: Any, at_infinity: float) -> Value:
    if (
        type(a) in (int, float)
        and type(b) in (int, float)
        and 0 < a < math.inf
        and 0 < b < math.inf
    ):
        return float(function(float(a), float(b)))

    def values(p: Array, q: Array) -> Array:
        small, is_endless = np.minimum(p, q), np.maximum(p, q) == np.inf
        return np.select(
            [small < 0, is_endless & (small > 0)], [np.nan, at_infinity], function(p, q)
        )

    return map_real(values, a, b)


@builtin("beta(a, b)")
def beta(a: Value, b: Value) -> Value:
    """The beta function."""
    return _of_positive(special("beta"), a, b, 0.0)


@builtin("lbeta(a, b)")
def lbeta(a: Value, b: Value) -> Value:
    """The logarithm of the beta function."""
    return _of_positive(special("betaln"), a, b, -math.inf)


def _whole(k: Array) -> Array:
    rounded: Array = np.rint(k)
    if not np.count_nonzero(rounded != k):
        return rounded
    for place in np.flatnonzero(np.abs(k - rounded) > 1e-7)[:50]:
        warn(f"'k' ({k[place]:.2f}) must be integer, rounded to {rounded[place]:.0f}")
    return rounded


def _choose_one(n: float, k: float) -> float:
    if 0 <= k <= n < _MAX_EXACT_CHOICE and n.is_integer():
        return float(math.comb(int(n), int(k)))
    if not math.isfinite(k) or n != n:
        return math.nan
    if k < 0:
        return 0.0
    if not n.is_integer():
        if k < 30:
            return math.prod(((n - j) / (j + 1) for j in range(int(k))), start=1.0)
        return float(special("binom")(n, k))
    if n < 0:
        return _choose_one(k - n - 1, k) * (-1 if k % 2 else 1)
    if min(k, n - k) >= _MAX_EXACT_CHOICE:
        return math.inf
    count = math.comb(int(n), int(k))
    return float(count) if count.bit_length() < 1024 else math.inf


def _choose(n: Array, k: Array) -> Array:
    k, pairs = _whole(k), None
    if len(n) > _SHORT:  # long vectors mostly repeat a few pairs
        pairs, first = row_codes([Double(n), Double(k)])
        n, k = n.take(first), k.take(first)
    values = np.fromiter(map(_choose_one, n.tolist(), k.tolist()), np.float64, len(n))
    return values if pairs is None else values.take(pairs)


@builtin("choose(n, k)")
def choose(n: Value, k: Value) -> Value:
    """The number of ways to choose `k` things from `n`; correctly rounded for whole numbers."""
    if isinstance(n, (int, float)) and isinstance(k, (int, float)) and n == n and k % 1 == 0:
        return _choose_one(float(n), float(k))
    return map_real(_choose, n, k)


def _log_choose_within(n: Any, k: Any) -> Any:
    return -np.log1p(n) - special("betaln")(n - k + 1, k + 1)


def _log_choose(n: Array, k: Array) -> Array:
    k = _whole(k)
    n = np.where(n < 0, k - n - 1, n)
    general = _log_choose_within(n, k)
    is_zero = (k < 0) | ((n < k) & (n == np.floor(n)))
    return np.select([is_zero, (k == 0) | (k == n), k == 1], [-np.inf, 0.0, np.log(n)], general)


@builtin("lchoose(n, k)")
def lchoose(n: Value, k: Value) -> Value:
    """The logarithm of the absolute value of `choose(n, k)`."""
    if isinstance(n, (int, float)) and isinstance(k, (int, float)) and k % 1 == 0 and 1 < k < n:
        return float(_log_choose_within(float(n), float(k)))
    return map_real(_log_choose, n, k)


def _bessel(name: str, x: Value, nu: Value) -> Value:
    function = special(name)
    if type(x) is type(nu) is float and x >= 0 and math.isfinite(number := function(nu, x)):
        return float(number)
    return map_real(lambda at, order: np.where(at < 0, np.nan, function(order, at)), x, nu)


@builtin("besselI(x, nu, expon.scaled = FALSE)")
def bessel_i(x: Value, nu: Value, expon_scaled: bool) -> Value:
    """The modified Bessel function of the first kind, times exp(-x) if scaled."""
    return _bessel("ive" if expon_scaled else "iv", x, nu)


@builtin("besselK(x, nu, expon.scaled = FALSE)")
def bessel_k(x: Value, nu: Value, expon_scaled: bool) -> Value:
    """The modified Bessel function of the second kind, times exp(x) if scaled."""
    return _bessel("kve" if expon_scaled else "kv", x, nu)


@builtin("besselJ(x, nu)")
def bessel_j(x: Value, nu: Value) -> Value:
    """The Bessel function of the first kind."""
    return _bessel("jv", x, nu)


@builtin("besselY(x, nu)")
def bessel_y(x: Value, nu: Value) -> Value:
    """The Bessel function of the second kind."""
    return _bessel("yv", x, nu)


def _bitwise(operation: Callable[[Array, Array], Array], a: Value, b: Value) -> Integer:
    if not is_number_like(a) or not is_number_like(b):
        raise RError("unsupported operand types")
    left, right = as_integers(a), as_integers(b)
    count = max(len(left), len(right)) if len(left) and len(right) else 0
    left, right = recycle(left, count), recycle(right, count)
    missing = (left == NA_INTEGER) | (right == NA_INTEGER)
    return Integer(np.where(missing, NA_INTEGER, operation(left, right)).astype(np.int32))


def _declare_bitwise(name: str, operation: Any) -> None:
    def body(a: Any, b: Any) -> Value:
        if {type(a), type(b)} <= {int, float} and 0 <= a <= MAX_INTEGER and 0 <= b <= MAX_INTEGER:
            return operation(int(a), int(b))
        return _bitwise(operation, a, b)

    body.__doc__ = f"The bit-by-bit {name.lower()} of integers."
    builtin(f"bitw{name}(a, b)")(body)


def _declare_shift(side: str, shift: Any) -> None:
    def shifted(bits: Array, places: Array) -> Array:
        moved = shift(bits.view(np.uint32), places.view(np.uint32)).view(np.int32)
        return np.where((places < 0) | (places > 31), NA_INTEGER, moved)

    def body(a: Any, n: Any) -> Value:
        are_plain = {type(a), type(n)} <= {int, float} and 0 <= a <= MAX_INTEGER and 0 <= n <= 31
        if are_plain and (moved := shift(int(a), int(n))) <= MAX_INTEGER:
            return moved
        return _bitwise(shifted, a, n)

    body.__doc__ = f"Shift the bits of integers `n` places to the {side}."
    builtin(f"bitwShift{side[0].upper()}(a, n)")(body)


_declare_bitwise("And", operator.and_)
_declare_bitwise("Or", operator.or_)
_declare_bitwise("Xor", operator.xor)
_declare_shift("left", operator.lshift)
_declare_shift("right", operator.rshift)


@builtin("bitwNot(a)")
def bitw_not(a: Value) -> Value:
    """Flip every bit of integers."""
    return _bitwise(np.bitwise_xor, a, -1)


@builtin("intToBits(x)")
def int_to_bits(x: Value) -> Array:
    """The 32 bits of each integer, least significant first."""
    return np.unpackbits(as_integers(x).astype("<i4").view(np.uint8), bitorder="little")


@builtin("rawToBits(x)")
def raw_to_bits(x: Value) -> Array:
    """The 8 bits of each byte, least significant first."""
    return np.unpackbits(as_raws(x), bitorder="little")


@builtin('packBits(x, type = c("raw", "integer"))')
def pack_bits(x: Integers, type: Choice) -> Array:
    """Bytes or integers from their bits, least significant first."""
    if len(x) % (size := 8 if type == "raw" else 32):
        raise RError(f"argument 'x' must be a multiple of {size} long")
    if NA_INTEGER in x:
        raise RError("argument 'x' must not contain NAs")
    packed = np.packbits(x & 1, bitorder="little")
    return packed if type == "raw" else packed.view("<i4")
