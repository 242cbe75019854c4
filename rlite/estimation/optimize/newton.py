"""Newton and secant minimisers with a backtracking search, after Dennis and Schnabel (1983)."""

from __future__ import annotations

import math
import sys
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from rlite.estimation.arrays import EPSILON, Floats, ratio
from rlite.estimation.kernels import Callback, kernel
from rlite.estimation.optimize.curvature import fill_descent, fill_safe_descent, secant_update
from rlite.estimation.optimize.problem import Gradient
from rlite.estimation.optimize.surface import (
    Surface,
    assign,
    dot,
    fill_differences,
    fill_slopes,
    value_at,
    value_beside,
)

_HUGE = sys.float_info.max
_CENTRAL_SHARE = EPSILON ** (1 / 3)


class Iterate(NamedTuple):
    x: Floats
    value: float
    slopes: Floats
    number: int


class Tuning(NamedTuple):
    typical: Floats  # the usual size of each variable
    typical_value: float = 1.0
    noise: float = 1e-12  # relative, of the objective
    flat: float = 1e-6
    longest_step: float = math.inf
    shortest_step: float = 1e-6
    limit: int = 100


class Walk(NamedTuple):
    x: Floats
    slopes: Floats
    earlier_x: Floats
    earlier_slopes: Floats
    direction: Floats
    free: Floats  # 1 for a variable that no bound holds, else 0
    model: Floats
    factors: Floats
    has_hessian: bool
    fill_hessian: Callback  # into `model`
    fill_safe_descent: Callback


def _walk_from(start: Floats, hessian: Gradient | None) -> Walk:
    n = len(start)
    (block := np.empty((5, n))).fill(1.0)
    x, slopes, _, _, direction, free = rows = [start.copy(), *block]
    model = np.empty((n, n))

    def fill_hessian() -> None:
        model[:] = hessian(x.copy()) if hessian else math.nan

    mend = Callback(fill_safe_descent, model, slopes, free, direction)
    return Walk._make((*rows, model, np.empty((n, n)), bool(hessian), Callback(fill_hessian), mend))


def _cost(surface: Surface, walk: Walk, *rest: object) -> float:
    return 500 * len(walk.x) + 10 * len(walk.x) ** 3


def _aim(walk: Walk) -> None:
    if not fill_descent(walk.model, walk.slopes, walk.free, walk.factors, walk.direction):
        walk.fill_safe_descent()


def _start_model(model: Floats, size: float, typical: Floats) -> None:
    for i in range(len(typical)):
        for j in range(len(typical)):
            model[i, j] = ratio(size, typical[i] * typical[i]) if i == j else 0.0


def _learn(walk: Walk, noise: float, rescale: bool) -> bool:
    moves = (walk.earlier_x, walk.x), (walk.earlier_slopes, walk.slopes)
    return secant_update(walk.model, *moves, walk.direction, noise, rescale)


def _shorter(step: float, rise: float, slope: float, last: float, last_rise: float) -> float:
    """The minimum of the quadratic, or with a `last` step the cubic, through the values met."""
    if last == 0:
        return ratio(-step * slope, (ratio(rise, step) - slope) * 2)
    near, far = (
        ratio(rise - step * slope, step * step),
        ratio(last_rise - last * slope, last * last),
    )
    a, b = ratio(3 * (near - far), step - last), ratio(far * step - near * last, step - last)
    discriminant = b * b - a * slope
    if a == 0 or discriminant < 0:
        return step / 2
    root = math.copysign(math.sqrt(discriminant), a)
    return min((-b + (root if discriminant > b * b else -root)) / a, step / 2)


def _backtrack(surface: Surface, walk: Walk, value: float, tuning: Tuning) -> tuple[float, float]:
    """Go to the first point along the line that is lower by enough; give its value and the step.

    If there is none, stay, and give a step of zero.
    """
    x, origin, direction = walk.x, walk.earlier_x, walk.direction
    assign(origin, x)
    slope, step, last, last_rise, reach = dot(walk.slopes, direction), 1.0, 0.0, 0.0, 0.0
    for i in range(len(x)):
        reach = max(reach, abs(direction[i]) / max(abs(x[i]), tuning.typical[i]))
    while slope <= 0 and step > 0:
        expected = 0.0
        for i in range(len(x)):
            x[i] = min(max(origin[i] + step * direction[i], surface.lower[i]), surface.upper[i])
            expected += walk.slopes[i] * (x[i] - origin[i])
        trial = value_at(surface, x)
        if trial <= value + 1e-4 * expected:
            return trial, step
        if not step * reach >= tuning.shortest_step:
            break
        if trial < _HUGE and trial - value > step * slope:
            shorter = _shorter(step, trial - value, slope, last, last_rise)
            step, last, last_rise = max(step / 10, shorter), step, trial - value
        else:
            step, last = step / 10, 0.0
    assign(x, origin)
    return value, 0.0


def fill_forward_slopes(
    surface: Surface, x: Floats, value: float, tuning: Tuning, slopes: Floats
) -> None:
    for i in range(len(x)):
        step = math.sqrt(tuning.noise) * max(abs(x[i]), tuning.typical[i])
        slopes[i] = ratio(value_beside(surface, x, i, x[i] + step) - value, step)


@kernel(lambda surface, x, *rest: 10 * len(x) ** 2 + 2 * len(x) ** 3, calls_back=True)
def fill_forward_hessian(
    surface: Surface, x: Floats, value: float, typical: Floats, share: float, once: Floats,
    hessian: Floats,
) -> None:  # fmt: skip
    """Second derivatives from values alone, at steps that are a `share` of each variable."""
    steps = surface.steps
    for i in range(len(x)):
        steps[i] = x[i] + max(x[i], typical[i]) * share - x[i]
        once[i] = value_beside(surface, x, i, x[i] + steps[i])
    for i in range(len(x)):
        at = x[i]
        for j in range(i, len(x)):
            x[i] = at + steps[i]
            twice = value_beside(surface, x, j, at + 2 * steps[i] if i == j else x[j] + steps[j])
            rise = value - once[i] + (twice - once[j])
            hessian[i, j] = hessian[j, i] = ratio(rise, steps[i] * steps[j])
        x[i] = at


def noise_of(digits: int) -> float:
    return max(10.0**-digits, EPSILON)


def hessian_share(digits: int) -> float:
    """For an objective that has so many good digits."""
    return float(10 ** (-digits / 3))


def _visit(surface: Surface, walk: Walk, value: float, tuning: Tuning, is_careful: bool) -> None:
    """Fill in the slopes: the given ones, or by forward differences, or carefully by central."""
    if surface.has_slopes:
        fill_slopes(surface, walk.x, walk.slopes)
    elif is_careful:
        for i in range(len(walk.x)):
            surface.steps[i] = tuning.noise ** (1 / 3) * max(abs(walk.x[i]), tuning.typical[i])
        fill_differences(surface, walk.x, walk.slopes)
    else:
        fill_forward_slopes(surface, walk.x, value, tuning, walk.slopes)


def usual_reach(x: Any, typical: Any) -> float:
    """The longest step from a start, unless one is given."""
    squares = 0.0
    for i in range(len(x)):
        squares += x[i] / typical[i] * (x[i] / typical[i])
    return 1000 * max(math.sqrt(squares), 1.0)


def _verdict(walk: Walk, value: float, tuning: Tuning, number: int, long_steps: int) -> int:
    is_flat, is_still = True, number > 0
    for i in range(len(walk.x)):
        size, least = max(abs(walk.x[i]), tuning.typical[i]), max(abs(value), tuning.typical_value)
        is_flat = is_flat and abs(walk.slopes[i] * size) <= tuning.flat * least
        is_still = is_still and abs(walk.x[i] - walk.earlier_x[i]) / size <= tuning.shortest_step
    if is_flat or is_still:
        return 1 if is_flat else 2
    return 4 if number >= max(tuning.limit, 1) else 5 if long_steps >= 5 else 0


def _shortened(direction: Floats, tuning: Tuning) -> float:
    """Cut a step back to the longest that is allowed, and give the length that it had."""
    size = 0.0
    for i in range(len(direction)):
        size += direction[i] / tuning.typical[i] * (direction[i] / tuning.typical[i])
    size = math.sqrt(size)
    for i in range(len(direction) if size > tuning.longest_step else 0):
        direction[i] *= ratio(tuning.longest_step, size)
    return size


@kernel(_cost, calls_back=True)
def follow_newton(
    surface: Surface, walk: Walk, value: float, tuning: Tuning, is_traced: bool, report: Callback
) -> tuple[float, int, int]:
    number, long_steps, is_careful = 0, 0, False
    assign(walk.earlier_x, walk.x)
    _start_model(walk.model, 1.0, tuning.typical)
    while True:
        _visit(surface, walk, value, tuning, is_careful)
        code = _verdict(walk, value, tuning, number, long_steps)
        if code:
            return value, number, code
        if is_traced:
            report(value, number)
        if walk.has_hessian:
            walk.fill_hessian()
        elif number:
            _learn(
                walk, tuning.noise if surface.has_slopes else math.sqrt(tuning.noise), number == 1
            )
        number += 1
        while True:
            _aim(walk)
            size = _shortened(walk.direction, tuning)
            value, step = _backtrack(surface, walk, value, tuning)
            if step > 0:
                break
            if is_careful or surface.has_slopes:
                return value, number, 3
            is_careful = True
            _visit(surface, walk, value, tuning, is_careful)
        long_steps = long_steps + 1 if step == 1 and size > 0.99 * tuning.longest_step else 0
        assign(walk.earlier_slopes, walk.slopes)


def newton_minimum(
    surface: Surface,
    hessian: Gradient | None,
    start: Floats,
    value: float,
    tuning: Tuning,
    report: Callable[[Iterate, Floats], None] | None = None,
) -> tuple[Iterate, int]:
    """The last iterate, and why it is the last: 1 flat, 2 still, 3 stuck, 4 limit, 5 unbounded."""
    walk = _walk_from(start, hessian)

    def trace(value: float, number: float) -> None:
        if report:
            report(Iterate(walk.x, value, walk.slopes, int(number)), walk.x - walk.earlier_x)

    value, number, code = follow_newton(surface, walk, value, tuning, bool(report), Callback(trace))
    return Iterate(walk.x, value, walk.slopes, number), code


def _fill_safe_slopes(surface: Surface, walk: Walk, value: float, typical: Floats) -> None:
    """Central differences, which become one-sided at a bound or beside an infinite value."""
    x = walk.x
    if surface.has_slopes:
        fill_slopes(surface, x, walk.slopes)
        return
    for i in range(len(x)):
        step = _CENTRAL_SHARE * max(abs(x[i]), typical[i] / 100)
        low, high = max(x[i] - step, surface.lower[i]), min(x[i] + step, surface.upper[i])
        below, above = value_beside(surface, x, i, low), value_beside(surface, x, i, high)
        if not math.isfinite(below):
            low, below = x[i], value
        if not math.isfinite(above):
            high, above = x[i], value
        walk.slopes[i] = (above - below) / (high - low) if high > low else 0.0


def _steepness(surface: Surface, walk: Walk, typical: Floats) -> float:
    """Mark the variables that are free to go downhill, and give the length of their slopes."""
    squares = 0.0
    for i in range(len(typical)):
        at, slope = walk.x[i], walk.slopes[i] * typical[i]
        walk.free[i] = float(at > surface.lower[i] if slope > 0 else at < surface.upper[i])
        squares += slope * slope if walk.free[i] else 0.0
    return math.sqrt(squares)


def _is_still(old: Floats, new: Floats, tolerance: float) -> bool:
    is_still = True
    for i in range(len(old)):
        is_still = is_still and abs(new[i] - old[i]) <= tolerance * abs(old[i])
    return is_still


@kernel(_cost, calls_back=True)
def _follow_projected(surface: Surface, walk: Walk, tuning: Tuning) -> tuple[float, int, int]:
    value, number, is_fresh = value_at(surface, walk.x), 0, True
    _fill_safe_slopes(surface, walk, value, tuning.typical)
    while number < tuning.limit:
        steepness = _steepness(surface, walk, tuning.typical)
        if not math.isfinite(value) or steepness == 0:
            return value, number, 2 if math.isfinite(value) else 3
        if walk.has_hessian:
            walk.fill_hessian()
        elif is_fresh:
            _start_model(walk.model, steepness, tuning.typical)
        _aim(walk)
        gain = -dot(walk.slopes, walk.direction) / 2
        if gain <= 10 * EPSILON * abs(value):
            return value, number, 1
        lower, _ = _backtrack(surface, walk, value, tuning)
        if _is_still(walk.earlier_x, walk.x, tuning.shortest_step):
            assign(walk.x, walk.earlier_x)
            if is_fresh or gain <= tuning.flat * abs(value):
                return value, number, 1 if gain <= tuning.flat * abs(value) else 2
            is_fresh = True
            continue
        value, number = lower, number + 1
        assign(walk.earlier_slopes, walk.slopes)
        _fill_safe_slopes(surface, walk, value, tuning.typical)
        if not walk.has_hessian:
            for i in range(0 if _learn(walk, 0.0, is_fresh) else len(walk.x)):
                for j in range(len(walk.x)):
                    walk.model[i, j] /= 4
            is_fresh = False
    return value, number, 4


def projected_minimum(
    surface: Surface, hessian: Gradient | None, start: Floats, tuning: Tuning
) -> tuple[Iterate, int]:
    """Bertsekas's (1982) projected Newton method, run until rounding stops it; codes as above."""
    walk = _walk_from(np.minimum(np.maximum(start, surface.lower), surface.upper), hessian)
    value, number, code = _follow_projected(surface, walk, tuning)
    return Iterate(walk.x, value, walk.slopes, number), code
