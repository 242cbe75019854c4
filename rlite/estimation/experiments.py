"""Least squares for small designed experiments and textbook exercises.

With coded factors, or a few cases, and numbers of a few digits, many results lie exactly halfway
between two printed values, and their last bit decides which is shown. If the design is well
conditioned, LINPACK's steps are as exact as any, and they decide as R does.
"""

from __future__ import annotations

import math

import numpy as np

from rlite.estimation.arrays import Floats, distinct
from rlite.estimation.blocks import Rows, upper_inverse, upper_part, whole
from rlite.estimation.extremes import greatest, least
from rlite.estimation.householder import decompose_singly, is_few
from rlite.estimation.least_squares import Solution, condition

_PLACES, _MOST_CODES, _TYPED_CASES = 1e4, 12, 25
_WORST_CONDITION = 300.0
_LEAST_SPREAD = 1e-3  # of the response's size; with less, its mean would cost digits


def is_experiment(x: Rows, y: Floats) -> bool:
    """Whether a fit is of numbers of a few digits: few cases, or a few codes or doses."""
    if abs((y.item(0) * _PLACES + 0.5) % 1 - 0.5) > 1e-6 or y.shape[1] > 1 or not is_few(*x.shape):
        return False
    if len(y) > _TYPED_CASES:
        x.fill(slice(_TYPED_CASES), first := np.empty((x.shape[1], _TYPED_CASES)))
        if len(set(first.ravel().tolist())) > _MOST_CODES:
            return False
    is_coded = len(distinct(cells := whole(x))) <= _MOST_CODES
    if not is_coded and len(y) > _TYPED_CASES:
        return False
    typed = y if is_coded else np.concatenate((cells, y), axis=None)
    scaled, low, high = typed * _PLACES, least(y), greatest(y)
    is_short = greatest(abs(scaled - np.rint(scaled))) < 1e-6
    return is_short and high - low > _LEAST_SPREAD * max(high, -low)


def refitted(x: Rows, y: Floats, solution: Solution, residuals: Floats) -> tuple[Solution, Floats]:
    """The same solution and residuals, but for their last bits. An exact fit stays exact."""
    rank = solution.rank
    if (
        not rank
        or (rank < len(y) and not residuals.any())
        or condition(solution) > _WORST_CONDITION
    ):
        return solution, residuals
    qr = decompose_singly(whole(x), solution.pivot, rank)
    rotated = qr.qty(y[:, 0])
    coefficients = np.zeros_like(solution.coefficients)
    coefficients[solution.pivot[:rank], 0] = qr.back_solved(rotated)
    if not greatest(abs(coefficients - solution.coefficients)) <= 1e-13 * greatest(
        abs(coefficients)
    ):
        return solution, residuals  # it is ill conditioned after all
    signs = np.sign(qr.qr.diagonal()[:rank] * solution.factor.diagonal())[:, None]
    factor, effects = upper_part(qr.qr)[:rank] * signs, rotated[:rank, None] * signs
    rotated[:rank] = 0
    parts = {"factor": factor, "inverse": upper_inverse(factor[:, :rank]), "effects": effects}
    return solution._replace(coefficients=coefficients, **parts), qr.qy(rotated)[:, None]


def residual_squares(x: Floats, y: Floats) -> float:
    """On independent columns."""
    residuals = decompose_singly(x, np.arange(x.shape[1]), x.shape[1]).residuals(y)
    return math.fsum(np.square(residuals).tolist())
