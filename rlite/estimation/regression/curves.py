"""Least-squares polynomials in one variable."""

from __future__ import annotations

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from rlite.estimation.arrays import Floats
from rlite.estimation.least_squares import normal_solution

_LOW_DEGREE = 4  # up to which the normal equations lose few digits on the scaled axis


class Polynomial(NamedTuple):
    """In (x - centre) / unit, so that values of x such as 2020 cost no digits."""

    centre: float
    unit: float
    coefficients: Floats  # the constant first

    def __call__(self, x: Floats) -> Floats:
        scaled, values = (x - self.centre) / self.unit, self.coefficients[-1:].repeat(len(x))
        for coefficient in self.coefficients[-2::-1].tolist():
            values *= scaled
            values += coefficient
        return values

    def unscaled(self) -> Floats:
        """The coefficients of the powers of x itself."""
        result = self.coefficients[-1:].copy()
        for coefficient in self.coefficients[-2::-1].tolist():
            result = np.convolve(result, (-self.centre, 1.0)) / self.unit
            result[0] += coefficient
        return result


def fit_polynomial(x: Floats, y: Floats, degree: int) -> Polynomial:
    return polynomial_and_residuals(x, y, degree)[0]


def polynomial_and_residuals(x: Floats, y: Floats, degree: int) -> tuple[Polynomial, Floats]:
    low, high = x.item(x.argmin()), x.item(x.argmax())
    centre, unit = (low + high) / 2, (high - low) / 2 or 1.0
    powers = np.empty((degree + 1, len(x)))
    powers[0], powers[1:] = 1, (x - centre) / unit
    for lower, higher in pairwise(powers[1:]):
        higher *= lower
    level = y.item(0)  # taken out, so that a large one costs no digits
    target, coefficients = y - level, None
    if degree <= _LOW_DEGREE:
        coefficients = normal_solution(powers.dot(powers.T), powers.dot(target))
    if coefficients is None:
        coefficients = np.linalg.lstsq(powers.T, target)[0]
    target -= coefficients.dot(powers)
    coefficients[0] += level
    return Polynomial(centre, unit, coefficients), target
