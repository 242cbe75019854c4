"""What all numerical code shares: the array types, two tolerances and the plainest helpers."""

import math
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

if TYPE_CHECKING:
    from numpy.typing import NDArray

    Floats: TypeAlias = NDArray[Any]
    Indices: TypeAlias = NDArray[Any]
else:
    Floats = Indices = np.ndarray

EPSILON = 2.0**-52  # the gap between 1 and the next double
RANK_TOLERANCE = 1e-7  # a column is dependent if the others leave less than this share of its norm
# numpy's vectorised exp, log and power can be a bit off the C library's, which scalars and R use.
# Finite differences magnify that bit, so vectors of up to this length go to the C library too.
FEW_ELEMENTS = 256


def as_scalars(function: Callable[..., Floats], x: Floats) -> Floats:
    """Such a function of a flat array; numpy does not vectorise one that runs backwards."""
    if len(x) > FEW_ELEMENTS or x.ndim > 1:
        return function(x)
    return function(x[::-1], np.empty(len(x)))[::-1].copy()


def distinct(values: Floats) -> Floats:
    """The different values, sorted. `np.unique` would import `numpy.ma`, a tenth of start-up."""
    ordered = np.sort(values, axis=None)
    is_new = np.ones(len(ordered), dtype=bool)
    is_new[1:] = ordered[1:] != ordered[:-1]
    return ordered[is_new]


def ratio(top: float, bottom: float) -> float:
    """Division as machine code does it, which Python refuses for zero."""
    return top / bottom if bottom != 0 else top * math.copysign(math.inf, bottom)


def run_positions(starts: Indices | int, sizes: Indices) -> Indices:
    """Runs of successive numbers, one after another, each from its own start."""
    positions = (starts - (sizes.cumsum() - sizes)).repeat(sizes)
    positions += np.arange(len(positions))
    return positions
