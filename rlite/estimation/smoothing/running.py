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
    """Least-squares lines through the neighbours of each of the sorted `x`."""

    def __init__(self, x: Floats, weights: Floats, is_periodic: bool) -> None:
        self.x, self.weights, self.is_periodic = x - x.mean(), weights, is_periodic
        self.ties = np.cumsum(np.r_[0, x[1:] > x[:-1]])
        low = max(len(x) // 4 - 1, 0)
        high = max(3 * (len(x) // 4) - 1, 0)
        while x[high] <= x[low]:
            low, high = max(low - 1, 0), min(high + 1, len(x) - 1)
        self.least_spread = (1e-3 * (x[high] - x[low])) ** 2

    def __call__(self, y: Floats, span: float) -> tuple[Floats, Floats]:
        """The smooth, and the absolute residuals of leaving each point out."""
        n, x, w, level = len(y), self.x, self.weights, y.mean()
        half = max(int(0.5 * span * n + 0.5), 2)
        width, starts, y = min(2 * half + 1, n), np.arange(n) - half, y - level
        xs, ys, ws = x, y, w
        if self.is_periodic:
            xs = np.r_[x - 1, x, x + 1]
            ys = np.tile(y, 3)
            ws = np.tile(w, 3)
            starts = starts + n
        else:
            starts = np.clip(starts, 0, n - width)
        sums = np.pad(
            np.cumsum([ws, ws * xs, ws * ys, ws * xs * xs, ws * xs * ys], 1), ((0, 0), (1, 0))
        )
        total, sx, sy, sxx, sxy = sums[:, starts + width] - sums[:, starts]
        with np.errstate(divide="ignore", invalid="ignore"):
            share = np.where(total > 0, 1 / total, 0)
            spread, offset = sxx - sx * sx * share, x - sx * share
            inverse = np.where(spread > self.least_spread, 1 / spread, 0)
            smooth = sy * share + (sxy - sx * sy * share) * inverse * offset
            room = 1 - w * (share + offset**2 * inverse)
            errors = np.where(room > 1e-10, np.abs(y - smooth) / room, 0)
            tied = np.nan_to_num(np.bincount(self.ties, w * smooth) / np.bincount(self.ties, w))
        last_usable = np.maximum.accumulate(np.where(room > 1e-10, np.arange(n), 0))
        return tied[self.ties] + level, errors[last_usable]


def super_smooth(
    x: Floats, y: Floats, weights: Floats, span: float, bass: float, is_periodic: bool
) -> Floats:
    """The smooth at each of the sorted `x`; a span of 0 is chosen locally by cross-validation."""
    if x[-1] <= x[0]:
        return np.full(len(x), weights @ y / weights.sum() if weights.sum() > 0 else 0.0)
    lines = _RunningLines(x, weights, is_periodic)
    if span > 0:
        return lines(y, span)[0]
    smooths, errors = zip(*(lines(y, each) for each in _SPANS), strict=True)
    scores = np.array([lines(error, _MIDRANGE)[0] for error in errors])
    best, least = np.array(_SPANS)[scores.argmin(axis=0)], scores.min(axis=0)
    if 0 < bass <= 10:
        is_pulled = (least < scores[2]) & (least > 0)
        pull = np.maximum(1e-7, least[is_pulled] / scores[2, is_pulled]) ** (10 - bass)
        best[is_pulled] += (_WOOFER - best[is_pulled]) * pull
    excess = np.clip(lines(best, _MIDRANGE)[0], _TWEETER, _WOOFER) - _MIDRANGE
    mix = np.where(excess >= 0, excess / (_WOOFER - _MIDRANGE), excess / (_TWEETER - _MIDRANGE))
    mixed = (1 - mix) * smooths[1] + mix * np.where(excess >= 0, smooths[2], smooths[0])
    return lines(mixed, _TWEETER)[0]
