"""The ratio of two scales, by inverting the Ansari-Bradley test (Bauer, 1972).

The statistic of `x / ratio` rises with the ratio, in steps at the positive values of `x / y`.
"""

from __future__ import annotations

import bisect
import math
from typing import NamedTuple

import numpy as np

from rlite.estimation.arrays import Floats, distinct
from rlite.estimation.distributions import qnorm
from rlite.estimation.errors import EstimationError
from rlite.estimation.hypothesis.ranks import ansari_bradley, ansari_chances
from rlite.estimation.optimize.brent import find_root

_TOLERANCE = 1e-4


class Ratio(NamedTuple):
    estimate: float
    lower: float
    upper: float


def _same_signs(x: Floats, y: Floats) -> list[tuple[Floats, Floats]]:
    """The sizes of the positive values of both samples, and of the negative ones."""
    pairs = [(abs(x[x * sign > 0]), abs(y[y * sign > 0])) for sign in (1, -1)]
    if not (pairs := [(a, b) for a, b in pairs if len(a) and len(b)]):
        raise EstimationError("the samples have no values of the same sign")
    return pairs


def exact_ratio(x: Floats, y: Floats, below: float, above: float) -> Ratio:
    """For samples without ties; the interval leaves these chances below and above itself."""
    steps = distinct(np.concatenate([np.divide.outer(*pair).ravel() for pair in _same_signs(x, y)]))
    between = np.r_[steps[0] / 2, np.sqrt(steps[1:] * steps[:-1]), steps[-1] * 2]
    edges, chances = np.r_[0, steps, math.inf], ansari_chances(len(x), len(y))

    def reaching(statistic: float) -> float:
        """The least ratio at which the statistic is as large as this."""
        place = bisect.bisect_left(between, statistic, key=lambda at: ansari_bradley(x / at, y)[0])
        return float(edges[place])

    def quantile(chance: float) -> int:
        return int(chances.cumsum().searchsorted(chance * (1 - 1e-12)))

    estimate = (reaching(quantile(0.5)) + reaching(quantile(0.5) + 1)) / 2
    lower = reaching(quantile(below)) if below else 0.0
    return Ratio(estimate, lower, reaching(quantile(1 - above) + 1) if above else math.inf)


def normal_ratio(x: Floats, y: Floats, below: float, above: float) -> Ratio:
    """The same by the normal approximation."""
    pairs = _same_signs(x, y)
    low, high = min(a.min() / b.max() for a, b in pairs), max(a.max() / b.min() for a, b in pairs)

    def crossing(target: float) -> float:
        def excess(at: float) -> float:
            return ansari_bradley(x / at, y)[1] - target

        if (ends := (excess(low), excess(high)))[0] * ends[1] > 0:
            return math.nan
        return find_root(excess, low, high, _TOLERANCE, ends=ends).x

    lower = crossing(float(qnorm(below))) if below else 0.0
    return Ratio(crossing(0.0), lower, crossing(-float(qnorm(above))) if above else math.inf)
