"""Limited-memory BFGS within bounds, after Byrd, Lu, Nocedal and Zhu (1995)."""

from __future__ import annotations

import math
from contextlib import suppress

import numpy as np

from rlite.estimation.arrays import Floats
from rlite.estimation.errors import EstimationError
from rlite.estimation.kernels import kernel
from rlite.estimation.optimize.brent import EPSILON
from rlite.estimation.optimize.line_search import Probe, wolfe_search
from rlite.estimation.optimize.problem import Bounds, Gradient, Minimum, Objective, Stopping

_LONGEST_STEP = 1e10


class _Model:
    """The quadratic model's Hessian, `theta I - W M W'`, from the latest moves."""

    def __init__(self, moves: Floats, changes: Floats) -> None:
        count, products = len(moves), moves @ changes.T
        self.theta = float(changes[-1] @ changes[-1] / products[-1, -1])
        self.w = np.concatenate((changes, self.theta * moves)).T
        self.middle = np.zeros((2 * count, 2 * count))  # the inverse of M
        self.middle[:count, :count] = -np.diag(products.diagonal())
        self.middle[count:, :count] = below = np.tril(products, -1)
        self.middle[:count, count:] = below.T
        self.middle[count:, count:] = self.theta * moves @ moves.T
        self.wm = np.linalg.solve(self.middle, self.w.T).T

    def times(self, v: Floats) -> Floats:
        return self.theta * v - self.wm @ (v @ self.w)

    def solve(self, free: Floats, v: Floats) -> Floats:
        """The inverse of the block for the free variables, times `v`."""
        w = self.w[free]
        core = np.linalg.solve(self.middle - w.T @ w / self.theta, v @ w)
        return (v + w @ core / self.theta) / self.theta


def _room(x: Floats, direction: Floats, bounds: Bounds) -> Floats:
    """For each variable, the step along `direction` that takes it to a bound."""
    _fill_room(x, direction, bounds[0], bounds[1], room := np.empty(len(x)))
    return room


@kernel(cost=lambda x, *rest: 10 + len(x))
def _fill_room(x: Floats, direction: Floats, lower: Floats, upper: Floats, room: Floats) -> None:
    for i in range(len(x)):
        gap = (lower[i] if direction[i] < 0 else upper[i]) - x[i]
        room[i] = gap / direction[i] if direction[i] != 0 else math.inf


@kernel(cost=lambda x, *rest: 10 + len(x))
def _projected_slope(x: Floats, slopes: Floats, lower: Floats, upper: Floats) -> float:
    steepest = 0.0
    for i in range(len(x)):
        if slopes[i] != slopes[i]:
            return slopes[i]
        steepest = max(steepest, abs(min(max(slopes[i], x[i] - upper[i]), x[i] - lower[i])))
    return steepest


def _cauchy_point(
    model: _Model, x: Floats, slopes: Floats, bounds: Bounds
) -> tuple[Floats, Floats]:
    """The model's first minimum along the projected gradient, and the variables free there."""
    breaks = _room(x, -slopes, bounds)
    free = (breaks > 0) & ((slopes != 0) | ((x > bounds[0]) & (x < bounds[1])))
    point, direction, elapsed = x.copy(), np.where(free, -slopes, 0.0), 0.0
    for i in np.argsort(breaks, kind="stable").tolist():
        if not free[i]:
            continue
        if not direction.any():
            break
        image = model.times(direction)
        step = max(-(slopes @ direction + (point - x) @ image) / (direction @ image), 0.0)
        if step < breaks[i] - elapsed:
            return point + step * direction, free
        point += (breaks[i] - elapsed) * direction
        point[i] = bounds[int(direction[i] > 0)][i]
        elapsed, direction[i], free[i] = breaks[i], 0.0, False
    return point, free


def _two_loops(moves: Floats, changes: Floats, count: int, v: Floats, shares: Floats) -> None:
    """Multiply `v` in place by the inverse of the model's Hessian, after Nocedal (1980)."""
    size, scale = len(v), 1.0
    for turn in range(2 * count):
        k = count - 1 - turn if turn < count else turn - count
        curvature = along = squares = 0.0
        for i in range(size):
            v[i] *= scale if turn == count else 1.0
            curvature += moves[k, i] * changes[k, i]
            along += (moves[k, i] if turn < count else changes[k, i]) * v[i]
            squares += changes[k, i] * changes[k, i]
        scale = curvature / squares if turn == 0 else scale
        shares[k] -= along / curvature
        for i in range(size):
            v[i] += shares[k] * (changes[k, i] if turn < count else moves[k, i])
        shares[k] = -shares[k]


@kernel(cost=lambda moves, changes, count, x, *rest: 20 + 4 * (count + 1) * len(x))
def _free_target(
    moves: Floats, changes: Floats, count: int, x: Floats, slopes: Floats, bounds: Bounds,
    shares: Floats, target: Floats,
) -> bool:  # fmt: skip
    """Fill in the model's minimum; False if a bound may stand in the way.

    The Cauchy step is no longer than this one, so if neither end meets a bound, none counts.
    """
    for i in range(len(x)):
        target[i] = -slopes[i]
    _two_loops(moves, changes, count, target, shares)
    along = squares = 0.0
    for i in range(len(x)):
        along, squares = along + target[i] * slopes[i], squares + slopes[i] * slopes[i]
    for i in range(len(x)):
        target[i], steepest = x[i] + target[i], x[i] + slopes[i] * (along / squares)
        if not (bounds[0][i] < target[i] < bounds[1][i] and bounds[0][i] < steepest < bounds[1][i]):
            return False
    return True


@kernel(cost=lambda moves, *rest: 10 + moves.size)
def _remember(moves: Floats, changes: Floats, count: int, old: Bounds, new: Bounds) -> int:
    """Add a move if it showed curvature, and count those kept. Each pair is a point and slopes."""
    curvature = descent = 0.0
    for i in range(moves.shape[1]):
        curvature += (new[0][i] - old[0][i]) * (new[1][i] - old[1][i])
        descent -= (new[0][i] - old[0][i]) * old[1][i]
    if not curvature > EPSILON * descent:
        return count
    last = min(count, moves.shape[0] - 1)
    for i in range(moves.shape[1]):
        for k in range(last if last < count else 0):
            moves[k, i], changes[k, i] = moves[k + 1, i], changes[k + 1, i]
        moves[last, i], changes[last, i] = new[0][i] - old[0][i], new[1][i] - old[1][i]
    return last + 1


def _target(moves: Floats, changes: Floats, count: int, walk: _Walk) -> Floats:
    """The model's minimum over the free variables, pulled back inside the bounds."""
    x, slopes, bounds = walk.x, walk.slopes, walk.bounds
    if not count:  # the Hessian is the identity, so each variable goes its own way
        return np.minimum(np.maximum(x - slopes, bounds[0]), bounds[1])
    target = np.empty(len(x))
    with suppress(ZeroDivisionError):
        if _free_target(moves, changes, count, x, slopes, bounds, np.zeros(count), target):
            return target
    model = _Model(moves[:count], changes[:count])
    point, free = _cauchy_point(model, x, slopes, bounds)
    if not free.any():
        return point
    direction = np.zeros(len(x))
    direction[free] = model.solve(free, -(slopes + model.times(point - x))[free])
    room = _room(point, direction, bounds)
    if room[first := room.argmin()] >= 1:
        return point + direction
    point += room[first] * direction
    point[first] = bounds[int(direction[first] > 0)][first]
    return point


class _Walk:
    """The point most recently evaluated."""

    def __init__(self, f: Objective, gradient: Gradient, start: Floats, bounds: Bounds) -> None:
        self.f, self.gradient, self.bounds, self.count = f, gradient, bounds, 0
        limits = np.count_nonzero(np.isfinite(bounds))
        self.has_bounds, self.is_boxed = limits > 0, limits == 2 * len(start)
        self.visit(np.minimum(np.maximum(start, bounds[0]), bounds[1]))

    def visit(self, x: Floats) -> None:
        self.x, self.value = x, self.f(x)
        if not math.isfinite(self.value):
            raise EstimationError("L-BFGS-B needs finite values of 'fn'")
        self.slopes = np.ascontiguousarray(self.gradient(x))
        self.count += 1

    def search(self, target: Floats, is_first: bool) -> bool:
        """Move along the line to `target`, or stay and return False."""
        x, value, slopes = self.x, self.value, self.slopes
        direction, longest = target - x, _LONGEST_STEP
        if self.has_bounds:
            room = 1.0 if is_first else min(_room(x, direction, self.bounds).tolist())
            longest = min(longest, max(room, 0.0))

        def probe(step: float) -> Probe:
            self.visit(target if step == 1 else x + step * direction)
            return Probe(step, self.value, float(self.slopes.dot(direction)))

        origin = Probe(0.0, value, float(slopes.dot(direction)))
        if origin.slope < 0:
            is_scaled = is_first and not self.is_boxed
            step = min(1 / math.sqrt(direction @ direction), longest) if is_scaled else 1.0
            if wolfe_search(probe, origin, step, longest):
                return True
        self.x, self.value, self.slopes = x, value, slopes
        return False


def bounded_bfgs(
    f: Objective,
    gradient: Gradient,
    start: Floats,
    bounds: Bounds,
    stop: Stopping,
    memory: int = 5,
    flat: float = 0.0,
) -> Minimum:
    """L-BFGS-B. It also stops once no projected slope is above `flat`."""
    bounds = np.array(bounds[0], dtype=np.float64), np.array(bounds[1], dtype=np.float64)
    if np.count_nonzero(bounds[0] > bounds[1]):
        return Minimum(start, 0.0, 0, 0, 52, "ERROR: NO FEASIBLE SOLUTION")
    walk, iteration = _Walk(f, gradient, start, bounds), 0
    # The latest moves, and the changes in the gradient, are the first `count` rows.
    moves, changes, count = *np.empty((2, min(memory, max(stop.limit, 0) + 1), len(start))), 0

    def finish(code: int, message: str) -> Minimum:
        if stop.trace:
            stop.trace(f"final  value {walk.value:f} ")
            stop.trace(f"stopped after {iteration} iterations" if code else "converged")
        return Minimum(walk.x, walk.value, walk.count, walk.count, code, message)

    earlier_value = math.inf
    while _projected_slope(walk.x, walk.slopes, *bounds) > flat:
        x, value, slopes = walk.x, walk.value, walk.slopes
        if iteration and earlier_value - value <= stop.relative * max(
            abs(earlier_value), abs(value), 1
        ):
            return finish(0, "CONVERGENCE: REL_REDUCTION_OF_F <= FACTR*EPSMCH")
        try:
            has_moved = walk.search(_target(moves, changes, count, walk), iteration == 0)
        except np.linalg.LinAlgError:
            has_moved = False
        if not has_moved:
            if not count:
                return finish(52, "ERROR: ABNORMAL_TERMINATION_IN_LNSRCH")
            count = 0
            continue
        count = _remember(moves, changes, count, (x, slopes), (walk.x, walk.slopes))
        earlier_value, iteration = value, iteration + 1
        if stop.trace and iteration % stop.report == 0:
            stop.trace(f"iter {iteration:4d} value {walk.value:f}")
        if iteration > stop.limit:
            return finish(1, "NEW_X")
    return finish(0, "CONVERGENCE: NORM OF PROJECTED GRADIENT <= PGTOL")
