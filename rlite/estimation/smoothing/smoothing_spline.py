"""Cubic smoothing splines in a B-spline basis, after O'Sullivan (1985)."""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import lru_cache

import numpy as np

from rlite.estimation.arrays import Floats, Indices
from rlite.estimation.bsplines import local_basis
from rlite.estimation.errors import EstimationError
from rlite.estimation.kernels import kernel
from rlite.estimation.optimize.brent import find_minimum

_THIRD = 0.333  # R's roughness penalty has these digits, and they show in the fit
_ROWS, _COLUMNS = np.triu_indices(4)
_PAIRS = 1.0 + (_ROWS != _COLUMNS)[:, None]


def spline_values(knots: Floats, coefficients: Floats, x: Floats, derivative: int = 0) -> Floats:
    """A spline on [0, 1], continued by straight lines."""

    def inside(at: Floats, order: int) -> Floats:
        first, basis = local_basis(knots, at, order)
        return (basis * coefficients[first + np.arange(4)[:, None]]).sum(axis=0)

    nearest = np.clip(x, 0, 1)
    values = inside(nearest, derivative) if derivative < 4 else np.zeros(len(x))
    if (is_outside := nearest != x).any() and derivative != 1:
        beyond = (x - nearest)[is_outside] * inside(nearest[is_outside], 1)
        values[is_outside] = 0 if derivative else values[is_outside] + beyond
    return values


def _cells(first: Indices) -> Indices:
    """Where the pairs of each 4 by 4 block at `first` lie among flat (size, 4) diagonals."""
    return 4 * first + (3 * _ROWS + _COLUMNS)[:, None]


def _bands(cells: Indices, products: Floats, size: int) -> Floats:
    """The diagonals of a symmetric matrix that is a sum of blocks, with three spare rows."""
    return np.bincount(cells.ravel(), products.ravel(), 4 * (size + 3))


def _roughness(knots: Floats) -> Floats:
    spans = np.arange(3, len(knots) - 4)
    ends, count = np.concatenate((knots[spans], knots[spans + 1])), len(spans)
    first, values = local_basis(knots, ends, 2, span=np.concatenate((spans, spans)))
    start, rise = values[:, :count], values[:, count:] - values[:, :count]
    (a, b), (c, d) = ((each[_ROWS], each[_COLUMNS]) for each in (start, rise))
    products = (ends[count:] - ends[:count]) * (a * b + (a * d + b * c) / 2 + c * d * _THIRD)
    return _bands(_cells(first[:count]), products, len(knots) - 4)


@kernel(cost=lambda bands, solution, inverse: 20 * len(solution))
def _solve_banded(bands: Floats, solution: Floats, inverse: Floats) -> bool:
    """Solve in place by LDL', and fill the same bands of the inverse. Three spare rows end each."""
    size = len(solution) - 3
    for i in range(size):
        pivot = bands[4 * i]
        if not pivot > 0:
            return False
        for j in range(1, 4):
            ratio = bands[4 * i + j] / pivot
            for k in range(j, 4):
                bands[4 * (i + j) + k - j] -= ratio * bands[4 * i + k]
            solution[i + j] -= ratio * solution[i]
            bands[4 * i + j] = ratio
    for back in range(size):
        i = size - 1 - back
        solution[i] /= bands[4 * i]
        diagonal = 1 / bands[4 * i]
        for j in range(1, 4):
            solution[i] -= bands[4 * i + j] * solution[i + j]
            entry = 0.0
            for k in range(1, 4):
                entry -= bands[4 * i + k] * inverse[4 * (i + min(j, k)) + abs(j - k)]
            inverse[4 * i + j] = entry
            diagonal -= bands[4 * i + j] * entry
        inverse[4 * i] = diagonal
    return True


class SplineFit:
    """The search for a penalty seldom needs more of a fit than its degrees of freedom."""

    def __init__(
        self, problem: SplineProblem, penalty: float, solution: Floats, inverse: Floats
    ) -> None:
        self.problem, self.penalty = problem, penalty
        self._solution, self._inverse = solution, inverse
        self.coefficients, self.df = solution[:-3], float(problem.paired_gram.dot(inverse))

    def fitted(self) -> Floats:
        return np.einsum("ij,ij->j", self.problem.basis, self._solution.take(self.problem.places))

    def leverages(self) -> Floats:
        return np.einsum("ij,ij->j", self.problem.products, self._inverse.take(self.problem.cells))


class SplineProblem:
    """Weighted points with distinct increasing `x` in [0, 1], to be fitted at any penalty."""

    def __init__(self, x: Floats, y: Floats, weights: Floats, inner_knots: Floats) -> None:
        self.y, self.weights = y, weights
        self.knots = np.concatenate((inner_knots[[0, 0, 0]], inner_knots, inner_knots[[-1] * 3]))
        first, self.basis = local_basis(self.knots, x)
        size, basis = len(self.knots) - 4, self.basis
        self.places, self.cells = first + np.arange(4)[:, None], _cells(first)
        products = weights * basis[_ROWS] * basis[_COLUMNS]
        self.gram, self.roughness = _bands(self.cells, products, size), _roughness(self.knots)
        self.products = products * _PAIRS
        self.paired_gram = 2 * self.gram  # an entry off the diagonal stands for two
        self.paired_gram[::4] = self.gram[::4]
        self.target = np.bincount(self.places.ravel(), (basis * weights * y).ravel(), size + 3)
        inner = slice(8, 4 * (size - 3), 4)  # the main diagonal, without its ends
        self.ratio = float(self.gram[inner].sum() / self.roughness[inner].sum())
        self.total_weight = weights.sum()

    def penalty(self, spar: float) -> float:
        return self.ratio * 16.0 ** min(6 * spar - 2, 250)

    def fit(self, penalty: float) -> SplineFit:
        bands = self.gram + penalty * self.roughness
        solution, inverse = self.target.copy(), np.zeros(len(bands))
        if not _solve_banded(bands, solution, inverse):
            raise EstimationError("smoothing parameter value too small or too large")
        return SplineFit(self, penalty, solution, inverse)

    def generalised_cv(self, fit: SplineFit, within: float, offset: float, cost: float) -> float:
        """`within` is the sum of squares among the responses that share an `x`."""
        total, errors = self.total_weight, self.y - fit.fitted()
        squares = within + self.weights.dot(errors * errors)
        return float(squares / total / (1 - (offset + cost * fit.df) / total) ** 2)

    def leave_one_out(self, fit: SplineFit, within: float) -> float:
        errors = (self.y - fit.fitted()) / (1 - fit.leverages())
        return float((within + self.weights @ errors**2) / len(errors))

    def search(
        self,
        criterion: Callable[[SplineFit], float],
        interval: tuple[float, float],
        tolerances: tuple[float, float],
        limit: int,
    ) -> tuple[float, float, SplineFit, int]:
        """The best `spar` and its score, the last fit tried, and how many were."""
        scores: dict[float, float] = {}
        latest: list[SplineFit] = []

        def score(spar: float) -> float:
            try:
                latest[:] = [self.fit(self.penalty(spar))]
                value = criterion(latest[0])
            except EstimationError:
                value = math.inf
            scores[spar] = value if math.isfinite(value) else 2e100
            return scores[spar]

        spar = find_minimum(score, *interval, *tolerances, limit)
        return spar, scores[spar], (latest or [self.fit(self.penalty(spar))])[0], len(scores)


@lru_cache(maxsize=16)
def default_knot_count(n: int) -> int:
    """All of a few points, and ever fewer of many."""
    if n < 50:
        return n
    if n >= 3200:
        return math.trunc(200 + (n - 3200) ** 0.2)
    return math.trunc(2 ** float(np.interp(n, (50, 200, 800, 3200), np.log2((50, 100, 140, 200)))))
