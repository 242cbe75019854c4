"""The weighted mean."""

from __future__ import annotations

import math

import numpy as np

from rlite.library.api import Dots, Evaluator, Missing, RError, Value, generic, method
from rlite.library.base.shapes import without_fields
from rlite.runtime.attributes import is_number_like, most_attrs
from rlite.runtime.build import doubles
from rlite.runtime.coerce import as_doubles
from rlite.runtime.frames import is_frame
from rlite.runtime.summation import total
from rlite.runtime.values import Vector

generic(__name__, "weighted.mean(x, w, ...)", strict=True)


@method("weighted.mean.default(x, w, ..., na.rm = FALSE)")
def weighted_mean(r: Evaluator, x: Value, w: Value | Missing, na_rm: bool) -> float:
    """The mean with each value counted in proportion to its weight."""
    x = r.call("unlist", x) if is_frame(x) else x
    if x is not None and not is_number_like(x):
        raise RError("non-numeric argument to binary operator")
    values = as_doubles(x)
    weights = np.ones(len(values)) if isinstance(w, Missing) else as_doubles(w)
    if len(weights) != len(values):
        raise RError("'x' and 'w' must have the same length")
    if na_rm:
        values, weights = values[~np.isnan(values)], weights[~np.isnan(values)]
    products = values * weights
    if not math.isfinite(weighted := total(products)):  # a weight of zero hides any value
        weighted = total(products[weights != 0])
    return weighted / whole if (whole := total(weights)) else float(np.divide(weighted, whole))


@method(
    "weighted.mean.Date(x, w, ...)",
    aliases=("weighted.mean.POSIXct", "weighted.mean.POSIXlt", "weighted.mean.difftime"),
)
def weighted_mean_time(r: Evaluator, x: Vector, w: Value | Missing, dots: Dots) -> Value:
    """The weighted mean of dates, times or durations."""
    x = without_fields(x)
    mean = weighted_mean(r, doubles(x.data), w, dots.get("na.rm") is True)
    return doubles(mean).with_attrs(most_attrs(x))
