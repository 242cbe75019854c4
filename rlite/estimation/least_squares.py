"""Linear least squares, with R's rule for rank and refinement where rounding would show."""

from __future__ import annotations

import math
from operator import mul, truediv
from typing import NamedTuple

import numpy as np

from rlite.estimation.arrays import EPSILON, RANK_TOLERANCE, Floats, Indices
from rlite.estimation.bare_lapack import inverse_of, upper_cholesky
from rlite.estimation.blocks import (
    Blocks,
    Rows,
    block_rows,
    blocks,
    shared_out,
    times,
    triangular_factor,
    upper_inverse,
    upper_triangle,
    whole,
)
from rlite.estimation.compensated import MOST_TERMS, Sliced, tolerable_error
from rlite.estimation.errors import EstimationError
from rlite.estimation.extremes import greatest
from rlite.estimation.gram_schmidt import fit_few
from rlite.estimation.householder import column_norms, independent_columns
from rlite.estimation.kernels import Kernel

_SMALL_FIT_CELLS = 2**15
_TINY_FIT_CELLS = 64  # which a loop fits in a moment, even as Python
_FEW_CASES = 2000
_MAX_REFINEMENTS = 4
_MAX_INFLATION = 1e6  # of a variance; the normal equations lose as many digits as it has


class Solution(NamedTuple):
    """A solved problem with p columns and k responses."""

    pivot: Indices  # (p,): the independent columns, then the others
    rank: int
    factor: Floats  # (rank, p): R, in pivoted order
    inverse: Floats  # (rank, rank): of the independent columns' R
    effects: Floats  # (rank, k): Q'y, up to sign
    leftover: Floats  # (k,): the norm of the residuals
    coefficients: Floats  # (p, k), zero for a dependent column
    norms: list[float]  # (rank,): of the independent columns


def _pivoted(augmented: Floats, width: int, tol: float) -> tuple[Floats, Indices, int]:
    """The factor with the dependent columns of `x` moved behind the others; the pivot; the rank."""
    pivot, rank = independent_columns(augmented[:width, :width], tol)
    if rank == width:
        return augmented, pivot, rank
    order = np.append(pivot, np.arange(width, augmented.shape[1]))
    if len(augmented) == len(order) and not augmented[pivot[rank:]].any():
        return augmented.take(order, axis=0).take(order, axis=1), pivot, rank
    return upper_triangle(augmented[:, order]), pivot, rank


def solve_factored(augmented: Floats, width: int, tol: float) -> Solution:
    """The solution, from the triangular factor of `[x y]` where `x` has `width` columns."""
    norms = column_norms(augmented).tolist()
    if not math.isfinite(sum(norms)):
        raise EstimationError("NA/NaN/Inf in 'x'")
    del norms[width:]
    shares = map(truediv, map(abs, augmented.diagonal().tolist()), norms)
    if len(augmented) >= width and all(norms) and min(shares, default=1) > tol:
        pivot, rank = np.arange(width), width
    else:
        augmented, pivot, rank = _pivoted(augmented, width, tol)
        norms = [norms[place] for place in pivot[:rank].tolist()]
    top = augmented[:rank]
    inverse, effects = upper_inverse(top[:, :rank]), top[:, width:]
    coefficients = inverse.dot(effects)
    if rank < width:
        coefficients, kept = np.zeros((width, effects.shape[1])), coefficients
        coefficients[pivot[:rank]] = kept
    rest = augmented[rank:, width:]
    leftover = abs(rest[0]) if len(rest) == 1 else column_norms(rest)
    return Solution(pivot, rank, top[:, :width], inverse, effects, leftover, coefficients, norms)


def solve(x: Rows, y: Floats, scale: Floats | None, tol: float) -> Solution:
    """Minimise the norm of `scale * (y - x b)` for each column of `y`."""
    try:
        return solve_factored(triangular_factor(x, y, scale), x.shape[1], tol)
    except EstimationError:
        if all(np.isfinite(block).all() for _, block in blocks(x, scale=scale)):
            raise EstimationError("NA/NaN/Inf in 'y'") from None
        raise


def normal_solution(products: Floats, moments: Floats) -> Floats | None:
    """The solution of the normal equations, unless they are too ill conditioned to trust."""
    inverse = inverse_of(products)
    coefficients, factors = inverse.dot(moments), (products * inverse).diagonal().tolist()
    is_sound = min(factors) > 0 and max(factors) < _MAX_INFLATION
    return coefficients if is_sound and math.isfinite(sum(coefficients.tolist())) else None


def solution_of_products(products: Floats, coefficients: Floats) -> Solution:
    """What `solve` would give for a `normal_solution`, but for the norm of the residuals."""
    factor, width = upper_cholesky(products), len(products)
    column, norms = coefficients[:, None], np.sqrt(products.diagonal()).tolist()
    parts = factor, upper_inverse(factor), factor.dot(column), np.array([np.nan])
    return Solution(np.arange(width), width, *parts, column, norms)


def submodel(augmented: Floats, columns: Indices, tol: float = RANK_TOLERANCE) -> tuple[int, float]:
    """The rank and residual sum of squares on some columns, from the factor of `[x y]`."""
    reduced = upper_triangle(augmented[:, np.append(columns, -1)])
    pivot, rank = independent_columns(reduced[: len(columns), :-1], tol)
    if rank < len(columns):
        reduced = upper_triangle(reduced[:, np.append(pivot[:rank], -1)])
    return rank, float(reduced[rank:, -1] @ reduced[rank:, -1])


def dropping_losses(inverse: Floats, coefficients: Floats, subsets: list[Indices]) -> Floats:
    """How far the residual sum of squares of a fit of full rank rises on each set of columns."""
    singly, losses = (coefficients / column_norms(inverse.T)) ** 2, np.zeros(len(subsets))
    for place, kept in enumerate(subsets):
        is_dropped = np.ones(len(coefficients), dtype=bool)
        is_dropped[kept] = False
        if len(kept) == len(coefficients) - 1:
            losses[place] = singly[is_dropped.argmax()]
        elif len(kept) < len(coefficients):
            root = upper_triangle(inverse[is_dropped].T)
            whitened = coefficients[is_dropped].dot(upper_inverse(root))
            losses[place] = whitened.dot(whitened)
    return losses


def _error_bounds(solution: Solution, column: int, count: int) -> tuple[float, float]:
    """How far rounding may have moved the effects, and the worst error that this gives a
    coefficient, relative to itself or, if that is larger, its standard error."""
    rank, leftover = solution.rank, solution.leftover.item(column)
    # Lists are faster than arrays at the few columns of a fit that is repeated many times.
    norms, spreads = solution.norms, column_norms(solution.inverse.T).tolist()
    estimates = solution.coefficients[:, column]
    kept = estimates if rank == len(estimates) else estimates[solution.pivot[:rank]]
    sizes = list(map(abs, kept.tolist()))
    moved = EPSILON * (sum(map(mul, norms, sizes)) + leftover * max(map(mul, norms, spreads)))
    sigma = leftover / math.sqrt(max(count - rank, 1))
    least = max(min(map(truediv, sizes, spreads)), sigma)
    return moved, moved / (least or moved) if moved else moved


def condition(solution: Solution) -> float:
    """About that of the independent columns, once they are scaled alike."""
    return greatest(np.multiply(solution.norms, column_norms(solution.inverse.T)))


def _is_small(x: Rows) -> bool:
    return math.prod(x.shape) <= _SMALL_FIT_CELLS


def _precise_pass(
    x: Rows, y: Floats, weights: Floats | None, coefficients: Floats
) -> tuple[Floats, Floats]:
    """The residuals, and their weighted products with the columns, both to full precision."""
    residuals, combination = np.empty(len(y)), np.append(-coefficients, 1.0)
    size = min(block_rows(x) // 2, MOST_TERMS, len(y))

    def terms(own: Blocks) -> Floats:
        found, room = [], np.empty(3 * size * len(combination))
        for rows, block in own:
            sliced = Sliced(block, room)
            high, low = sliced.combination(combination)
            residuals[rows] = high
            if weights is not None:
                high, low = high * weights[rows], low * weights[rows]
            found.append(sliced.product_terms(high, low))
        return np.concatenate(found)

    every = np.concatenate(shared_out(terms, x, y[:, None], size=size))
    return residuals, np.array([math.fsum(each) for each in every.T[:-1].tolist()])


def _refine(
    x: Rows, y: Floats, weights: Floats | None, solution: Solution, column: int, bounds: Floats
) -> Floats:
    """Correct one response's coefficients in place, and give its residuals.

    These are the corrected semi-normal equations (Björck, 1987).
    """
    coefficients, kept = solution.coefficients[:, column], solution.pivot[: solution.rank]
    shrinkage = EPSILON * condition(solution) ** 2  # of the error, by each correction
    for _ in range(_MAX_REFINEMENTS if _is_small(x) else 1):
        residuals, gradient = _precise_pass(x, y, weights, coefficients)
        change = solution.inverse @ (gradient[kept] @ solution.inverse)
        better = coefficients[kept] + change
        better[abs(better) < 1e-8 * bounds] = 0  # far below what the data can tell from zero
        if (better == coefficients[kept]).all():
            return residuals
        before = coefficients.copy()
        coefficients[kept] = better
        if (shrinkage * bounds < 1e-3 * EPSILON * abs(better)).all():
            break
    return residuals - times(x, coefficients - before)


def _with_refined_factor(x: Rows, weights: Floats | None, solution: Solution) -> Solution:
    """A solution whose factor, and so covariance, is as exact as its data.

    `x` times the inverse is found precisely; what that lacks of being orthonormal is factored out.
    """
    columns = whole(x)[:, solution.pivot[: solution.rank]]
    basis = Sliced(columns.T).combination(solution.inverse.T)[0]
    basis *= 1.0 if weights is None else np.sqrt(weights)
    products = basis @ basis.T
    if not abs(products - np.eye(len(products))).sum() < 0.5:
        return solution
    rest = np.linalg.cholesky(products).T
    return solution._replace(
        factor=rest @ solution.factor,
        inverse=solution.inverse @ upper_inverse(rest),
        effects=rest @ solution.effects,
    )


_fit_few = Kernel(fit_few, lambda data, *rest: 12 * len(data))


def _tiny_fit(x: Rows, y: Floats) -> tuple[Solution, Floats] | None:
    (count, width), size = x.shape, x.shape[1] + 1
    data, work, factor, inverse = *np.empty((2, size, count)), *np.empty((2, size, size))
    x.fill(slice(None), data[:width])
    data[width], coefficients = y[:, 0], np.empty(width)
    flat = data.ravel(), work.ravel(), factor.ravel(), inverse.ravel()
    if not _fit_few(*flat, np.empty(width * width), coefficients):
        return None
    triangle, norms = factor[:width, :width].T, np.hypot.reduce(factor[:width], 1).tolist()
    parts = triangle, inverse[:width, :width].T, factor[width, :width, None], factor[width, width:]
    residuals = _cleared(data[:width].T, None, parts[1], work[width:].T)
    return Solution(np.arange(width), width, *parts, coefficients[:, None], norms), residuals


def _cleared(x: Floats, weights: Floats | None, inverse: Floats, residuals: Floats) -> Floats:
    """Residuals without what the coefficients' rounding left in them, which their sum shows."""
    weighted = residuals if weights is None else weights[:, None] * residuals
    return residuals - x.dot(inverse.dot(inverse.T.dot(x.T.dot(weighted))))


def least_squares(
    x: Rows, y: Floats, weights: Floats | None = None, tol: float = RANK_TOLERANCE
) -> tuple[Solution, Floats]:
    """The solution and the (n, k) residuals. The weights must be positive."""
    is_plain = weights is None and y.shape[1] == 1 and tol <= RANK_TOLERANCE
    if is_plain and 0 < len(y) * x.shape[1] <= _TINY_FIT_CELLS and (found := _tiny_fit(x, y)):
        return found
    solution = solve(x, y, None if weights is None else np.sqrt(weights), tol)
    tolerable, refined = tolerable_error(x.shape[0] * x.shape[1]), {}
    is_mean = x.shape[1] == 1 and len(y) <= _FEW_CASES  # perhaps; it should print as `mean` does
    for column in range(y.shape[1] if solution.rank else 0):
        moved, worst = _error_bounds(solution, column, len(y))
        if worst > (0 if is_mean else tolerable) and _is_of_moderate_size(solution):
            bounds = moved * column_norms(solution.inverse.T)
            refined[column] = _refine(x, y[:, column], weights, solution, column, bounds)
    is_done = len(refined) == y.shape[1]
    residuals = np.empty(y.shape, order="F") if is_done else y - times(x, solution.coefficients)
    if not refined and solution.rank == x.shape[1] and _is_small(x):
        residuals = _cleared(whole(x), weights, solution.inverse, residuals)
    for column, own in refined.items():
        residuals[:, column] = own
    if refined and _is_small(x) and EPSILON * condition(solution) > tolerable:
        solution = _with_refined_factor(x, weights, solution)
    if solution.rank == len(y) > 0:
        residuals[:] = 0
    return solution, residuals


def _is_of_moderate_size(solution: Solution) -> bool:
    """Whether exact products can be formed without overflow."""
    parts = (solution.factor, solution.inverse, solution.effects, solution.leftover)
    return all(greatest(abs(part)) < 1e100 for part in parts)
