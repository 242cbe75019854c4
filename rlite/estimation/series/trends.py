"""Trend curves with a seasonal figure: the classical decomposition, for forecasting."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from rlite.estimation.arrays import Floats, Indices, distinct
from rlite.estimation.errors import EstimationError
from rlite.estimation.regression.curves import Polynomial, fit_polynomial

FORMS = ("linear", "polynomial", "exponential", "power", "logarithmic", "hyperbolic")
_FITTED_TO_LOGS = ("exponential", "power")
_SHORT_WINDOW = 256


def moving_average(y: Floats, width: int) -> Floats:
    """Centred means of `width` values; an even width takes half of each of its two ends."""
    weights = np.ones(width + 1 - width % 2)
    weights[[0, -1]] = 1 if width % 2 else 0.5
    result, half = np.full(len(y), np.nan), width // 2
    if len(weights) > len(y):
        return result
    if width <= _SHORT_WINDOW or np.isinf(y).any():
        sums = np.convolve(y, weights, "valid")
    else:
        gaps = np.isnan(y)
        level = y[~gaps].mean() if not gaps.all() else 0.0
        sums, missing = (_window_sums(v, width) for v in (np.where(gaps, 0, y - level), gaps))
        sums = np.where(missing > 0, np.nan, sums + level * width)
    result[half : len(y) - half] = sums / width
    return result


def _window_sums(y: Floats, width: int) -> Floats:
    running = np.concatenate(([0], np.cumsum(y, dtype=np.longdouble)))
    sums = (running[width:] - running[:-width]).astype(np.float64)
    return sums if width % 2 else (sums[1:] + sums[:-1]) / 2


def seasonal_figure(y: Floats, seasons: Indices, period: int, multiplicative: bool) -> Floats:
    """Each season's mean departure from the moving average; they sum to 0, or average 1."""
    if multiplicative and (y <= 0).any():
        raise EstimationError("multiplicative seasons need positive values")
    level = moving_average(y, period)
    departures = y / level if multiplicative else y - level
    known = ~np.isnan(departures)
    counts = np.bincount(seasons[known], minlength=period)
    if not counts.all():
        raise EstimationError("a seasonal figure needs at least 2 full periods")
    figure = np.bincount(seasons[known], departures[known], period) / counts
    return figure / figure.mean() if multiplicative else figure - figure.mean()


def _regressor(form: str, t: Floats) -> Floats:
    return np.log(t) if form in ("power", "logarithmic") else 1 / t if form == "hyperbolic" else t


class Curve(NamedTuple):
    form: str
    polynomial: Polynomial

    def __call__(self, t: Floats) -> Floats:
        values: Floats = self.polynomial(_regressor(self.form, t))
        return np.exp(values) if self.form in _FITTED_TO_LOGS else values

    @property
    def coefficients(self) -> Floats:
        """a, b, ... of a + b t + ..., a exp(b t), a t^b, a + b log(t) or a + b / t."""
        values = self.polynomial.unscaled()
        if self.form in _FITTED_TO_LOGS:
            values[0] = np.exp(values[0])
        return values


def obstacle(form: str, t: Floats, y: Floats, degree: int) -> str | None:
    """What a form needs that these data lack."""
    if form in _FITTED_TO_LOGS and y.min() <= 0:
        return "positive values"
    if form in ("power", "logarithmic", "hyperbolic") and t.min() <= 0:
        return "positive times"
    needed = degree + 2 if form == "polynomial" else 3
    is_enough = len(set(t[:needed].tolist())) == needed or len(distinct(t)) >= needed
    return None if is_enough else f"at least {needed} times"


def fit_curve(form: str, t: Floats, y: Floats, degree: int) -> Curve:
    """Least squares, on the logarithms for the exponential and power forms."""
    target = np.log(y) if form in _FITTED_TO_LOGS else y
    order = degree if form == "polynomial" else 1
    return Curve(form, fit_polynomial(_regressor(form, t), target, order))
