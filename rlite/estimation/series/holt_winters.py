"""Exponential smoothing of level, trend and season, after Holt (1957) and Winters (1960)."""

from __future__ import annotations

import numpy as np

from rlite.estimation.arrays import Floats
from rlite.estimation.kernels import kernel


@kernel(cost=lambda x, *rest: 4 * len(x))
def _smooth(
    x: Floats,
    level: Floats,
    trend: Floats,
    season: Floats,
    alpha: float,
    beta: float,
    gamma: float,
    is_additive: bool,
) -> float:
    period, squares = len(season) - len(x), 0.0
    for t in range(len(x)):
        expected, effect = level[t] + trend[t], season[t]
        error = x[t] - (expected + effect if is_additive else expected * effect)
        squares += error * error
        new = alpha * (x[t] - effect if is_additive else x[t] / effect) + (1 - alpha) * expected
        level[t + 1] = new
        trend[t + 1] = beta * (new - level[t]) + (1 - beta) * trend[t]
        season[t + period] = (
            gamma * (x[t] - new if is_additive else x[t] / new) + (1 - gamma) * effect
        )
    return squares


class HoltWinters:
    """The three components before each observation and after the last, as of the latest `run`."""

    def __init__(
        self, x: Floats, level: float, trend: float, season: Floats, is_additive: bool
    ) -> None:
        self.x, self.is_additive = np.ascontiguousarray(x), is_additive
        self.level, self.trend = np.full(len(x) + 1, level), np.full(len(x) + 1, trend)
        self.season = np.concatenate((season, np.zeros(len(x))))

    def run(self, alpha: float, beta: float, gamma: float) -> float:
        """Smooth the series, and give the sum of the squared one-step errors."""
        parts = self.level, self.trend, self.season
        try:
            return _smooth(self.x, *parts, alpha, beta, gamma, self.is_additive)
        except ZeroDivisionError:
            return np.nan


def forecast_variances(
    alpha: float, beta: float, gamma: float, period: int, count: int, effects: Floats | None = None
) -> Floats:
    """Variances of forecasts, per unit of one-step variance.

    A multiplicative season gives `period + 1` effects, from the forecasts' origin onwards.
    """
    steps = np.arange(count)
    psi = alpha * (1 + steps * beta) + (steps % period == 0) * gamma * (1 - alpha)
    if effects is None:
        return 1 + np.cumsum(np.r_[0, psi[1:] ** 2])
    spread = np.convolve(psi**2, effects[(steps + 1) % period] ** -2.0)[:count]
    return spread * effects[1 + steps % period] ** 2
