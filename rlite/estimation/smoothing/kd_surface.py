"""The k-d tree and blended cubics that loess interpolates with (Cleveland and Grosse, 1991)."""

from __future__ import annotations

import itertools
from functools import reduce
from operator import mul
from typing import NamedTuple

import numpy as np

from rlite.estimation.arrays import Floats, Indices

_Box = list[list[float]]  # the two ends of each axis


def _cut_position(values: Floats) -> int:
    """The last of the lower half of sorted values: the nearest break between ties to the middle."""
    middle, offset = (len(values) - 1) // 2, 0
    while 0 <= middle + offset < len(values) - 1:
        if values[middle + offset] != values[middle + offset + 1]:
            return middle + offset
        offset = -offset + (offset <= 0)
    return middle


def choose_cuts(x: Floats, splittable: Indices, capacity: int) -> tuple[Indices, Floats, Floats]:
    """For each cell, breadth first, the axis (-1 for a leaf) and value of its cut; and the box."""
    low, high = x.min(axis=0), x.max(axis=0)
    margin = 0.005 * np.maximum(high - low, np.maximum(abs(low), abs(high)) * 1e-10 + 1e-30)
    box = np.array([low - margin, high + margin])
    cells, axes, cuts = [(x, box.T.tolist())], [], []
    for points, bounds in cells:
        axis, cut = -1, 0.0
        if len(points) > max(capacity, 1):
            widest = splittable.item(0)
            if len(splittable) > 1:
                widest = splittable.item(np.ptp(points[:, splittable], axis=0).argmax())
            if len(splittable) > 1 or points is x:  # a cut along the one axis keeps the order
                points = points[points[:, widest].argsort(kind="stable")]
            last = _cut_position(points[:, widest])
            if points.item(last, widest) not in bounds[widest]:
                axis, cut = widest, points.item(last, widest)
                halves = points[: last + 1], points[last + 1 :]
                cells += zip(halves, _halves(bounds, axis, cut), strict=True)
        axes.append(axis)
        cuts.append(cut)
    return np.array(axes), np.array(cuts), box


def _halves(bounds: _Box, axis: int, cut: float) -> tuple[_Box, _Box]:
    lower, upper = bounds.copy(), bounds.copy()
    lower[axis], upper[axis] = [bounds[axis][0], cut], [cut, bounds[axis][1]]
    return lower, upper


def _hermite(z: Floats, low: Floats, high: Floats) -> tuple[Floats, Floats]:
    """The weights of the values and of the slopes at the two ends of an interval."""
    width = high - low
    u = (z - low) / width
    near, far = u * u, (1 - u) ** 2
    values = np.array([far * (1 + 2 * u), near * (3 - 2 * u)])
    return values, np.array([u * far, near * (u - 1)]) * width


class Tree(NamedTuple):
    axes: Indices
    cuts: Floats
    bounds: Floats  # (cells, 2, d)
    corners: Indices  # (cells, 2, ..., 2): the vertex at each corner
    vertices: Floats  # (vertices, d)

    @staticmethod
    def grown(axes: Indices, cuts: Floats, box: Floats) -> Tree:
        bounds, d = [box.T.tolist()], box.shape[1]
        for cell, (axis, cut) in enumerate(zip(axes.tolist(), cuts.tolist(), strict=True)):
            if axis >= 0:
                bounds += _halves(bounds[cell], axis, cut)
        numbers: dict[tuple[float, ...], int] = {}
        corners = [
            numbers.setdefault(corner, len(numbers))
            for cell in bounds
            for corner in itertools.product(*cell)
        ]
        shaped = np.array(corners).reshape(-1, *[2] * d)
        return Tree(axes, cuts, np.array(bounds).swapaxes(1, 2), shaped, np.array(list(numbers)))

    def leaves(self, z: Floats) -> Indices:
        if z.shape[1] == 1:
            cells = (self.axes < 0).nonzero()[0]
            cells = cells[self.bounds[cells, 1, 0].argsort()]
            return cells[self.bounds[cells[:-1], 1, 0].searchsorted(z[:, 0])]
        lower_child = 2 * np.cumsum(self.axes >= 0) - 1
        cells, rows = np.zeros(len(z), dtype=np.intp), np.arange(len(z))
        axes = self.axes[cells]
        while (is_cut := axes >= 0).any():
            cells = np.where(is_cut, lower_child[cells] + (z[rows, axes] > self.cuts[cells]), cells)
            axes = self.axes[cells]
        return cells

    def blend(self, z: Floats) -> tuple[Indices, Floats]:
        """The surface at each point as a weighted sum of the vertices' values and slopes.

        Gives places in the flat (vertices, 1 + d) table of those, and weights; a column a point.
        """
        places, weights = zip(*self.terms(z), strict=True)
        return np.array(places), np.array(weights)

    def terms(self, z: Floats) -> list[tuple[Indices, Floats]]:
        """The rows of `blend`."""
        d, cells = z.shape[1], self.leaves(z)
        level, slope = _hermite(z.T, *self.bounds.transpose(1, 2, 0).take(cells, axis=2))
        terms = []
        for corner in itertools.product((0, 1), repeat=d):
            first = (self.corners.T[corner[::-1]] * (d + 1)).take(cells)
            for part in range(d + 1):
                factors = [(slope if part == i + 1 else level)[corner[i], i] for i in range(d)]
                terms.append((first + part, reduce(mul, factors)))
        if d == 2:
            terms = [(places, -weights) for places, weights in terms]
            for across, side in itertools.product((0, 1), repeat=2):
                across_weights = level[side, across], slope[side, across]
                terms += self._edge_terms(z, cells, across, side, *across_weights)
        return terms

    def _edge_terms(
        self, z: Floats, cells: Indices, across: int, side: int, level: Floats, slope: Floats
    ) -> list[tuple[Indices, Floats]]:
        """The share of one edge, which follows the vertices of finer cells on its other side."""
        along, beyond = 1 - across, z.copy()
        edge = self.bounds[cells, side, across]
        beyond[:, across] = np.nextafter(edge, np.inf) if side else edge
        others, corners = self.leaves(beyond), self.corners.swapaxes(1, 1 + across)
        ends = []
        for end, is_finer in enumerate((np.greater, np.less)):
            is_used = is_finer(self.bounds[others, end, along], self.bounds[cells, end, along])
            ends.append(
                np.where(is_used, corners[others, 1 - side, end], corners[cells, side, end])
            )
        values, slopes = _hermite(z[:, along], *(self.vertices[end, along] for end in ends))
        return [
            term
            for end, value, tangent in zip(ends, values, slopes, strict=True)
            for term in (
                (3 * end, level * value),
                (3 * end + 1 + along, level * tangent),
                (3 * end + 1 + across, slope * value),
            )
        ]
