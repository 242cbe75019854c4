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


def _powers(x: Floats) -> Floats:
    """What turns weights, weighted responses and weights into the terms of a line's sums."""
    return np.array([x, x, x * x])[:, None]


class LocalLines:
    """Weighted lines or means about some points `at`, for any responses at the sorted `x`."""

    def __init__(self, x: Floats, at: Floats, radius: Floats) -> None:
        self.x, self.at, self.radius = x, at, radius
        self.starts = np.searchsorted(x, at - radius, "left")
        self.ends = np.searchsorted(x, at + radius, "right")
        self.width = int((self.ends - self.starts).max())
        self.step = max(min(_BLOCK_CELLS // max(self.width, 1), 64), 1)
        # Sums of squares need an origin nearby; wide windows can all share the middle.
        self.is_wide = 8 * radius.min() > x[-1] - x[0]
        origins = at[:: self.step].repeat(self.step)[: len(at)]
        self.offsets = at - (x[len(x) // 2] if self.is_wide else origins)
        self.kept = list(self._blocks()) if len(at) * self.width <= _KEPT_CELLS else None

    def _blocks(self) -> Iterator[tuple[slice, slice, Floats, Floats | None]]:
        """Runs of points, the data within reach, the kernel between the two, and powers of `x`."""
        for first in range(0, len(self.at), self.step):
            rows = slice(first, first + self.step)
            reach = slice(self.starts[rows].min(), self.ends[rows].max())
            distance = np.abs(self.x[reach] - self.at[rows, None])
            kernel = tapered(distance, self.radius[rows, None], 3).T
            powers = None if self.is_wide else _powers(self.x[reach] - self.at[first])
            yield rows, reach, kernel, powers

    def fit(self, y: Floats, weights: Floats | None = None, degree: int = 1) -> Floats:
        """The fit at each point, for each row of `y`; NaN where no weight is left."""
        terms = np.empty((5 if degree else 2, *np.atleast_2d(y).shape))
        terms[::2] = 1.0 if weights is None else weights
        terms[1::2] = terms[0] * y
        if degree and self.is_wide:
            terms[2:] *= _powers(self.x - self.x[len(self.x) // 2])
        sums = np.empty((*terms.shape[:2], len(self.at)))
        for rows, reach, kernel, powers in self.kept or self._blocks():
            near = terms[..., reach]
            if degree and powers is not None:
                near = near.copy()
                near[2:] *= powers
            products = near.reshape(-1, len(kernel)) @ kernel
            sums[..., rows] = products.reshape(*terms.shape[:2], -1)
        with np.errstate(divide="ignore", invalid="ignore"):
            level, *moments = sums[1:] / sums[0]
            if degree:
                centre, cross, square = moments
                variance = square - centre * centre
                rise = (cross - centre * level) / variance * (self.offsets - centre)
                level += np.where(variance > (0.001 * (self.x[-1] - self.x[0])) ** 2, rise, 0)
        return level.reshape(*y.shape[:-1], -1)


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
    weights, noise = None, 1e-14 * np.abs(y).max()
    for _ in range(iterations + 1):
        at_anchors = lines.fit(y, weights)
        fitted = np.interp(x, at, np.where(np.isnan(at_anchors), y[anchors], at_anchors))
        errors = np.abs(y - fitted)
        middle = np.sort(errors)[(n - 1) // 2 : n // 2 + 1].tolist()
        scale = 3 * (middle[0] + middle[-1])
        if not scale > max(1e-7 * errors.sum() / n, noise):
            break
        weights = tapered(errors, scale, 2)
    return fitted
