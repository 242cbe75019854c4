"""Tukey's (1977) resistant smoothers and line, and isotonic regression."""

from __future__ import annotations

import math

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from rlite.estimation.arrays import Floats, Indices
from rlite.estimation.kernels import kernel
from rlite.estimation.scipy_parts import median_filter
from rlite.estimation.threads import in_threads

_FEW_CELLS = 1 << 18  # in all the windows, which are sorted sooner than scipy's filter is loaded
_WIDEST_TILED, _STRETCH = 200, 1 << 15


def _middle(a: Floats, b: Floats, c: Floats) -> Floats:
    return np.maximum(np.minimum(a, b), np.minimum(np.maximum(a, b), c))


def _extrapolated(own: Floats, near: Floats, far: Floats) -> Floats:
    """Tukey's end-point rule."""
    return _middle(own, near, 3 * near - 2 * far)


def _with_ends(y: Floats) -> Floats:
    y = y.copy()
    if len(y) > 2:
        y[0] = _extrapolated(y[0], y[1], y[2])
        y[-1] = _extrapolated(y[-1], y[-2], y[-3])
    return y


def _tiled_medians(x: Floats, width: int, tile: int) -> Floats:
    """Of each whole window. Those of a tile share most values, whose middle ones are candidates.

    Half a tile shares more values, and each one that joins rules a candidate out.
    """
    count = len(x) - width + 1
    x = np.append(x, np.zeros(-count % tile))
    windows = sliding_window_view(x, width + tile - 1)[::tile]
    first = width // 2 + 1 - tile
    pending = [(0, np.sort(windows[:, tile - 1 : width])[:, first : first + tile].T.copy())]
    before, after = windows[:, : tile - 1].T.copy(), windows[:, width:].T.copy()
    medians = np.empty((tile, len(windows)))
    while pending:
        start, candidates = pending.pop()
        if not (half := len(candidates) // 2):
            medians[start] = candidates[0]
            continue
        for place, joining in ((start, before[start + half - 1 :]), (start + half, after[start:])):
            kept = candidates
            for value in joining[:half]:
                lowered = np.minimum(kept[1:], value)
                kept = np.maximum(kept[:-1], lowered, out=lowered)
            pending.append((place, kept))
    return medians.T.ravel()[:count]


def running_median(x: Floats, width: int) -> Floats:
    """Medians of an odd number of neighbours; the values too near the ends are kept."""
    half, smooth = width // 2, x.copy()
    inner, is_long = smooth[half : len(x) - half], len(x) * width > _FEW_CELLS

    def fill(part: slice) -> None:
        tile = min(1 << (half + 1).bit_length() - 1, 16) if is_long else 1
        inner[part] = _tiled_medians(x[part.start : part.stop + width - 1], width, tile)

    if width == 3:
        inner[:] = _middle(x[:-2], x[1:-1], x[2:])
    elif is_long and width > _WIDEST_TILED:
        inner[:] = median_filter(x, width)[half:-half]
    else:
        in_threads(fill, [slice(at, at + _STRETCH) for at in range(0, len(inner), _STRETCH)])
    return smooth


def _known_median(values: Floats) -> float:
    """Without NaN. As in R, an even count left of more than three gives the lower middle one."""
    if (known := np.sort(values)).item(-1) != known.item(-1):
        known = known[~np.isnan(known)]
    if not len(known):
        return math.nan
    return float(
        known.mean() if len(values) == 3 and len(known) == 2 else known[(len(known) - 1) // 2]
    )


def smooth_ends(y: Floats, width: int) -> Floats:
    """Medians of ever fewer values towards the ends, and Tukey's rule for the last."""
    smooth = y.copy()
    for i in range(1, min(width // 2, max(len(y) // 2, 2 * (len(y) > 2)))):
        smooth[i] = _known_median(y[: 2 * i + 1])
        smooth[-1 - i] = _known_median(y[-2 * i - 1 :])
    if width > 1 and len(y) > 2:
        for own, near, far in ((0, 1, 2), (-1, -2, -3)):
            line = 3 * smooth[near] - 2 * smooth[far]
            smooth[own] = _known_median(np.array([smooth[own], smooth[near], line]))
    return smooth


def _threes(x: Floats, adjusts_ends: bool, repeats: bool = True) -> tuple[Floats, int]:
    """Medians of three, perhaps until nothing changes; and how many passes changed something."""
    passes = 0
    while (repeats or not passes) and ((smooth := running_median(x, 3)) != x).any():
        x, passes = smooth, passes + 1
    smooth = _with_ends(x) if adjusts_ends else x
    return smooth, passes or int((smooth != x).any())


def _split(x: Floats, splits_ends: bool) -> tuple[Floats, bool]:
    """Smooth each half of the peaks and valleys that are two points wide."""
    y, n = x.copy(), len(x)
    if n <= 4:
        return y, False
    is_flat = np.r_[
        False, (x[1:-2] == x[2:-1]) & ((x[:-3] - x[1:-2]) * (x[3:] - x[2:-1]) > 0), False
    ]
    if splits_ends and is_flat[3]:
        y[1], y[2] = x[0], _extrapolated(x[2], x[3], x[4])
    i = np.flatnonzero(is_flat[2 : n - 3]) + 2
    y[i] = _extrapolated(x[i], x[i - 1], x[i - 2])
    y[i + 1] = _extrapolated(x[i], x[i + 2], x[i + 3])
    if splits_ends and is_flat[n - 4]:
        y[-2], y[-3] = x[-1], _extrapolated(x[-3], x[-4], x[-5])
    return y, bool((y != x).any() or (splits_ends and (is_flat[3] or is_flat[n - 4])))


def tukey_smooth(x: Floats, kind: str, adjusts_ends: bool, splits_ends: bool) -> tuple[Floats, int]:
    """One of the smoothers 3, 3R, S, 3RS3R, 3RSS and 3RSR, and a count of its passes."""
    if kind == "S":
        return _split(x, splits_ends)
    y, passes = _threes(x, adjusts_ends, kind != "3")
    if kind in ("3", "3R"):
        return y, passes
    while kind == "3RSR":
        y, has_split = _split(y, splits_ends)
        y, more = _threes(y, adjusts_ends)
        passes += 1
        if not (has_split or more) or passes > len(x):
            return y, passes
    y, has_split = _split(y, splits_ends)
    if not has_split:
        return y, passes
    if kind == "3RSS":
        y, has_split = _split(y, splits_ends)
        return y, passes + 1 + has_split
    y, more = _threes(y, adjusts_ends)
    return y, passes + 1 + more


def resistant_line(x: Floats, y: Floats, iterations: int) -> tuple[float, float]:
    """The intercept and slope from the medians of the outer thirds of the points."""
    ordered, last = np.sort(x), len(x) - 1
    low, high = (
        (ordered[math.floor(k * last / 3)] + ordered[math.ceil(k * last / 3)]) / 2 for k in (1, 2)
    )
    left, right, slope = x <= low, x >= high, 0.0
    run = np.median(x[right]) - np.median(x[left])
    for _ in range(iterations):
        errors = y - slope * x
        slope += (np.median(errors[right]) - np.median(errors[left])) / run
    return float(np.median(y - slope * x)), float(slope)


@kernel(cost=lambda heights, hull: 4 * len(heights))
def _lower_hull(heights: Floats, hull: Indices) -> int:
    top = 0
    for i in range(1, len(heights)):
        while top > 0:
            origin, last = hull[top - 1], hull[top]
            to_last = (heights[last] - heights[origin]) / (last - origin)
            if (heights[i] - heights[origin]) / (i - origin) >= to_last:
                break
            top -= 1
        top += 1
        hull[top] = i
    return top


def isotonic_knots(cumulative: Floats) -> Indices:
    """The points, after the first, on the greatest convex minorant of cumulative sums."""
    hull = np.zeros(len(cumulative), dtype=np.int64)
    return hull[1 : _lower_hull(cumulative, hull) + 1]
