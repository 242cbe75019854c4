"""Nonlinear least squares by Gauss-Newton steps, after Bates and Watts (1988)."""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple

import numpy as np

from rlite.estimation import least_squares
from rlite.estimation.arrays import Floats, ratio
from rlite.estimation.blocks import Dense
from rlite.estimation.errors import EstimationError
from rlite.estimation.householder import decompose, is_few
from rlite.estimation.optimize.problem import Bounds


def full_rank_qr(matrix: Floats) -> tuple[Floats, Floats] | None:
    """The thin QR factors, or None if a column all but depends on those before it."""
    q, upper = np.linalg.qr(matrix)
    least = 1e-7 * np.sqrt((matrix * matrix).sum(axis=0))
    return (
        (q, upper) if len(upper) == len(least) and (abs(upper.diagonal()) > least).all() else None
    )


class Tangent:
    """The residuals at some parameters, and the derivatives of the model there."""

    def __init__(self, par: Floats, residuals: Floats, jacobian: Floats) -> None:
        self.par, self.residuals, self.jacobian = par, residuals, jacobian
        self.squares = float(residuals.dot(residuals))

    @cached_property
    def _increment(self) -> tuple[Floats, float, float] | None:
        """With the residuals' sums of squares in the tangent plane and across it."""
        rows, width = self.jacobian.shape
        if not math.isfinite(self.squares + self.jacobian.sum()):
            return None
        if is_few(rows, width):  # finite differences magnify the last bits, so round as R does
            if (qr := decompose(self.jacobian)).rank < width:
                return None
            squares = np.square(effects := qr.qty(self.residuals)).tolist()
            return qr.back_solved(effects), math.fsum(squares[:width]), math.fsum(squares[width:])
        found = least_squares.solve(Dense(self.jacobian), self.residuals[:, None], None, 1e-7)
        along, across = found.effects[:, 0], found.leftover[0] ** 2
        return (found.coefficients[:, 0], along.dot(along), across) if found.rank == width else None

    def step(self, offset: float = 0.0) -> tuple[Floats, float] | None:
        """The Gauss-Newton increment and the relative offset; None for a singular gradient."""
        if self._increment is None:
            return None
        increment, along, across = self._increment
        return increment, math.sqrt(ratio(along, offset + across))


Model = Callable[[Floats], Tangent]


class Limits(NamedTuple):
    iterations: int = 50
    tolerance: float = 1e-5
    least_factor: float = 1 / 1024
    offset: float = 0.0  # added to the residual sum of squares in the test of convergence


class Solution(NamedTuple):
    at: Tangent
    iterations: int
    tolerance: float
    code: int = 0
    message: str = "converged"


def gauss_newton(
    model: Model,
    at: Tangent,
    limits: Limits,
    report: Callable[[Tangent, float], None] | None = None,
) -> Solution:
    """Take increments, halved until they lower the sum of squares."""
    factor, count = 1.0, 0
    if (step := at.step(limits.offset)) is None:
        return Solution(at, 0, math.nan, 1, "singular gradient")
    while True:
        increment, offset = step
        if report:
            report(at, offset)
        if count >= limits.iterations:
            message = f"number of iterations exceeded maximum of {limits.iterations}"
            return Solution(at, count, offset, 3, message)
        if offset <= limits.tolerance:
            return Solution(at, count, offset)
        while factor >= limits.least_factor:
            trial = model(at.par + factor * increment)
            if (step := trial.step(limits.offset)) is None:
                return Solution(trial, count, offset, 1, "singular gradient")
            if trial.squares <= at.squares:
                break
            factor /= 2
        else:
            message = f"step factor {factor:g} reduced below 'minFactor' of {limits.least_factor:g}"
            return Solution(at, count, offset, 2, message)
        at, factor, count = trial, min(2 * factor, 1.0), count + 1


def bounded_marquardt(model: Model, start: Floats, bounds: Bounds, limit: int = 500) -> Solution:
    """Levenberg-Marquardt steps, cut back to the bounds, until rounding stops the descent."""
    at, damping, scales = model(np.clip(start, *bounds)), 1e-3, np.zeros(len(start))
    for count in range(limit):
        free = np.where(at.residuals @ at.jacobian < 0, at.par > bounds[0], at.par < bounds[1])
        scales = np.maximum(scales, np.linalg.norm(at.jacobian, axis=0))
        step = np.zeros(len(start))
        target = np.append(at.residuals, np.zeros(free.sum()))
        while True:
            system = np.vstack((at.jacobian[:, free], np.diag(math.sqrt(damping) * scales[free])))
            step[free] = np.linalg.lstsq(system, target)[0]
            if not ((at.jacobian @ step) ** 2).sum() > 1e-15 * at.squares or damping > 1e20:
                return Solution(at, count, math.nan, 4, "relative convergence (4)")
            try:
                if (trial := model(np.clip(at.par + step, *bounds))).squares < at.squares:
                    break
            except EstimationError:
                pass  # outside the model's domain: a shorter step may be inside
            damping *= 4
        at, damping = trial, damping / 10
    return Solution(at, limit, math.nan, 10, "iteration limit reached without convergence (10)")


def projected(par: Floats, y: Floats, basis: Floats, rates: Floats) -> tuple[Tangent, Floats]:
    """Golub and Pereyra's (1973) variable projection: the tangent for the nonlinear parameters,
    and the best linear ones. `rates` is (n, linear, nonlinear), the derivatives of `basis`."""
    if (factors := full_rank_qr(basis)) is None:
        raise EstimationError("singular matrix 'a' in solve")
    q, upper = factors
    linear = np.linalg.solve(upper, y @ q)
    residuals, moves = y - basis @ linear, linear @ rates
    turns = np.linalg.solve(upper.T, np.tensordot(residuals, rates, 1))
    return Tangent(par, residuals, moves + q @ (turns - q.T @ moves)), linear
