"""Tests of a time series: for autocorrelation, and for a unit root."""

from __future__ import annotations

import math

import numpy as np

from rlite.estimation.arrays import Floats
from rlite.estimation.errors import EstimationError
from rlite.estimation.hypothesis.outcome import Outcome, chi_squared_outcome
from rlite.estimation.series.autoregression import autocovariances

# Percentiles of the Dickey-Fuller t with a constant and a trend: Fuller (1976), table 8.5.2.
_LEVELS = (0.01, 0.025, 0.05, 0.1, 0.9, 0.95, 0.975, 0.99)
_SIZES = (25, 50, 100, 250, 500, 100000)
_PERCENTILES = (
    (-4.38, -4.15, -4.04, -3.99, -3.98, -3.96),
    (-3.95, -3.80, -3.73, -3.69, -3.68, -3.66),
    (-3.60, -3.50, -3.45, -3.43, -3.42, -3.41),
    (-3.24, -3.18, -3.15, -3.13, -3.13, -3.12),
    (-1.14, -1.19, -1.22, -1.23, -1.24, -1.25),
    (-0.80, -0.87, -0.90, -0.92, -0.93, -0.94),
    (-0.50, -0.58, -0.62, -0.64, -0.65, -0.66),
    (-0.15, -0.24, -0.28, -0.31, -0.32, -0.33),
)


def _covariances(centred: Floats, most: int) -> Floats:
    return autocovariances(centred[:, None], most).ravel()


def portmanteau(x: Floats, lags: int, fitted: float, is_ljung: bool) -> Outcome:
    """The test of Box and Pierce, or of Ljung and Box. The series may have gaps."""
    n = np.count_nonzero(~np.isnan(x))
    covariances = _covariances(x - np.nansum(x) / np.float64(n), lags)
    weights = n * (n + 2) / (n - np.arange(1, lags + 1)) if is_ljung else n
    statistic = (weights * (covariances[1:] / covariances[0]) ** 2).sum()
    return chi_squared_outcome(statistic, lags - fitted)


def phillips_perron(x: Floats, is_short: bool) -> Outcome:
    """The Z(t) statistic, with a constant and a trend; `df` holds the truncation lag."""
    n = len(x) - 1
    if n < 4 or not np.isfinite(x).all():
        raise EstimationError("the series must have five or more values, all finite")
    time = np.arange(n) - (n - 1) / 2
    now, before = (y - y.mean() - time * (time @ y / (time @ time)) for y in (x[1:], x[:-1]))
    spread = before @ before
    if spread <= 1e-14 * (x @ x):
        raise EstimationError("singularities in regression")
    slope = before @ now / spread
    residuals = now - slope * before
    lags = int((4 if is_short else 12) * (n / 100) ** 0.25)
    short, *later = _covariances(residuals, min(lags, n - 1))
    long = short + 2 * (1 - np.arange(1, len(later) + 1) / (lags + 1)) @ later
    t = (slope - 1) / np.sqrt(short * n / (n - 3) / spread)
    determinant = n * (time @ time) * spread
    statistic = np.sqrt(short / long) * t
    statistic -= n**3 / (4 * math.sqrt(3) * np.sqrt(determinant * long)) * (long - short)
    percentiles = [np.interp(n, _SIZES, row) for row in _PERCENTILES]
    return Outcome(statistic, (float(lags),), float(np.interp(statistic, percentiles, _LEVELS)))
