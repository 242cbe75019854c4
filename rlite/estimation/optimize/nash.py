"""Nelder-Mead, variable metric and conjugate gradients: algorithms 19, 21 and 22 of Nash (1990),
Compact Numerical Methods for Computers; and simulated annealing after Belisle (1992)."""

from __future__ import annotations

import math
from collections.abc import Callable

import numpy as np

from rlite.estimation.arrays import Floats
from rlite.estimation.errors import EstimationError
from rlite.estimation.kernels import kernel
from rlite.estimation.optimize.problem import (
    Gradient,
    Minimum,
    Objective,
    Point,
    Stopping,
    inner,
)

_BIG = 1e35  # stands for a value that cannot be computed
_STEP_REDUCTION = 0.2
_ACCEPTANCE = 1e-4
_OFFSET = 10.0  # a move that vanishes when added to this is no move


class _Counted:
    """An objective that counts its calls."""

    def __init__(self, f: Objective) -> None:
        self.f = f
        self.count = 0

    def __call__(self, x: Floats) -> float:
        self.count += 1
        return self.f(x)

    def finite(self, x: Floats | Point) -> float:
        self.count += 1
        value = self.f(np.asarray(x))
        return value if math.isfinite(value) else _BIG

    def first(self, x: Floats, complaint: str) -> float:
        if not math.isfinite(value := self(x)):
            raise EstimationError(complaint)
        return value


_BAD_START = "function cannot be evaluated at initial parameters"


def _centroid(points: list[Point], without: Point) -> Point:
    count, centroid = len(without), []
    for i, own in enumerate(without):
        total = -own
        for point in points:
            total += point[i]
        centroid.append(total / count)
    return centroid


def _blend(a: float, x: Point, b: float, y: Point) -> Point:
    point = x.copy()  # a loop, as a comprehension costs as much as its few turns
    for i, other in enumerate(y):
        point[i] = a * point[i] + b * other
    return point


def nelder_mead(
    objective: Objective,
    start: Floats,
    stop: Stopping,
    reflection: float = 1.0,
    contraction: float = 0.5,
    expansion: float = 2.0,
) -> Minimum:
    """The downhill simplex method; `stop.limit` bounds the number of evaluations."""
    f, n, trace = _Counted(objective), len(start), stop.trace
    if stop.limit <= 0:
        return Minimum(start, objective(start), 0, None)
    values = [f.first(start, _BAD_START)] * (n + 1)
    spread = stop.relative * (abs(values[0]) + stop.relative)
    points = [start.tolist() for _ in values]
    step = 0.1 * max(map(abs, points[0]), default=0) or 0.1
    for i in range(n):
        points[i + 1][i] += step
    size, low, action, code = n * step, 0, "BUILD", 0
    if trace:
        trace("  Nelder-Mead direct search function minimizer")
        trace(f"function value for initial parameters = {values[0]:f}")
        trace(f"  Scaled convergence tolerance is {spread:g}\nStepsize computed as {step:f}")
    while True:
        if action in ("BUILD", "SHRINK"):
            values = [values[j] if j == low else f.finite(points[j]) for j in range(n + 1)]
        high = low
        if (least := min(values)) < values[low]:
            low = values.index(least)
        if (most := max(values)) > values[high]:
            high = values.index(most)
        if most <= least + spread or least <= stop.absolute:
            break
        if trace:
            trace(f"{action:16}{f.count:4d} {most:f} {least:f}")
        centroid = _centroid(points, points[high])
        mirrored = _blend(1 + reflection, centroid, -reflection, points[high])
        mirrored_value = f.finite(mirrored)
        if mirrored_value < least:
            further = _blend(expansion, mirrored, 1 - expansion, centroid)
            value, action = f.finite(further), "EXTENSION"
            better = (further, value) if value < mirrored_value else (mirrored, mirrored_value)
            points[high], values[high] = better
        else:
            action = "HI-REDUCTION"
            if mirrored_value < most:
                points[high], values[high], action = mirrored, mirrored_value, "LO-REDUCTION"
            nearer = _blend(1 - contraction, points[high], contraction, centroid)
            if (value := f.finite(nearer)) < values[high]:
                points[high], values[high] = nearer, value
            elif mirrored_value >= most:
                best, action = np.array(points[low]), "SHRINK"
                points = (contraction * (points - best) + best).tolist()
                size, earlier_size = float(np.abs(np.array(points) - best).sum()), size
                if size >= earlier_size:
                    code = 10
                    break
        if f.count > stop.limit:
            break
    if trace:
        trace(f"Exiting from Nelder Mead minimizer\n    {f.count} function evaluations used")
    code = 1 if f.count > stop.limit else code
    return Minimum(np.array(points[low]), values[low], f.count, None, code)


@kernel(cost=lambda x, *rest: 10 + len(x))
def _advance(x: Floats, step: float, direction: Floats, point: Floats) -> bool:
    """Fill in the point that is a step along a line; False if that is no move."""
    has_moved = False
    for i in range(len(x)):
        point[i] = x[i] + step * direction[i]
        has_moved = has_moved or _OFFSET + point[i] != _OFFSET + x[i]
    return has_moved


def _backtrack(
    f: _Counted, x: Floats, value: float, direction: Floats, slope: float, step: float = 1.0
) -> tuple[Floats, float | None, float]:
    """The first acceptable point along a line, its value (None if it is `x` again) and the step."""
    objective, n = f.f, len(x)
    while _advance(x, step, direction, point := np.empty(n)):
        f.count += 1
        if -math.inf < (trial := objective(point)) <= value + slope * step * _ACCEPTANCE:
            return point, trial, step
        if not (step := step * _STEP_REDUCTION):
            return x, None, step
    return point, None, step


@kernel(cost=lambda inverse, *rest: 10 + inverse.size // 2)
def _downhill(inverse: Floats, slopes: Floats, direction: Floats) -> float:
    """Fill in the quasi-Newton direction, and give the slope along it."""
    slope = 0.0
    for i in range(len(slopes)):
        total = 0.0
        for j in range(len(slopes)):
            total -= inverse[i, j] * slopes[j]
        direction[i] = total
        slope += total * slopes[i]
    return slope


@kernel(cost=lambda inverse, *rest: 10 + inverse.size)
def _update_inverse(
    inverse: Floats, step: float, move: Floats, change: Floats, image: Floats
) -> bool:
    """The BFGS update of an inverse Hessian, in place; False if the move showed no curvature.

    `move` comes as the direction, and is scaled by the step here.
    """
    curvature = scale = 0.0
    for i in range(len(move)):
        total = 0.0
        for j in range(len(move)):
            total += inverse[i, j] * change[j]
        image[i], move[i] = total, step * move[i]
        curvature += move[i] * change[i]
        scale += total * change[i]
    if not curvature > 0:
        return False
    scale = 1 + scale / curvature
    for i in range(len(move)):
        for j in range(i + 1):
            update = scale * move[i] * move[j] - move[j] * image[i] - move[i] * image[j]
            inverse[i, j] += update / curvature
            inverse[j, i] = inverse[i, j]
    return True


def variable_metric(
    objective: Objective, gradient: Gradient, start: Floats, stop: Stopping
) -> Minimum:
    """The BFGS quasi-Newton method, with a backtracking search and periodic restarts."""
    f, n, trace = _Counted(objective), len(start), stop.trace
    if stop.limit == 0:
        return Minimum(start, objective(start), 1, 1)
    x = np.ascontiguousarray(start, dtype=np.float64)
    value = f.first(x, "initial value in 'vmmin' is not finite")
    if trace:
        trace(f"initial  value {value:f} ")
    slopes, identity = np.ascontiguousarray(gradient(x)), np.eye(n)
    direction, spare = np.empty(n), np.empty(n)
    iteration = restarted = 1
    while True:
        if is_fresh := restarted == iteration:
            inverse = identity.copy()
        has_progress = False
        if (slope := _downhill(inverse, slopes, direction)) < 0:
            x, trial, step = _backtrack(f, x, value, direction, slope)
            if trial is not None:
                least_gain = stop.relative * (abs(value) + stop.relative)
                has_progress = trial > stop.absolute and abs(trial - value) > least_gain
                value = trial
        if has_progress:
            earlier, slopes = slopes, np.ascontiguousarray(gradient(x))
            iteration += 1
            is_curved = _update_inverse(inverse, step, direction, slopes - earlier, spare)
            if not is_curved or iteration - restarted > 2 * n:
                restarted = iteration
        else:
            restarted = iteration
        if trace and iteration % stop.report == 0:
            trace(f"iter{iteration:4d} value {value:f}")
        if iteration >= stop.limit or (is_fresh and not has_progress):
            break
    is_converged = iteration < stop.limit
    if trace:
        trace(f"final  value {value:f} ")
        trace("converged" if is_converged else f"stopped after {iteration} iterations")
    return Minimum(x, value, f.count, iteration, int(not is_converged))


def _conjugacy(formula: int, slopes: Floats, earlier: Floats, direction: Floats) -> list[float]:
    """Numerator and denominator of Fletcher-Reeves (1), Polak-Ribiere (2) or Beale-Sorenson (3)."""
    change = slopes - earlier
    return [
        inner(slopes, slopes if formula == 1 else change),
        inner(direction, change) if formula == 3 else inner(earlier, earlier),
    ]


def conjugate_gradients(
    objective: Objective, gradient: Gradient, start: Floats, stop: Stopping, formula: int = 1
) -> Minimum:
    """Nonlinear conjugate gradients, restarted after as many steps as there are variables."""
    f, n = _Counted(objective), len(start)
    if stop.limit <= 0 or not n:
        return Minimum(start, objective(start), 1, 1)
    tolerance = stop.relative * n * math.sqrt(stop.relative)
    x = origin = start
    value = f.first(start, "Function cannot be evaluated at initial parameters")
    gradients = 0
    while True:
        direction, earlier, step = np.zeros(n), np.zeros(n), 1.0
        for cycle in range(1, n + 1):  # noqa: B007
            if (gradients := gradients + 1) > stop.limit:
                return Minimum(origin, value, f.count, gradients, 1)
            origin, slopes = x, gradient(x)
            progress, scale = _conjugacy(formula, slopes, earlier, direction)
            earlier, trial = slopes, None
            if progress > tolerance:
                direction = direction * (progress / scale if scale > 0 else 1) - slopes
                slope = inner(direction, slopes)
                x, trial, step = _backtrack(f, origin, value, direction, slope, step)
            if trial is None:
                break
            value, halfway = trial, origin + step / 2 * direction
            if slope < 0 and (refined := f(halfway)) < value:
                x, value = halfway, refined
            step = min(1.7 * step, 1.0)
        if cycle == 1 and (trial is None or value <= stop.absolute):
            return Minimum(origin, value, f.count, gradients)


def anneal(
    objective: Objective,
    start: Floats,
    stop: Stopping,
    propose: Callable[[Floats, float], Floats],
    uniform: Callable[[], float],
    heat: float = 10.0,
    steps_per_level: int = 10,
) -> Minimum:
    """Simulated annealing; `propose` takes the current point and the relative temperature."""
    f = _Counted(objective)
    x, value = best = start, f.finite(start)
    if stop.trace:
        stop.trace(f"sann objective function values\ninitial       value {value:f}")
    for step in range(stop.limit - 1):
        temperature = heat / math.log(1 + step - step % steps_per_level + 1.7182818)
        trial = f.finite(point := propose(x, temperature / heat))
        if trial <= value or uniform() < math.exp((value - trial) / temperature):
            x, value = point, trial
            if value <= best[1]:
                best = x, value
        ends_level = (step + 1) % steps_per_level == 0 or step == stop.limit - 2
        if stop.trace and ends_level and (step // steps_per_level + 1) % stop.report == 0:
            stop.trace(f"iter {step + 1:8d} value {best[1]:f}")
    if stop.trace:
        stop.trace(f"final         value {best[1]:f}")
        stop.trace(f"sann stopped after {stop.limit - 1} iterations")
    return Minimum(*best, stop.limit, None)
