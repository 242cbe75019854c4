"""Sums of products in about twice the working precision, on any hardware.

The products are split exactly as by Dekker (1971), and summed as by Rump, Ogita and Oishi (2008).
"""

from __future__ import annotations

from typing import Any

import numpy as np

from rlite.estimation.arrays import Floats

_SPLITTER = 2.0**27 + 1


def halves(x: Any) -> tuple[Any, Any]:
    """Two parts of a number, or of an array's, whose products are exact."""
    scaled = _SPLITTER * x
    high = scaled - (scaled - x)
    return high, x - high


def precise_dot(a: Floats, b: Floats, axis: int) -> tuple[Floats, Floats]:
    """The sums of `a * b` along an axis, each as a rounded value and what rounding lost."""
    (a_high, a_low), (b_high, b_low) = halves(a), halves(b)
    products = a * b
    lost = a_low * b_low - (((products - a_high * b_high) - a_low * b_high) - a_high * b_low)
    _, exponents = np.frexp(abs(products).max(axis=axis, keepdims=True))
    grid = np.ldexp(2.0, exponents + products.shape[axis].bit_length())
    coarse = (products + grid) - grid  # on a grid that is coarse enough to add without error
    exact, rest = coarse.sum(axis=axis), (products - coarse + lost).sum(axis=axis)
    total = exact + rest
    return total, rest - (total - exact)
