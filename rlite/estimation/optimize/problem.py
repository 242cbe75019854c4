"""What the minimisers of several variables share: their settings and results."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import NamedTuple, TypeAlias

import numpy as np

from rlite.estimation.arrays import EPSILON, Floats

Objective: TypeAlias = Callable[[Floats], float]
Gradient: TypeAlias = Callable[[Floats], Floats]
Bounds: TypeAlias = tuple[Floats, Floats]

ITERATIONS, TOLERANCE = 100, math.sqrt(EPSILON)
BAD_START = -1  # the code for an objective that is not finite there


class Limits(NamedTuple):
    """The numbers of a `Stopping`, for a kernel."""

    limit: int
    relative: float
    absolute: float
    report: int  # 0 for never


class Stopping(NamedTuple):
    """When to stop. `trace` takes lines of progress, every `report` iterations."""

    limit: int = ITERATIONS
    relative: float = TOLERANCE
    absolute: float = -math.inf
    trace: Callable[[str], None] | None = None
    report: int = 10

    @property
    def limits(self) -> Limits:
        report = int(self.report) if self.trace else 0
        return Limits(int(self.limit), float(self.relative), float(self.absolute), report)


class Minimum(NamedTuple):
    x: Floats
    value: float
    evaluations: int
    gradients: int | None
    code: int = 0  # 0 converged, 1 out of iterations, 10 degenerate simplex, 52 failed search
    message: str | None = None


def moved(x: Floats, position: int, value: float) -> Floats:
    point = x.copy()
    point[position] = value
    return point


def central_hessian(gradient: Gradient, x: Floats, steps: Floats | float = 1e-3) -> Floats:
    """Second derivatives by central differences of the gradient, made symmetric."""
    hessian = np.empty((len(x), len(x)))
    for i, step in enumerate(np.full(len(x), steps).tolist()):
        change = gradient(moved(x, i, x[i] + step)) - gradient(moved(x, i, x[i] - step))
        hessian[i] = change / (2 * step)
    return (hessian + hessian.T) / 2
