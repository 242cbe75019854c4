"""Complex numbers: making them, their parts, and the roots of polynomials."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from rlite.estimation.extremes import all_finite
from rlite.estimation.roots import polynomial_roots
from rlite.library.api import MISSING, Count, Doubles, Missing, RError, Value, builtin
from rlite.runtime.arithmetic import recycle
from rlite.runtime.attributes import is_number_like
from rlite.runtime.build import boxed, from_array
from rlite.runtime.coerce import as_complexes, as_doubles
from rlite.runtime.values import Array, Complex


def _declare_part(name: str, doc: str, part: Callable[[Array], Array]) -> None:
    def body(z: Value) -> Value:
        if isinstance(z, Complex):
            return from_array(part(z.data).copy(), z.attrs)
        if not is_number_like(z):
            raise RError("non-numeric argument to function")
        return from_array(part(as_doubles(z)).copy(), boxed(z).attrs)

    body.__doc__ = doc
    builtin(f"{name}(z)", dispatch="Complex")(body)


_declare_part("Re", "The real part.", np.real)
_declare_part("Im", "The imaginary part.", np.imag)
_declare_part("Mod", "The distance from zero.", np.abs)
_declare_part("Arg", "The angle from the positive real axis, in radians.", np.angle)
_declare_part("Conj", "The complex conjugate.", np.conj)


@builtin(
    "complex(length.out = 0L, real = numeric(), imaginary = numeric(), modulus = 1, argument = 0)"
)
def make_complex(
    length_out: Count,
    real: Doubles,
    imaginary: Doubles,
    modulus: Doubles | Missing,
    argument: Doubles | Missing,
) -> Array:
    """Complex numbers from their real and imaginary parts, or from modulus and argument."""
    if modulus is not MISSING or argument is not MISSING:
        radii = np.ones(1) if isinstance(modulus, Missing) else modulus
        angles = np.zeros(1) if isinstance(argument, Missing) else argument
        count = max(length_out, len(radii), len(angles))
        return np.multiply(recycle(radii, count), np.exp(1j * recycle(angles, count)))
    result = np.zeros(max(length_out, len(real), len(imaginary)), dtype=np.complex128)
    if len(real):
        result.real = recycle(real, len(result))
    if len(imaginary):
        result.imag = recycle(imaginary, len(result))
    return result


@builtin("polyroot(z)")
def polyroot(z: Value) -> Array:
    """The complex roots of a polynomial, whose coefficients are given from the constant up."""
    coefficients = as_complexes(z)
    if not all_finite(coefficients):
        raise RError("invalid polynomial coefficient")
    while len(coefficients) and not coefficients.item(-1):
        coefficients = coefficients[:-1]
    return polynomial_roots(coefficients[::-1])
