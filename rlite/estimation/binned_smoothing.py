"""Binned kernel estimates and plug-in bandwidths, after Wand and Jones (1995), Kernel Smoothing."""

from __future__ import annotations

import math
from contextlib import suppress
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from rlite.estimation.arrays import Floats
from rlite.estimation.density import ROOT_2_PI, ROOT_PI
from rlite.estimation.errors import EstimationError
from rlite.estimation.regression.curves import Polynomial, polynomial_and_residuals

# The power p of a kernel that is proportional to (1 - u^2)^p, and its canonical bandwidth.
KERNELS: dict[str, tuple[int | None, float]] = {
    "normal": (None, (4 * math.pi) ** -0.1),
    "box": (0, 4.5**0.2),
    "epanech": (1, 15**0.2),
    "biweight": (2, 35**0.2),
    "triweight": (3, (9450 / 143) ** 0.2),
}
_NORMAL_REACH = 4  # bandwidths, past which the normal kernel counts as zero
_RUN, _BLOCK_CELLS = 8, 1 << 16


class Grid(NamedTuple):
    low: float
    high: float
    size: int
    truncate: bool = True  # whether data outside are dropped, or moved to the ends

    @property
    def step(self) -> float:
        return (self.high - self.low) / (self.size - 1)

    @property
    def points(self) -> Floats:
        return np.linspace(self.low, self.high, self.size)

    def binned(self, x: Floats) -> Floats:
        place = (x - self.low) / self.step
        if self.truncate and not (place.min() >= 0 and place.max() + 1 < self.size):
            place = place[(place >= 0) & (place + 1 < self.size)]
        return self._shared(place)[0]

    def binned_pairs(self, x: Floats, y: Floats) -> tuple[Floats, Floats]:
        """The counts and the totals of `y`. Unlike `binned`, this keeps a point at the top end."""
        is_kept = (x >= self.low) & (x <= self.high) | (not self.truncate)
        counts, totals = self._shared((x[is_kept] - self.low) / self.step, y[is_kept])
        return counts, totals

    def _shared(self, place: Floats, *weights: Floats) -> list[Floats]:
        """Counts, then sums of weights, shared between the two grid points about each place."""
        share = np.minimum(np.maximum(place, 0, out=place), self.size - 1, out=place)
        left = share.astype(np.intp)
        share -= left
        sums = []
        for weight in (None, *weights):
            passed = np.bincount(left, share if weight is None else share * weight, self.size)
            sums.append(np.bincount(left, weight, self.size) - passed)
            sums[-1][1:] += passed[:-1]
        return sums

    def lags(self, reach: float) -> Floats:
        """The distances between grid points that are within reach."""
        most = min(math.floor(reach / self.step), self.size)
        return np.arange(-most, most + 1) * self.step


def _smoothed(counts: Floats, weights: Floats) -> Floats:
    """At each grid point, the sum of the counts at each lag times that lag's weight."""
    half = len(weights) // 2
    if len(weights) <= len(counts):
        return np.correlate(counts, weights, "same")
    return np.correlate(counts, weights, "full")[half : half + len(counts)]


def _windows(values: Floats, count: int, width: int, step: int) -> Floats:
    """So many stretches of a contiguous array, as the rows of a view."""
    return np.ndarray((count, width), float, values, 0, (8 * step, 8))


def _smoothed_by_each(counts: Floats, weights: Floats) -> Floats:
    """`_smoothed` for each column of weights. A row of the product serves a run of grid points."""
    (lags, columns), runs = weights.shape, math.ceil(len(counts) / _RUN)
    reach = lags + _RUN - 1
    padded, shifted = np.zeros(runs * _RUN + lags), np.zeros((reach + _RUN, columns))
    padded[lags // 2 : lags // 2 + len(counts)] = counts
    shifted[_RUN - 1 : reach] = weights
    left, step = _windows(padded, runs, reach, _RUN), _BLOCK_CELLS // reach + _RUN
    right = _windows(shifted, reach, _RUN * columns, columns).copy()
    sums = np.concatenate([left[at : at + step].copy().dot(right) for at in range(0, runs, step)])
    return sums.reshape(runs, _RUN, columns)[:, ::-1].reshape(-1, columns)[: len(counts)]


def _hermite(u: Any, order: int) -> Any:
    """The probabilists' Hermite polynomial."""
    before, value = 0.0, 1.0
    for k in range(order):
        before, value = value, u * value - k * before
    return value


def kernel_weights(grid: Grid, bandwidth: float, power: int | None, reach: float) -> Floats:
    """A kernel at each lag, scaled to integrate to one on the grid."""
    u = grid.lags(reach * bandwidth) / bandwidth
    shape = np.exp(-0.5 * u * u) if power is None else np.maximum(1 - u * u, 0) ** power
    return shape / (shape.sum() * grid.step)


def density(x: Floats, grid: Grid, bandwidth: float, power: int | None) -> Floats:
    weights = kernel_weights(grid, bandwidth, power, _NORMAL_REACH if power is None else 1)
    return _smoothed(grid.binned(x), weights) / len(x)


def density_2d(x: Floats, y: Floats, grids: tuple[Grid, Grid], bandwidths: Floats) -> Floats:
    (rows, columns), size = [g.size for g in grids], grids[0].size * grids[1].size
    down, across = ((each - grid.low) / grid.step for each, grid in zip((x, y), grids, strict=True))
    is_kept = (down >= 0) & (down + 1 < rows) & (across >= 0) & (across + 1 < columns)
    (down, row), (across, column) = np.modf(down[is_kept]), np.modf(across[is_kept])
    cells, counts = (row * columns + column).astype(np.intp), np.zeros(size)
    for shift, share in ((0, 1 - down), (columns, down)):
        right = share * across
        counts[shift:] += np.bincount(cells, share - right, size)[: size - shift]
        counts[shift + 1 :] += np.bincount(cells, right, size)[: size - shift - 1]
    heights: Floats = counts.reshape(rows, columns)
    for axis, grid in enumerate(grids):
        weights = kernel_weights(grid, bandwidths[axis], None, 3.4)
        heights = np.array([_smoothed(line, weights) for line in heights.T])
    return heights / len(x)


def functional(counts: Floats, grid: Grid, order: int, bandwidth: float) -> float:
    """The integral of a density times its derivative of an even order."""
    u = grid.lags((_NORMAL_REACH + order) * bandwidth) / bandwidth
    kernel = _hermite(u, order) * np.exp(-0.5 * u * u) / ROOT_2_PI
    return float(counts @ _smoothed(counts, kernel) / bandwidth ** (order + 1) / counts.sum() ** 2)


def staged_functional(counts: Floats, grid: Grid, n: int, order: int, stages: int) -> float:
    """For standardised data: each stage's bandwidth comes from the functional two orders up."""
    top = order + 2 * stages
    half = top // 2
    estimate = (
        (-1) ** half * math.factorial(top) / (2 ** (top + 1) * math.factorial(half) * ROOT_PI)
    )
    for r in range(top - 2, order - 1, -2):
        at_zero = _hermite(0, r) / ROOT_2_PI
        estimate = functional(counts, grid, r, (-2 * at_zero / (estimate * n)) ** (1 / (r + 3)))
    return float(estimate)


def _moment_weights(grid: Grid, bandwidth: float, degree: int) -> Floats:
    """At each lag, the kernel times each power of the lag that a local polynomial needs."""
    if not bandwidth * _NORMAL_REACH >= grid.step:
        raise EstimationError(
            "Binning grid too coarse for current (small) bandwidth: consider increasing 'gridsize'"
        )
    lags = grid.lags(_NORMAL_REACH * bandwidth)
    weights = np.empty((2 * degree + 1, len(lags)))
    weights[0] = np.exp(-0.5 * (lags / bandwidth) ** 2)
    for lower, higher in pairwise(weights):
        np.multiply(lower, lags, higher)
    return weights.T


def _gram(counts: Floats, weights: Floats) -> Floats:
    """X'WX at each grid point, as a view of the moments."""
    moments = np.ascontiguousarray(_smoothed_by_each(counts, weights))
    size = len(weights.T) // 2 + 1
    return np.ndarray((len(moments), size, size), float, moments, 0, (8 * len(moments.T), 8, 8))


def _solved(grams: Floats, targets: Floats) -> Floats:
    """NaN where there are too few data near a grid point."""
    # For a local mean or line, LAPACK is slow to call.
    if grams.shape[1] == 1:
        return targets / np.where(grams[:, 0] == 0, np.nan, grams[:, 0])
    if grams.shape[1] == 2:
        (mass, first), (_, second) = grams.transpose(1, 2, 0)
        centre = first / mass
        spread = second - centre * first
        slope = (targets[:, 1] - centre * targets[:, 0]) / np.where(spread == 0, np.nan, spread)
        return np.array((targets[:, 0] / mass - centre * slope, slope)).T
    with suppress(np.linalg.LinAlgError):
        return np.linalg.solve(grams, targets[..., None])[..., 0]
    is_singular = np.linalg.slogdet(grams)[0] == 0
    safe = np.where(is_singular[:, None, None], np.eye(grams.shape[1]), grams)
    return np.where(is_singular[:, None], np.nan, np.linalg.solve(safe, targets[..., None])[..., 0])


def local_polynomial(
    counts: Floats, totals: Floats, grid: Grid, bandwidth: float, degree: int, derivative: int
) -> Floats:
    """`totals` are the binned responses."""
    weights = _moment_weights(grid, bandwidth, degree)
    targets = _smoothed_by_each(totals, weights[:, : degree + 1])
    coefficients = _solved(_gram(counts, weights), targets)
    return math.factorial(derivative) * coefficients[:, derivative]


def _blocked_quartics(
    x: Floats, y: Floats, blocks: int
) -> tuple[float, list[tuple[Floats, Polynomial]]]:
    """The residual sum of squares, and each block's x with its quartic."""
    squares, fits = 0.0, []
    edges = [*range(0, len(x) // blocks * blocks, len(x) // blocks), len(x)]
    for start, end in pairwise(edges):
        part = x[start:end]
        quartic, residuals = polynomial_and_residuals(part, y[start:end], 4)
        squares += residuals.dot(residuals)
        fits.append((part, quartic))
    return squares, fits


def _derivative_products(x: Floats, quartic: Polynomial) -> float:
    """The sum over `x` of the second derivative times the fourth."""
    u, (second, third, fourth) = (x - quartic.centre) / quartic.unit, quartic.coefficients[2:]
    bends = 2 * second * len(u) + 6 * third * u.sum() + 12 * fourth * u.dot(u)
    return float(bends * 24 * fourth / np.power(quartic.unit, 6))


def regression_bandwidth(
    x: Floats, y: Floats, grid: Grid, most_blocks: int, margin: float
) -> float:
    """Ruppert, Sheather and Wand's (1995) direct plug-in for a local line; `x` is sorted."""
    n, span = len(x), grid.high - grid.low
    sizes = np.arange(1, most_blocks + 1)
    fits = [_blocked_quartics(x, y, blocks) for blocks in sizes.tolist()]
    squares = np.array([fit[0] for fit in fits])
    best = int(np.argmin((n - 5 * most_blocks) * squares / squares[-1] + 10 * sizes))  # Mallows
    variance = squares[best] / (n - 5 * sizes[best])
    product = sum(_derivative_products(*fit) for fit in fits[best][1]) / n
    constant = 3 / (8 * ROOT_PI) if product < 0 else 15 / (16 * ROOT_PI)
    pilot = (constant * variance * span / (abs(product) * n)) ** (1 / 7)
    counts, totals = grid.binned_pairs(x, y)
    skipped = math.floor(margin * grid.size)
    used = counts[skipped : grid.size - skipped].nonzero()[0] + skipped
    weights = _moment_weights(grid, pilot, 3)
    targets = _smoothed_by_each(totals, weights[:, :4])[used]
    bends = 2 * _solved(_gram(counts, weights)[used], targets)[:, 2]
    roughness = bends**2 @ counts[used] / n

    scale = (4 * (0.5 + 2 * math.sqrt(2) - 4 / 3 * math.sqrt(3)) / ROOT_2_PI) ** (1 / 9)
    width = scale * (variance**2 * span / (roughness * n) ** 2) ** (1 / 9)
    weights = _moment_weights(grid, width, 1)
    first = _solved(_gram(counts, weights), np.array([[1.0, 0.0]]))  # row of each inverse
    fitted = np.einsum("gi,gi->g", first, _smoothed_by_each(totals, weights[:, :2]))
    spread = np.einsum("gi,gij,gj->g", first, _gram(counts, weights * weights[:, :1]), first)
    freedom = n - 2 * first[:, 0] @ counts + spread @ counts
    variance = (y @ y - 2 * fitted @ totals + fitted**2 @ counts) / freedom
    return float((variance * span / (2 * ROOT_PI * roughness * n)) ** 0.2)
