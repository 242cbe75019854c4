"""Sums of kernel weights over a sample, in far less time than cases times points."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from rlite.estimation.arrays import Floats, Indices
from rlite.estimation.kernels import kernel

_DIRECT_WORK = 400  # pairs for each case and point, above which expansions are quicker
_GAUSSIAN_TERMS = 24
_WEAK = 1e-2  # a smaller sum from an expansion has lost digits, and is worked out directly


@dataclass(frozen=True, slots=True)
class Window:
    """The kernel height * (1 - |u|^inner)^outer within |u| <= 1; `inner` 0 is the normal curve."""

    inner: int
    outer: int
    height: float
    sd: float

    @property
    def reach(self) -> float:
        return 1.0 if self.inner else 8.5

    def __call__(self, u: Floats) -> Floats:
        shape = (1 - np.minimum(abs(u), 1) ** self.inner) ** self.outer if self.inner else None
        return (np.exp(-u * u / 2) if shape is None else shape) * (abs(u) <= self.reach)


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
    """Cases with a response, sorted by the last predictor."""

    def __init__(self, x: Floats, y: Floats, window: Window) -> None:
        self.order = np.argsort(x[:, -1], kind="stable")
        self.x, self.y = np.ascontiguousarray(x[self.order]), y[self.order]
        self.keys = np.ascontiguousarray(self.x[:, -1])
        self.window = window

    def sums(self, points: Floats, widths: Floats, skipped: Indices | None = None) -> Floats:
        """For each point, the sum of the weights and that of the weighted responses.

        `skipped` gives for each point the sorted case that is the point itself, to be left out.
        """
        points = np.ascontiguousarray(points)
        reach = widths[-1] * self.window.reach * (1 + 1e-12 * bool(self.window.outer))
        starts = np.searchsorted(self.keys, points[:, -1] - reach, "left")
        ends = np.searchsorted(self.keys, points[:, -1] + reach, "right")
        own = np.full(len(points), -1) if skipped is None else skipped
        is_small = (ends - starts).sum() < _DIRECT_WORK * (len(points) + len(self.y)) / 8
        if points.shape[1] > 1 or is_small:
            return self._direct(points, widths, starts, ends, own)
        sums = self._expanded(points[:, 0], float(widths[0]), starts, ends)
        if skipped is not None:
            sums[0] -= 1
            sums[1] -= self.y[skipped]
        weak = np.flatnonzero(sums[0] < _WEAK)
        sums[:, weak] = self._direct(points[weak], widths, starts[weak], ends[weak], own[weak])
        return sums

    def _direct(
        self, points: Floats, widths: Floats, starts: Indices, ends: Indices, own: Indices
    ) -> Floats:
        window, sums = self.window, np.zeros((2, len(points)))
        settings = (widths, window.inner, window.outer, window.reach, sums)
        if points.shape[1] == 1:
            _add_pairs(self.x, self.y, points, starts, ends, own, *settings)
            return sums
        # Strips along the first predictor: a point meets only its own and the two beside it.
        count, low = len(self.y), self.x[:, 0].min()
        step = max(widths[0] * window.reach * (1 + 1e-9), np.ptp(self.x[:, 0]) / count)
        keys = ((self.x[:, 0] - low) // step).astype(np.int64) * count + np.arange(count)
        order = np.argsort(keys)
        x, y, keys = self.x[order], self.y[order], keys[order]
        own = np.where(own < 0, -1, np.argsort(order)[own])
        strips = np.clip((points[:, 0] - low) // step, -2, count + 2).astype(np.int64)
        for shift in (-1, 0, 1):
            first, last = (
                np.searchsorted(keys, (strips + shift) * count + at) for at in (starts, ends)
            )
            _add_pairs(x, y, points, first, last, own, *settings)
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
            low, high = np.searchsorted(cells, cell, "left"), np.searchsorted(cells, cell, "right")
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
