"""The Hessian of a quadratic model: learning it from moves, and the step to its minimum."""

from __future__ import annotations

import math

import numpy as np

from rlite.estimation.arrays import EPSILON, Floats

_Move = tuple[Floats, Floats]  # before and after


def secant_update(
    hessian: Floats, points: _Move, slopes: _Move, image: Floats, noise: float, rescale: bool
) -> bool:
    """The BFGS update, in place; False if the move showed no curvature."""
    (old_x, x), (old, new), n = points, slopes, len(image)
    curvature = moves = changes = expected = 0.0
    for i in range(n):
        move, change, image[i] = x[i] - old_x[i], new[i] - old[i], 0.0
        for j in range(n):
            image[i] += hessian[i, j] * (x[j] - old_x[j])
        curvature, expected = curvature + move * change, expected + move * image[i]
        moves, changes = moves + move * move, changes + change * change
    if not curvature > math.sqrt(EPSILON * moves * changes) or expected == 0:
        return False
    scale, is_news = curvature / expected if rescale else 1.0, False
    for i in range(n):
        surprise = abs(new[i] - old[i] - scale * image[i])
        is_news = is_news or not surprise < noise * max(abs(old[i]), abs(new[i]))
    for i in range(n):
        for j in range(i + 1):
            entry = scale * hessian[i, j]
            if is_news:
                entry += (new[i] - old[i]) * (new[j] - old[j]) / curvature
                entry -= scale * image[i] * image[j] / expected
            hessian[i, j] = hessian[j, i] = entry
    return True


def fill_descent(hessian: Floats, slopes: Floats, free: Floats, rows: Floats, step: Floats) -> bool:
    """The Newton step that moves only the free variables; False unless the model is convex."""
    n = len(slopes)
    for i in range(n):
        step[i] = -slopes[i] if free[i] else 0.0
        for j in range(n):
            rows[i, j] = hessian[i, j] if free[i] and free[j] else float(i == j)
    for k in range(n):
        if not rows[k, k] > 0:
            return False
        for i in range(k + 1, n):
            factor = rows[i, k] / rows[k, k]
            step[i] -= factor * step[k]
            for j in range(k + 1, n):
                rows[i, j] -= factor * rows[k, j]
    for k in range(n - 1, -1, -1):
        for j in range(k + 1, n):
            step[k] -= rows[k, j] * step[j]
        step[k] /= rows[k, k]
    return True


def fill_safe_descent(hessian: Floats, slopes: Floats, free: Floats, step: Floats) -> None:
    """The same for a model that is made convex, by the sizes of its eigenvalues."""
    moves = free != 0
    values, vectors = np.linalg.eigh(np.nan_to_num(hessian[moves][:, moves]))
    least = math.sqrt(EPSILON) * (abs(values).max() or 1.0)
    step[:] = 0
    step[moves] = -vectors @ (slopes[moves] @ vectors / np.maximum(abs(values), least))
