"""Kernel density estimates, and rules for their bandwidth."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from rlite.estimation.arrays import Floats
from rlite.estimation.descriptive import quantiles, variance
from rlite.estimation.errors import EstimationError
from rlite.estimation.optimize.brent import find_minimum, find_root
from rlite.estimation.threads import in_blocks

ROOT_PI, ROOT_2_PI = math.sqrt(math.pi), math.sqrt(2 * math.pi)


class Kernel(NamedTuple):
    shape: Callable[[Floats], Floats]  # a density on (-1, 1), or on the whole line
    reach: float  # the half-width that gives it a standard deviation of 1
    roughness: float  # the integral of its square, at that width

    def density(self, x: Floats, bandwidth: float) -> Floats:
        if math.isinf(self.reach):
            return self.shape(x / bandwidth) / bandwidth
        half = self.reach * bandwidth
        return np.where(np.abs(x) < half, self.shape(np.abs(x) / half) / half, 0.0)


_COSINE, _OPTCOSINE = math.sqrt(1 / 3 - 2 / math.pi**2), math.sqrt(1 - 8 / math.pi**2)
KERNELS = {
    "gaussian": Kernel(lambda u: np.exp(-0.5 * u * u) / ROOT_2_PI, math.inf, 0.5 / ROOT_PI),
    "epanechnikov": Kernel(lambda u: 0.75 * (1 - u * u), 5**0.5, 0.6 / 5**0.5),
    "rectangular": Kernel(lambda u: np.full(len(u), 0.5), 3**0.5, 3**0.5 / 6),
    "triangular": Kernel(lambda u: 1 - u, 6**0.5, 6**0.5 / 9),
    "biweight": Kernel(lambda u: 15 / 16 * (1 - u * u) ** 2, 7**0.5, 5 * 7**0.5 / 49),
    "cosine": Kernel(lambda u: (1 + np.cos(np.pi * u)) / 2, 1 / _COSINE, 0.75 * _COSINE),
    "optcosine": Kernel(
        lambda u: np.pi / 4 * np.cos(np.pi * u / 2), 1 / _OPTCOSINE, _OPTCOSINE * math.pi**2 / 16
    ),
}


def linear_bins(x: Floats, weights: Floats | None, low: float, high: float, count: int) -> Floats:
    """Each weight, or equal ones of sum 1, shared between the two nearest of some grid points."""
    step = (high - low) / (count - 1)

    def masses(part: slice) -> Floats:
        # What is beyond the grid gathers in cells that are cut off.
        place = np.minimum(np.maximum((x[part] - low) / step, -1.0), count)
        place -= (left := np.floor(place))
        cells = left.astype(np.intp) + 1
        own = None if weights is None else weights[part]
        above = np.bincount(cells, place if own is None else place * own, count + 2)
        return (np.bincount(cells, own, count + 2) - above)[1:-1] + above[:-2]

    total = sum(in_blocks(masses, len(x)), np.zeros(count))
    return total / max(len(x), 1) if weights is None else total


def binned_density(mass: Floats, step: float, kernel: Kernel, bandwidth: float) -> Floats:
    """The estimate on the grid that `mass` lies on."""
    count = len(mass)
    lags = np.arange(2 * count)
    weights = kernel.density(np.minimum(lags, 2 * count - lags) * step, bandwidth)
    smooth = np.fft.irfft(np.fft.rfft(mass, 2 * count) * np.fft.rfft(weights), 2 * count)
    return np.maximum(smooth[:count], 0)


def robust_scale(x: Floats, normal_iqr: float) -> float:
    """The lesser of the standard deviation and the one that the interquartile range implies."""
    lower, upper = quantiles(x, (0.25, 0.75))
    centred = x - np.add.reduce(x) / len(x)
    return float(min(np.sqrt(centred.dot(centred) / (len(x) - 1)), (upper - lower) / normal_iqr))


def silverman(x: Floats) -> float:
    scale = robust_scale(x, 1.34) or math.sqrt(max(variance(x), 0.0)) or abs(x[0]) or 1.0
    return float(0.9 * scale * len(x) ** -0.2)


def scott(x: Floats) -> float:
    return float(1.06 * robust_scale(x, 1.34) * len(x) ** -0.2)


class Pairs:
    """The distances between pairs of observations, binned (Venables and Ripley 2002, 5.6)."""

    def __init__(self, x: Floats, bins: int) -> None:
        self.n, step = len(x), np.ptp(x) * 1.01 / bins
        if not step > 0:
            raise EstimationError("data are constant in bandwidth calculation")
        cells = np.trunc(x / step).astype(np.int64)
        counts = np.bincount(cells - cells.min(), minlength=bins).astype(float)
        self.counts = np.correlate(counts, counts, "full")[len(counts) - 1 :]
        self.counts[0] = (self.counts[0] - self.n) / 2
        self.distances = np.arange(len(counts)) * step

    def _total(self, term: Callable[[Floats], Floats], h: float) -> float:
        return float(term((self.distances / h) ** 2) @ self.counts)

    def unbiased_score(self, h: float) -> float:
        total = self._total(lambda d: np.exp(-d / 4) - math.sqrt(8) * np.exp(-d / 2), h)
        return (0.5 + total / self.n) / (self.n * h * ROOT_PI)

    def biased_score(self, h: float) -> float:
        total = self._total(lambda d: np.exp(-d / 4) * (d * d - 12 * d + 12), h)
        return (1 + total / (32 * self.n)) / (2 * self.n * h * ROOT_PI)

    def curvature(self, h: float) -> float:
        """The integral of the square of the density's second derivative."""
        total = 2 * self._total(lambda d: np.exp(-d / 2) * (d * d - 6 * d + 3), h) + 3 * self.n
        return float(total / (self.n * (self.n - 1) * h**5 * ROOT_2_PI))

    def third_roughness(self, h: float) -> float:
        """The same for the third derivative."""
        total = 2 * self._total(lambda d: np.exp(-d / 2) * (d**3 - 15 * d * d + 45 * d - 15), h)
        return float((15 * self.n - total) / (self.n * (self.n - 1) * h**7 * ROOT_2_PI))


class Search(NamedTuple):
    lower: float
    upper: float
    tolerance: float
    may_widen: bool = False


def cross_validated(pairs: Pairs, biased: bool, search: Search) -> float:
    return find_minimum(pairs.biased_score if biased else pairs.unbiased_score, *search[:3])


def sheather_jones(x: Floats, pairs: Pairs, search: Search | None) -> float:
    """Sheather and Jones (1991): by solving their equation, or without a search by plugging in."""
    n, scale = len(x), robust_scale(x, 1.349)
    third = pairs.third_roughness(1.23 * scale * n ** (-1 / 9)) if scale else 0.0
    if not 0 < third < math.inf:
        raise EstimationError("sample is too sparse to find TD")

    def optimal(pilot: float) -> float:
        return float((2 * ROOT_PI * n * pairs.curvature(pilot)) ** -0.2)

    if search is None:
        return optimal((2.394 / (n * third)) ** (1 / 7))
    factor = 1.357 * (pairs.curvature(1.24 * scale * n ** (-1 / 7)) / third) ** (1 / 7)

    def excess(h: float) -> float:
        return optimal(factor * h ** (5 / 7)) - h

    lower, upper = search[:2]
    for attempt in range(100 if search.may_widen else 1):
        if excess(lower) * excess(upper) <= 0:
            return float(find_root(excess, lower, upper, search.tolerance).x)
        lower, upper = (lower / 1.2, upper) if attempt % 2 else (lower, upper * 1.2)
    raise EstimationError("no solution in the specified range of bandwidths")
