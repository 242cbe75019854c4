"""The discrete Fourier transform, and convolution."""

from __future__ import annotations

import numpy as np

from rlite.library.api import Choice, Integers, RError, Value, builtin
from rlite.runtime.attributes import dim_of, is_number_like
from rlite.runtime.build import boxed, from_array
from rlite.runtime.coerce import as_complexes
from rlite.runtime.values import Array, Complex


def _transform(z: Value, inverse: bool, axes: tuple[int] | None) -> Value:
    if not is_number_like(z) and not isinstance(z, Complex):
        raise RError("non-numeric argument")
    cells = as_complexes(z).reshape(dim_of(z) or -1, order="F")
    if cells.size:
        cells = (
            np.fft.ifftn(cells, axes=axes, norm="forward")
            if inverse
            else np.fft.fftn(cells, axes=axes)
        )
    return from_array(cells, boxed(z).attrs)


@builtin("fft(z, inverse = FALSE)")
def fft(z: Value, inverse: bool) -> Value:
    """The discrete Fourier transform of a vector or array; the inverse is not divided by n."""
    return _transform(z, inverse, None)


@builtin("mvfft(z, inverse = FALSE)")
def mvfft(z: Value, inverse: bool) -> Value:
    """The discrete Fourier transform of each column of a matrix."""
    if len(dim_of(z) or ()) != 2:
        raise RError("vector-valued (multivariate) series required")
    return _transform(z, inverse, (0,))


def _next_product(least: int, factors: list[int]) -> int:
    if least <= 1:
        return 1
    first, *rest = factors
    with_first = first * _next_product(-(-least // first), factors)
    return min(with_first, _next_product(least, rest)) if rest else with_first


@builtin("nextn(n, factors = c(2L, 3L, 5L))")
def nextn(n: Integers, factors: Integers) -> Array:
    """The smallest number from `n` up that is a product of the factors."""
    if not len(factors) or factors.min() < 2:
        raise RError("invalid factors")
    return np.array([_next_product(least, factors.tolist()) for least in n.tolist()], dtype=int)


@builtin('convolve(x, y, conj = TRUE, type = c("circular", "open", "filter"))')
def convolve(x: Value, y: Value, conj: bool, type: Choice) -> Array:
    """The convolution of `x` with `y` reversed, by the Fourier transform."""
    a, b = as_complexes(x), as_complexes(y)
    if not len(a) or not len(b) or (type == "circular" and len(a) != len(b)):
        raise RError("length mismatch in convolution")
    lead = 0 if type == "circular" else len(b) - 1
    padded = np.pad(a, (lead, 0))
    weights = np.fft.fft(b, len(padded))
    result = np.fft.ifft(np.fft.fft(padded) * (weights.conj() if conj else weights))
    result = result[lead : len(a)] if type == "filter" else result
    return result if isinstance(x, Complex) or isinstance(y, Complex) else result.real.copy()
