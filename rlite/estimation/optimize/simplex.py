"""The method of Nelder and Mead: algorithm 19 of Nash (1990), Compact Numerical Methods."""

from __future__ import annotations

import math

import numpy as np

from rlite.estimation.arrays import Floats
from rlite.estimation.errors import EstimationError
from rlite.estimation.kernels import Callback, kernel
from rlite.estimation.optimize.problem import BAD_START, Limits, Minimum, Stopping
from rlite.estimation.optimize.surface import Surface, reporter, value_at

BIG = 1e35  # stands for a value that cannot be computed
FACTORS = (1.0, 0.5, 2.0)  # that reflect, contract and expand the simplex
EVALUATIONS, SPARE_ROWS = 500, 3
_ACTIONS = ("BUILD", "SHRINK", "EXTENSION", "HI-REDUCTION", "LO-REDUCTION")
_BUILD, _SHRINK, _EXTENSION, _HIGH_REDUCTION, _LOW_REDUCTION, _START = range(6)


def _blend(points: Floats, target: int, a: float, first: int, b: float, second: int) -> None:
    for i in range(points.shape[1]):
        points[target, i] = a * points[first, i] + b * points[second, i]


def _evaluate(surface: Surface, points: Floats, values: Floats, row: int, x: Floats) -> None:
    for i in range(len(x)):
        x[i] = points[row, i]
    value = value_at(surface, x)
    values[row] = value if math.isfinite(value) else BIG


def _replace(points: Floats, values: Floats, target: int, source: int) -> None:
    values[target] = values[source]
    for i in range(points.shape[1]):
        points[target, i] = points[source, i]


def _fill_centroid(points: Floats, high: int) -> None:
    n = points.shape[1]
    for i in range(n):
        total = -points[high, i]
        for j in range(n + 1):
            total += points[j, i]
        points[n + 1, i] = total / n


def _shrink(points: Floats, low: int, factor: float) -> float:
    """Move every vertex toward the lowest, and give the new size."""
    size = 0.0
    for j in range(points.shape[1] + 1):
        for i in range(points.shape[1]):
            points[j, i] = factor * (points[j, i] - points[low, i]) + points[low, i]
            size += abs(points[j, i] - points[low, i])
    return size


def _descend(
    surface: Surface, x: Floats, points: Floats, values: Floats,
    factors: tuple[float, float, float], stop: Limits, report: Callback,
) -> tuple[int, int, int]:  # fmt: skip
    """The lowest vertex, the count of evaluations, and the code. The spare rows follow them."""
    reflection, contraction, expansion = factors
    n = len(x)
    centroid, mirrored, trial = n + 1, n + 2, n + 3
    spread = stop.relative * (abs(values[0]) + stop.relative)
    step = 0.0
    for at in x:
        step = max(step, 0.1 * abs(at))
    step = step if step > 0 else 0.1
    if stop.report:
        report(_START, values[0], spread, step)
    low, count, action, size = 0, 1, _BUILD, n * step
    for j in range(n + 1):
        for i in range(n):
            points[j, i] = x[i] + step if j == i + 1 else x[i]
    while count <= stop.limit:
        for j in range(n + 1 if action <= _SHRINK else 0):
            if j != low:
                _evaluate(surface, points, values, j, x)
                count += 1
        high = low
        for j in range(n + 1):
            low = j if values[j] < values[low] else low
            high = j if values[j] > values[high] else high
        least, most = values[low], values[high]
        if most <= least + spread or least <= stop.absolute:
            break
        if stop.report:
            report(action, count, most, least)
        _fill_centroid(points, high)
        _blend(points, mirrored, 1 + reflection, centroid, -reflection, high)
        _evaluate(surface, points, values, mirrored, x)
        count += 2
        if values[mirrored] < least:
            action = _EXTENSION
            _blend(points, trial, expansion, mirrored, 1 - expansion, centroid)
        else:
            action = _LOW_REDUCTION if values[mirrored] < most else _HIGH_REDUCTION
        if action != _HIGH_REDUCTION:
            _replace(points, values, high, mirrored)
        if action != _EXTENSION:
            _blend(points, trial, 1 - contraction, high, contraction, centroid)
        _evaluate(surface, points, values, trial, x)
        if values[trial] < values[high]:
            _replace(points, values, high, trial)
        elif action == _HIGH_REDUCTION:
            action, earlier_size, size = _SHRINK, size, _shrink(points, low, contraction)
            if size >= earlier_size:
                return low, count, 1 if count > stop.limit else 10
    return low, count, int(count > stop.limit)


@kernel(lambda surface, x, *rest: 100 * len(x) ** 2 * (5 + len(x)), calls_back=True)
def follow_simplex(
    surface: Surface, x: Floats, points: Floats, values: Floats,
    factors: tuple[float, float, float], stop: Limits, report: Callback,
) -> tuple[float, int, int, int]:  # fmt: skip
    """Move `x` to the minimum; give the value, the evaluations, no gradients, and the code."""
    values[0] = value_at(surface, x)
    if stop.limit <= 0 or not math.isfinite(values[0]):
        return values[0], 0, 0, 0 if stop.limit <= 0 else BAD_START
    low, count, code = _descend(surface, x, points, values, factors, stop, report)
    for i in range(len(x)):
        x[i] = points[low, i]
    return values[low], count, 0, code


def _progress(action: float, *numbers: float) -> str:
    if action != _START:
        return "{:16}{:4.0f} {:f} {:f}".format(_ACTIONS[int(action)], *numbers)
    return (
        "  Nelder-Mead direct search function minimizer\n"
        "function value for initial parameters = {:f}\n"
        "  Scaled convergence tolerance is {:g}\nStepsize computed as {:f}"
    ).format(*numbers)


def nelder_mead(
    surface: Surface, start: Floats, stop: Stopping, factors: tuple[float, float, float] = FACTORS
) -> Minimum:
    """`stop.limit` bounds the evaluations."""
    x, rows, report = start.copy(), len(start) + 1 + SPARE_ROWS, reporter(stop.trace, _progress)
    room = np.empty((rows, len(x))), np.empty(rows)
    value, count, _, code = follow_simplex(surface, x, *room, factors, stop.limits, report)
    if code == BAD_START:
        raise EstimationError("function cannot be evaluated at initial parameters")
    if stop.trace and count:
        stop.trace(f"Exiting from Nelder Mead minimizer\n    {count} function evaluations used")
    return Minimum(x, value, count, None, code)
