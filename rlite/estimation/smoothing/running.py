"""Smoothers on moving windows: kernel averages and Friedman's (1984) super smoother."""

from __future__ import annotations

from functools import partial
from operator import call
from typing import Any

import numpy as np

from rlite.estimation.arrays import Floats
from rlite.estimation.threads import BLOCK, in_threads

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


class _Points:
    """Sorted `x` and their weights, with the running totals that every span needs."""

    def __init__(self, x: Floats, weights: Floats, is_periodic: bool) -> None:
        self.weights, self.is_periodic, is_new = weights, is_periodic, x[1:] > x[:-1]
        self.is_weighted = bool((weights != 1).any())
        self.ties = None if is_new.all() else np.append(0, is_new.cumsum())
        self.least_spread, self.x = (1e-3 * _quartile_range(x)) ** 2, x - x.mean()
        self.unrolled = np.concatenate((self.x - 1, self.x, self.x + 1)) if is_periodic else self.x
        self.mass = self.running(1.0).real if self.is_weighted else None
        self.moments = self.running(self.unrolled)

    def running(self, values: Floats | float) -> Floats:
        """Running weighted totals of unrolled values, and of their products with `x`.

        They are the two parts of complex numbers, which take no longer to add than one part does.
        """
        totals = np.empty(len(self.unrolled) + 1, np.complex128)
        if self.is_weighted:
            values = values * np.resize(self.weights, len(self.unrolled))
        totals[0], totals.real[1:] = 0, values
        np.multiply(values, self.unrolled, out=totals.imag[1:])
        return totals.cumsum(out=totals)

    def response(self, y: Floats) -> tuple[Floats, float]:
        """The running totals of `y` about its mean, and that mean."""
        centred = y - (level := float(y.mean()))
        return self.running(np.tile(centred, 3) if self.is_periodic else centred), level

    def tied(self, smooth: Floats, level: float) -> Floats:
        """The weighted mean within each tie; `level` where there is no weight."""
        w = self.weights
        if self.ties is None:
            return np.where(w > 0, smooth, level) if self.is_weighted else smooth
        with np.errstate(divide="ignore", invalid="ignore"):
            means = np.bincount(self.ties, w * smooth) / np.bincount(self.ties, w)
        return np.nan_to_num(means, nan=level)[self.ties]


class _RunningLines:
    """Least-squares lines through the neighbours, within a span, of each point."""

    def __init__(self, points: _Points, span: float) -> None:
        self.points, self.half = points, max(int(0.5 * span * len(points.x) + 0.5), 2)
        self.width = min(2 * self.half + 1, len(points.x))
        total = self.width if points.mass is None else self._sums(points.mass)
        sx, spread = self._sums(points.moments.real), self._sums(points.moments.imag)
        self.share = 1 / np.where(total > 0, total, np.inf)
        self.centre = sx * self.share
        spread -= np.multiply(sx, self.centre, out=sx)
        np.putmask(spread, ~(spread > points.least_spread), np.inf)
        self.offset = np.subtract(points.x, self.centre, out=sx)
        self.reach = np.divide(self.offset, spread, out=spread)

    def _sums(self, running: Floats) -> Floats:
        """The total in each point's window, which stops moving near the ends."""
        n, half, width = len(self.points.x), self.half, self.width
        if self.points.is_periodic:
            first = n - half if half <= n else 0
            return running[first + width :][:n] - running[first:][:n]
        sums, first = np.empty(n), min(half, width - 1)
        moving = np.subtract(running[width:], running[:-width], out=sums[first:][: n + 1 - width])
        sums[:first], sums[first + len(moving) :] = moving[0], moving[-1]
        return sums

    def _untied(self, running: Floats, level: float) -> Floats:
        sy, rise = self._sums(running.real), self._sums(running.imag)
        rise -= self.centre * sy
        rise *= self.reach
        sy *= self.share
        sy += rise
        return np.add(sy, level, out=sy)

    def __call__(self, y: Floats) -> Floats:
        running, level = self.points.response(y)
        return self.points.tied(self._untied(running, level), level)

    def validated(self, y: Floats, running: Floats, level: float) -> tuple[Floats, Floats]:
        """The smooth, and the absolute residuals of leaving each point out."""
        room = self.offset * self.reach
        room += self.share
        room = np.subtract(
            1, room * self.points.weights if self.points.is_weighted else room, out=room
        )
        smooth, is_usable = self._untied(running, level), room > 1e-10
        np.putmask(room, ~is_usable, np.inf)
        errors = np.abs(np.divide(y - smooth, room, out=room), out=room)
        if not is_usable.all():
            errors = errors[np.maximum.accumulate(np.where(is_usable, np.arange(len(y)), 0))]
        return self.points.tied(smooth, level), errors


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
    points = _Points(x, weights, is_periodic)
    if span > 0:
        return _RunningLines(points, span)(y)
    shared_out: Any = in_threads if len(x) >= BLOCK else lambda *args: list(map(*args))
    middle, response = shared_out(
        call, (partial(_RunningLines, points, _MIDRANGE), partial(points.response, y))
    )

    def trial(span: float) -> tuple[_RunningLines, Floats, Floats]:
        lines = middle if span == _MIDRANGE else _RunningLines(points, span)
        smooth, errors = lines.validated(y, *response)
        return lines, smooth, middle(errors)

    (narrow, _, _), smooths, scores = zip(*shared_out(trial, _SPANS), strict=True)
    best, least = np.where(scores[1] < scores[0], _MIDRANGE, _TWEETER), np.minimum(*scores[:2])
    np.putmask(best, scores[2] < least, _WOOFER)
    if 0 < bass <= 10:
        is_pulled = (least < scores[2]) & (least > 0)
        pull = np.maximum(1e-7, least[is_pulled] / scores[2][is_pulled]) ** (10 - bass)
        best[is_pulled] += (_WOOFER - best[is_pulled]) * pull
    excess = np.clip(middle(best), _TWEETER, _WOOFER) - _MIDRANGE
    is_wide = excess >= 0
    mix = excess / np.where(is_wide, _WOOFER - _MIDRANGE, _TWEETER - _MIDRANGE)
    return narrow((1 - mix) * smooths[1] + mix * np.where(is_wide, smooths[2], smooths[0]))
