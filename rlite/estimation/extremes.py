"""The least and greatest of an array, which `argmin` finds sooner than `min` when it is short."""

import math

import numpy as np

from rlite.estimation.arrays import Floats


def least(values: Floats) -> float:
    """NaN if any value is; `values` is not empty."""
    return values.item(values.argmin())


def greatest(values: Floats) -> float:
    return values.item(values.argmax())


def has_nan(values: Floats) -> bool:
    """Of a flat array of doubles."""
    squares = values.dot(values)  # one quick pass, which only NaN can spoil
    return bool(squares != squares)


def present(values: Floats) -> Floats:
    """Without NaN."""
    return values[~np.isnan(values)] if has_nan(values) else values


def finite(values: Floats) -> Floats:
    return values if math.isfinite(values.dot(values)) else values[np.isfinite(values)]


def all_finite(values: Floats) -> bool:
    return np.count_nonzero(np.isfinite(values)) == values.size
