"""Skewness, kurtosis and other moments."""

from __future__ import annotations

from typing import Annotated, Literal

import numpy as np

from rlite.library.api import Between, RError, Value, builtin
from rlite.runtime.attributes import is_number_like
from rlite.runtime.coerce import as_doubles
from rlite.runtime.summation import mean
from rlite.runtime.values import NA_REAL, Array

Definition = Annotated[int, Between(1, 3)]  # as Joanes and Gill (1998) number them


def _observed(x: Value, na_rm: bool) -> Array:
    if not is_number_like(x):
        raise RError("non-numeric argument to binary operator")
    values = as_doubles(x)
    return values[~np.isnan(values)] if na_rm else values


def _standard_moment(values: Array, order: Literal[3, 4]) -> float:
    centred = values - mean(values)
    squares = centred * centred  # far quicker than a general power
    powers = squares * (centred if order == 3 else squares)
    return float(np.divide(mean(powers), mean(squares) ** (order / 2)))


@builtin("skewness(x, na.rm = FALSE, type = 3)")
def skewness(x: Value, na_rm: bool, type: Definition) -> float:
    """How lopsided the values are; type 2 is what SAS and SPSS report."""
    values = _observed(x, na_rm)
    n, g = len(values), _standard_moment(values, 3)
    if np.isnan(values).any():
        return NA_REAL
    if type == 2:
        if n < 3:
            raise RError("Need at least 3 complete observations.")
        return float(g * (n * (n - 1)) ** 0.5 / (n - 2))
    return g if type == 1 or not n else float(g * (1 - 1 / n) ** 1.5)


@builtin("kurtosis(x, na.rm = FALSE, type = 3)")
def kurtosis(x: Value, na_rm: bool, type: Definition) -> float:
    """How much heavier the tails are than a normal's; type 2 is what SAS and SPSS report."""
    values = _observed(x, na_rm)
    n, ratio = len(values), _standard_moment(values, 4)
    if np.isnan(values).any():
        return NA_REAL
    if type == 2:
        if n < 4:
            raise RError("Need at least 4 complete observations.")
        return ((n + 1) * (ratio - 3) + 6) * (n - 1) / ((n - 2) * (n - 3))
    return ratio - 3 if type == 1 or not n else ratio * (1 - 1 / n) ** 2 - 3


@builtin("moment(x, order = 1, center = FALSE, absolute = FALSE, na.rm = FALSE)")
def moment(x: Value, order: float, center: bool, absolute: bool, na_rm: bool) -> float:
    """The mean of a power of the values, or of their distances from the mean."""
    values = _observed(x, na_rm)
    values = values - mean(values) if center else values
    return mean((np.abs(values) if absolute else values) ** order)
