"""The weighted mean."""

from __future__ import annotations

import numpy as np

from rlite.library.api import Evaluator, Missing, RError, Value, generic, method
from rlite.runtime.attributes import is_number_like
from rlite.runtime.coerce import as_doubles
from rlite.runtime.frames import is_frame
from rlite.runtime.summation import total

generic(__name__, "weighted.mean(x, w, ...)", strict=True)


@method("weighted.mean.default(x, w, ..., na.rm = FALSE)")
def weighted_mean(r: Evaluator, x: Value, w: Value | Missing, na_rm: bool) -> float:
    """The mean with each value counted in proportion to its weight."""
    x = r.call("unlist", x) if is_frame(x) else x
    if not is_number_like(x):
        raise RError("non-numeric argument to binary operator")
    values = as_doubles(x)
    weights = np.ones(len(values)) if isinstance(w, Missing) else as_doubles(w)
    if len(weights) != len(values):
        raise RError("'x' and 'w' must have the same length")
    if na_rm:
        values, weights = values[~np.isnan(values)], weights[~np.isnan(values)]
    return float(np.divide(total((values * weights)[weights != 0]), total(weights)))
