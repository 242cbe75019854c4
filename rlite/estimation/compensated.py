"""Sums of products in about twice the working precision, on any hardware.

The products are split exactly as by Dekker (1971), and summed as by Rump, Ogita and Oishi (2008).
Large matrices are sliced as by Ozaki, Ogita, Oishi and Rump (2012), so that BLAS does the work.
"""

from __future__ import annotations

from typing import Any

import numpy as np

from rlite.estimation.arrays import EPSILON as EPSILON
from rlite.estimation.arrays import Floats

_SPLITTER = 2.0**27 + 1
_SLICE_BITS = 20
MOST_TERMS = 2 ** (53 - 2 * _SLICE_BITS)  # products of slices that add up without error


def tolerable_error(cells: int) -> float:
    """The relative error that calls for refinement, which takes several times as long as the fit.

    The larger the fit, the more that is felt.
    """
    size = cells / 200
    return 1e-13 if size < 1 else min(1e-13 * size * size, 1e-8)


def halves(x: Any) -> tuple[Any, Any]:
    """Two parts of a number, or of an array's, whose products are exact."""
    scaled = _SPLITTER * x
    high = scaled - (scaled - x)
    return high, x - high


def _two_product(a: Any, b: Any) -> tuple[Any, Any]:
    a_high, a_low = halves(a)
    b_high, b_low = halves(b)
    product = a * b
    return product, a_low * b_low - (product - a_high * b_high - a_low * b_high - a_high * b_low)


def _two_sum(a: Any, b: Any) -> tuple[Any, Any]:
    total = a + b
    part = total - a
    return total, (a - (total - part)) + (b - part)


def add_product(high: float, low: float, a: float, b: float) -> tuple[float, float]:
    """`high + low + a * b`, as a rounded sum and what rounding has lost."""
    product, lost = _two_product(a, b)
    total, more = _two_sum(high, product)
    return total, low + (lost + more)


def precise_dot(a: Floats, b: Floats, axis: int) -> tuple[Floats, Floats]:
    """The sums of `a * b` along an axis, each as a rounded value and what rounding lost."""
    products, lost = _two_product(a, b)
    _, exponents = np.frexp(abs(products).max(axis=axis, keepdims=True))
    grid = np.ldexp(2.0, exponents + products.shape[axis].bit_length())
    coarse = (products + grid) - grid  # on a grid that is coarse enough to add without error
    exact, rest = coarse.sum(axis=axis), (products - coarse + lost).sum(axis=axis)
    total = exact + rest
    return total, rest - (total - exact)


def _power_above(x: Any) -> Any:
    return np.ldexp(1.0, np.frexp(x)[1])


def _slices(x: Floats, bound: Any, out: Floats) -> Floats:
    """Three parts that add up to `x`: two of a few bits each below a power of two, and the rest."""
    rest = x
    for place in range(2):
        shift = bound * 1.5 * 2.0 ** (52 - (place + 1) * _SLICE_BITS)
        part = np.add(rest, shift, out=out[place])
        part -= shift
        rest = np.subtract(rest, part, out=out[2])
    return out


class Sliced:
    """A matrix, for products with 40 bits to spare. Each sums at most `MOST_TERMS` terms."""

    def __init__(self, matrix: Floats, room: Floats | None = None) -> None:
        """`room` is a flat array of three times the size or more."""
        room = np.empty(3 * matrix.size) if room is None else room
        self.sizes = np.maximum(matrix.max(axis=1), -matrix.min(axis=1))
        self.bounds, out = _power_above(self.sizes), room[: 3 * matrix.size]
        _slices(matrix, self.bounds[:, None], out.reshape(3, *matrix.shape))
        self.slices = out.reshape(-1, matrix.shape[1])

    def combination(self, v: Floats) -> tuple[Floats, Floats]:
        """`v @ matrix`, as rounded values and what rounding lost."""
        bounds = 2 * _power_above((self.sizes * abs(v)).max(axis=-1, keepdims=True)) / self.bounds
        mixture = np.zeros((3, *v.shape[:-1], 3, len(self.sizes)))
        first = _slices(v, bounds, mixture[..., 0, :])[0]
        mixture[1, ..., 1, :], mixture[2, ..., 1, :], mixture[2, ..., 2, :] = first, v - first, v
        products = mixture.reshape(-1, len(self.slices)) @ self.slices
        coarse, fine, finest = products.reshape(3, *v.shape[:-1], -1)
        total, lost = _two_sum(coarse, fine)
        return _two_sum(total, lost + finest)

    def product_terms(self, high: Floats, low: Floats) -> Floats:
        """Nine vectors whose exact sum is `matrix @ (high + low)`."""
        parts = _slices(high, _power_above(abs(high).max()), np.empty((3, len(high))))
        parts[2] += low
        return (parts @ self.slices.T).reshape(9, -1)
