"""The Hessian of a quadratic model: learning it from moves, and the step to its minimum."""

from __future__ import annotations

import math

import numpy as np

from rlite.estimation.arrays import Floats
from rlite.estimation.kernels import kernel
from rlite.estimation.optimize.brent import EPSILON
from rlite.estimation.optimize.problem import Point

_MOST_BY_LOOPS = 6  # variables; for more, LAPACK repays the cost of calling it


@kernel(cost=lambda hessian, *rest: 2 * hessian.size)
def secant_update(hessian: Floats, work: Floats, noise: float, rescale: bool) -> bool:
    """The BFGS update, in place; False if the move showed no curvature.

    The rows of `work` are the old and new points, the old and new slopes, and a spare one.
    """
    n = hessian.shape[0]
    curvature = moves = changes = expected = 0.0
    for i in range(n):
        move, change, image = work[1, i] - work[0, i], work[3, i] - work[2, i], 0.0
        for j in range(n):
            image += hessian[i, j] * (work[1, j] - work[0, j])
        work[4, i] = image
        curvature, expected = curvature + move * change, expected + move * image
        moves, changes = moves + move * move, changes + change * change
    if not curvature > math.sqrt(EPSILON * moves * changes) or expected == 0:
        return False
    scale, is_news = curvature / expected if rescale else 1.0, False
    for i in range(n):
        surprise = abs(work[3, i] - work[2, i] - scale * work[4, i])
        is_news = is_news or not surprise < noise * max(abs(work[2, i]), abs(work[3, i]))
    for i in range(n):
        change = work[3, i] - work[2, i]
        for j in range(i + 1):
            entry = scale * hessian[i, j]
            if is_news:
                entry += change * (work[3, j] - work[2, j]) / curvature
                entry -= scale * work[4, i] * work[4, j] / expected
            hessian[i, j] = hessian[j, i] = entry
    return True


def _eliminated(rows: list[Point], slopes: Point) -> Point | None:
    """Minus the solution of a small system, or None unless it is positive definite."""
    n, step = len(slopes), [-slope for slope in slopes]
    for k, top in enumerate(rows):
        if not top[k] > 0:
            return None
        for i in range(k + 1, n):
            row = rows[i]
            factor = row[k] / top[k]
            step[i] -= factor * step[k]
            for j in range(k + 1, n):
                row[j] -= factor * top[j]
    for k in range(n - 1, -1, -1):
        for j in range(k + 1, n):
            step[k] -= rows[k][j] * step[j]
        step[k] /= rows[k][k]
    return step


def descent(hessian: Floats, slopes: Point) -> Point:
    """The Newton step, for a Hessian made positive definite if it is not."""
    if len(slopes) <= _MOST_BY_LOOPS and (step := _eliminated(hessian.tolist(), slopes)):
        return step
    try:
        np.linalg.cholesky(hessian)
        uphill = np.linalg.solve(hessian, slopes)
    except np.linalg.LinAlgError:
        values, vectors = np.linalg.eigh(np.nan_to_num(hessian))
        least = math.sqrt(EPSILON) * (abs(values).max() or 1.0)
        uphill = vectors @ (slopes @ vectors / np.maximum(abs(values), least))
    return list((-uphill).tolist())
