"""Running sums that carry their own rounding error along (Knuth's two-sum)."""

from __future__ import annotations

import math

import numpy as np

from rlite.estimation.arrays import Floats
from rlite.estimation.kernels import kernel, repays_kernel


@kernel(cost=lambda x, out: 2 * len(x))
def _accumulate(x: Floats, out: Floats) -> None:
    total = error = 0.0
    for place in range(len(x)):
        after = total + x[place]
        added = after - total
        error += (total - (after - added)) + (x[place] - added)
        total = after
        out[place] = total + error if math.isfinite(error) else total


def _accumulated_by_arrays(x: Floats) -> Floats:
    """The same bits as `_accumulate` gives."""
    after = np.add.accumulate(x)
    before, errors = after[:-1], np.zeros(len(x))
    added = after[1:] - before
    np.add(before - (after[1:] - added), x[1:] - added, errors[1:])
    np.add.accumulate(errors, 0, None, errors)
    if len(x) and math.isfinite(errors.item(-1)):
        return np.add(after, errors, after)
    return np.where(np.isfinite(errors), after + errors, after)


def running_sums(x: Floats) -> Floats:
    if not repays_kernel(15 * len(x)):
        return _accumulated_by_arrays(x)
    out = np.empty(len(x))
    _accumulate(np.ascontiguousarray(x), out)
    return out
