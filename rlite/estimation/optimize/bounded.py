"""Limited-memory BFGS within bounds, after Byrd, Lu, Nocedal and Zhu (1995)."""

from __future__ import annotations

import math

import numpy as np

from rlite.estimation.arrays import Floats
from rlite.estimation.errors import EstimationError
from rlite.estimation.optimize.brent import EPSILON
from rlite.estimation.optimize.line_search import Probe, wolfe_search
from rlite.estimation.optimize.problem import Bounds, Gradient, Minimum, Objective, Stopping

_LONGEST_STEP = 1e10


class _Model:
    """The quadratic model's Hessian, `theta I - W M W'`, from the latest moves."""

    def __init__(self, size: int, pairs: list[tuple[Floats, Floats]]) -> None:
        self.pairs, self.theta = pairs, 1.0
        self.w, self.middle = np.zeros((size, 0)), np.zeros((0, 0))
        if pairs:
            moves, changes = (np.array(part) for part in zip(*pairs, strict=True))
            count, products = len(pairs), moves @ changes.T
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


def _target(model: _Model, x: Floats, slopes: Floats, bounds: Bounds) -> Floats:
    """The model's minimum over the free variables, pulled back inside the bounds."""
    if model.pairs and not np.isfinite(bounds).any():
        return x + model.solve(np.ones(len(x), dtype=bool), -slopes)
    point, free = _cauchy_point(model, x, slopes, bounds)
    if not model.pairs or not free.any():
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
        self.visit(np.clip(start, *bounds))

    def visit(self, x: Floats) -> None:
        self.x, self.value = x, self.f(x)
        if not math.isfinite(self.value):
            raise EstimationError("L-BFGS-B needs finite values of 'fn'")
        self.slopes = self.gradient(x)
        self.count += 1

    def projected_slope(self) -> float:
        cut = np.clip(self.slopes, self.x - self.bounds[1], self.x - self.bounds[0])
        return float(np.abs(cut).max(initial=0))

    def search(self, target: Floats, is_first: bool) -> bool:
        """Move along the line to `target`, or stay and return False."""
        x, value, slopes = self.x, self.value, self.slopes
        direction, is_finite = target - x, np.isfinite(self.bounds)
        longest = min(_LONGEST_STEP, max(float(_room(x, direction, self.bounds).min()), 0.0))
        if is_first and is_finite.any():
            longest = 1.0

        def probe(step: float) -> Probe:
            self.visit(target if step == 1 else x + step * direction)
            return Probe(step, self.value, float(self.slopes @ direction))

        origin = Probe(0.0, value, float(slopes @ direction))
        if origin.slope < 0:
            is_scaled = is_first and not is_finite.all()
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
    walk, model, iteration = _Walk(f, gradient, start, bounds), _Model(len(start), []), 0

    def finish(code: int, message: str) -> Minimum:
        if stop.trace:
            stop.trace(f"final  value {walk.value:f} ")
            stop.trace(f"stopped after {iteration} iterations" if code else "converged")
        return Minimum(walk.x, walk.value, walk.count, walk.count, code, message)

    if stop.trace:
        stop.trace(f"N = {len(start)}, M = {memory} machine precision = {EPSILON:g}")
    earlier_value = math.inf
    while walk.projected_slope() > flat:
        x, value, slopes = walk.x, walk.value, walk.slopes
        if iteration and earlier_value - value <= stop.relative * max(
            abs(earlier_value), abs(value), 1
        ):
            return finish(0, "CONVERGENCE: REL_REDUCTION_OF_F <= FACTR*EPSMCH")
        try:
            has_moved = walk.search(_target(model, x, slopes, bounds), iteration == 0)
            move, change = walk.x - x, walk.slopes - slopes
            if has_moved and move @ change > EPSILON * -(slopes @ move):
                model = _Model(len(x), [*model.pairs, (move, change)][-memory:])
        except np.linalg.LinAlgError:
            has_moved = False
        if not has_moved:
            if not model.pairs:
                return finish(52, "ERROR: ABNORMAL_TERMINATION_IN_LNSRCH")
            model = _Model(len(x), [])
            continue
        earlier_value, iteration = value, iteration + 1
        if stop.trace and iteration % stop.report == 0:
            stop.trace(f"iter {iteration:4d} value {walk.value:f}")
        if iteration > stop.limit:
            return finish(1, "NEW_X")
    return finish(0, "CONVERGENCE: NORM OF PROJECTED GRADIENT <= PGTOL")
