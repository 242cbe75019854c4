"""General-purpose minimisation: `optim` and its Hessian."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from rlite.estimation.arrays import EPSILON
from rlite.estimation.kernels import Callback
from rlite.estimation.optimize import bounded, nash, simplex
from rlite.estimation.optimize.problem import (
    ITERATIONS,
    TOLERANCE,
    Bounds,
    Gradient,
    Minimum,
    Objective,
    Stopping,
)
from rlite.estimation.optimize.surface import STEP, Scaling, Surface, hessian_at, surface_of
from rlite.interpreter.repeated import Objectives
from rlite.library.api import (
    MISSING,
    Choice,
    Dots,
    Doubles,
    Evaluator,
    Missing,
    RError,
    Value,
    builtin,
    not_supported,
    warn,
)
from rlite.library.stats.callbacks import (
    finite_number,
    on_parameters,
    per_parameter,
    settings,
)
from rlite.library.stats.scalars import number
from rlite.library.stats.univariate_solvers import least_point
from rlite.runtime.attributes import names_of
from rlite.runtime.build import doubles, integers, logicals, matrix, named_list, strings
from rlite.runtime.code import Function
from rlite.runtime.coerce import as_doubles, as_vector
from rlite.runtime.seed import random_stream
from rlite.runtime.values import NA_INTEGER, Array, Double, RList, length

METHODS = ("Nelder-Mead", "BFGS", "CG", "L-BFGS-B", "SANN", "Brent")
_CONTROL = {
    "trace": 0, "fnscale": 1.0, "parscale": None, "ndeps": None, "maxit": None,
    "abstol": -math.inf, "reltol": TOLERANCE,
    **dict(zip(("alpha", "beta", "gamma"), simplex.FACTORS, strict=True)),
    "REPORT": None, "warn.1d.NelderMead": True, "type": 1, "lmm": bounded.MEMORY,
    "factr": bounded.FACTOR, "pgtol": 0.0, "tmax": 10, "temp": 10.0,
}  # fmt: skip
_UNBOUNDED = np.array([-np.inf]), np.array([np.inf])
_COUNT_NAMES = strings(("function", "gradient"))
_LIMITS = {"Nelder-Mead": simplex.EVALUATIONS, "SANN": 10000}


class _RandomWalk:
    """The random side of annealing: Gaussian steps, or those of the user's generator."""

    def __init__(self, r: Evaluator, generator: Gradient | None, scales: Array | float) -> None:
        self.stream, self.generator, self.scales = random_stream(r), generator, scales
        self.has_tested = False

    def uniform(self) -> float:
        self.has_tested = True
        return self.stream.uniform()

    def propose(self, x: Array, spread: float) -> Array:
        stream = self.stream
        if self.generator is None:
            return x + spread * stream.normals(len(x))
        # As in R, a generator that draws starts again from the number that tested the last point.
        lent, self.has_tested = int(self.has_tested), False
        stream.position -= lent
        block, position = stream.block, stream.position
        point = self.generator(x * self.scales) / self.scales
        if stream.block is block and stream.position == position:
            stream.position += lent
        return point


class Problem:
    """A function to minimise under a control list; its methods work on the scaled parameters."""

    def __init__(
        self,
        r: Evaluator,
        f: Objective,
        slopes: Gradient | None,
        size: int,
        control: Value,
        **defaults: Any,
    ) -> None:
        self.r, self.f, self.slopes = r, f, slopes
        self.control = settings(control, _CONTROL | defaults if defaults else _CONTROL)
        self.unit = number(self.control["fnscale"])
        self.size, self.scales = size, self._per_parameter("parscale", size, 1.0)
        self.scaling = Scaling(self.scales, self.unit, self._per_parameter("ndeps", size, STEP))

    def _per_parameter(self, name: str, size: int, default: float) -> Array | float:
        given = self.control[name]
        if given is not None and length(given) != size:
            raise RError(f"'{name}' is of the wrong length")
        return default if given is None else as_doubles(given)

    def __getitem__(self, name: str) -> float:
        return value if type(value := self.control[name]) is float else number(value)

    def _whole(self, name: str) -> int:
        if not abs(value := self[name]) < 2**31:
            raise RError(f"'{name}' is not an integer")
        return int(value)

    def _surface(self, bounds: Bounds | None = None) -> Surface:
        return surface_of(self.f, self.slopes, self.size, self.scaling, bounds)

    def hessian(self, par: Array) -> Array:
        return hessian_at(self._surface(), par)

    def _stopping(self, method: str) -> Stopping:
        limit = (
            _LIMITS.get(method, ITERATIONS)
            if self.control["maxit"] is None
            else self._whole("maxit")
        )
        relative = self["factr"] * EPSILON if method == "L-BFGS-B" else self["reltol"]
        trace = self.r.out.line if self["trace"] > 0 else None
        if trace and method == "CG":
            raise not_supported(f"'trace' with method \"{method}\"")
        report = number(self.control["REPORT"] or (100 if method == "SANN" else 10))
        return Stopping(limit, relative, self["abstol"], trace, max(int(report), 1))

    def _annealed(self, f: Surface, x: Array, stop: Stopping) -> Minimum:
        if self["tmax"] < 1:
            raise RError("'tmax' is not a positive integer")
        walk = _RandomWalk(self.r, self.slopes, self.scales)
        return nash.anneal(
            f, x, stop, walk.propose, walk.uniform, self["temp"], self._whole("tmax")
        )

    def _scaled_bounds(self, bounds: Bounds | None) -> Bounds:
        lower, upper = (per_parameter(limits, self.size) for limits in bounds or _UNBOUNDED)
        if type(self.scales) is not float:
            lower, upper = lower / self.scales, upper / self.scales
        return np.fmax(lower, -np.inf), np.fmin(upper, np.inf)  # NA is no bound

    def _scaled_minimum(self, x: Array, method: str, bounds: Bounds | None) -> Minimum:
        stop = self._stopping(method)
        if method == "L-BFGS-B":
            surface, memory = self._surface(self._scaled_bounds(bounds)), max(self._whole("lmm"), 1)
            return bounded.bounded_minimum(surface, x, stop, memory, self["pgtol"])
        surface = self._surface()
        if method == "Nelder-Mead":
            return simplex.nelder_mead(
                surface, x, stop, (self["alpha"], self["beta"], self["gamma"])
            )
        if method == "BFGS":
            return nash.metric_minimum(surface, x, stop)
        if method == "SANN":
            return self._annealed(surface, x, stop)
        if self["type"] not in (1, 2, 3):
            raise RError("unknown 'type' in \"CG\" method")
        return nash.conjugate_gradients(surface, x, stop, self._whole("type"))

    def minimum(self, start: Array, method: str, bounds: Bounds | None = None) -> Minimum:
        """The minimum, in the caller's units."""
        if type(self.scales) is float and self.unit == 1:
            return self._scaled_minimum(start, method, bounds)
        found = self._scaled_minimum(start / self.scales, method, bounds)
        counts = found.evaluations, found.gradients
        value = found.value * self.unit
        return Minimum(found.x * self.scales, value, *counts, found.code, found.message)


def _single_value(value: Value) -> float:
    if length(value) != 1:
        raise RError(f"objective function in optim evaluates to length {length(value)} not 1")
    return number(value)


def callbacks(
    r: Evaluator, par: Value, fn: Value, gr: Function | None, dots: Dots
) -> tuple[Objective, Gradient | None]:
    group, size = Objectives(r, dots), length(par)
    objective = Callback(on_parameters(group, fn, ("fn", "par"), par, _single_value))

    def checked(value: Value) -> Array:
        if len(slopes := as_doubles(value)) != size:
            raise RError(f"gradient in optim evaluated to length {len(slopes)} not {size}")
        return slopes

    if gr is None:
        return objective, None
    return objective, Callback(on_parameters(group, gr, ("gr", "par"), par, checked, True))


def result_parts(par: Value, found: Minimum) -> dict[str, Any]:
    counts = [found.evaluations, NA_INTEGER if found.gradients is None else found.gradients]
    return {
        "par": Double(found.x, as_vector(par).attrs),
        "value": found.value,
        "counts": integers(counts, _COUNT_NAMES),
        "convergence": found.code,
        "message": found.message,
    }


def _brent(problem: Problem, lower: Array, upper: Array) -> dict[str, Any]:
    if problem.size != 1:
        raise RError('method = "Brent" is only available for one-dimensional optimization')
    if not np.isfinite([*lower, *upper]).all():
        raise RError("'lower' and 'upper' must be finite values")

    def objective(x: float) -> float:
        return finite_number(problem.f(np.array([x])) / problem.unit, "optimize")

    best = least_point(objective, float(lower[0]), float(upper[0]), problem["reltol"])
    counts = logicals([0, 0], _COUNT_NAMES, np.ones(2, dtype=bool))
    value = problem.f(np.array([best]))
    return {"par": best, "value": value, "counts": counts, "convergence": 0, "message": None}


def minimise(
    r: Evaluator, par: Value, objective: Objective, gradient: Gradient | None, method: str,
    bounds: Bounds = _UNBOUNDED, control: Value = None, hessian: bool = False,
) -> dict[str, Any]:  # fmt: skip
    """The parts of what `optim` gives, for functions of plain arrays."""
    lower, upper = bounds
    has_bounds = any(x > -math.inf for x in lower.tolist()) or any(
        x < math.inf for x in upper.tolist()
    )
    if has_bounds and method not in ("L-BFGS-B", "Brent"):
        warn("bounds can only be used with method L-BFGS-B (or Brent)")
        method = "L-BFGS-B"
    start = as_doubles(par)
    problem = Problem(r, objective, gradient, len(start), control)
    given = names_of(control)
    if method == "L-BFGS-B" and given is not None and {"reltol", "abstol"} & set(given):
        warn("method L-BFGS-B uses 'factr' (and 'pgtol') instead of 'reltol' and 'abstol'")
    if len(start) == 1 and method == "Nelder-Mead" and problem["warn.1d.NelderMead"]:
        warn(
            "one-dimensional optimization by Nelder-Mead is unreliable:\n"
            'use "Brent" or optimize() directly'
        )
    if method == "Brent":
        result = _brent(problem, lower, upper)
    else:
        result = result_parts(par, problem.minimum(start, method, bounds))
    if hessian:
        names = names_of(par)
        result["hessian"] = matrix(problem.hessian(as_doubles(result["par"])), names, names)
    return result


@builtin(
    'optim(par, fn, gr = NULL, ..., method = c("Nelder-Mead", "BFGS", "CG", "L-BFGS-B", "SANN",'
    ' "Brent"), lower = -Inf, upper = Inf, control = list(), hessian = FALSE)'
)
def optim(
    r: Evaluator,
    par: Value,
    fn: Function,
    gr: Function | None,
    dots: Dots,
    method: Choice,
    lower: Doubles | Missing,
    upper: Doubles | Missing,
    control: Value | Missing,
    hessian: bool,
) -> Value:
    """Minimise a function of several parameters, with or without its gradient and bounds."""
    control = None if control is MISSING else control
    lower = _UNBOUNDED[0] if isinstance(lower, Missing) else lower
    upper = _UNBOUNDED[1] if isinstance(upper, Missing) else upper
    par = doubles(as_doubles(par), names_of(par)) if isinstance(par, RList) else par
    functions = callbacks(r, par, fn, gr, dots)
    return named_list(minimise(r, par, *functions, method, (lower, upper), control, hessian))


@builtin("optimHess(par, fn, gr = NULL, ..., control = list())")
def optim_hess(
    r: Evaluator, par: Value, fn: Function, gr: Function | None, dots: Dots, control: Value
) -> Value:
    """The matrix of second derivatives of a function at a point, by finite differences."""
    problem = Problem(r, *callbacks(r, par, fn, gr, dots), length(par), control)
    return matrix(problem.hessian(as_doubles(par)), names_of(par), names_of(par))
