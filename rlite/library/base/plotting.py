"""The `plot` generic, and `pretty`."""

from __future__ import annotations

from typing import Any

import numpy as np

from rlite.graphics import ticks
from rlite.library.api import Count, Doubles, RError, generic, method
from rlite.runtime.values import MAX_INTEGER, Array

generic(__name__, "plot(x, y, ...)")
generic(__name__, "pretty(x, ...)")
_MAX_INTERVALS = 10**7


@method(
    "pretty.default(x, n = 5L, min.n = n %/% 3L, shrink.sml = 0.75, high.u.bias = 1.5,"
    " u5.bias = 0.5 + 1.5 * high.u.bias, eps.correct = 0L, f.min = 2^-20, ...)"
)
def pretty_default(
    x: Doubles,
    n: Count,
    min_n: Count,
    shrink_sml: float,
    high_u_bias: float,
    u5_bias: float,
    eps_correct: Count,
) -> Any:
    """About `n + 1` equally spaced round numbers that cover the range of `x`."""
    finite = x[np.isfinite(x)]
    if not len(finite):
        return finite
    if min_n > n or n > _MAX_INTERVALS:
        raise RError(f"invalid '{'min.n' if min_n > n else 'n'}' argument")
    taste = ticks.Taste(min_n, shrink_sml, high_u_bias, u5_bias, eps_correct)
    return whole_if_possible(ticks.pretty(finite.min(), finite.max(), n, taste))


def whole_if_possible(numbers: Array) -> Any:
    """R's sequences of round numbers are integers when they are whole and none is zero."""
    is_whole = (
        (numbers == np.round(numbers)).all()
        and numbers.all()
        and np.abs(numbers).max() < MAX_INTEGER
    )
    return numbers.astype(np.int32) if is_whole else numbers
