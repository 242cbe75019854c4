"""Limited-memory BFGS within bounds, after Byrd, Lu, Nocedal and Zhu (1995)."""

from __future__ import annotations

import math

import numpy as np

from rlite.estimation.arrays import Floats
from rlite.estimation.errors import EstimationError
from rlite.estimation.kernels import kernel
from rlite.estimation.optimize.brent import EPSILON
from rlite.estimation.optimize.line_search import Probe, wolfe_search
from rlite.estimation.optimize.problem import Bounds, Gradient, Minimum, Objective, Stopping

_LONGEST_STEP = 1e10
_Pairs = tuple[Floats, Floats]  # rows of the latest moves, and of the changes in the gradient


class _Model:
    """The quadratic model's Hessian, `theta I - W M W'`, from the latest moves."""

    def __init__(self, moves: Floats, changes: Floats) -> None:
        self.theta, self.w, self.middle = 1.0, moves.T, np.zeros((0, 0))
        if count := len(moves):
            products = moves @ changes.T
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
    gaps = np.where(direction < 0, bounds[0], bounds[1]) - x
    return np.divide(gaps, direction, out=np.full(len(x), np.inf), where=direction != 0)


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


@kernel(cost=lambda moves, *rest: 4 * moves.size)
def _two_loops(moves: Floats, changes: Floats, v: Floats, shares: Floats) -> None:
    """Multiply `v` in place by the inverse of the model's Hessian, after Nocedal (1980)."""
    count, size, scale = moves.shape[0], len(v), 1.0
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


def _target(pairs: _Pairs, walk: _Walk) -> Floats:
    """The model's minimum over the free variables, pulled back inside the bounds."""
    x, slopes, bounds = walk.x, walk.slopes, walk.bounds
    if len(pairs[0]):
        _two_loops(*pairs, direction := -slopes, np.zeros(len(pairs[0])))
        if not walk.has_bounds and np.isfinite(direction @ direction):
            return x + direction
        # The Cauchy step is no longer than this one, so if neither end meets a bound, none counts.
        ends = np.array([x + direction, x + slopes * (direction @ slopes / (slopes @ slopes))])
        if ((ends > bounds[0]) & (ends < bounds[1])).all():
            return ends[0]
    model = _Model(*pairs)
    point, free = _cauchy_point(model, x, slopes, bounds)
    if not len(pairs[0]) or not free.any():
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
        self.has_bounds = bool(np.isfinite(bounds).any())
        self.visit(np.clip(start, *bounds))

    def visit(self, x: Floats) -> None:
        self.x, self.value = x, self.f(x)
        if not math.isfinite(self.value):
            raise EstimationError("L-BFGS-B needs finite values of 'fn'")
        self.slopes = self.gradient(x)
        self.count += 1

    def projected_slope(self) -> float:
        cut = self.slopes
        if self.has_bounds:
            cut = np.minimum(np.maximum(cut, self.x - self.bounds[1]), self.x - self.bounds[0])
        return float(np.abs(cut).max(initial=0))

    def search(self, target: Floats, is_first: bool) -> bool:
        """Move along the line to `target`, or stay and return False."""
        x, value, slopes = self.x, self.value, self.slopes
        direction, longest = target - x, _LONGEST_STEP
        if self.has_bounds:
            room = 1.0 if is_first else float(_room(x, direction, self.bounds).min())
            longest = min(longest, max(room, 0.0))

        def probe(step: float) -> Probe:
            self.visit(target if step == 1 else x + step * direction)
            return Probe(step, self.value, float(self.slopes @ direction))

        origin = Probe(0.0, value, float(slopes @ direction))
        if origin.slope < 0:
            is_scaled = is_first and not np.isfinite(self.bounds).all()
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
    if (bounds[0] > bounds[1]).any():
        return Minimum(start, 0.0, 0, 0, 52, "ERROR: NO FEASIBLE SOLUTION")
    walk, iteration = _Walk(f, gradient, start, bounds), 0
    pairs = forgotten = (np.empty((0, len(start))), np.empty((0, len(start))))

    def finish(code: int, message: str) -> Minimum:
        if stop.trace:
            stop.trace(f"final  value {walk.value:f} ")
            stop.trace(f"stopped after {iteration} iterations" if code else "converged")
        return Minimum(walk.x, walk.value, walk.count, walk.count, code, message)

    earlier_value = math.inf
    while walk.projected_slope() > flat:
        x, value, slopes = walk.x, walk.value, walk.slopes
        if iteration and earlier_value - value <= stop.relative * max(
            abs(earlier_value), abs(value), 1
        ):
            return finish(0, "CONVERGENCE: REL_REDUCTION_OF_F <= FACTR*EPSMCH")
        try:
            has_moved = walk.search(_target(pairs, walk), iteration == 0)
            move, change = walk.x - x, walk.slopes - slopes
            if has_moved and move @ change > EPSILON * -(slopes @ move):
                pairs = (
                    np.concatenate((pairs[0], move[None]))[-memory:],
                    np.concatenate((pairs[1], change[None]))[-memory:],
                )
        except np.linalg.LinAlgError:
            has_moved = False
        if not has_moved:
            if pairs is forgotten:
                return finish(52, "ERROR: ABNORMAL_TERMINATION_IN_LNSRCH")
            pairs = forgotten
            continue
        earlier_value, iteration = value, iteration + 1
        if stop.trace and iteration % stop.report == 0:
            stop.trace(f"iter {iteration:4d} value {walk.value:f}")
        if iteration > stop.limit:
            return finish(1, "NEW_X")
    return finish(0, "CONVERGENCE: NORM OF PROJECTED GRADIENT <= PGTOL")
