"""P-values adjusted for multiple comparisons."""

from __future__ import annotations

import numpy as np

from rlite.estimation.arrays import Floats

METHODS = ("holm", "hochberg", "hommel", "bonferroni", "BH", "BY", "fdr", "none")


def _step_up(scaled: Floats) -> Floats:
    return np.minimum.accumulate(scaled[::-1])[::-1]


def _hommel(p: Floats, n: int) -> Floats:
    """Wright's (1992) algorithm, on sorted p-values; the tests that were not given have p = 1."""
    padded = np.concatenate((p, np.ones(n - len(p))))
    result = padded.copy()
    for size in range(2, n + 1):
        simes = (size * padded[n - size :] / np.arange(1, size + 1)).min()
        np.maximum(result, np.minimum(size * padded, simes), out=result)
    return result[: len(p)]


def adjusted(p: Floats, method: str, n: int) -> Floats:
    """For p-values that are not NaN, out of `n` comparisons."""
    if method == "none" or n <= 1:
        return p
    if method == "bonferroni":
        return np.minimum(n * p, 1)
    order, result = p.argsort(), np.empty(len(p))
    ordered, ranks = p[order], np.arange(1, len(p) + 1)
    if method == "holm":
        result[order] = np.maximum.accumulate((n + 1 - ranks) * ordered)
    elif method == "hochberg":
        result[order] = _step_up((n + 1 - ranks) * ordered)
    elif method == "hommel":
        result[order] = _hommel(ordered, n)
    else:
        dependence = (1 / np.arange(1, n + 1)).sum() if method == "BY" else 1
        result[order] = _step_up(dependence * n / ranks * ordered)
    return np.minimum(result, 1)
