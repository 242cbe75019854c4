"""Sums of kernel weights over a sample, in far less time than cases times points."""

from __future__ import annotations

import math
from collections.abc import Iterator
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from rlite.estimation.arrays import Floats, Indices
from rlite.estimation.kernels import kernel

_DIRECT_WORK = 50  # pairs for each case and point, above which expansions are quicker
_GAUSSIAN_TERMS = 24
_WEAK = 1e-2  # a smaller sum from an expansion has lost digits, and is worked out directly


class Window(NamedTuple):
    """The kernel height * (1 - |u|^inner)^outer within |u| <= 1; `inner` 0 is the normal curve."""

    inner: int
    outer: int
    height: float
    sd: float

    @property
    def reach(self) -> float:
        return 1.0 if self.inner else 8.5

    def __call__(self, u: Floats) -> Floats:
        if self.outer:
            return (1.0 - np.minimum(abs(u), 1.0) ** self.inner) ** self.outer
        return (1.0 if self.inner else np.exp(-u * u / 2)) * (abs(u) <= self.reach)


WINDOWS = {
    "epanechnikov": Window(2, 1, 3 / 4, 5**-0.5),
    "gaussian": Window(0, 0, (2 * math.pi) ** -0.5, 1.0),
    "rectangular": Window(1, 0, 1 / 2, 3**-0.5),
    "triangular": Window(1, 1, 1.0, 6**-0.5),
    "biweight": Window(2, 2, 15 / 16, 7**-0.5),
}


def _pair_count(*args: Floats) -> int:
    return int((args[4] - args[3]).sum()) * 4


@kernel(_pair_count)
def _add_pairs(
    x: Floats, y: Floats, points: Floats, starts: Indices, ends: Indices, skipped: Indices,
    widths: Floats, inner: int, outer: int, reach: float, sums: Floats,
) -> None:  # fmt: skip
    for i in range(points.shape[0]):
        total, weighted = 0.0, 0.0
        for j in range(starts[i], ends[i]):
            weight, squares = 1.0, 0.0
            for k in range(points.shape[1]):
                u = abs(x[j, k] - points[i, k]) / widths[k]
                if u > reach:
                    weight = 0.0
                    break
                squares += u * u
                if outer > 0:
                    shape = 1.0 - u * u if inner == 2 else 1.0 - u
                    weight *= shape * shape if outer == 2 else shape
            if weight > 0.0 and j != skipped[i]:
                if inner == 0:
                    weight = math.exp(-0.5 * squares)
                total += weight
                weighted += weight * y[j]
        sums[0, i] += total
        sums[1, i] += weighted


class Sample:
    """Cases with a response, sorted by the first predictor."""

    def __init__(self, x: Floats, y: Floats, window: Window) -> None:
        order = np.argsort(x[:, 0], kind="stable")
        self.x, self.y, self.window = np.ascontiguousarray(x[order]), y[order], window
        self.keys = np.ascontiguousarray(self.x[:, 0])

    @cached_property
    def _orders(self) -> Indices:
        return np.argsort(self.x.T, axis=1)

    def _runs(self, keys: Floats, points: Floats, width: float) -> tuple[Indices, Indices]:
        """For each point, where the sorted keys within its window start and end."""
        reach = width * self.window.reach * (1 + 1e-12 * bool(self.window.outer))
        return np.searchsorted(keys, points - reach), np.searchsorted(keys, points + reach, "right")

    def sums(self, points: Floats, widths: Floats, skipped: Indices | None = None) -> Floats:
        """For each point, the sum of the weights and that of the weighted responses.

        `skipped` gives for each point the sorted case that is the point itself, to be left out.
        """
        own = np.full(len(points), -1) if skipped is None else skipped
        if points.shape[1] > 1:
            return self._in_strips(points, widths, own)
        starts, ends = self._runs(self.keys, points[:, 0], widths[0])
        sums = np.zeros((2, len(points)))
        if (ends - starts).sum() > _DIRECT_WORK * (len(points) + len(self.y)):
            sums = self._expanded(points[:, 0], float(widths[0]), starts, ends)
            if skipped is not None:
                sums[0] -= 1
                sums[1] -= self.y[skipped]
        left = np.flatnonzero(sums[0] < _WEAK)
        sums[:, left] = self._direct(
            self.x, self.y, points[left], starts[left], ends[left], own[left], widths
        )
        return sums

    def _direct(self, *arrays: Floats) -> Floats:
        window, sums = self.window, np.zeros((2, len(arrays[2])))
        contiguous: list[Any] = [np.ascontiguousarray(array) for array in arrays]
        contiguous += [window.inner, window.outer, window.reach, sums]
        _add_pairs(*contiguous)
        return sums

    def _in_strips(self, points: Floats, widths: Floats, own: Indices) -> Floats:
        """Cut the predictor with the narrowest window into strips, and sort each by the next.

        A point then meets only a run of cases in its own strip and in the two beside it.
        """
        across, along, *others = np.argsort(widths / self.x.std(axis=0))
        count, by_rank = len(self.y), self._orders[along]
        runs = self._runs(self.x[by_rank, along], points[:, along], widths[along])
        column = self.x[by_rank, across]
        low = column.min()
        step = max(widths[across] * self.window.reach * (1 + 1e-9), np.ptp(column) / count)
        keys = np.sort(((column - low) // step).astype(np.int64) * count + np.arange(count))
        order, places = by_rank[keys % count], np.full(count + 1, -1)
        places[order] = np.arange(count)
        strips = np.clip((points[:, across] - low) // step, -2, count + 2).astype(np.int64)
        axes = [across, *others, along]  # the likeliest to rule a case out comes first
        x, y, sums = self.x[order][:, axes], self.y[order], np.zeros((2, len(points)))
        for shift in (-1, 0, 1):
            first, last = (np.searchsorted(keys, (strips + shift) * count + at) for at in runs)
            sums += self._direct(x, y, points[:, axes], first, last, places[own], widths[axes])
        return sums

    def _expanded(self, points: Floats, width: float, starts: Indices, ends: Indices) -> Floats:
        """The kernel as a polynomial in each case's offset within a cell one bandwidth wide.

        Running sums of the offsets' powers then give the sum over any run of cases at once.
        """
        scaled = (self.keys - self.keys[0]) / width
        cells = np.floor(scaled)
        offsets, centres = scaled - cells - 0.5, (points - self.keys[0]) / width
        window = self.window
        count = window.inner * window.outer + 1 if window.inner else _GAUSSIAN_TERMS
        running = np.zeros((count, 2, len(offsets) + 1))
        power = np.vstack((np.ones(len(offsets)), self.y))
        power *= 1 if window.inner else np.exp(-(offsets**2) / 2)
        for k in range(count):
            np.cumsum(power, axis=1, out=running[k, :, 1:])
            power *= offsets
        sides = [(1, starts, ends)]
        if (window.inner, window.outer) == (1, 1):
            middles = np.searchsorted(self.keys, points)
            sides = [(-1, starts, middles), (1, middles, ends)]
        sums, span = np.zeros((2, len(points))), math.ceil(window.reach)
        for shift in range(-span, span + 1):
            cell = np.floor(centres) + shift
            low = np.searchsorted(cells, cell, "left")
            high = np.searchsorted(cells, cell, "right")
            for sign, first, last in sides:
                first, last = np.clip(first, low, high), np.clip(last, low, high)
                for k, factor in enumerate(_coefficients(window, cell + 0.5 - centres, sign)):
                    sums += factor * (running[k].take(last, 1) - running[k].take(first, 1))
        return sums


def _coefficients(window: Window, gap: Floats, sign: int) -> Iterator[Floats]:
    """Those of the powers of s in K(gap + s), on the side where its argument has this sign."""
    if not window.inner:
        factor = np.exp(-(gap**2) / 2)
        for k in range(_GAUSSIAN_TERMS):
            yield factor
            factor = factor * -gap / (k + 1)
        return
    shape = (1 - np.polynomial.Polynomial([0, sign]) ** window.inner) ** window.outer
    for k in range(shape.degree() + 1):
        yield shape.deriv(k)(gap) / math.factorial(k)
