"""Generalized linear models by iteratively reweighted least squares.

The starting values and the stopping rule are R's, since they show in the printed digits.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from rlite.estimation.arrays import EPSILON, RANK_TOLERANCE, Floats
from rlite.estimation.blocks import Chosen, Rows, cross_products, held, times, whole
from rlite.estimation.errors import EstimationError
from rlite.estimation.extremes import greatest, least
from rlite.estimation.families import Family
from rlite.estimation.householder import decompose_singly, is_few
from rlite.estimation.least_squares import Solution, normal_solution, solution_of_products, solve

_NEAR_CERTAIN = 1e-6


@dataclass(frozen=True, slots=True)
class Control:
    warn: Callable[[str], None]
    epsilon: float = 1e-8
    maxit: int = 25
    # It takes the deviance and the iteration, which is None after a step has been halved.
    trace: Callable[[float, int | None], None] | None = None

    @property
    def tol(self) -> float:
        return min(RANK_TOLERANCE, self.epsilon / 1000)


@dataclass(slots=True)
class Response:
    y: Floats
    weights: Floats
    offset: Floats
    family: Family
    has_offset: bool = field(init=False)
    is_logistic: bool = field(init=False)
    deviance: Callable[[Floats], float] = field(init=False)  # of the means

    def __post_init__(self) -> None:
        self.has_offset = bool(np.count_nonzero(self.offset))
        self.is_logistic = self.family.is_logistic
        self.deviance = self.family.deviance_function(self.y, self.weights)

    def null_deviance(self, intercept: bool) -> float:
        if not intercept:
            return self.deviance(self.family.link.linkinv(self.offset))
        mean = self.weights.dot(self.y) / np.add.reduce(self.weights, keepdims=True)
        return self.deviance(mean.repeat(len(self.y)))


@dataclass(slots=True)
class Point:
    """The model at one value of its coefficients, which the starting point may lack."""

    coefficients: Floats | None
    eta: Floats
    mu: Floats
    slope: Floats  # of `mu` in `eta`
    deviance: float
    is_valid: bool


class Step:
    """One weighted least-squares problem, on the cases that are `informative` (None for all).

    Its response is `base + gaps`, where `base` is `x @ known` if coefficients are known.
    """

    def __init__(
        self, x: Rows, base: Floats, gaps: Floats, weights: Floats, known: Floats | None, tol: float
    ) -> None:
        self.x, self.base, self.gaps, self.weights = x, base, gaps, weights
        self.informative: Floats | None = None
        # Solving for the change alone keeps the normal equations' rounding small beside the whole.
        self.products, moments = cross_products(x, base + gaps if known is None else gaps, weights)
        coefficients, self.rank = normal_solution(self.products, moments), len(moments)
        if coefficients is None:
            self.solution = solve(x, self.z, np.sqrt(weights), tol)
            coefficients, self.rank = self.solution.coefficients[:, 0], self.solution.rank
        elif known is not None:
            coefficients += known
        self.coefficients = coefficients

    @property
    def z(self) -> Floats:
        return (self.base + self.gaps)[:, None]

    @cached_property
    def solution(self) -> Solution:
        return solution_of_products(self.products, self.coefficients)


@dataclass(slots=True)
class Estimate:
    point: Point
    step: Step | None  # the last; None if there are no coefficients
    iterations: int
    converged: bool
    boundary: bool

    @property
    def rank(self) -> int:
        return 0 if self.step is None else self.step.rank


def _point(response: Response, coefficients: Floats | None, eta: Floats) -> Point:
    family = response.family
    mu, slope = family.link.means_and_slopes(eta)
    deviance = response.deviance(mu)
    is_sure = response.is_logistic and deviance == deviance
    is_valid = family.link.valideta(eta) and (is_sure or family.errors.validmu(mu))
    return Point(coefficients, eta, mu, slope, deviance, is_valid)


def _point_at(x: Rows, response: Response, coefficients: Floats) -> Point:
    eta = times(x, coefficients)
    return _point(response, coefficients, eta + response.offset if response.has_offset else eta)


def _step(x: Rows, response: Response, point: Point, tol: float) -> Step | None:
    slope = variance = point.slope
    base = point.eta - response.offset if response.has_offset else point.eta
    gaps = response.y - point.mu
    gaps /= slope
    weights = response.weights * slope
    # Near separation, the rounding of `1 - mu` in the variance shows in R's printed digits.
    if not response.is_logistic or least(slope) < _NEAR_CERTAIN:
        variance = response.family.errors.variance(point.mu)
        weights *= slope
        weights /= variance
    if np.count_nonzero(weights) == len(gaps) and math.isfinite(gaps.dot(weights)):
        return Step(x, base, gaps, weights, point.coefficients, tol)
    used = response.weights > 0
    for name, values in (("V(mu)", variance), ("d(mu)/d(eta)", slope)):
        if np.isnan(values[used]).any():
            raise EstimationError(f"NAs in {name}")
    if not variance[used].all():
        raise EstimationError("0s in V(mu)")
    used &= slope != 0
    if not used.any():
        return None
    step = Step(Chosen(x, used), base[used], gaps[used], weights[used], point.coefficients, tol)
    step.informative = used
    return step


def _saturated_coefficients(x: Rows, response: Response, point: Point, step: Step) -> Floats:
    """The same step, rounded as R rounds it: such a fit's deviance is nothing but its last bits."""
    slope = response.family.link.mu_eta(point.eta)
    roots = np.sqrt(response.weights * slope**2 / response.family.errors.variance(point.mu))
    qr = decompose_singly(whole(x) * roots[:, None], np.arange(step.rank), step.rank)
    return qr.coefficients((step.base + (response.y - point.mu) / slope) * roots)


def _pulled_back(x: Rows, response: Response, point: Point, old: Point, control: Control) -> Point:
    """A point halfway back to the old one, as often as it takes to be a possible model."""
    if old.coefficients is None:
        raise EstimationError(
            "no valid set of coefficients has been found: please supply starting values"
        )
    faults: tuple[tuple[str, Callable[[Point], bool]], ...] = (
        (" due to divergence", lambda point: not math.isfinite(point.deviance)),
        (": out of bounds", lambda point: not point.is_valid),
    )
    for number, (reason, is_faulty) in enumerate(faults, start=1):
        if is_faulty(before := point):
            control.warn(f"step size truncated{reason}")
        for _ in range(control.maxit):
            if is_faulty(point):
                point = _point_at(
                    x, response, (old.coefficients + np.asarray(point.coefficients)) / 2
                )
        if is_faulty(point):
            raise EstimationError(f"inner loop {number}; cannot correct step size")
        if control.trace and point is not before:
            control.trace(point.deviance, None)
    return point


def _report(estimate: Estimate, family: Family, warn: Callable[[str], None]) -> None:
    if not estimate.converged:
        warn("glm.fit: algorithm did not converge")
    if estimate.boundary:
        warn("glm.fit: algorithm stopped at boundary value")
    mu, edge = estimate.point.mu, 10 * EPSILON
    if family.name == "binomial" and (greatest(mu) > 1 - edge or least(mu) < edge):
        warn("glm.fit: fitted probabilities numerically 0 or 1 occurred")
    if family.name == "poisson" and least(mu) < edge:
        warn("glm.fit: fitted rates numerically 0 occurred")


def irls(
    x: Rows, response: Response, eta: Floats, control: Control, start: Floats | None = None
) -> Estimate:
    """Maximise the likelihood from the linear predictor `eta`, that of `start` if there is one."""
    if not x.shape[1]:
        point = _point(response, np.empty(0), response.offset)
        if not point.is_valid:
            raise EstimationError("invalid linear predictor values in empty model")
        return Estimate(point, None, 0, True, True)
    x, point, step = held(x), _point(response, start, eta), None
    if not point.is_valid:
        raise EstimationError("cannot find valid starting values: please specify some")
    converged = boundary = False
    for iteration in range(1, control.maxit + 1):
        if (step := _step(x, response, point, control.tol)) is None:
            raise EstimationError(f"no observations informative at iteration {iteration}")
        if step.rank == x.shape[0] == x.shape[1] and is_few(*x.shape):
            step.coefficients = _saturated_coefficients(x, response, point, step)
        old, point = point, _point_at(x, response, step.coefficients)
        if control.trace:
            control.trace(point.deviance, iteration)
        if not (point.is_valid and math.isfinite(point.deviance)):
            point, boundary = _pulled_back(x, response, point, old, control), True
        change = abs(point.deviance - old.deviance) / (abs(point.deviance) + 0.1)
        if converged := change < control.epsilon:
            break
    estimate = Estimate(point, step, iteration, converged, boundary)
    _report(estimate, response.family, control.warn)
    return estimate
