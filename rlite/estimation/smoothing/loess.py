"""Local polynomial regression, after Cleveland, Grosse and Shyu (1992)."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from rlite.estimation.arrays import EPSILON, Floats, Indices
from rlite.estimation.descriptive import median
from rlite.estimation.errors import EstimationError
from rlite.estimation.smoothing.kd_surface import Tree, choose_cuts
from rlite.estimation.smoothing.local_lines import tapered
from rlite.estimation.smoothing.loess_statistics import approximate_deltas, approximate_trace
from rlite.estimation.threads import in_blocks

_BLOCK_CELLS = 1 << 17
_ILL_CONDITIONED = 1e-7  # the least eigenvalue of a scaled cross-product that is inverted


class LocalModel(NamedTuple):
    """Local fits on the rows of `x`; `measured` are the axes that count towards distance."""

    x: Floats
    weights: Floats
    span: float
    degree: int
    measured: Indices
    squared: Indices

    @property
    def term_count(self) -> int:
        d = self.x.shape[1]
        return 1 + d + (d * (d - 1) // 2 + len(self.squared) if self.degree == 2 else 0)

    def _kernel(self, offsets: Floats) -> Floats:
        squares = np.square(offsets[:, self.measured]).sum(axis=1)
        count = min(len(self.x), math.floor(len(self.x) * self.span + 1e-5))
        if count < 1:
            raise EstimationError("span is too small")
        reach = np.partition(squares, count - 1, axis=1)[:, count - 1, None] * max(1, self.span)
        ratio = np.divide(squares, reach, out=np.ones_like(squares), where=squares < reach)
        kernel = 1 - ratio * np.sqrt(ratio)
        return kernel * kernel * kernel * self.weights

    def _design(self, offsets: Floats) -> Floats:
        d = self.x.shape[1]
        terms = [np.ones_like(offsets[:, 0]), *offsets.swapaxes(0, 1)[: d if self.degree else 0]]
        if self.degree == 2:
            pairs = [(i, j) for i in range(d) for j in range(i, d) if i < j or i in self.squared]
            terms += [offsets[:, i] * offsets[:, j] for i, j in pairs]
        return np.array(terms).swapaxes(0, 1)

    def _operators(self, at: Floats) -> Floats:
        offsets = np.ascontiguousarray(self.x.T) - at[:, :, None]
        kernel, design = self._kernel(offsets), self._design(offsets)
        weighted = design * kernel[:, None]
        products = weighted @ design.swapaxes(1, 2)
        norms = np.sqrt(products.diagonal(axis1=1, axis2=2))[:, :, None]
        norms = np.where(norms > 0, norms, 1.0)
        products /= norms * norms.swapaxes(1, 2)
        is_poor = ~(np.linalg.eigvalsh(products)[:, 0] > _ILL_CONDITIONED)
        products[is_poor] = np.eye(design.shape[1])
        wanted = self.x.shape[1] + 1
        rows = (np.linalg.inv(products) / (norms * norms.swapaxes(1, 2)))[:, :wanted] @ weighted
        if is_poor.any():
            roots = np.sqrt(kernel[is_poor, None])
            scaled = (design[is_poor] * roots / norms[is_poor]).swapaxes(1, 2)
            inverse = np.linalg.pinv(scaled, rcond=100 * EPSILON)
            rows[is_poor] = (inverse * roots / norms[is_poor])[:, :wanted]
        return rows if self.degree else np.pad(rows, ((0, 0), (0, wanted - 1), (0, 0)))

    def operators(self, at: Floats) -> Iterator[Floats]:
        """For runs of points, the (points, 1 + d, n) maps from responses to value and slopes."""
        step = max(_BLOCK_CELLS // len(self.x), 1)
        return (self._operators(at[first : first + step]) for first in range(0, len(at), step))


class Smoother:
    """The linear map from responses to the surface: direct, or blended on a tree's vertices."""

    def __init__(self, model: LocalModel, tree: Tree | None) -> None:
        self.model, self.tree = model, tree
        self._own_blend: tuple[Indices, Floats] | None = None
        self._own_trace: float | None = None  # which comes with the direct fit at the data
        if tree is not None:
            blocks = list(model.operators(tree.vertices))
            self.at_vertices = np.concatenate(blocks).reshape(-1, len(model.x))

    def rows(self, at: Floats) -> Iterator[Floats]:
        """The weights of the responses, for runs of the points `at`."""
        if self.tree is None:
            yield from (block[:, 0] for block in self.model.operators(at))
            return
        step = max(8 * _BLOCK_CELLS // len(self.model.x), 1)
        for first in range(0, len(at), step):
            places, weights = self.tree.blend(at[first : first + step])
            mixture = np.zeros((places.shape[1], len(self.at_vertices)))
            np.add.at(mixture, (np.arange(len(mixture)), places), weights)
            yield mixture @ self.at_vertices

    def values(self, y: Floats, at: Floats) -> Floats:
        if self.tree is not None:
            return blended(self._blend(self.tree, at), self.at_vertices @ y)
        values, trace, first = np.empty(len(at)), 0.0, 0
        for block in self.rows(at):
            values[first : first + len(block)] = block @ y
            trace, first = trace + block.trace(first), first + len(block)
        if at is self.model.x:
            self._own_trace = trace
        return values

    def _blend(self, tree: Tree, at: Floats) -> tuple[Indices, Floats]:
        if at is not self.model.x:
            return tree.blend(at)
        self._own_blend = self._own_blend or tree.blend(at)
        return self._own_blend

    def variances(self, at: Floats, weights: Floats) -> Floats:
        """The variance of the surface, in units of that of a response of weight one."""
        spread = np.divide(1, weights, where=weights > 0, out=np.zeros(len(weights)))
        return np.concatenate([np.empty(0), *(block**2 @ spread for block in self.rows(at))])

    def trace(self) -> float:
        x = self.model.x
        if self.tree is not None:
            places, weights = self._blend(self.tree, x)
            return float((weights * self.at_vertices[places, np.arange(len(x))]).sum())
        if self._own_trace is None:
            self.values(np.zeros(len(x)), x)
        return float(self._own_trace or 0)

    def exact_deltas(self) -> tuple[float, float]:
        residual = np.eye(len(self.model.x)) - np.concatenate(list(self.rows(self.model.x)))
        square = residual @ residual.T
        return float(square.trace()), float((square * square).sum())


def blended(blend: tuple[Indices, Floats], table: Floats) -> Floats:
    places, weights = blend
    return (table[places] * weights).sum(axis=0)


def interpolated(tree: Tree, table: Floats, at: Floats) -> Floats:
    """The surface at any number of points, from the values and slopes at the vertices."""
    surface = np.zeros(len(at))

    def fill(part: slice) -> None:
        for places, weights in tree.terms(at[part]):
            surface[part] += weights * table.take(places)

    in_blocks(fill, len(at), 16384)
    return surface


def grow_tree(model: LocalModel, cell: float) -> Tree:
    capacity = math.floor(len(model.x) * (model.span * cell))
    return Tree.grown(*choose_cuts(model.x, model.measured, capacity))


class Loess(NamedTuple):
    fitted: Floats
    robustness: Floats
    table: Floats | None  # the value and slopes at each vertex
    residual_squares: float
    trace: float
    deltas: tuple[float, float]  # the traces of (I - L)(I - L)' and of its square


def _pseudo_values(fitted: Floats, errors: Floats, weights: Floats, robustness: Floats) -> Floats:
    """Responses whose least-squares fit has about the variance of the robust one."""
    reach = (6 * median(np.abs(errors) * np.sqrt(weights))) ** 2 / 5
    slopes = (1 - errors**2 * weights / reach) * np.sqrt(robustness)
    return fitted + robustness * errors / slopes.mean()


def _statistics(plain: Smoother, kind: str, exact_trace: bool) -> tuple[float, tuple[float, float]]:
    model, (n, d) = plain.model, plain.model.x.shape
    if kind == "none":
        return 0.0, (0.0, 0.0)
    if kind == "exact":
        return plain.trace(), plain.exact_deltas()
    is_exact = exact_trace or plain.tree is None
    trace = plain.trace() if is_exact else approximate_trace(model.span, d, model.term_count)
    return trace, approximate_deltas(trace, n, d, model.term_count)


def fit_loess(
    model: LocalModel,
    y: Floats,
    tree: Tree | None,
    iterations: int,
    statistics: str,
    exact_trace: bool,
) -> Loess:
    """A fit, made robust by reweighting if there is more than one iteration."""
    smoother = plain = Smoother(model, tree)
    robustness, fitted = np.ones(len(y)), plain.values(y, model.x)
    errors = y - fitted
    for _ in range(iterations - 1):
        distances = np.abs(y - fitted)
        scale = 6 * median(distances)
        robustness = tapered(distances, scale, 2) if scale else np.ones(len(y))
        smoother = Smoother(model._replace(weights=model.weights * robustness), tree)
        fitted = smoother.values(y, model.x)
    if iterations > 1:
        pseudo = _pseudo_values(fitted, y - fitted, model.weights, robustness)
        errors = pseudo - plain.values(pseudo, model.x)
    table = None if tree is None else smoother.at_vertices @ y
    squares = float(model.weights @ errors**2)
    return Loess(fitted, robustness, table, squares, *_statistics(plain, statistics, exact_trace))
