"""Seasonal-trend decomposition by loess: Cleveland, Cleveland, McRae and Terpenning (1990)."""

from __future__ import annotations

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from rlite.estimation.arrays import Floats
from rlite.estimation.descriptive import median
from rlite.estimation.kernels import kernel
from rlite.estimation.smoothing.local_lines import LocalLines, neighbour_radius, tapered

_SHORT = 500  # the longest series whose smoothers are kept


class Window(NamedTuple):
    width: int
    degree: int
    jump: int  # fit at every so many points, and join the fits by lines


class Parts(NamedTuple):
    seasonal: Floats
    trend: Floats
    weights: Floats


class _Smoother:
    """Loess on `n` equally spaced points, and perhaps on one more at each end."""

    def __init__(self, n: int, window: Window, extends: bool = False) -> None:
        width, x = max(window.width, 3) | 1, np.arange(n, dtype=float)
        self.degree, self.extends = window.degree, extends
        self.fitted_at = np.r_[np.arange(0, n - 1, max(window.jump, 1)), n - 1]
        at = np.r_[-1.0, self.fitted_at, n] if extends else x[self.fitted_at]
        radius = neighbour_radius(x, at, min(width, n)) + max(width - n, 0) // 2
        self.lines = LocalLines(x, at, radius)
        wanted = np.arange(-extends, n + extends)
        self.left = np.append(np.arange(len(at) - 1).repeat(np.diff(at).astype(int)), len(at) - 2)
        self.share = (wanted - at[self.left]) / (at[self.left + 1] - at[self.left])

    def __call__(self, y: Floats, weights: Floats | None = None) -> Floats:
        fits = self.lines.fit(y, weights, self.degree)
        if weights is not None and np.isnan(fits).any():
            inner = fits[..., 1:-1] if self.extends else fits
            np.copyto(inner, y[..., self.fitted_at], where=np.isnan(inner))
            ends = fits[..., [0, -1]]
            fits[..., [0, -1]] = np.where(np.isnan(ends), inner[..., [0, -1]], ends)
        start = fits[..., self.left]
        return start + self.share * (fits[..., self.left + 1] - start)


_kept_smoother = lru_cache(maxsize=8)(_Smoother)


def _smoother(n: int, window: Window, extends: bool = False) -> _Smoother:
    """Short series come by the thousand, all of one length."""
    return (_kept_smoother if n <= _SHORT else _Smoother)(n, window, extends)


def _order(a: Floats, i: int, j: int) -> None:
    if a[i] > a[j]:
        a[i], a[j] = a[j], a[i]


@kernel(cost=lambda a: len(a))
def _select_middle(a: Floats) -> None:
    """Hoare's selection about Singleton's (1969) pivot, the median of three, in place."""
    first, last, upper = 0, len(a) - 1, len(a) // 2
    while last - first > (10 if first else 0):
        centre, left, right = (first + last) // 2, first, last
        _order(a, first, centre)
        _order(a, centre, last)
        _order(a, first, centre)
        pivot = a[centre]
        while left <= right:
            left, right = left + 1, right - 1
            while a[right] > pivot:
                right -= 1
            while a[left] < pivot:
                left += 1
            if left <= right:
                a[left], a[right] = a[right], a[left]
        if upper - 1 <= right if right - first <= last - left else upper < left:
            last = right
        else:
            first = left
    for end in range(first + 1, last + 1):
        for place in range(end, first, -1):
            _order(a, place - 1, place)


def _middle(errors: Floats) -> float:
    """The median, or nearly: the scale of R's robustness weights.

    When a split parts the two middle places of an even count, R orders only the shorter side, and
    takes whatever stands at the edge of the other.
    """
    half = len(errors) // 2
    if len(errors) % 2 or not np.isfinite(errors).all():
        return median(errors)
    arranged = errors.copy()
    _select_middle(arranged)
    return float(arranged[half - 1] + arranged[half]) / 2


def stl(
    y: Floats,
    period: int,
    seasonal: Window,
    trend: Window,
    low_pass: Window,
    inner: int,
    outer: int,
) -> Parts:
    """Split a series into seasonal and trend parts, with `outer` rounds of robustness weights."""
    n, (cycles, longer) = len(y), divmod(len(y), period)
    groups = [
        (phases[:, None] + period * np.arange(count + 2), _smoother(count, seasonal, True))
        for phases, count in ((np.arange(longer), cycles + 1), (np.arange(longer, period), cycles))
        if len(phases)
    ]
    smooth_trend, smooth_low = _smoother(n, trend), _smoother(n, low_pass)
    averages = np.convolve(np.convolve(np.ones(period), np.ones(period)), np.ones(3))
    level = np.zeros(n)
    season = np.zeros(n)
    cycle = np.empty(n + 2 * period)
    weights = None
    for round_number in range(outer + 1):
        if round_number:
            errors = np.abs(y - level - season)
            weights = tapered(errors, 6 * _middle(errors), 2)
        for _ in range(inner):
            detrended = y - level
            for places, smooth in groups:
                own = places[:, :-2]
                cycle[places] = smooth(detrended[own], None if weights is None else weights[own])
            drift = smooth_low(np.convolve(cycle, averages / (3 * period**2), "valid"))
            season = cycle[period:-period] - drift
            level = smooth_trend(y - season, weights)
    return Parts(season, level, np.ones(n) if weights is None else weights)
