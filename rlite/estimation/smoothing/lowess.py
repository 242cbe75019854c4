"""Cleveland's (1979) robust locally weighted lines."""

from __future__ import annotations

import math
from bisect import bisect_right

import numpy as np

from rlite.estimation.arrays import Floats, Indices
from rlite.estimation.descriptive import median
from rlite.estimation.extremes import greatest, least
from rlite.estimation.smoothing.local_lines import LocalLines, neighbour_radius, tapered

_FEW = 1000  # points, for which finding the leap from every one is quicker


def _anchors(x: Floats, delta: float) -> Indices:
    """The points to fit at: the first of each tie, skipping as many as lie within `delta`."""
    if not delta > 0:
        return np.flatnonzero(np.append(True, x[1:] != x[:-1]))
    anchors, items = [0], np.ascontiguousarray(x).data
    if len(x) <= _FEW:
        leaps = np.maximum(x.searchsorted(x, "right"), x.searchsorted(x + delta, "right") - 1).data
        while (following := leaps[anchors[-1]]) < len(x):
            anchors.append(following)
    else:
        while (following := bisect_right(items, items[anchors[-1]])) < len(x):
            anchors.append(max(following, bisect_right(items, items[anchors[-1]] + delta) - 1))
    return np.array(anchors)


def lowess(x: Floats, y: Floats, span: float, iterations: int, delta: float) -> Floats:
    """The smooth of `y` at each of the sorted `x`."""
    n = len(x)
    if n < 2:
        return y
    anchors = _anchors(x, delta)
    at = x[anchors]
    lines = LocalLines(x, at, neighbour_radius(x, at, max(2, min(n, int(span * n + 1e-7)))))
    weights, noise = None, 1e-14 * greatest(np.abs(y))
    for done in range(iterations + 1):
        if math.isnan(least(at_anchors := lines.fit(y, weights))):
            at_anchors = np.where(np.isnan(at_anchors), y[anchors], at_anchors)
        fitted = np.interp(x, at, at_anchors)
        if done == iterations:
            break
        errors = np.abs(y - fitted)
        scale = 6 * median(errors)
        if not scale > max(1e-7 * np.add.reduce(errors) / n, noise):
            break
        weights = tapered(errors, scale, 2)
    return fitted
