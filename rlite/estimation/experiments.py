"""Least squares for small designed experiments.

With coded factors and a response of a few digits, many results lie exactly halfway between two
printed values, and their last bit decides which is shown. Such a design is well conditioned, so
LINPACK's steps are as exact as any, and they decide as R does.
"""

from __future__ import annotations

import math

import numpy as np

from rlite.estimation.arrays import Floats
from rlite.estimation.blocks import Rows, whole
from rlite.estimation.householder import decompose_singly, is_few
from rlite.estimation.least_squares import Solution
from rlite.estimation.scipy_parts import blas

_PLACES = 1e4
_LEAST_SPREAD = 1e-3  # of the response's size; with less, its mean would cost digits


def _is_coded(cells: Floats) -> bool:
    return not np.count_nonzero(cells - np.sign(cells))


def is_experiment(x: Rows, y: Floats) -> bool:
    """Whether a fit is small, with codes of -1, 0 and 1 and one response of a few digits."""
    if abs((y.item(0) * _PLACES + 0.5) % 1 - 0.5) > 1e-6 or y.shape[1] > 1 or not is_few(*x.shape):
        return False
    x.fill(slice(1), first := np.empty((x.shape[1], 1)))
    if not _is_coded(first) or not _is_coded(whole(x)):
        return False
    scaled = y * _PLACES
    is_short = (abs(scaled - np.rint(scaled)) < 1e-6).all()
    return bool(is_short and np.ptp(y) > _LEAST_SPREAD * abs(y).max())


def refitted(x: Rows, y: Floats, solution: Solution, residuals: Floats) -> tuple[Solution, Floats]:
    """The same solution and residuals, but for their last bits. An exact fit stays exact."""
    rank = solution.rank
    if not rank or (rank < len(y) and not solution.leftover.item() > 1e-6 * abs(y).max()):
        return solution, residuals
    qr = decompose_singly(whole(x), solution.pivot, rank)
    rotated = qr.qty(y[:, 0])
    kept, coefficients = rotated[:rank].copy(), np.zeros_like(solution.coefficients)
    for step in reversed(range(rank)):
        kept[step] /= qr.qr[step, step]
        if step:
            kept[:step] = blas("daxpy")(qr.qr[:step, step], kept[:step], step, -kept[step])
    coefficients[solution.pivot[:rank], 0] = kept
    if not abs(coefficients - solution.coefficients).max() <= 1e-13 * abs(coefficients).max():
        return solution, residuals  # it is ill conditioned after all
    effects = np.copysign(rotated[:rank, None], solution.effects)
    rotated[:rank] = 0
    return solution._replace(coefficients=coefficients, effects=effects), qr.qy(rotated)[:, None]


def residual_squares(x: Floats, y: Floats) -> float:
    """On independent columns."""
    residuals = decompose_singly(x, np.arange(x.shape[1]), x.shape[1]).residuals(y)
    return math.fsum(np.square(residuals).tolist())
