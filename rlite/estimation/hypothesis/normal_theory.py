"""Tests of the means and variances of normal samples, and of normality itself."""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from rlite.estimation.arrays import Floats
from rlite.estimation.hypothesis.outcome import Outcome, chi_squared_outcome, f_outcome
from rlite.estimation.kernels import kernel
from rlite.estimation.probability.normal import pnorm, polynomial, standard_quantile
from rlite.estimation.probability.tails import safe_log

_SHORT = 100  # Python's own sums are quicker than numpy's on so few values
# Royston's (1995) algorithm AS R94, highest power first.
_LAST_WEIGHT = (-2.706056, 4.434685, -2.07119, -0.147981, 0.221157, 0.0)
_NEXT_WEIGHT = (-3.582633, 5.682633, -1.752461, -0.293762, 0.042981, 0.0)
_SMALL_MEAN = (-6.714e-4, 0.025054, -0.39978, 0.544)
_SMALL_LOG_SD = (-0.0020322, 0.062767, -0.77857, 1.3822)
_LARGE_MEAN = (0.0038915, -0.083751, -0.31082, -1.5861)
_LARGE_LOG_SD = (0.0030302, -0.082676, -0.4803)


class Moments(NamedTuple):
    size: int
    mean: float
    squares: float  # about the mean

    @property
    def variance(self) -> float:
        return self.squares / (self.size - 1) if self.size > 1 else math.nan


def moments(x: Floats) -> Moments:
    count = len(x)
    if 0 < count <= _SHORT and abs(sum(numbers := x.tolist())) < 1e150:
        mean = math.fsum(numbers) / count
        spread = math.dist(numbers, [mean] * count)
        return Moments(count, mean, spread * spread)
    mean = float(x.sum() / count)
    centred = x - mean
    drift = float(centred.sum() / count) if math.isfinite(mean) else 0.0
    return Moments(count, mean + drift, float(centred @ centred) - count * drift * drift)


def one_way(samples: Sequence[Floats], is_pooled: bool) -> Outcome:
    """The F test of equal means; unless the variances are pooled, Welch's (1951)."""
    sizes, means, squares = np.array([moments(sample) for sample in samples]).T
    k, spare = len(samples), float(sizes.sum()) - len(samples)
    weights = sizes / (squares.sum() / spare if is_pooled else squares / (sizes - 1))
    shares = sizes / sizes.sum() if is_pooled else weights / weights.sum()
    between = weights @ (means - shares @ means) ** 2 / (k - 1)
    if is_pooled:
        return f_outcome(between, k - 1.0, spare)
    noise = ((1 - shares) ** 2 / (sizes - 1)).sum() / (k * k - 1)
    return f_outcome(between / (1 + 2 * (k - 2) * noise), k - 1.0, 1 / (3 * noise))


def bartlett(df: Floats, variances: Floats) -> Outcome:
    total, k = df.sum(), len(df)
    spread = total * np.log(df @ variances / total) - df @ np.log(variances)
    return chi_squared_outcome(spread / (1 + ((1 / df).sum() - 1 / total) / (3 * (k - 1))), k - 1.0)


@kernel(lambda weights, n: 5 * n)
def fill_shapiro_weights(weights: Floats, n: int) -> None:
    ends, inner, outer = 0 if n == 3 else 1 if n <= 5 else 2, 0.0, 0.0
    weights[n // 2] = 0.0
    for i in range(n // 2 - 1, -1, -1):
        weights[i] = standard_quantile((i + 0.625) / (n + 0.25))
        inner += 2 * weights[i] * weights[i] * (i >= ends)
        outer += 2 * weights[i] * weights[i] * (i < ends)
    left = 1.0
    for i in range(ends):
        shift = polynomial(_NEXT_WEIGHT if i else _LAST_WEIGHT, 1 / math.sqrt(n))
        weights[i] = weights[i] / math.sqrt(inner + outer) - shift
        left -= 2 * weights[i] * weights[i]
    for i in range(n // 2):
        weights[i] *= math.sqrt(left / inner) if i >= ends else 1.0
        weights[n - 1 - i] = -weights[i]


@lru_cache(maxsize=8)
def _shapiro_weights(n: int) -> Floats:
    fill_shapiro_weights(weights := np.empty(n), n)
    return weights


@kernel(lambda x, weights: 3 * len(x))
def shapiro_lack(x: Floats, weights: Floats) -> float:
    """One minus W, of sorted values, which it rescales."""
    middle, spread, mean = x[len(x) // 2], x[len(x) - 1] - x[0], 0.0
    for i in range(len(x)):
        x[i] = (x[i] - middle) / spread
        mean += x[i] / len(x)
    slope = squares = misfit = 0.0
    for i in range(len(x)):
        x[i] -= mean
        slope, squares = slope + weights[i] * x[i], squares + x[i] * x[i]
    for i in range(len(x)):
        misfit += (x[i] - slope * weights[i]) * (x[i] - slope * weights[i])
    return misfit / squares


def shapiro_chance(lack: float, n: float) -> float:
    if n == 3:
        return max(1 - 6 / math.pi * math.asin(math.sqrt(lack)), 0.0)
    if n > 11:
        mean, log_sd = polynomial(_LARGE_MEAN, math.log(n)), polynomial(_LARGE_LOG_SD, math.log(n))
        return pnorm(safe_log(lack), mean, math.exp(log_sd), False, False)
    y = -safe_log(0.459 * n - 2.273 - safe_log(lack))
    return pnorm(
        y, polynomial(_SMALL_MEAN, n), math.exp(polynomial(_SMALL_LOG_SD, n)), False, False
    )


def shapiro_wilk(x: Floats) -> Outcome:
    """For 3 to 5000 values that are not all the same."""
    lack = shapiro_lack(np.sort(x), _shapiro_weights(len(x)))
    return Outcome(1 - lack, (), shapiro_chance(lack, float(len(x))) if lack == lack else lack)


def mauchly(scatter: Floats, df: float, variables: int) -> Outcome:
    """Mauchly's W for a scatter matrix that is spherical under the null, by Box's expansion."""
    p = len(scatter)
    log_w = np.linalg.slogdet(scatter)[1] - p * np.log(np.trace(scatter) / p)
    scale = df - (2 * p * p + p + 2) / (6 * p)
    weight = (p + 2) * (p - 1) * (p - 2) * (2 * p**3 + 6 * p * p + 3 * variables + 2)
    freedom = p * (p + 1) / 2 - 1
    first, second = (chi_squared_outcome(-scale * log_w, freedom + k).p_value for k in (0, 4))
    return Outcome(np.exp(log_w), (), first + weight / (288 * (p * scale) ** 2) * (second - first))
