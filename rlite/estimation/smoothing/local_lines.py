"""Weighted lines in windows of sorted points, which lowess and STL are made of."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from rlite.estimation.arrays import Floats, Indices
from rlite.estimation.extremes import greatest, least
from rlite.estimation.kernels import Kernel
from rlite.estimation.smoothing.condensing import NODES, RUN, Condensed

_BLOCK_CELLS = 1 << 16
_LEAST_RADIUS = 5e-324  # in place of none, so that only what is at the centre has weight
_KEPT_CELLS = 1 << 21  # of the kernel; a larger one is worked out as it is needed


def tapered(distance: Floats, radius: Floats | float, power: int) -> Floats:
    """Bisquare (2) or tricube (3) weights, rounded to 1 near the centre and to 0 near the edge."""
    ratio = distance / np.maximum(radius, _LEAST_RADIUS)
    weights = ratio * ratio
    if power == 3:
        weights *= ratio
    weights = np.subtract(1, weights, out=weights)
    weights *= weights if power == 2 else weights * weights
    np.putmask(weights, ratio > 0.999, 0)
    np.putmask(weights, ratio <= 0.001, 1)
    return weights


def _powers(x: Floats) -> Floats:
    """What turns weights, weighted responses and weights into the terms of a line's sums."""
    return np.array([x, x, x * x])[:, None]


def _fill_sums(
    x: Floats, weights: Floats, weighted_y: Floats, at: Floats, radius: Floats,
    starts: Indices, ends: Indices, sums: Floats,
) -> None:  # fmt: skip
    """The five sums of a weighted line about each of `at`, with weights as `tapered` gives."""
    for point in range(len(at)):
        mass = level = centre = cross = square = 0.0
        scale = 1 / radius[point] if radius[point] > 0 else 0.0
        for i in range(starts[point], ends[point]):
            gap = x[i] - at[point]
            ratio = abs(gap) * scale
            taper = 1 - ratio * ratio * ratio
            taper = 0.0 if ratio > 0.999 else 1.0 if ratio <= 0.001 else taper * taper * taper
            weight, term = weights[i] * taper, weighted_y[i] * taper
            mass, level, centre = mass + weight, level + term, centre + weight * gap
            cross, square = cross + term * gap, square + weight * gap * gap
        sums[point, 0], sums[point, 1], sums[point, 2] = mass, level, centre
        sums[point, 3], sums[point, 4] = cross, square


_window_sums = Kernel(_fill_sums, lambda *args: 4.0 * (args[-2] - args[-3]).sum())


class LocalLines:
    """Weighted lines or means about some points `at`, for any responses at the sorted `x`."""

    def __init__(self, x: Floats, at: Floats, radius: Floats) -> None:
        self.x, self.at, self.radius = np.ascontiguousarray(x), at, radius
        self.starts = np.searchsorted(x, at - radius, "left")
        self.ends = np.searchsorted(x, at + radius, "right")
        self.width = int(greatest(self.ends - self.starts))
        self.step = max(min(_BLOCK_CELLS // max(self.width, 1), 128), 1)
        # Sums of squares need an origin nearby; wide windows can all share the middle.
        extent, middle = x.item(-1) - x.item(0), x.item(len(x) // 2)
        self.is_wide, self.least_variance = 8 * least(radius) > extent, 1e-6 * extent * extent
        self.offsets = at - (
            middle if self.is_wide else at[:: self.step].repeat(self.step)[: len(at)]
        )
        cells = len(at) * min(self.width + self.step * len(x) // len(at), len(x))
        self.kept = list(self._blocks()) if cells <= _KEPT_CELLS else None
        if self.kept is None:
            self.offsets = np.zeros(len(at))
        is_long = self.kept is None and self.width > 20 * RUN and len(at) * self.width > 15 * len(x)
        self.condensed = Condensed(self.x) if is_long else None
        self.powers = _powers(x - middle) if self.is_wide and self.kept else None

    def _blocks(self) -> Iterator[tuple[slice, slice, Floats, Floats | None]]:
        """Runs of points, the data within reach, the kernel between the two, and powers of `x`."""
        for first in range(0, len(self.at), self.step):
            rows = slice(first, first + self.step)
            reach = slice(int(least(self.starts[rows])), int(greatest(self.ends[rows])))
            distance = np.abs(self.x[reach] - self.at[rows, None])
            tapers = tapered(distance, self.radius[rows, None], 3).T
            powers = None if self.is_wide else _powers(self.x[reach] - self.at[first])
            yield rows, reach, tapers, powers

    def _stretches(self) -> tuple[list[Indices], list[Indices]]:
        """Where in each window, in turn, points, nodes, points, nodes and points start and end.

        Nodes stand in where the weight is one polynomial.
        """
        edges = [self.starts]
        for near, far in ((-0.998, -0.002), (0.002, 0.998)):
            first, last = (self.x.searchsorted(self.at + way * self.radius) for way in (near, far))
            first, last = -(-first // RUN) * RUN, last // RUN * RUN
            edges += [np.where(first < last, each, edges[-1]) for each in (first, last)]
        return [*edges, self.ends], [edge // RUN * NODES for edge in edges[1:]]

    def _looped_sums(self, y: Floats, weights: Floats | None) -> Floats:
        shares = (
            np.ones(y.shape) if weights is None else np.ascontiguousarray(weights).reshape(y.shape)
        )
        points, nodes = self._stretches() if self.condensed else ([self.starts, self.ends], [])
        sums, calls = np.empty((len(y), (len(points) + len(nodes)) // 2, len(self.at), 5)), []
        halves = slice(len(self.at) // 2), slice(len(self.at) // 2, None)
        for own, row, out in zip(shares, y if weights is None else shares * y, sums, strict=True):
            sources: list[tuple[Floats, ...]] = [(self.x, own, row)] * (len(points) // 2)
            if self.condensed:
                sources += [(self.condensed.nodes, *self.condensed.weights(own, row))] * 2
            edges = points + nodes
            calls += [
                (*source, self.at[half], self.radius[half], starts[half], ends[half], part[half])
                for source, starts, ends, part in zip(
                    sources, edges[::2], edges[1::2], out, strict=True
                )
                for half in halves
            ]
        _window_sums.each(calls)
        return sums.sum(axis=1).transpose(2, 0, 1)

    def _sums(self, y: Floats, weights: Floats | None, degree: int) -> Floats:
        """The (sums, rows of `y`, points) array from which the fits follow."""
        if self.kept is None:
            return self._looped_sums(np.ascontiguousarray(y), weights)
        terms = np.empty((5 if degree else 2, *y.shape))
        terms[::2] = 1.0 if weights is None else weights
        terms[1::2] = terms[0] * y
        if degree and self.powers is not None:
            terms[2:] *= self.powers
        sums = np.empty((*terms.shape[:2], len(self.at)))
        for rows, span, tapers, powers in self.kept:
            near = terms[..., span]
            if degree and powers is not None:
                near = near.copy()
                near[2:] *= powers
            products = near.reshape(-1, len(tapers)).dot(tapers)
            sums[..., rows] = products.reshape(*terms.shape[:2], -1)
        return sums

    def fit(self, y: Floats, weights: Floats | None = None, degree: int = 1) -> Floats:
        """The fit at each point, for each row of `y`; NaN where no weight is left."""
        sums = self._sums(y.reshape(-1, y.shape[-1]), weights, degree)
        with np.errstate(divide="ignore", invalid="ignore"):
            level, *moments = sums[1:] / sums[0]
            if degree:
                centre, cross, square = moments
                variance = square - centre * centre
                rise = (cross - centre * level) / variance * (self.offsets - centre)
                level += np.where(variance > self.least_variance, rise, 0.0)
        return level.reshape(*y.shape[:-1], -1)


def neighbour_radius(x: Floats, at: Floats, count: int) -> Floats:
    """The distance from each of `at` to the farthest of its `count` nearest among sorted `x`."""
    starts = np.searchsorted(x[: len(x) - count] + x[count:], 2 * at, "left")
    return np.maximum(at - x[starts], x[starts + count - 1] - at)
