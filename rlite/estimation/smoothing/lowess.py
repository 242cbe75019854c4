"""Cleveland's (1979) robust locally weighted lines, which STL also builds on."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from rlite.estimation.arrays import Floats, Indices

_BLOCK_CELLS = 1 << 16
_KEPT_CELLS = 1 << 23


def tapered(distance: Floats, radius: Floats | float, power: int) -> Floats:
    """Bisquare (2) or tricube (3) weights, rounded to 1 near the centre and to 0 near the edge."""
    with np.errstate(divide="ignore", invalid="ignore"):
        ratio = distance / radius
    weights = 1 - (ratio * ratio if power == 2 else ratio * ratio * ratio)
    weights *= weights if power == 2 else weights * weights
    weights[ratio > 0.999] = 0
    weights[distance <= 0.001 * radius] = 1
    return weights


class LocalLines:
    """Weighted lines or means about some points `at`, for any responses at the sorted `x`."""

    def __init__(self, x: Floats, at: Floats, radius: Floats) -> None:
        self.x, self.at, self.radius = x, at, radius
        self.starts = np.searchsorted(x, at - radius, "left")
        self.ends = np.searchsorted(x, at + radius, "right")
        self.width = int((self.ends - self.starts).max())
        self.kept = list(self._blocks()) if len(at) * self.width <= _KEPT_CELLS else None

    def _blocks(self) -> Iterator[tuple[slice, slice, Floats]]:
        """Runs of points, the data within their reach, and the kernel between the two."""
        step = max(min(_BLOCK_CELLS // max(self.width, 1), 128), 1)
        for first in range(0, len(self.at), step):
            rows = slice(first, first + step)
            reach = slice(self.starts[rows].min(), self.ends[rows].max())
            distance = np.abs(self.x[reach] - self.at[rows, None])
            yield rows, reach, tapered(distance, self.radius[rows, None], 3)

    def fit(self, y: Floats, weights: Floats | None = None, degree: int = 1) -> Floats:
        """The fit at each point, for each row of `y`; NaN where no weight is left."""
        weights = np.ones(y.shape[-1]) if weights is None else weights
        weighted, fitted = weights * y, np.empty((*y.shape[:-1], len(self.at)))
        least_variance = (0.001 * (self.x[-1] - self.x[0])) ** 2
        for rows, reach, kernel in self.kept or self._blocks():
            w, wy, origin = weights[..., reach], weighted[..., reach], self.at[rows.start]
            with np.errstate(divide="ignore", invalid="ignore"):
                total = w @ kernel.T
                level = wy @ kernel.T / total
                if degree:
                    x = self.x[reach] - origin
                    centre = (w * x) @ kernel.T / total
                    variance = (w * x * x) @ kernel.T / total - centre * centre
                    slope = ((wy * x) @ kernel.T / total - centre * level) / variance
                    rise = slope * (self.at[rows] - origin - centre)
                    level += np.where(variance > least_variance, rise, 0)
            fitted[..., rows] = level
        return fitted


def _anchors(x: Floats, delta: float) -> Indices:
    """The points to fit at: the first of each tie, skipping as many as lie within `delta`."""
    past_ties = np.searchsorted(x, x, "right")
    if not delta > 0:
        return np.flatnonzero(np.diff(past_ties, prepend=0))
    anchors = [0]
    while (following := past_ties[anchors[-1]]) < len(x):
        anchors.append(max(following, x.searchsorted(x[anchors[-1]] + delta, "right") - 1))
    return np.array(anchors)


def neighbour_radius(x: Floats, at: Floats, count: int) -> Floats:
    """The distance from each of `at` to the farthest of its `count` nearest among sorted `x`."""
    starts = np.searchsorted(x[: len(x) - count] + x[count:], 2 * at, "left")
    return np.maximum(at - x[starts], x[starts + count - 1] - at)


def lowess(x: Floats, y: Floats, span: float, iterations: int, delta: float) -> Floats:
    """The smooth of `y` at each of the sorted `x`."""
    n = len(x)
    if n < 2:
        return y
    anchors = _anchors(x, delta)
    at = x[anchors]
    lines = LocalLines(x, at, neighbour_radius(x, at, max(2, min(n, int(span * n + 1e-7)))))
    weights = None
    for _ in range(iterations + 1):
        at_anchors = lines.fit(y, weights)
        fitted = np.interp(x, at, np.where(np.isnan(at_anchors), y[anchors], at_anchors))
        errors = np.abs(y - fitted)
        scale = 6 * float(np.median(errors))
        if not scale > max(1e-7 * errors.mean(), 1e-14 * np.abs(y).max()):
            break
        weights = tapered(errors, scale, 2)
    return fitted
