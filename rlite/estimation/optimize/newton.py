"""Newton and secant minimisers with a backtracking search, after Dennis and Schnabel (1983)."""

from __future__ import annotations

import math
import sys
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from rlite.estimation.arrays import Floats
from rlite.estimation.optimize.brent import EPSILON
from rlite.estimation.optimize.problem import (
    Bounds,
    Gradient,
    Objective,
    central_gradient,
    inner,
    moved,
)


@dataclass(frozen=True, slots=True)
class Iterate:
    x: Floats
    value: float
    slopes: Floats
    count: int


@dataclass(frozen=True, slots=True)
class Tuning:
    typical: Floats  # the usual size of each variable
    typical_value: float = 1.0
    digits: int = 12  # that the objective gets right
    flat: float = 1e-6
    longest_step: float = math.inf
    shortest_step: float = 1e-6
    limit: int = 100

    def sizes(self, x: Floats) -> Floats:
        return np.maximum(np.abs(x), self.typical)

    @property
    def noise(self) -> float:
        return max(10.0**-self.digits, EPSILON)


def _shorter(step: float, rise: float, slope: float, earlier: tuple[float, float] | None) -> float:
    """The minimum of the quadratic, or cubic, through the values met along a line."""
    if earlier is None:
        return -step * slope / ((rise / step - slope) * 2)
    last, last_rise = earlier
    near, far = (rise - step * slope) / (step * step), (last_rise - last * slope) / (last * last)
    a, b = 3 * (near - far) / (step - last), (far * step - near * last) / (step - last)
    if not a or (discriminant := b * b - a * slope) < 0:
        return step / 2
    root = math.copysign(math.sqrt(discriminant), a)
    return min((-b + (root if discriminant > b * b else -root)) / a, step / 2)


def _backtrack(
    f: Objective, at: Iterate, direction: Floats, tuning: Tuning, bounds: Bounds | None = None
) -> tuple[Floats, float, float] | None:
    """The first point along a line that is lower by enough, its value and the step to it."""
    slope = inner(at.slopes, direction)
    reach = float((abs(direction) / tuning.sizes(at.x)).max())
    step, earlier = 1.0, None
    while slope <= 0:
        point = at.x + step * direction
        point = point if bounds is None else np.clip(point, *bounds)
        if (value := f(point)) <= at.value + 1e-4 * inner(at.slopes, point - at.x):
            return point, value, step
        if not step * reach >= tuning.shortest_step:
            break
        if value < sys.float_info.max and value - at.value > step * slope:
            shorter = _shorter(step, value - at.value, slope, earlier)
            step, earlier = max(step / 10, shorter), (step, value - at.value)
        else:
            step, earlier = step / 10, None
    return None


def _secant_update(
    hessian: Floats, old: Iterate, new: Iterate, noise: float, rescale: bool
) -> Floats | None:
    """The BFGS update, or None if the move showed no curvature."""
    move, change = new.x - old.x, new.slopes - old.slopes
    curvature = inner(move, change)
    if not curvature > math.sqrt(EPSILON * inner(move, move) * inner(change, change)):
        return None
    if rescale:
        hessian = hessian * (curvature / (move @ hessian @ move))
    image = hessian @ move
    if (abs(change - image) < noise * np.maximum(abs(old.slopes), abs(new.slopes))).all():
        return hessian
    return hessian + np.outer(change, change) / curvature - np.outer(image, image) / (move @ image)


def _descent(hessian: Floats, slopes: Floats) -> Floats:
    """The Newton step, for a Hessian made positive definite if it is not."""
    try:
        np.linalg.cholesky(hessian)
        return -np.linalg.solve(hessian, slopes)
    except np.linalg.LinAlgError:
        values, vectors = np.linalg.eigh(np.nan_to_num(hessian))
        least = math.sqrt(EPSILON) * (abs(values).max() or 1.0)
        return -vectors @ (slopes @ vectors / np.maximum(abs(values), least))


def forward_gradient(f: Objective, x: Floats, value: float, tuning: Tuning) -> Floats:
    steps = math.sqrt(tuning.noise) * tuning.sizes(x)
    return np.array([f(moved(x, i, x[i] + steps[i])) - value for i in range(len(x))]) / steps


def forward_hessian(f: Objective, at: Iterate, tuning: Tuning) -> Floats:
    """Second derivatives from values alone."""
    x, n = at.x, len(at.x)
    steps = x + np.maximum(x, tuning.typical) * 10 ** (-tuning.digits / 3) - x
    moves, hessian = np.diag(steps), np.empty((n, n))
    once = [f(x + move) for move in moves]
    for i, j in zip(*np.triu_indices(n), strict=True):
        twice = f(x + (moves[i] + moves[j]))
        hessian[i, j] = hessian[j, i] = at.value - once[i] + (twice - once[j])
    return hessian / np.outer(steps, steps)


def _verdict(old: Iterate | None, new: Iterate, tuning: Tuning, long_steps: int) -> int:
    sizes = tuning.sizes(new.x)
    if (abs(new.slopes) * sizes).max() / max(abs(new.value), tuning.typical_value) <= tuning.flat:
        return 1
    if old is None:
        return 0
    if (abs(new.x - old.x) / sizes).max() <= tuning.shortest_step:
        return 2
    return 4 if new.count >= tuning.limit else 5 if long_steps >= 5 else 0


def newton_minimum(
    f: Objective,
    gradient: Gradient | None,
    hessian: Gradient | None,
    start: Floats,
    tuning: Tuning,
    report: Callable[[Iterate, Floats], None],
) -> tuple[Iterate, int]:
    """The last iterate, and why it is the last: 1 flat, 2 still, 3 stuck, 4 limit, 5 unbounded."""
    slopes_of = gradient

    def visit(x: Floats, value: float, count: int) -> Iterate:
        slopes = slopes_of(x) if slopes_of else forward_gradient(f, x, value, tuning)
        return Iterate(x, value, slopes, count)

    def careful_gradient(x: Floats) -> Floats:
        return central_gradient(f, tuning.noise ** (1 / 3) * tuning.sizes(x))(x)

    at, old, long_steps = visit(start, f(start), 0), None, 0
    model = np.diag(1 / tuning.typical**2)
    noise = tuning.noise if gradient else math.sqrt(tuning.noise)
    while not (code := _verdict(old, at, tuning, long_steps)):
        report(at, at.x - (old or at).x)
        if hessian:
            model = hessian(at.x)
        elif old and (better := _secant_update(model, old, at, noise, at.count == 1)) is not None:
            model = better
        while True:
            direction = _descent(model, at.slopes)
            size = float(np.linalg.norm(direction / tuning.typical))
            shrink = tuning.longest_step / size if size > tuning.longest_step else 1.0
            if (found := _backtrack(f, at, direction * shrink, tuning)) or slopes_of:
                break
            slopes_of = careful_gradient
            at = visit(at.x, at.value, at.count)
        if found is None:
            return Iterate(at.x, at.value, at.slopes, at.count + 1), 3
        long_steps = long_steps + 1 if found[2] == 1 and size > 0.99 * tuning.longest_step else 0
        old, at = at, visit(found[0], found[1], at.count + 1)
    return at, code


def _safe_gradient(f: Objective, x: Floats, value: float, bounds: Bounds, sizes: Floats) -> Floats:
    """Central differences, which become one-sided at a bound or beside an infinite value."""
    slopes = np.zeros(len(x))
    for i, step in enumerate(EPSILON ** (1 / 3) * sizes):
        ends = max(x[i] - step, bounds[0][i]), min(x[i] + step, bounds[1][i])
        sides = [(end, f(moved(x, i, end))) for end in ends]
        low, high = (side if math.isfinite(side[1]) else (x[i], value) for side in sides)
        slopes[i] = (high[1] - low[1]) / (high[0] - low[0]) if high[0] > low[0] else 0.0
    return slopes


def projected_minimum(
    f: Objective,
    gradient: Gradient | None,
    hessian: Gradient | None,
    start: Floats,
    bounds: Bounds,
    tuning: Tuning,
) -> tuple[Iterate, int]:
    """Bertsekas's (1982) projected Newton method, run until rounding stops it; codes as above."""

    def visit(x: Floats, value: float, count: int) -> Iterate:
        sizes = np.maximum(abs(x), tuning.typical / 100)
        slopes = gradient(x) if gradient else _safe_gradient(f, x, value, bounds, sizes)
        return Iterate(x, value, slopes, count)

    start = np.clip(start, *bounds)
    at, model = visit(start, f(start), 0), None
    while at.count < tuning.limit:
        free = np.where(at.slopes > 0, at.x > bounds[0], at.x < bounds[1])
        if not math.isfinite(at.value):
            return at, 3
        if not at.slopes[free].any():
            return at, 2
        steepest = np.diag(np.linalg.norm((at.slopes * tuning.typical)[free]) / tuning.typical**2)
        curvature = hessian(at.x) if hessian else steepest if model is None else model
        direction = np.zeros(len(start))
        direction[free] = _descent(curvature[np.ix_(free, free)], at.slopes[free])
        gain = -inner(at.slopes, direction) / 2
        if gain <= 10 * EPSILON * abs(at.value):
            return at, 1
        found = _backtrack(f, at, direction, tuning, bounds)
        if found is None or (abs(found[0] - at.x) <= tuning.shortest_step * abs(at.x)).all():
            if model is None or hessian or gain <= tuning.flat * abs(at.value):
                return at, 1 if gain <= tuning.flat * abs(at.value) else 2
            model = None
            continue
        old, at = at, visit(found[0], found[1], at.count + 1)
        updated = _secant_update(curvature, old, at, 0.0, model is None)
        model = curvature / 4 if updated is None else updated
    return at, 4
