"""Least squares for small designed experiments.

With coded factors or doses and a response of a few digits, many results lie exactly halfway between
two printed values, and their last bit decides which is shown. Such a design is well conditioned, so
LINPACK's steps are as exact as any, and they decide as R does.
"""

from __future__ import annotations

import math

import numpy as np

from rlite.estimation.arrays import Floats, distinct
from rlite.estimation.blocks import Rows, whole
from rlite.estimation.householder import decompose_singly, is_few
from rlite.estimation.least_squares import Solution

_PLACES, _MOST_CODES = 1e4, 8
_LEAST_SPREAD = 1e-3  # of the response's size; with less, its mean would cost digits


def _are_short(numbers: Floats) -> bool:
    scaled = numbers * _PLACES
    return bool((abs(scaled - np.rint(scaled)) < 1e-6).all())


def is_experiment(x: Rows, y: Floats) -> bool:
    """Whether a fit is small, with a few codes or doses and one response, all of a few digits."""
    if abs((y.item(0) * _PLACES + 0.5) % 1 - 0.5) > 1e-6 or y.shape[1] > 1 or not is_few(*x.shape):
        return False
    x.fill(slice(_MOST_CODES + 4), first := np.empty((x.shape[1], min(_MOST_CODES + 4, len(y)))))
    if len(set(first.ravel().tolist())) > _MOST_CODES:
        return False
    codes = distinct(whole(x))
    is_coded = len(codes) <= _MOST_CODES and _are_short(codes)
    return is_coded and _are_short(y) and bool(np.ptp(y) > _LEAST_SPREAD * abs(y).max())


def refitted(x: Rows, y: Floats, solution: Solution, residuals: Floats) -> tuple[Solution, Floats]:
    """The same solution and residuals, but for their last bits. An exact fit stays exact."""
    rank = solution.rank
    if not rank or (rank < len(y) and not solution.leftover.item() > 1e-6 * abs(y).max()):
        return solution, residuals
    qr = decompose_singly(whole(x), solution.pivot, rank)
    rotated = qr.qty(y[:, 0])
    coefficients = np.zeros_like(solution.coefficients)
    coefficients[solution.pivot[:rank], 0] = qr.back_solved(rotated)
    if not abs(coefficients - solution.coefficients).max() <= 1e-13 * abs(coefficients).max():
        return solution, residuals  # it is ill conditioned after all
    effects = np.copysign(rotated[:rank, None], solution.effects)
    rotated[:rank] = 0
    return solution._replace(coefficients=coefficients, effects=effects), qr.qy(rotated)[:, None]


def residual_squares(x: Floats, y: Floats) -> float:
    """On independent columns."""
    residuals = decompose_singly(x, np.arange(x.shape[1]), x.shape[1]).residuals(y)
    return math.fsum(np.square(residuals).tolist())
