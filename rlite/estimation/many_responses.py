"""Least squares for many responses on one design, at a cost that is linear in their number."""

from __future__ import annotations

import math

import numpy as np

from rlite.estimation.arrays import EPSILON, Floats
from rlite.estimation.blocks import Rows, whole
from rlite.estimation.compensated import tolerable_error
from rlite.estimation.householder import column_norms
from rlite.estimation.least_squares import Solution, condition, least_squares
from rlite.estimation.threads import BLOCK, in_threads

_FEW = 32  # responses, which are factored together with the design


def fit_responses(
    x: Rows, y: Floats, weights: Floats | None, tol: float
) -> tuple[Solution, Floats]:
    """What `least_squares` gives.

    Many responses share the factor of the first, by the corrected semi-normal equations. Any whose
    coefficients may be short of digits is then fitted by itself.
    """
    count = y.shape[1]
    if count <= max(_FEW, x.shape[1]):
        return least_squares(x, y, weights, tol)
    first = least_squares(x, y[:, :1], weights, tol)[0]
    if not 0 < first.rank < len(y):
        return least_squares(x, y, weights, tol)
    kept, inverse = first.pivot[: first.rank], first.inverse
    design = whole(x)[:, kept]
    mixture = (design if weights is None else design * weights[:, None]) @ inverse @ inverse.T
    estimates, residuals = np.zeros((count, first.rank)), np.empty(y.shape[::-1])
    leftover = np.empty(count)

    def fit(part: slice) -> None:
        left = y.T[part]
        for _ in range(2):
            estimates[part] += (change := left @ mixture)
            left = np.subtract(left, change.dot(design.T), out=residuals[part])
        leftover[part] = column_norms((left if weights is None else left * np.sqrt(weights)).T)

    step = max(BLOCK // len(y), 8)
    in_threads(fit, [slice(at, at + step) for at in range(0, count, step)])
    coefficients = np.zeros((x.shape[1], count))
    coefficients[kept] = estimates.T
    spreads, sizes = column_norms(inverse.T), abs(estimates)
    magnification = condition(first)
    # The second pass leaves only the rounding of each fitted value, and those mostly cancel.
    share = len(y) ** -0.5 + EPSILON * magnification**3
    moved = EPSILON * (share * (sizes @ first.norms) + leftover * magnification)
    least = np.maximum((sizes / spreads).min(axis=1), leftover / math.sqrt(len(y) - first.rank))
    is_sound = moved <= tolerable_error(math.prod(x.shape)) * least
    for place in np.flatnonzero(~(is_sound & np.isfinite(moved))).tolist():
        own, left = least_squares(x, y[:, place : place + 1], weights, tol)
        coefficients[:, place], residuals[place] = own.coefficients[:, 0], left[:, 0]
        leftover[place] = own.leftover[0]
    effects = first.factor[:, : first.rank] @ coefficients[kept]
    solution = first._replace(effects=effects, leftover=leftover, coefficients=coefficients)
    return solution, residuals.T
