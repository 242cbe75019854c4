"""Families of power transformations, and the likelihood by which a power is chosen."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from rlite.estimation.arrays import EPSILON, Floats
from rlite.estimation.errors import EstimationError
from rlite.estimation.optimize.bounded import bounded_bfgs
from rlite.estimation.optimize.brent import find_minimum
from rlite.estimation.optimize.problem import Minimum, Stopping
from rlite.estimation.optimize.surface import hessian_at, surface_of

_AS_ZERO = 1e-6
_PLAIN_POWERS = (1, 0, -1, 0.5, 0.33, -0.5, -0.33, 2, -2)  # the most welcome first


def _logs(x: Floats) -> Floats:
    if np.count_nonzero(x <= 0):
        raise EstimationError("First argument must be strictly positive.")
    return np.log(x)


def _known_mean(x: Floats) -> float:
    return np.divide(np.nansum(x), np.count_nonzero(~np.isnan(x)))


def _scaled_power(logs: Floats, power: float) -> Floats:
    return logs if abs(power) <= _AS_ZERO else np.expm1(power * logs) / power


def basic_power(x: Floats, power: float) -> Floats:
    logs = _logs(x)
    return logs if abs(power) <= _AS_ZERO else x**power


def box_cox(x: Floats, power: float, is_normalised: bool = False) -> Floats:
    """Normalised, it is scaled so that its Jacobian is one."""
    logs = _logs(x)
    return _scaled_power(logs, power) * (
        np.exp(_known_mean(logs) * (1 - power)) if is_normalised else 1
    )


def yeo_johnson(x: Floats, power: float, is_normalised: bool = False) -> Floats:
    logs = np.log1p(np.abs(x))
    result = np.where(x >= 0, _scaled_power(logs, power), -_scaled_power(logs, 2 - power))
    return result * (np.exp(_known_mean(np.sign(x) * logs) * (1 - power)) if is_normalised else 1)


FAMILIES = {"bcPower": box_cox, "yjPower": yeo_johnson}


class Likelihood(NamedTuple):
    """Of the powers for (n, p) responses, in a normal linear model."""

    y: Floats
    basis: Floats  # orthonormal, of the weighted design
    scale: Floats  # the roots of the weights
    family: str

    def lack(self, powers: Floats, columns: slice = slice(None)) -> float:
        """Minus the profile log-likelihood, but for a constant."""
        transform, pairs = FAMILIES[self.family], zip(self.y.T[columns], powers, strict=True)
        z = np.array([transform(column, power, True) * self.scale for column, power in pairs])
        z -= z @ self.basis @ self.basis.T
        z -= z.mean(axis=1, keepdims=True)
        return float(len(self.y) / 2 * np.linalg.slogdet(z @ z.T / len(self.y))[1])

    def _alone(self, column: int) -> float:
        return find_minimum(lambda p: self.lack(np.array([p]), slice(column, column + 1)), -3, 3)

    def maximise(self) -> tuple[Floats, Minimum, Floats]:
        """The best power for each response alone, the best for all, and the Hessian there."""
        count = self.y.shape[1]
        start, free = np.array([self._alone(each) for each in range(count)]), np.full(count, np.inf)
        best = bounded_bfgs(self.lack, None, start, (-free, free), Stopping(relative=1e7 * EPSILON))
        return start, best, hessian_at(surface_of(self.lack, None, count), best.x)


def plain_power(power: float, error: float) -> float:
    """A familiar power within the 95% interval, if there is one."""
    return next((plain for plain in _PLAIN_POWERS if abs(power - plain) <= 1.96 * error), power)
