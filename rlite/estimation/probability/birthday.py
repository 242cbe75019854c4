"""The birthday problem: exact for pairs, else by the formula of Diaconis and Mosteller (1989)."""

from __future__ import annotations

import math
from bisect import bisect_left

import numpy as np

from rlite.estimation.errors import EstimationError

_CERTAIN_PAIRS = 80  # with n^2 this many times the classes, no match has a chance below 1e-17


def coincidence_chance(n: float, classes: float, coincident: int) -> float:
    k = coincident
    if not (n >= 0 and 0 < classes < math.inf):
        raise EstimationError("invalid number of people or of classes")
    if k < 2 or n > classes * (k - 1):
        return 1.0
    if k == 2:
        if n * (n - 1) > _CERTAIN_PAIRS * classes:
            return 1.0
        return float(1 - np.prod((classes - np.arange(n)) / classes))
    if k > n:
        return 0.0
    load = n * math.exp(-n / (classes * k)) / (1 - n / (classes * (k + 1))) ** (1 / k)
    return -math.expm1(
        -math.exp(k * math.log(load) - (k - 1) * math.log(classes) - math.lgamma(k + 1))
    )


def group_size(prob: float, classes: float, coincident: int) -> float:
    certain = classes * (coincident - 1) + 1
    if not 0 < prob < 1:
        return 1.0 if prob <= 0 else certain
    sizes = range(int(certain) + 1)
    return float(
        bisect_left(sizes, prob, 1, key=lambda n: coincidence_chance(n, classes, coincident))
    )
