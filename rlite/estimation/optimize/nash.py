"""Variable metric and conjugate gradients: algorithms 21 and 22 of Nash (1990), Compact Numerical
Methods for Computers; and simulated annealing after Belisle (1992)."""

from __future__ import annotations

import math
from collections.abc import Callable

import numpy as np

from rlite.estimation.arrays import Floats
from rlite.estimation.errors import EstimationError
from rlite.estimation.kernels import Callback, kernel
from rlite.estimation.optimize.problem import (
    BAD_START,
    Gradient,
    Limits,
    Minimum,
    Objective,
    Stopping,
)
from rlite.estimation.optimize.simplex import BIG
from rlite.estimation.optimize.surface import (
    Surface,
    assign,
    dot,
    fill_slopes,
    first_value,
    reporter,
    surface_of,
    value_at,
)

_STEP_REDUCTION = 0.2
_ACCEPTANCE = 1e-4
_OFFSET = 10.0  # a move that vanishes when added to this is no move
_Work = tuple[Floats, Floats, Floats, Floats]


def _advance(x: Floats, step: float, direction: Floats, point: Floats) -> bool:
    """Fill in the point that is a step along a line; False if that is no move."""
    has_moved = False
    for i in range(len(x)):
        point[i] = x[i] + step * direction[i]
        has_moved = has_moved or _OFFSET + point[i] != _OFFSET + x[i]
    return has_moved


def _backtrack(
    surface: Surface, origin: Floats, value: float, direction: Floats, slope: float, step: float,
    x: Floats,
) -> tuple[float, float, int]:  # fmt: skip
    """Fill in the first acceptable point along a line.

    Gives its value (NaN if it is the origin again), the step, and the count of evaluations.
    """
    count = 0
    while _advance(origin, step, direction, x):
        trial = value_at(surface, x)
        count += 1
        if -math.inf < trial <= value + slope * step * _ACCEPTANCE:
            return trial, step, count
        step *= _STEP_REDUCTION
        if step == 0:
            assign(x, origin)
            break
    return math.nan, step, count


def _downhill(inverse: Floats, slopes: Floats, direction: Floats) -> float:
    """Fill in the quasi-Newton direction, and give the slope along it."""
    for i in range(len(slopes)):
        total = 0.0
        for j in range(len(slopes)):
            total -= inverse[i, j] * slopes[j]
        direction[i] = total
    return dot(direction, slopes)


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


@kernel(lambda surface, x, *rest: 30 * len(x) * (20 + 4 * len(x)), calls_back=True)
def follow_metric(
    surface: Surface, x: Floats, inverse: Floats, work: _Work, stop: Limits, report: Callback
) -> tuple[float, int, int, int]:
    """Move `x` to the minimum; give the value, the evaluations, the gradients, and the code."""
    slopes, change, direction, origin = work
    value = value_at(surface, x)
    if stop.limit == 0 or not math.isfinite(value):
        return value, 1, 1, 0 if stop.limit == 0 else BAD_START
    if stop.report:
        report(0, value)
    fill_slopes(surface, x, slopes)
    count = iteration = restarted = 1
    while True:
        is_fresh, has_progress, step = restarted == iteration, False, 1.0
        for i in range(len(x) if is_fresh else 0):
            for j in range(len(x)):
                inverse[i, j] = float(i == j)
        slope = _downhill(inverse, slopes, direction)
        if slope < 0:
            assign(origin, x)
            trial, step, used = _backtrack(surface, origin, value, direction, slope, step, x)
            count += used
            if trial == trial:
                least_gain = stop.relative * (abs(value) + stop.relative)
                has_progress = trial > stop.absolute and abs(trial - value) > least_gain
                value = trial
        is_curved = False
        if has_progress:
            assign(change, slopes)
            fill_slopes(surface, x, slopes)
            for i in range(len(x)):
                change[i] = slopes[i] - change[i]
            iteration += 1
            is_curved = _update_inverse(inverse, step, direction, change, origin)
        if not is_curved or iteration - restarted > 2 * len(x):
            restarted = iteration
        if stop.report and iteration % stop.report == 0:
            report(iteration, value)
        if iteration >= stop.limit or (is_fresh and not has_progress):
            return value, count, iteration, int(iteration >= stop.limit)


def _progress(iteration: float, value: float) -> str:
    return f"iter{iteration:4.0f} value {value:f}" if iteration else f"initial  value {value:f} "


def metric_minimum(surface: Surface, start: Floats, stop: Stopping) -> Minimum:
    """The BFGS quasi-Newton method, with a backtracking search and periodic restarts."""
    x, n, trace = np.array(start, dtype=np.float64), len(start), stop.trace
    settings = np.empty((n, n)), _work(n), stop.limits, reporter(trace, _progress)
    value, count, iteration, code = follow_metric(surface, x, *settings)
    if code == BAD_START:
        raise EstimationError("initial value in 'vmmin' is not finite")
    if trace and stop.limit:
        trace(f"final  value {value:f} ")
        trace(f"stopped after {iteration} iterations" if code else "converged")
    return Minimum(x, value, count, iteration, code)


def variable_metric(
    objective: Objective, gradient: Gradient, start: Floats, stop: Stopping
) -> Minimum:
    """`metric_minimum` of a function and its gradient."""
    return metric_minimum(surface_of(objective, gradient, len(start)), start, stop)


def _work(n: int) -> _Work:
    return np.empty(n), np.empty(n), np.empty(n), np.empty(n)


def _conjugacy(
    formula: int, slopes: Floats, earlier: Floats, direction: Floats
) -> tuple[float, float]:
    """Numerator and denominator of Fletcher-Reeves (1), Polak-Ribiere (2) or Beale-Sorenson (3)."""
    top = bottom = 0.0
    for i in range(len(slopes)):
        change = slopes[i] - earlier[i]
        top += slopes[i] * (slopes[i] if formula == 1 else change)
        bottom += direction[i] * change if formula == 3 else earlier[i] * earlier[i]
    return top, bottom


@kernel(lambda surface, x, *rest: 1500 * len(x), calls_back=True)
def _follow_conjugates(
    surface: Surface, origin: Floats, value: float, work: _Work, stop: Limits, formula: int
) -> tuple[float, int, int]:
    """The value and the counts; `origin` ends as the last point at which slopes were taken."""
    slopes, earlier, direction, x = work
    n, count, gradients = len(x), 1, 0
    tolerance = stop.relative * n * math.sqrt(abs(stop.relative))
    assign(x, origin)
    while True:
        for i in range(n):
            direction[i] = earlier[i] = 0.0
        cycle, step, trial = 0, 1.0, 0.0
        while cycle < n and trial == trial:
            cycle, gradients, trial = cycle + 1, gradients + 1, math.nan
            if gradients > stop.limit:
                return value, count, gradients
            assign(origin, x)
            fill_slopes(surface, origin, slopes)
            progress, scale = _conjugacy(formula, slopes, earlier, direction)
            assign(earlier, slopes)
            if not progress > tolerance:
                break
            for i in range(n):
                direction[i] = direction[i] * (progress / scale if scale > 0 else 1) - slopes[i]
            slope = dot(direction, slopes)
            trial, step, used = _backtrack(surface, origin, value, direction, slope, step, x)
            count += used
            value = trial if trial == trial else value
            if trial == trial and slope < 0:
                _advance(origin, step / 2, direction, slopes)
                halfway, count = value_at(surface, slopes), count + 1
                if halfway < value:
                    value = halfway
                    assign(x, slopes)
            step = min(1.7 * step, 1.0)
        if cycle == 1 and (trial != trial or value <= stop.absolute):
            return value, count, gradients


def conjugate_gradients(
    surface: Surface, start: Floats, stop: Stopping, formula: int = 1
) -> Minimum:
    """Nonlinear conjugate gradients, restarted after as many steps as there are variables."""
    x, value = start.copy(), first_value(surface, start)
    if stop.limit <= 0 or not len(x):
        return Minimum(x, value, 1, 1)
    if not math.isfinite(value):
        raise EstimationError("Function cannot be evaluated at initial parameters")
    found = _follow_conjugates(surface, x, value, _work(len(x)), stop.limits, formula)
    return Minimum(x, *found, int(found[2] > stop.limit))


def anneal(
    surface: Surface,
    start: Floats,
    stop: Stopping,
    propose: Callable[[Floats, float], Floats],
    uniform: Callable[[], float],
    heat: float = 10.0,
    steps_per_level: int = 10,
) -> Minimum:
    """Simulated annealing; `propose` takes the current point and the relative temperature."""

    def finite_value(x: Floats) -> float:
        return value if math.isfinite(value := first_value(surface, x)) else BIG

    x, value = best = start, finite_value(start)
    if stop.trace:
        stop.trace(f"sann objective function values\ninitial       value {value:f}")
    for step in range(stop.limit - 1):
        temperature = heat / math.log(1 + step - step % steps_per_level + 1.7182818)
        trial = finite_value(point := propose(x, temperature / heat))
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
