"""What the minimisers of several variables share: settings, results and finite differences."""

from __future__ import annotations

import math
from collections.abc import Callable
from operator import mul
from typing import NamedTuple, TypeAlias

import numpy as np

from rlite.estimation.arrays import Floats
from rlite.estimation.errors import EstimationError
from rlite.estimation.optimize.brent import EPSILON

Objective: TypeAlias = Callable[[Floats], float]
Gradient: TypeAlias = Callable[[Floats], Floats]
Bounds: TypeAlias = tuple[Floats, Floats]
Point: TypeAlias = list[float]


class Stopping(NamedTuple):
    """When to stop. `trace` takes lines of progress, every `report` iterations."""

    limit: int = 100
    relative: float = math.sqrt(EPSILON)
    absolute: float = -math.inf
    trace: Callable[[str], None] | None = None
    report: int = 10


class Minimum(NamedTuple):
    x: Floats
    value: float
    evaluations: int
    gradients: int | None
    code: int = 0  # 0 converged, 1 out of iterations, 10 degenerate simplex, 52 failed search
    message: str | None = None


def inner(a: Floats, b: Floats) -> float:
    """A dot product that rounds alike on every machine, as BLAS's fused products do not."""
    return float(np.add.reduce(a * b))


def dot(a: Point, b: Point) -> float:
    """`inner` for lists. Python's own `sum` rounds differently from version to version."""
    total = 0.0
    for term in map(mul, a, b):
        total += term
    return total


def moved(x: Floats, position: int, value: float) -> Floats:
    point = x.copy()
    point[position] = value
    return point


def _unbounded(count: int) -> tuple[Point, Point]:
    return [-math.inf] * count, [math.inf] * count


def central_gradient(f: Objective, steps: Floats, bounds: Bounds | None = None) -> Gradient:
    """The gradient of `f` by central differences that stay within the bounds."""
    sizes = steps.tolist()
    lower, upper = [each.tolist() for each in bounds] if bounds else _unbounded(len(sizes))

    def gradient(x: Floats) -> Floats:
        slopes = np.empty(len(sizes))
        for i, at in enumerate(x.tolist()):
            step = sizes[i]
            above, below, width = at + step, at - step, 2 * step
            if above > upper[i] or below < lower[i]:
                above, below = min(above, upper[i]), max(below, lower[i])
                width = above - below
            ahead, behind = x.copy(), x.copy()
            ahead[i], behind[i] = above, below
            rise = f(ahead) - f(behind)
            if not width or not math.isfinite(slope := rise / width):
                raise EstimationError(f"non-finite finite-difference value [{i + 1}]")
            slopes[i] = slope
        return slopes

    return gradient


def central_hessian(gradient: Gradient, x: Floats, steps: Floats | float = 1e-3) -> Floats:
    """Second derivatives by central differences of the gradient, made symmetric."""
    hessian = np.empty((len(x), len(x)))
    for i, step in enumerate(np.full(len(x), steps).tolist()):
        change = gradient(moved(x, i, x[i] + step)) - gradient(moved(x, i, x[i] - step))
        hessian[i] = change / (2 * step)
    return (hessian + hessian.T) / 2
