"""Smoothers on moving windows: kernel averages and Friedman's (1984) super smoother."""

from __future__ import annotations

import numpy as np

from rlite.estimation.arrays import Floats

_NORMAL_QUARTILE_SCALE = 0.3706506  # puts the quartiles at a quarter of the bandwidth
_TWEETER, _MIDRANGE, _WOOFER = _SPANS = (0.05, 0.2, 0.5)
_BLOCK_CELLS = 1 << 16


def kernel_average(x: Floats, y: Floats, at: Floats, bandwidth: float, is_normal: bool) -> Floats:
    """The Nadaraya-Watson estimate at sorted points; NaN where none of the sorted `x` is near."""
    scale = bandwidth * (_NORMAL_QUARTILE_SCALE if is_normal else 0.5)
    reach = 4 * scale if is_normal else scale
    starts = np.searchsorted(x, at - reach, "left")
    ends = np.searchsorted(x, at + reach, "right")
    averages = np.empty(len(at))
    step = max(min(_BLOCK_CELLS // max(int((ends - starts).max(initial=1)), 1), 128), 1)
    for first in range(0, len(at), step):
        rows = slice(first, first + step)
        near = np.arange(starts[rows].min(), ends[rows].max())
        is_near = (near >= starts[rows, None]) & (near < ends[rows, None])
        weights = np.exp(-0.5 * ((x[near] - at[rows, None]) / scale) ** 2) if is_normal else 1.0
        weights = weights * is_near
        values = y[near] if np.isfinite(y[near]).all() else np.where(is_near, y[near], 0)
        with np.errstate(invalid="ignore"):
            averages[rows] = (weights * values).sum(axis=1) / weights.sum(axis=1)
    return averages


class _RunningLines:
    """Least-squares lines through the neighbours, within a span, of each of the sorted `x`."""

    def __init__(self, x: Floats, weights: Floats, span: float, is_periodic: bool) -> None:
        self.half, self.is_periodic = max(int(0.5 * span * len(x) + 0.5), 2), is_periodic
        self.weights, is_new = weights, x[1:] > x[:-1]
        self.ties = None if is_new.all() else np.append(0, is_new.cumsum())
        least_spread, x = (1e-3 * _quartile_range(x)) ** 2, x - x.mean()
        self.x = np.concatenate((x - 1, x, x + 1)) if is_periodic else x
        w = self._unrolled(weights)
        total, sx, sxx = self._sums(w), self._sums(w * self.x), self._sums(w * self.x * self.x)
        with np.errstate(divide="ignore", invalid="ignore"):
            self.share = np.where(total > 0, 1 / total, 0)
            self.centre = sx * self.share
            spread, offset = sxx - sx * self.centre, x - self.centre
            self.reach = np.where(spread > least_spread, offset / spread, 0)
        self.room = 1 - weights * (self.share + offset * self.reach)

    def _unrolled(self, values: Floats) -> Floats:
        return np.tile(values, 3) if self.is_periodic else values

    def _sums(self, values: Floats) -> Floats:
        """The total of unrolled values in each point's window, which stops moving near the ends."""
        n, half = len(self.weights), self.half
        width, running = min(2 * half + 1, n), np.zeros(len(values) + 1)
        values.cumsum(out=running[1:])
        sums = running[width:] - running[:-width]
        if self.is_periodic:
            return sums[n - half :][:n] if half <= n else sums[:n]
        return np.pad(sums, (before := min(half, n - len(sums)), n - len(sums) - before), "edge")

    def _untied(self, y: Floats) -> Floats:
        level = y.mean()
        weighted = self._unrolled(self.weights * (y - level))
        sy, sxy = self._sums(weighted), self._sums(weighted * self.x)
        return sy * self.share + (sxy - self.centre * sy) * self.reach + level

    def _tied(self, smooth: Floats, level: float) -> Floats:
        """The weighted mean within each tie; `level` where there is no weight."""
        w = self.weights
        if self.ties is None:
            return smooth if w.all() else np.where(w > 0, smooth, level)
        with np.errstate(divide="ignore", invalid="ignore"):
            means = np.bincount(self.ties, w * smooth) / np.bincount(self.ties, w)
        return np.nan_to_num(means, nan=level)[self.ties]

    def __call__(self, y: Floats) -> Floats:
        return self._tied(self._untied(y), y.mean())

    def validated(self, y: Floats) -> tuple[Floats, Floats]:
        """The smooth, and the absolute residuals of leaving each point out."""
        smooth, is_usable = self._untied(y), self.room > 1e-10
        errors = np.abs(y - smooth) / np.where(is_usable, self.room, np.inf)
        if not is_usable.all():
            errors = errors[np.maximum.accumulate(np.where(is_usable, np.arange(len(y)), 0))]
        return self._tied(smooth, y.mean()), errors


def _quartile_range(x: Floats) -> float:
    """Of sorted values, widened until it is not zero."""
    low, high = max(len(x) // 4 - 1, 0), max(3 * (len(x) // 4) - 1, 0)
    while x[high] <= x[low]:
        low, high = max(low - 1, 0), min(high + 1, len(x) - 1)
    return float(x[high] - x[low])


def super_smooth(
    x: Floats, y: Floats, weights: Floats, span: float, bass: float, is_periodic: bool
) -> Floats:
    """The smooth at each of the sorted `x`; a span of 0 is chosen locally by cross-validation."""
    if x[-1] <= x[0]:
        return np.full(len(x), weights @ y / weights.sum() if weights.sum() > 0 else 0.0)
    if span > 0:
        return _RunningLines(x, weights, span, is_periodic)(y)
    narrow, middle, wide = (_RunningLines(x, weights, each, is_periodic) for each in _SPANS)
    smooths, errors = zip(*(lines.validated(y) for lines in (narrow, middle, wide)), strict=True)
    scores = np.array([middle(error) for error in errors])
    best, least = np.array(_SPANS)[scores.argmin(axis=0)], scores.min(axis=0)
    if 0 < bass <= 10:
        is_pulled = (least < scores[2]) & (least > 0)
        pull = np.maximum(1e-7, least[is_pulled] / scores[2, is_pulled]) ** (10 - bass)
        best[is_pulled] += (_WOOFER - best[is_pulled]) * pull
    excess = np.clip(middle(best), _TWEETER, _WOOFER) - _MIDRANGE
    mix = np.where(excess >= 0, excess / (_WOOFER - _MIDRANGE), excess / (_TWEETER - _MIDRANGE))
    mixed = (1 - mix) * smooths[1] + mix * np.where(excess >= 0, smooths[2], smooths[0])
    return narrow(mixed)
