"""Least squares for a few cases and columns, in loops that compiled R code can also call.

Matrices are flat and held by columns. Modified Gram-Schmidt on `[x y]` is as stable as reflections
are (Björck, 1967), and the coefficients are always refined.
"""

from __future__ import annotations

from math import sqrt

from rlite.estimation.arrays import Floats
from rlite.estimation.compensated import EPSILON, add_product, tolerable_error

_LEAST_LEFT = 1e-12  # of a column's sum of squares, once the earlier ones are taken out
_WORST_CONDITION = 1e5


def _orthogonalise(work: Floats, width: int, factor: Floats, inverse: Floats) -> bool:
    """Turn `[x y]` into Q and the residuals. After R's inverse come minus the coefficients.

    `work` starts as the data times `inverse`, and `factor` as what undoes that.
    """
    size = width + 1
    rows = len(work) // size
    for j in range(size):
        own, taken, left = j * rows, 0.0, 0.0
        for k in range(j):
            other, share = k * rows, 0.0
            for i in range(rows):
                share += work[other + i] * work[own + i]
            for i in range(rows):
                work[own + i] -= share * work[other + i]
            for i in range(k + 1):
                inverse[j * size + i] -= share * inverse[k * size + i]
            for i in range(j, size):
                factor[i * size + k] += share * factor[i * size + j]
            taken += share * share
        for i in range(rows):
            left += work[own + i] * work[own + i]
        if not 1e-150 < _LEAST_LEFT * (taken + left) < min(left, 1e150):
            return False
        norm = sqrt(left)
        for i in range(j, size):
            factor[i * size + j] *= norm
        for i in range(rows if j < width else 0):
            work[own + i] /= norm
        for i in range(size if j < width else 0):
            inverse[j * size + i] /= norm
    return True


def _fill_covariance(factor: Floats, inverse: Floats, width: int, covariance: Floats) -> float:
    """The unscaled covariance. Gives the greatest inflation of a variance."""
    size, worst = width + 1, 0.0
    for i in range(width):
        squares = 0.0
        for j in range(width):
            total = 0.0
            for k in range(max(i, j), width):
                total += inverse[k * size + i] * inverse[k * size + j]
            covariance[i * width + j] = total
            squares += factor[i * size + j] * factor[i * size + j]
        worst = max(worst, covariance[i * width + i] * squares)
    return worst


def _combination(
    data: Floats, inverse: Floats, size: int, row: int, column: int
) -> tuple[float, float]:
    """An element of the data times `inverse`, as the sum of two numbers."""
    rows = len(data) // size
    high = low = 0.0
    for j in range(column, -1, -1):
        high, low = add_product(high, low, data[j * rows + row], inverse[column * size + j])
    return high, low


def _refine(
    data: Floats, work: Floats, inverse: Floats, covariance: Floats, coefficients: Floats
) -> None:
    """Find the coefficients, corrected by the semi-normal equations, and their residuals."""
    width = len(coefficients)
    rows, first = len(data) // (width + 1), width * (width + 1)
    last, squares = rows * width, 0.0
    for i in range(rows):
        work[last + i], work[i] = _combination(data, inverse, width + 1, i, width)
        squares += data[last + i] * data[last + i]
    for j in range(width):
        high = low = 0.0
        for i in range(rows):
            x = data[j * rows + i]
            high, low = add_product(high, low + x * work[i], x, work[last + i])
        for k in range(width):
            earlier = coefficients[k] if j else 0.0
            coefficients[k] = earlier + covariance[j * width + k] * (high + low)
    for j in range(width):
        coefficients[j] -= inverse[first + j]
        if abs(coefficients[j]) < 1e-8 * EPSILON * sqrt(squares * covariance[j * width + j]):
            coefficients[j] = 0.0  # far below what the data can tell from zero
        change = coefficients[j] + inverse[first + j]
        for i in range(rows):
            work[i] -= change * data[j * rows + i]
    for i in range(rows):
        work[last + i] += work[i]


def fit_few(
    data: Floats, work: Floats, factor: Floats, inverse: Floats, covariance: Floats,
    coefficients: Floats,
) -> bool:  # fmt: skip
    """Regress the last column of `data` on the others; that of `work` gets the residuals.

    False for what the general method should see: NaN, a perfect fit, or ill conditioning.
    """
    width, size = len(coefficients), len(coefficients) + 1
    rows = len(data) // size
    for i in range(len(data)):
        work[i] = data[i]
    for i in range(size * size):
        factor[i] = inverse[i] = float(i % (size + 1) == 0)
    if not _orthogonalise(work, width, factor, inverse):
        return False
    condition = sqrt(_fill_covariance(factor, inverse, width, covariance))
    if not condition < _WORST_CONDITION:
        return False
    if condition * EPSILON > tolerable_error(rows * width):
        for i in range(len(data)):  # what Q lacks of being orthonormal is factored out
            work[i] = _combination(data, inverse, size, i % rows, i // rows)[0]
        factor[len(factor) - 1] = 1.0
        if not _orthogonalise(work, width, factor, inverse):
            return False
        _fill_covariance(factor, inverse, width, covariance)
    _refine(data, work, inverse, covariance, coefficients)
    return True
