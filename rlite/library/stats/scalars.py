"""Single numbers out of settings and the components of fits, and numbers into results."""

from __future__ import annotations

import numpy as np

from rlite.runtime.coerce import as_doubles
from rlite.runtime.errors import RError
from rlite.runtime.values import NA_REAL, Array, Value, length


def number(x: Value) -> float:
    """The first element, as a number."""
    if type(x) is float or type(x) is int:
        return float(x)
    if not length(x):
        raise RError("argument is of length zero")
    return float(as_doubles(x)[0])


def with_na(values: Array) -> Array:
    """NA in place of each NaN."""
    return np.where(np.isnan(values), NA_REAL, values)
