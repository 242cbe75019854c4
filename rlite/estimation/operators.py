"""`^`, `%%` and `%/%` of numbers or flat arrays, where R's results differ from numpy's."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from rlite.estimation.arrays import FEW_ELEMENTS


def _is_whole(x: Any) -> bool:
    return type(x) is int or (type(x) is not float and x.dtype.kind != "f")


def _has_nan(x: Any) -> bool:
    return x.size > 0 and math.isnan(x.item(x.argmin()))  # it stops at a NaN


def _long_power(x: Any, y: Any) -> Any:
    """numpy is ten times slower on a negative base, whose sign a whole exponent can put back."""
    if not np.all((np.floor(y) == y) & (abs(y) < 2**53)) or not np.any(x < 0):
        return np.power(x, y)
    sizes, halves = np.power(np.abs(x), y), y / 2
    if np.size(y) == 1:
        return sizes if np.floor(halves) == halves else np.copysign(sizes, x, out=sizes)
    return np.copysign(sizes, np.where(np.floor(halves) == halves, 1.0, x), out=sizes)


def power(x: Any, y: Any) -> Any:
    if type(y) is float and y == 2.0:
        return x * x
    are_scalars = type(x) is float and type(y) is float
    if are_scalars and (x > 0 or (x < 0 and y % 1 == 0)) and abs(y * math.log(abs(x))) < 700:
        return x**y  # the C library's, which numpy's vectorised power can differ from by a bit
    if type(y) is not float or y < 0:
        x = x + 0.0  # R takes -0 for 0
    is_few = max(getattr(x, "size", 1), getattr(y, "size", 1)) <= FEW_ELEMENTS
    result = np.float_power(x, y) if is_few else _long_power(x, y)
    if type(y) is float and math.isinf(y):
        return np.where(np.isnan(x), x, np.where(x < 0, np.nan, result))
    if _has_nan(result):
        # The vectorised power may drop NA's payload; a sum keeps it.
        result = np.where(np.isnan(result) & (np.isnan(x) | np.isnan(y)), x + y, result)
    return result


def _divides_exactly(x: Any, y: Any) -> bool:
    """Whether a long array's remainders by one number can do without fmod, which is slow."""
    is_long = type(x) is not float and len(x) > 200
    return is_long and type(y) is float and y >= 1 and y % 1 == 0 and np.abs(x).max() < 2**52


def modulo(x: Any, y: Any) -> Any:
    if _is_whole(x):
        return np.mod(x, y)
    if _divides_exactly(x, y):
        rest = x - np.floor(x / y) * y
        return np.where(rest < 0, rest + y, rest)
    rest = np.mod(x, y) + 0.0  # never -0
    return np.where(np.isnan(x) | np.isnan(y), x + y, rest) if _has_nan(rest) else rest


def floor_divide(x: Any, y: Any) -> Any:
    if not _is_whole(x) and _divides_exactly(x, y):
        floor = np.floor(x / y)
        return floor - (floor * y > x)
    floor = np.floor_divide(x, y)
    if _is_whole(x) or not _has_nan(floor):
        return floor
    quotient = np.true_divide(x, y)
    return np.where(np.isfinite(quotient), floor, quotient)
