"""The line search of More and Thuente (1994), for steps that meet the strong Wolfe conditions."""

from __future__ import annotations

import math

from rlite.estimation.arrays import Floats, ratio
from rlite.estimation.optimize.surface import Surface, dot, fill_slopes, value_at

_DECREASE, _CURVATURE, _WIDTH = 1e-3, 0.9, 0.1
_MAX_TRIALS = 20
_Probe = tuple[float, float, float]  # a step, and the value and the slope there
Line = tuple[Floats, Floats, Floats]  # the origin, the direction, and the point one step along


def _tilted(probe: _Probe, tilt: float) -> tuple[float, float, float]:
    step, value, slope = probe
    return step, value - step * tilt, slope - tilt


def _cubic_terms(a: _Probe, b: _Probe) -> tuple[float, float]:
    """The two terms that locate the minimum of the cubic through `a` and `b`, seen from `a`."""
    (a_step, a_value, a_slope), (b_step, b_value, b_slope) = a, b
    theta = ratio(3 * (a_value - b_value), b_step - a_step) + a_slope + b_slope
    scale = max(abs(theta), abs(a_slope), abs(b_slope))
    square = ratio(theta, scale) * ratio(theta, scale)
    gamma = scale * math.sqrt(max(0.0, square - ratio(a_slope, scale) * ratio(b_slope, scale)))
    return theta, -gamma if b_step < a_step else gamma


def _cubic_minimum(a: _Probe, b: _Probe) -> float:
    theta, gamma = _cubic_terms(a, b)
    return a[0] + ratio(gamma - a[2] + theta, gamma - a[2] + gamma + b[2]) * (b[0] - a[0])


def _next_step(
    best: _Probe, other: _Probe, trial: _Probe, is_bracketed: bool, low: float, high: float
) -> float:
    """A safeguarded step; `other` is the far end of the bracket, once there is one."""
    (best_step, best_value, best_slope), (step, value, slope) = best, trial
    gap = step - best_step
    if value > best_value:
        cubic = _cubic_minimum(best, trial)
        quadratic = (
            best_step + ratio(best_slope, ratio(best_value - value, gap) + best_slope) / 2 * gap
        )
        is_nearer = abs(cubic - best_step) < abs(quadratic - best_step)
        return cubic if is_nearer else cubic + (quadratic - cubic) / 2
    edge = high if gap > 0 else low
    is_turning = slope * best_slope < 0
    if not is_turning and abs(slope) >= abs(best_slope):
        return _cubic_minimum(trial, other) if is_bracketed else edge
    secant = step - ratio(slope, slope - best_slope) * gap
    if is_turning:
        cubic = _cubic_minimum(trial, best)
        return cubic if abs(cubic - step) > abs(secant - step) else secant
    theta, gamma = _cubic_terms(trial, best)
    share = ratio(gamma - slope + theta, gamma + (best_slope - slope) + gamma)
    cubic = step - share * gap if share < 0 and gamma != 0 else edge
    if not is_bracketed:
        return max(low, min(high, cubic if abs(cubic - step) > abs(secant - step) else secant))
    nearer = cubic if abs(cubic - step) < abs(secant - step) else secant
    furthest = step + 0.66 * (other[0] - step)
    return min(furthest, nearer) if gap > 0 else max(furthest, nearer)


def wolfe_search(
    surface: Surface, line: Line, first_value: float, step: float, longest: float, x: Floats,
    slopes: Floats,
) -> tuple[float, int]:  # fmt: skip
    """Move `x` and its `slopes` along a line. Gives the value there, and the count of trials.

    The value is NaN if the search fails, and infinite if the objective does.
    """
    origin, direction, target = line
    first_slope = dot(slopes, direction)
    wanted, is_early, is_bracketed = _DECREASE * first_slope, True, False
    best_step, best_value, best_slope = far_step, far_value, far_slope = (
        0.0,
        first_value,
        first_slope,
    )
    low, high, width, earlier_width = 0.0, 5 * step, longest, 2 * longest
    count = 0
    while count < _MAX_TRIALS and first_slope < 0 and step == step:
        for i in range(len(x)):
            x[i] = target[i] if step == 1 else origin[i] + step * direction[i]
        value, count = value_at(surface, x), count + 1
        if not math.isfinite(value):
            return math.inf, count
        fill_slopes(surface, x, slopes)
        slope, is_lower = dot(slopes, direction), value <= first_value + step * wanted
        is_early = is_early and not (is_lower and slope >= 0)
        if (
            (is_lower and abs(slope) <= _CURVATURE * -first_slope)
            or (is_bracketed and (step <= low or step >= high or high - low <= _WIDTH * high))
            or (step == longest and is_lower and slope <= wanted)
            or (step == 0 and (not is_lower or slope >= wanted))
        ):
            return value, count
        tilt = wanted if is_early and value <= best_value and not is_lower else 0.0
        near, new = (
            _tilted((best_step, best_value, best_slope), tilt),
            _tilted((step, value, slope), tilt),
        )
        far = _tilted((far_step, far_value, far_slope), tilt)
        following = _next_step(near, far, new, is_bracketed, low, high)
        if new[1] > near[1]:
            far_step, far_value, far_slope, is_bracketed = step, value, slope, True
        else:
            if new[2] * near[2] < 0:
                far_step, far_value, far_slope = best_step, best_value, best_slope
                is_bracketed = True
            best_step, best_value, best_slope = step, value, slope
        step = following
        if is_bracketed:
            if abs(far_step - best_step) >= 0.66 * earlier_width:
                step = best_step + (far_step - best_step) / 2
            earlier_width, width = width, abs(far_step - best_step)
            low, high = min(best_step, far_step), max(best_step, far_step)
        else:
            low, high = step + 1.1 * (step - best_step), step + 4 * (step - best_step)
        step = min(max(step, 0.0), longest)
        if is_bracketed and (step <= low or step >= high or high - low <= _WIDTH * high):
            step = best_step
    return math.nan, count
