"""Limited-memory BFGS within bounds, after Byrd, Lu, Nocedal and Zhu (1995)."""

from __future__ import annotations

import math

import numpy as np

from rlite.estimation.arrays import Floats, ratio
from rlite.estimation.errors import EstimationError
from rlite.estimation.kernels import Callback, kernel
from rlite.estimation.optimize.limited_memory import (
    ADDED,
    BROKEN,
    KEPT,
    SOUND,
    Model,
    clear,
    empty_model,
    fill_target,
    remember,
    room,
)
from rlite.estimation.optimize.line_search import Line, wolfe_search
from rlite.estimation.optimize.problem import Bounds, Gradient, Limits, Minimum, Objective, Stopping
from rlite.estimation.optimize.surface import (
    Surface,
    assign,
    dot,
    fill_slopes,
    reporter,
    surface_of,
    value_at,
)

_LONGEST_STEP = 1e10
MEMORY, FACTOR = 5, 1e7  # moves that are kept; and the tolerance, in units of round-off
_FLAT, _STILL, _STUCK, _OUT_OF_TURNS, _INFEASIBLE, _NOT_FINITE = range(6)
ENDINGS = (
    (0, "CONVERGENCE: NORM OF PROJECTED GRADIENT <= PGTOL"),
    (0, "CONVERGENCE: REL_REDUCTION_OF_F <= FACTR*EPSMCH"),
    (52, "ERROR: ABNORMAL_TERMINATION_IN_LNSRCH"),
    (1, "NEW_X"),
    (52, "ERROR: NO FEASIBLE SOLUTION"),
)


def _projected_slope(x: Floats, slopes: Floats, lower: Floats, upper: Floats) -> float:
    steepest = 0.0
    for i in range(len(x)):
        if slopes[i] != slopes[i]:
            return slopes[i]
        steepest = max(steepest, abs(min(max(slopes[i], x[i] - upper[i]), x[i] - lower[i])))
    return steepest


def _steps(line: Line, bounds: Bounds, is_first: bool) -> tuple[float, float]:
    """Fill in the direction of a line; give the first step to try along it, and the longest."""
    origin, direction, target = line
    longest, limits = _LONGEST_STEP, 0
    for i in range(len(origin)):
        direction[i] = target[i] - origin[i]
        longest = min(longest, max(room(origin, direction, bounds, i), 0.0))
        limits += math.isfinite(bounds[0][i]) + math.isfinite(bounds[1][i])
    if not is_first:
        return 1.0, longest
    longest = 1.0 if limits else _LONGEST_STEP
    if limits == 2 * len(origin):
        return 1.0, longest
    return min(ratio(1.0, math.sqrt(dot(direction, direction))), longest), longest


def _descent_cost(surface: Surface, model: Model, *rest: object) -> float:
    """More variables take more iterations, as well as longer ones."""
    return 300 + model.w.size * min(5 * model.w.size, 350)


@kernel(_descent_cost, calls_back=True)
def follow_bounded(
    surface: Surface, model: Model, x: Floats, slopes: Floats, earlier_slopes: Floats, line: Line,
    stop: Limits, flat: float, report: Callback,
) -> tuple[int, float, int, int]:  # fmt: skip
    """Move `x` to the minimum. Gives the ending, the value, and the evaluations and iterations."""
    bounds, origin = (surface.lower, surface.upper), line[0]
    for i in range(len(x)):
        if surface.lower[i] > surface.upper[i]:
            return _INFEASIBLE, 0.0, 0, 0
    for i in range(len(x)):
        x[i] = min(max(x[i], surface.lower[i]), surface.upper[i])
    value, earlier_value = value_at(surface, x), math.inf
    evaluations, iteration, count, news, state = 1, 0, 0, KEPT, SOUND
    clear(model)
    if not math.isfinite(value):
        return _NOT_FINITE, value, evaluations, iteration
    fill_slopes(surface, x, slopes)
    while _projected_slope(x, slopes, *bounds) > flat:
        least_gain = stop.relative * max(abs(earlier_value), abs(value), 1.0)
        if iteration and earlier_value - value <= least_gain:
            return _STILL, value, evaluations, iteration
        assign(origin, x)
        assign(earlier_slopes, slopes)
        state = fill_target(model, count, news, state, x, slopes, bounds, line[2])
        if state == BROKEN:
            count = 0
            continue
        step, longest = _steps(line, bounds, iteration == 0)
        found, trials = wolfe_search(surface, line, value, step, longest, x, slopes)
        evaluations += trials
        if found == math.inf:
            return _NOT_FINITE, value, evaluations, iteration
        if found != found:
            assign(x, origin)
            assign(slopes, earlier_slopes)
            if count == 0:
                return _STUCK, value, evaluations, iteration
            count = 0
            continue
        news = remember(model, count, (origin, earlier_slopes), (x, slopes))
        count += 1 if news == ADDED else 0
        earlier_value, value, iteration = value, found, iteration + 1
        if stop.report and iteration % stop.report == 0:
            report(iteration, value)
        if iteration > stop.limit:
            return _OUT_OF_TURNS, value, evaluations, iteration
    return _FLAT, value, evaluations, iteration


def bounded_minimum(
    surface: Surface, start: Floats, stop: Stopping, memory: int = MEMORY, flat: float = 0.0
) -> Minimum:
    """L-BFGS-B. It also stops once no projected slope is above `flat`."""
    x, n = np.array(start, dtype=np.float64), len(start)
    model = empty_model(min(memory, max(stop.limit, 0) + 1), n)
    work = np.empty(n), np.empty(n), (np.empty(n), np.empty(n), np.empty(n))
    report = reporter(stop.trace, "iter {:4.0f} value {:f}".format)
    ending, value, count, iterations = follow_bounded(
        surface, model, x, *work, stop.limits, flat, report
    )
    if ending == _NOT_FINITE:
        raise EstimationError("L-BFGS-B needs finite values of 'fn'")
    code, message = ENDINGS[ending]
    if stop.trace and count:
        stop.trace(f"final  value {value:f} ")
        stop.trace(f"stopped after {iterations} iterations" if code else "converged")
    return Minimum(x, value, count, count, code, message)


def bounded_bfgs(
    f: Objective, gradient: Gradient | None, start: Floats, bounds: Bounds, stop: Stopping
) -> Minimum:
    """`bounded_minimum` of a function and its gradient."""
    return bounded_minimum(surface_of(f, gradient, len(start), bounds=bounds), start, stop)
