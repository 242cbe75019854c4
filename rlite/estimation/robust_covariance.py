"""The middle of a sandwich covariance, from the (n, k) scores of a model's cases."""

from __future__ import annotations

import numpy as np

from rlite.estimation.arrays import Floats, Indices
from rlite.estimation.errors import EstimationError

# For each kernel of Andrews (1991): its order, and the constant of its best bandwidth.
_KERNELS = {
    "Truncated": (2, 0.6611),
    "Bartlett": (1, 1.1447),
    "Parzen": (2, 2.6614),
    "Tukey-Hanning": (2, 1.7462),
    "Quadratic Spectral": (2, 1.3221),
}
_PILOT_RATES = {"Bartlett": 2 / 9, "Parzen": 4 / 25, "Quadratic Spectral": 2 / 25}
_DIRECT_LAGS = 32


def inflation(kind: str, hats: Floats, rank: int) -> Floats:
    """What each squared residual is multiplied by in the estimators HC2 to HC5."""
    relative = hats * len(hats) / rank
    if kind == "HC4":
        return (1 - hats) ** -np.minimum(4, relative)
    if kind == "HC4m":
        return (1 - hats) ** -(np.minimum(1, relative) + np.minimum(1.5, relative))
    if kind == "HC5":
        return (1 - hats) ** (-np.minimum(relative, max(4, 0.7 * relative.max())) / 2)
    return (1 - hats) ** (-1 if kind == "HC2" else -2)


def cluster_sums(scores: Floats, clusters: Indices) -> Floats:
    return np.column_stack([np.bincount(clusters, column) for column in scores.T])


def leverage_adjusted(residuals: Floats, basis: Floats, clusters: Indices, power: float) -> Floats:
    """Each cluster's residuals times (I - H) to a power, for an orthonormal basis of the design."""
    adjusted, order = residuals.copy(), clusters.argsort(kind="stable")
    for rows in np.split(order, np.bincount(clusters).cumsum()[:-1]):
        directions, lengths, _ = np.linalg.svd(basis[rows], full_matrices=False)
        stretch = (1 - lengths * lengths) ** power - 1
        adjusted[rows] += directions @ (stretch * (directions.T @ residuals[rows]))
    return adjusted


def kernel_weights(x: Floats, kernel: str) -> Floats:
    x = np.abs(x)
    if kernel == "Quadratic Spectral":
        y = 6 * np.pi * x / 5
        return np.where(x < 1e-4, 1 - y * y / 10, 3 * (np.sin(y) / y - np.cos(y)) / (y * y))
    if kernel == "Parzen":
        inside = np.where(x < 0.5, 1 - 6 * x * x * (1 - x), 2 * (1 - x) ** 3)
    elif kernel == "Tukey-Hanning":
        inside = (1 + np.cos(np.pi * x)) / 2
    else:
        inside = 1 - x * (kernel == "Bartlett")
    return np.where(x > 1, 0.0, inside)


def prewhitened(scores: Floats, order: int) -> tuple[Floats, Floats]:
    """The residuals of a vector autoregression, and the matrix that undoes its filter."""
    n, k = scores.shape
    if not order:
        return scores, np.eye(k)
    scales = np.linalg.norm(scores, axis=0)
    if n - order <= order * k or not (np.isfinite(scales) & (scales > 0)).all():
        raise EstimationError(f"VAR({order}) prewhitening of estimating functions failed")
    past = np.hstack([scores[order - lag : n - lag] / scales for lag in range(1, order + 1)])
    slopes = np.linalg.lstsq(past, scores[order:])[0]
    total = slopes.reshape(order, k, k).sum(axis=0).T / scales
    return scores[order:] - past @ slopes, np.linalg.inv(np.eye(k) - total)


def long_run_products(scores: Floats, weights: Floats) -> Floats:
    """The sum of the scores' cross-products at each lag from zero, either way, times its weight."""
    n, weights = len(scores), np.concatenate((weights[:1] / 2, weights[1 : len(scores)]))
    if len(weights) <= _DIRECT_LAGS:
        half = sum(w * (scores[: n - lag].T @ scores[lag:]) for lag, w in enumerate(weights))
    else:
        size = 1 << (n + len(weights)).bit_length()
        spectrum = np.fft.rfft(scores, size, axis=0) * np.fft.rfft(weights, size)[:, None]
        half = np.fft.irfft(spectrum, size, axis=0)[:n].T @ scores
    return half + np.transpose(half)


def andrews_bandwidth(scores: Floats, weights: Floats, kernel: str) -> float:
    """From a first-order autoregression of each column."""
    now, before = (part - part.mean(axis=0) for part in (scores[1:], scores[:-1]))
    rho = (now * before).sum(axis=0) / (before * before).sum(axis=0)
    spectra = weights * (((now - rho * before) ** 2).mean(axis=0) / (1 - rho) ** 2) ** 2
    order, constant = _KERNELS[kernel]
    curvature = 2 * rho / ((1 - rho) * (1 + rho if order == 1 else 1 - rho))
    return float(
        constant * (len(scores) * (spectra @ curvature**2) / spectra.sum()) ** (1 / (2 * order + 1))
    )


def newey_west_bandwidth(series: Floats, whitening: int, kernel: str) -> float:
    """Newey and West (1994), for one combination of scores prewhitened to the given order."""
    if kernel not in _PILOT_RATES:
        raise EstimationError(
            f"Automatic bandwidth selection only available for {', '.join(_PILOT_RATES)}"
        )
    n, (order, constant) = len(series) + whitening, _KERNELS[kernel]
    lags = np.arange(1, int((3 if whitening else 4) * (n / 100) ** _PILOT_RATES[kernel]) + 1)
    products = np.array([series[lag:] @ series[:-lag] for lag in lags])
    ratio = 2 * (lags**order @ products) / (series @ series + 2 * products.sum())
    return float(constant * (n * ratio * ratio) ** (1 / (2 * order + 1)))
