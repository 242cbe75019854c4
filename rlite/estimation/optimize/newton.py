"""Newton and secant minimisers with a backtracking search, after Dennis and Schnabel (1983).

Points and slopes are lists, which are quicker than arrays for the usual handful of variables.
"""

from __future__ import annotations

import math
import sys
from collections.abc import Callable
from operator import mul, sub, truediv
from typing import NamedTuple

import numpy as np

from rlite.estimation.arrays import Floats
from rlite.estimation.optimize.brent import EPSILON
from rlite.estimation.optimize.curvature import descent, secant_update
from rlite.estimation.optimize.problem import (
    Bounds,
    Gradient,
    Objective,
    Point,
    central_gradient,
    dot,
    moved,
)


class Iterate(NamedTuple):
    x: Point
    value: float
    slopes: Point
    sizes: Point  # of the variables: their own, or the typical ones if those are greater
    number: int


class Tuning(NamedTuple):
    typical: Point  # the usual size of each variable
    typical_value: float = 1.0
    digits: int = 12  # that the objective gets right
    flat: float = 1e-6
    longest_step: float = math.inf
    shortest_step: float = 1e-6
    limit: int = 100

    def sizes(self, x: Point) -> Point:
        return list(map(max, map(abs, x), self.typical))

    @property
    def noise(self) -> float:
        return max(10.0**-self.digits, EPSILON)


def _largest_ratio(values: Point, sizes: Point) -> float:
    return max(map(abs, map(truediv, values, sizes)))


def _change(old: Point, new: Point) -> Point:
    return list(map(sub, new, old))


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
    f: Objective, at: Iterate, direction: Point, tuning: Tuning, box: list[Point] | None = None
) -> tuple[Point, float, float] | None:
    """The first point along a line that is lower by enough, its value and the step to it."""
    slope, step, earlier = dot(at.slopes, direction), 1.0, None
    while slope <= 0:
        point = [x + step * way for x, way in zip(at.x, direction, strict=True)]
        if box:
            point = list(map(min, map(max, point, box[0]), box[1]))
        value = f(np.array(point))
        if value <= at.value + 1e-4 * dot(at.slopes, _change(at.x, point)):
            return point, value, step
        if not step * _largest_ratio(direction, at.sizes) >= tuning.shortest_step:
            break
        if value < sys.float_info.max and value - at.value > step * slope:
            shorter = _shorter(step, value - at.value, slope, earlier)
            step, earlier = max(step / 10, shorter), (step, value - at.value)
        else:
            step, earlier = step / 10, None
    return None


def _learn(model: Floats, old: Iterate, new: Iterate, noise: float, rescale: bool) -> bool:
    work = np.array([old.x, new.x, old.slopes, new.slopes, new.x])
    return secant_update(model, work, noise, rescale)


def forward_gradient(f: Objective, x: Point, value: float, sizes: Point, noise: float) -> Point:
    """Slopes by forward differences, for values with this relative noise."""
    centre, share, slopes = np.array(x), math.sqrt(noise), []
    for i, size in enumerate(sizes):
        slopes.append((f(moved(centre, i, x[i] + share * size)) - value) / (share * size))
    return slopes


def forward_hessian(f: Objective, at: Iterate, tuning: Tuning) -> Floats:
    """Second derivatives from values alone."""
    x, n = np.array(at.x), len(at.x)
    steps = x + np.maximum(x, tuning.typical) * 10 ** (-tuning.digits / 3) - x
    moves, hessian = np.diag(steps), np.empty((n, n))
    once = [f(x + move) for move in moves]
    for i, j in zip(*np.triu_indices(n), strict=True):
        twice = f(x + (moves[i] + moves[j]))
        hessian[i, j] = hessian[j, i] = at.value - once[i] + (twice - once[j])
    return hessian / np.outer(steps, steps)


def _verdict(old: Iterate | None, new: Iterate, tuning: Tuning, long_steps: int) -> int:
    least = tuning.flat * max(abs(new.value), tuning.typical_value)
    if max(map(abs, map(mul, new.slopes, new.sizes))) <= least:
        return 1
    if old is None:
        return 0
    if _largest_ratio(_change(old.x, new.x), new.sizes) <= tuning.shortest_step:
        return 2
    return 4 if new.number >= tuning.limit else 5 if long_steps >= 5 else 0


def newton_minimum(
    f: Objective,
    gradient: Gradient | None,
    hessian: Gradient | None,
    start: Floats,
    tuning: Tuning,
    report: Callable[[Iterate, Point], None] | None = None,
) -> tuple[Iterate, int]:
    """The last iterate, and why it is the last: 1 flat, 2 still, 3 stuck, 4 limit, 5 unbounded."""
    slopes_of, noise = gradient, tuning.noise

    def visit(x: Point, value: float, number: int) -> Iterate:
        sizes = tuning.sizes(x)
        if slopes_of:
            return Iterate(x, value, slopes_of(np.array(x)).tolist(), sizes, number)
        return Iterate(x, value, forward_gradient(f, x, value, sizes, noise), sizes, number)

    def careful_gradient(x: Floats) -> Floats:
        return central_gradient(f, noise ** (1 / 3) * np.maximum(abs(x), tuning.typical))(x)

    at, old, long_steps = visit(start.tolist(), f(start), 0), None, 0
    model = np.diag(1 / np.square(tuning.typical))
    while not (code := _verdict(old, at, tuning, long_steps)):
        if report:
            report(at, _change((old or at).x, at.x))
        if hessian:
            model = hessian(np.array(at.x))
        elif old:
            _learn(model, old, at, noise if gradient else math.sqrt(noise), at.number == 1)
        while True:
            direction = descent(model, at.slopes)
            size = math.hypot(*map(truediv, direction, tuning.typical))
            if size > tuning.longest_step:
                direction = [way * (tuning.longest_step / size) for way in direction]
            if (found := _backtrack(f, at, direction, tuning)) or slopes_of:
                break
            slopes_of = careful_gradient
            at = visit(at.x, at.value, at.number)
        if found is None:
            return at._replace(number=at.number + 1), 3
        long_steps = long_steps + 1 if found[2] == 1 and size > 0.99 * tuning.longest_step else 0
        old, at = at, visit(found[0], found[1], at.number + 1)
    return at, code


def _safe_gradient(f: Objective, x: Point, value: float, box: list[Point], typical: Point) -> Point:
    """Central differences, which become one-sided at a bound or beside an infinite value."""
    centre, slopes = np.array(x), []
    for i, at in enumerate(x):
        step = EPSILON ** (1 / 3) * max(abs(at), typical[i] / 100)
        low, high = max(at - step, box[0][i]), min(at + step, box[1][i])
        if not math.isfinite(below := f(moved(centre, i, low))):
            low, below = at, value
        if not math.isfinite(above := f(moved(centre, i, high))):
            high, above = at, value
        slopes.append((above - below) / (high - low) if high > low else 0.0)
    return slopes


def _free_descent(model: Floats, slopes: Point, free: list[int]) -> Point:
    """The Newton step that moves only the free variables."""
    if len(free) == len(slopes):
        return descent(model, slopes)
    direction = np.zeros(len(slopes))
    direction[free] = descent(model[free][:, free], [slopes[i] for i in free])
    return list(direction.tolist())


def projected_minimum(
    f: Objective,
    gradient: Gradient | None,
    hessian: Gradient | None,
    start: Floats,
    bounds: Bounds,
    tuning: Tuning,
) -> tuple[Iterate, int]:
    """Bertsekas's (1982) projected Newton method, run until rounding stops it; codes as above."""
    lower, upper = box = [limits.tolist() for limits in bounds]
    is_bounded, typical = any(map(math.isfinite, lower + upper)), tuning.typical

    def visit(x: Point, value: float, number: int) -> Iterate:
        if gradient:
            return Iterate(x, value, gradient(np.array(x)).tolist(), tuning.sizes(x), number)
        return Iterate(x, value, _safe_gradient(f, x, value, box, typical), tuning.sizes(x), number)

    start = np.minimum(np.maximum(start, bounds[0]), bounds[1])
    at, is_fresh = visit(start.tolist(), f(start), 0), True
    while at.number < tuning.limit:
        x, slopes = at.x, at.slopes
        free = [i for i in range(len(x)) if (x[i] > lower[i] if slopes[i] > 0 else x[i] < upper[i])]
        if not math.isfinite(at.value):
            return at, 3
        if not (steepness := math.hypot(*[slopes[i] * typical[i] for i in free])):
            return at, 2
        if hessian:
            model = hessian(np.array(x))
        elif is_fresh:
            model = np.diag(steepness / np.square(typical))
        direction = _free_descent(model, slopes, free)
        gain = -dot(slopes, direction) / 2
        if gain <= 10 * EPSILON * abs(at.value):
            return at, 1
        found = _backtrack(f, at, direction, tuning, box if is_bounded else None)
        if found is None or _is_still(x, found[0], tuning.shortest_step):
            if is_fresh or gain <= tuning.flat * abs(at.value):
                return at, 1 if gain <= tuning.flat * abs(at.value) else 2
            is_fresh = True
            continue
        old, at = at, visit(found[0], found[1], at.number + 1)
        if not hessian:
            if not _learn(model, old, at, 0.0, is_fresh):
                model /= 4
            is_fresh = False
    return at, 4


def _is_still(old: Point, new: Point, tolerance: float) -> bool:
    return all(abs(b - a) <= tolerance * abs(a) for a, b in zip(old, new, strict=True))
