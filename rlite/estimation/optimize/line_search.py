"""The line search of More and Thuente (1994), for steps that meet the strong Wolfe conditions."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import NamedTuple

_DECREASE, _CURVATURE, _WIDTH = 1e-3, 0.9, 0.1
_MAX_TRIALS = 20


class Probe(NamedTuple):
    step: float
    value: float
    slope: float

    def tilted(self, slope: float) -> Probe:
        return Probe(self.step, self.value - self.step * slope, self.slope - slope)


def _cubic_terms(a: Probe, b: Probe) -> tuple[float, float]:
    """The two terms that locate the minimum of the cubic through `a` and `b`, seen from `a`."""
    theta = 3 * (a.value - b.value) / (b.step - a.step) + a.slope + b.slope
    scale = max(abs(theta), abs(a.slope), abs(b.slope))
    gamma = scale * math.sqrt(max(0.0, (theta / scale) ** 2 - a.slope / scale * (b.slope / scale)))
    return theta, -gamma if b.step < a.step else gamma


def _cubic_minimum(a: Probe, b: Probe) -> float:
    theta, gamma = _cubic_terms(a, b)
    ratio = (gamma - a.slope + theta) / (gamma - a.slope + gamma + b.slope)
    return a.step + ratio * (b.step - a.step)


def _next_step(best: Probe, other: Probe | None, trial: Probe, low: float, high: float) -> float:
    """A safeguarded step; `other` is the far end of the bracket, once there is one."""
    step, gap = trial.step, trial.step - best.step
    if trial.value > best.value:
        cubic = _cubic_minimum(best, trial)
        quadratic = (
            best.step + best.slope / ((best.value - trial.value) / gap + best.slope) / 2 * gap
        )
        is_nearer = abs(cubic - best.step) < abs(quadratic - best.step)
        return cubic if is_nearer else cubic + (quadratic - cubic) / 2
    edge = high if gap > 0 else low
    is_turning = trial.slope * best.slope < 0
    if not is_turning and abs(trial.slope) >= abs(best.slope):
        return edge if other is None else _cubic_minimum(trial, other)
    secant = step - trial.slope / (trial.slope - best.slope) * gap
    if is_turning:
        cubic = _cubic_minimum(trial, best)
        return cubic if abs(cubic - step) > abs(secant - step) else secant
    theta, gamma = _cubic_terms(trial, best)
    ratio = (gamma - trial.slope + theta) / (gamma + (best.slope - trial.slope) + gamma)
    cubic = step - ratio * gap if ratio < 0 and gamma != 0 else edge
    if other is None:
        return max(low, min(high, cubic if abs(cubic - step) > abs(secant - step) else secant))
    nearer = cubic if abs(cubic - step) < abs(secant - step) else secant
    return (min if gap > 0 else max)(step + 0.66 * (other.step - step), nearer)


def wolfe_search(
    probe: Callable[[float], Probe], origin: Probe, step: float, longest: float
) -> Probe | None:
    """The accepted probe, which is the last one made, or None if the search fails."""
    wanted = _DECREASE * origin.slope
    best, other = origin, None
    low, high, width, earlier_width = 0.0, 5 * step, longest, 2 * longest
    is_early = True
    for _ in range(_MAX_TRIALS):
        trial = probe(step)
        is_lower = trial.value <= origin.value + step * wanted
        is_early = is_early and not (is_lower and trial.slope >= 0)
        if (
            (is_lower and abs(trial.slope) <= _CURVATURE * -origin.slope)
            or (other and (step <= low or step >= high or high - low <= _WIDTH * high))
            or (step == longest and is_lower and trial.slope <= wanted)
            or (step == 0 and (not is_lower or trial.slope >= wanted))
        ):
            return trial
        tilt = wanted if is_early and trial.value <= best.value and not is_lower else 0.0
        near, new = best.tilted(tilt), trial.tilted(tilt)
        try:
            step = _next_step(near, other and other.tilted(tilt), new, low, high)
        except ZeroDivisionError:
            return None
        if new.value > near.value:
            other = trial
        else:
            best, other = trial, best if new.slope * near.slope < 0 else other
        if other is None:
            low, high = step + 1.1 * (step - best.step), step + 4 * (step - best.step)
        else:
            if abs(other.step - best.step) >= 0.66 * earlier_width:
                step = best.step + (other.step - best.step) / 2
            earlier_width, width = width, abs(other.step - best.step)
            low, high = sorted((best.step, other.step))
        step = min(max(step, 0.0), longest)
        if other and (step <= low or step >= high or high - low <= _WIDTH * high):
            step = best.step
    return None
