"""Nadaraya-Watson regression and the Rosenblatt-Parzen density."""

from __future__ import annotations

from functools import cached_property, reduce

import numpy as np

from rlite.estimation.arrays import Floats, Indices
from rlite.estimation.descriptive import quantiles
from rlite.estimation.smoothing.kernel_sums import Sample, Window

MOST_HELD_OUT = 2000  # cases, where leaving each out cannot use running sums
_GRID_RATIO = 1.25


def smooth(x: Floats, y: Floats, window: Window, widths: Floats, points: Floats) -> Floats:
    """The weighted mean of `y` around each point; NaN where the window is empty."""
    result, usable = np.full(len(points), np.nan), np.isfinite(points).all(axis=1)
    level = y.mean()
    total, weighted = Sample(x, y - level, window).sums(points[usable], widths)
    result[usable] = level + weighted / np.where(total > 0, total, np.nan)
    return result


def case_weights(x: Floats, window: Window, widths: Floats, points: Floats) -> Floats:
    """The (points, cases) weights that `smooth` gives the responses; NaN if none is near."""
    each = (window((x[:, k] - points[:, k, None]) / h) for k, h in enumerate(widths.tolist()))
    weights = reduce(np.multiply, each)
    return np.asarray(weights / np.add.reduce(weights, 1)[:, None])


class CrossValidation:
    """The error of predicting cases from all the others."""

    def __init__(self, x: Floats, y: Floats, window: Window) -> None:
        self.x, self.y, self.window = x, y, window
        self.count = len(y) if x.shape[1] == 1 and window.inner else min(len(y), MOST_HELD_OUT)

    @cached_property
    def held_out(self) -> Indices:
        return np.arange(self.count) * len(self.y) // self.count

    @cached_property
    def sample(self) -> Sample:
        return Sample(self.x, self.y - self.y.mean(), self.window)

    def error(self, widths: Floats) -> float:
        """The mean squared error. A case with no neighbour is predicted by the others' mean."""
        sample, at = self.sample, self.held_out
        total, weighted = sample.sums(sample.x[at], widths, at)
        y = sample.y[at]
        predicted = np.divide(weighted, total, out=-y / (len(sample.y) - 1), where=total > 0)
        return float(np.mean((y - predicted) ** 2))

    def best_widths(self) -> Floats:
        """A search over one multiple of the predictors' spreads, and then over each by itself."""
        x, window = self.sample.x, self.sample.window
        count, width = x.shape
        spreads = x.std(axis=0) / window.sd
        ratio = _GRID_RATIO if count <= MOST_HELD_OUT else _GRID_RATIO**2
        smallest = 0.25 * count ** (-1 / width)
        grid = [
            spreads * 2 / ratio**k for k in range(int(np.log(2 / smallest) / np.log(ratio)) + 1)
        ]
        errors = list(map(self.error, grid))
        best, least = grid[int(np.argmin(errors))], min(errors)
        for step in (2, 1.4, 1.15) if width > 1 else (ratio**0.5, ratio**0.25, 1.02, 1.005):
            for k in range(width):
                best, least = self._descend(best, least, k, step, 8 * spreads[k])
        return best

    def _descend(
        self, best: Floats, least: float, k: int, step: float, widest: float
    ) -> tuple[Floats, float]:
        start = best
        for factor in (step, 1 / step):
            while True:
                trial = best.copy()
                trial[k] *= factor
                if trial[k] > widest or not (error := self.error(trial)) < least * (1 - 1e-9):
                    break
                best, least = trial, error
            if best is not start:
                break
        return best, least


def density(x: Floats, window: Window, width: float, points: Floats) -> Floats:
    """The Rosenblatt-Parzen estimate at each point."""
    result, usable = np.where(np.isnan(points), points, 0.0), np.isfinite(points)
    sample = Sample(x[:, None], np.zeros(len(x)), window)
    result[usable] = sample.sums(points[usable, None], np.array([width]))[0]
    return result * window.height / (len(x) * width)


def reference_width(x: Floats, window: Window) -> float:
    """Silverman's rule of thumb, as a half-width of this window."""
    lower, upper = quantiles(x, (0.25, 0.75))
    sd = float(x.std(ddof=1))
    return float(0.9 * (min(sd, (upper - lower) / 1.34) or sd) * len(x) ** -0.2 / window.sd)
