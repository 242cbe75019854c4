"""What the minimisers of several variables share: settings, results and finite differences."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass
from operator import mul
from typing import TypeAlias

import numpy as np

from rlite.estimation.arrays import Floats
from rlite.estimation.errors import EstimationError
from rlite.estimation.optimize.brent import EPSILON

Objective: TypeAlias = Callable[[Floats], float]
Gradient: TypeAlias = Callable[[Floats], Floats]
Bounds: TypeAlias = tuple[Floats, Floats]
Point: TypeAlias = list[float]


@dataclass(frozen=True, slots=True)
class Stopping:
    """When to stop. `trace` takes lines of progress, every `report` iterations."""

    limit: int = 100
    relative: float = math.sqrt(EPSILON)
    absolute: float = -math.inf
    trace: Callable[[str], None] | None = None
    report: int = 10


@dataclass(frozen=True, slots=True)
class Minimum:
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


def central_gradient(f: Objective, steps: Floats, bounds: Bounds | None = None) -> Gradient:
    """The gradient of `f` by central differences that stay within the bounds."""

    unbounded = np.full(len(steps), math.inf)
    listed = [each.tolist() for each in (steps, *(bounds or (-unbounded, unbounded)))]

    def gradient(x: Floats) -> Floats:
        slopes = []
        for i, (at, step, low, high) in enumerate(zip(x.tolist(), *listed, strict=True)):
            above, below = min(at + step, high), max(at - step, low)
            width = above - below if at + step > high or at - step < low else 2 * step
            rise = f(moved(x, i, above)) - f(moved(x, i, below))
            if not width or not math.isfinite(rise / width):
                raise EstimationError(f"non-finite finite-difference value [{i + 1}]")
            slopes.append(rise / width)
        return np.array(slopes)

    return gradient


def central_hessian(gradient: Gradient, x: Floats, steps: Floats | float = 1e-3) -> Floats:
    """Second derivatives by central differences of the gradient, made symmetric."""
    rows = [
        (gradient(moved(x, i, x[i] + step)) - gradient(moved(x, i, x[i] - step))) / (2 * step)
        for i, step in enumerate(np.broadcast_to(steps, len(x)))
    ]
    hessian = np.array(rows).reshape(len(x), len(x))
    return (hessian + hessian.T) / 2
