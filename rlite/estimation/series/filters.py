"""Linear filters and the classical seasonal decomposition."""

from __future__ import annotations

import numpy as np

from rlite.estimation.arrays import Floats
from rlite.estimation.kernels import kernel

# Up to this many terms are added in order: averages of short decimals often end in a 5, and
# another order of additions would round those the other way in print.
_SHORT_FILTER = 13


def moving_sum(x: Floats, weights: Floats, ahead: int = 0, is_circular: bool = False) -> Floats:
    """`sum(weights[j] * x[t + ahead - j])` at each `t`; NaN where that leaves the series."""
    behind = len(weights) - 1 - ahead
    if is_circular:
        padded = x[np.arange(-behind, len(x) + ahead) % len(x)]
    else:
        padded = np.concatenate((np.full(behind, np.nan), x, np.full(ahead, np.nan)))
    if len(weights) > _SHORT_FILTER:
        return np.convolve(padded, weights, "valid")
    sums = np.zeros_like(x)
    for j, weight in enumerate(weights.tolist()):
        sums += weight * padded[len(weights) - 1 - j : len(padded) - j]
    return sums


@kernel(cost=lambda values, weights: len(values) * (1 + len(weights)) / 2)
def _feed_back(values: Floats, weights: Floats) -> None:
    for t in range(len(weights), len(values)):
        total = values[t]
        for j in range(len(weights)):
            total += values[t - 1 - j] * weights[j]
        values[t] = total


def recursive_sum(x: Floats, weights: Floats, before: Floats | None = None) -> Floats:
    """`y[t] = x[t] + sum(weights[j] * y[t - 1 - j])`; `before` is the past of `y`, oldest first."""
    values = np.concatenate((np.zeros(len(weights)) if before is None else before, x))
    _feed_back(values, np.ascontiguousarray(weights, dtype=float))
    return values[len(weights) :]


def centred_average(period: int) -> Floats:
    """The weights of a moving average over one period, with an odd number of terms."""
    weights = np.ones(period) if period % 2 else np.r_[0.5, np.ones(period - 1), 0.5]
    return weights / period


def classical_parts(
    x: Floats, period: int, weights: Floats, is_additive: bool
) -> tuple[Floats, Floats]:
    """The trend by a moving average, and the mean effect of each position in the period."""
    trend = moving_sum(x, weights, len(weights) // 2)
    effects = x - trend if is_additive else x / trend
    cycles = np.append(effects, np.full(-len(x) % period, np.nan)).reshape(-1, period)
    totals = np.nansum(cycles, axis=0, dtype=np.longdouble)
    figure = (totals / np.count_nonzero(~np.isnan(cycles), axis=0)).astype(float)
    centre = float(figure.mean(dtype=np.longdouble))
    return trend, figure - centre if is_additive else figure / centre
