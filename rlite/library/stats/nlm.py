"""Newton-type minimisation: `nlm`, and `nlminb` within bounds."""

from __future__ import annotations

import math
from functools import partial
from typing import Annotated, Any

import numpy as np

from rlite.estimation.kernels import Callback
from rlite.estimation.optimize import newton
from rlite.estimation.optimize.newton import Iterate, Tuning
from rlite.estimation.optimize.surface import Scaling, Surface, surface_of
from rlite.interpreter.repeated import Objectives
from rlite.library.api import (
    Between,
    Count,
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
    are_finite,
    finite_number,
    on_parameters,
    per_parameter,
    settings,
)
from rlite.library.stats.scalars import number
from rlite.runtime.attributes import attr, names_of
from rlite.runtime.build import doubles, integers, named_list
from rlite.runtime.code import Function
from rlite.runtime.coerce import as_doubles
from rlite.runtime.values import Array, Double, length

_NLM_ENDINGS = (
    "Relative gradient close to zero.\nCurrent iterate is probably solution.",
    "Successive iterates within tolerance.\nCurrent iterate is probably solution.",
    "Last global step failed to locate a point lower than x.\nEither x is an approximate local"
    " minimum of the function,\nthe function is too non-linear for this algorithm,\nor steptol is"
    " too large.",
    "Iteration limit exceeded.  Algorithm failed.",
    "Maximum step size exceeded 5 consecutive times.\nEither the function is unbounded below,\n"
    "becomes asymptotic to a finite value\nfrom above in some direction,\nor stepmx is too small.",
)
_ONE = np.ones(1)
_NLM_SCALING = Scaling(complaint="non-finite value supplied by 'nlm'")
_NLMINB_CONTROL = {
    "eval.max": 200, "iter.max": 150, "maxiter": None, "trace": 0, "abs.tol": 0, "rel.tol": 1e-10,
    "x.tol": 1.5e-8, "xf.tol": 2.2e-14, "step.min": 1, "step.max": 1, "sing.tol": None,
    "scale.init": None, "diff.g": None,
}  # fmt: skip
_NLMINB_ENDINGS = {
    1: "relative convergence (4)",
    2: "X-convergence (3)",
    3: "false convergence (8)",
    4: "iteration limit reached without convergence (10)",
}


class _Remembered:
    """A function whose latest value is kept, since its derivatives come as attributes of that."""

    def __init__(self, r: Evaluator, f: Function, dots: Dots, start: Array) -> None:
        self.number = on_parameters(Objectives(r, dots), f, ("f", "x"), Double(start), self._kept)
        self.result: Value = None
        self.key, self.latest = b"", math.nan

    def _kept(self, result: Value) -> float:
        if length(result) != 1:
            raise RError("invalid function value in 'nlm' optimizer")
        self.result = result
        return finite_number(result, "nlm")

    def value(self, x: Array) -> float:
        if (key := x.tobytes()) != self.key:
            self.key, self.latest = key, self.number(x)
        return self.latest

    def at(self, x: Array) -> Value:
        self.value(x)
        return self.result

    def derivative(self, name: str, x: Array, shape: tuple[int, ...]) -> Any:
        """The function that gives this attribute, or None if the value at `x` lacks it."""
        if (given := attr(self.at(x), name)) is None:
            return None
        if length(given) != math.prod(shape):
            warn(f"{name} supplied is of the wrong length or mode, so ignored")
            return None
        return lambda x: as_doubles(attr(self.at(x), name)).reshape(shape)


def _report(r: Evaluator, at: Iterate, step: Array | None) -> None:
    r.out.line(f"iteration = {at.number}")
    parts = {"Step:": step, "Parameter:": at.x, "Function Value": at.value, "Gradient:": at.slopes}
    for title, value in parts.items():
        if value is not None:
            r.out.line(title)
            r.out.show(doubles(np.array(value, ndmin=1)))
    r.out.line()


def _check_gradient(surface: Surface, at: Iterate, tuning: Tuning) -> None:
    newton.fill_forward_slopes(surface, at.x, at.value, tuning, rough := np.empty(len(at.x)))
    usual = max(abs(at.value), tuning.typical_value) / np.maximum(abs(at.x), tuning.typical)
    if (abs(at.slopes - rough) > 0.1 * np.maximum(abs(at.slopes), usual)).any():
        raise RError("probable coding error in analytic gradient")


@builtin(
    "nlm(f, p, ..., hessian = FALSE, typsize = rep(1, length(p)), fscale = 1, print.level = 0,"
    " ndigit = 12, gradtol = 1e-06, stepmax = max(1000 * sqrt(sum((p/typsize)^2)), 1000),"
    " steptol = 1e-06, iterlim = 100, check.analyticals = TRUE)"
)
def nlm(
    r: Evaluator, f: Function, p: Doubles, dots: Dots, hessian: bool, typsize: Doubles | Missing,
    fscale: float, print_level: Annotated[int, Between(0, 2)], ndigit: Count, gradtol: float,
    stepmax: float | Missing, steptol: float, iterlim: Count, check_analyticals: bool,
) -> Value:  # fmt: skip
    """Minimise a function, using the "gradient" and "hessian" attributes of its value if any."""
    if not (n := len(p)):
        raise RError("invalid parameter length in 'nlm' optimizer")
    if not are_finite(p):
        raise RError("missing value in parameter")
    typical = _ONE.repeat(n) if isinstance(typsize, Missing) else np.abs(typsize) + (typsize == 0)
    if not isinstance(typsize, Missing) and not are_finite(typical):
        raise RError("missing value in parameter")
    if len(typical) != n:
        raise RError("conflicting parameter lengths in 'nlm' optimizer")
    if isinstance(stepmax, Missing):
        stepmax = newton.usual_reach(p.tolist(), typical.tolist())
    noise = newton.noise_of(ndigit)
    tuning = Tuning(typical, abs(fscale) or 1.0, noise, gradtol, stepmax, steptol, iterlim)
    function = _Remembered(r, f, dots, p)
    gradient = function.derivative("gradient", p, (n,))
    curvature = gradient and function.derivative("hessian", p, (n, n))
    surface = surface_of(
        Callback(function.value if gradient else function.number), gradient, n, _NLM_SCALING
    )
    value = function.value(p)
    if gradient and check_analyticals:
        _check_gradient(surface, Iterate(p.copy(), value, gradient(p), 0), tuning)

    def report(at: Iterate, step: Array) -> None:
        if print_level == 2 or not at.number:
            _report(r, at, step)

    tracer = report if print_level else None
    at, code = newton.newton_minimum(surface, curvature, p, value, tuning, tracer)
    if print_level:
        _report(r, at, None)
        r.out.line(_NLM_ENDINGS[code - 1] + "\n")
    parts: dict[str, Any] = {
        "minimum": at.value,
        "estimate": Double(at.x),
        "gradient": Double(at.slopes),
    }
    if hessian:
        room = np.empty(n), parts.setdefault("hessian", np.empty((n, n)))
        share = newton.hessian_share(ndigit)
        newton.fill_forward_hessian(surface, at.x, at.value, typical, share, *room)
    return named_list({**parts, "code": code, "iterations": at.number})


def _number_or_infinity(result: Value) -> float:
    if not math.isnan(value := number(result)):
        return value
    warn("NA/NaN function evaluation")
    return math.inf


def _derivatives(name: str, size: int, result: Value) -> Array:
    if len(values := as_doubles(result)) != size:
        raise RError(f"{name} function must return {size} numbers")
    if np.isnan(values).any():
        raise RError(f"NA/NaN {name} evaluation")
    return values


@builtin(
    "nlminb(start, objective, gradient = NULL, hessian = NULL, ..., scale = 1, control = list(),"
    " lower = -Inf, upper = Inf)"
)
def nlminb(
    r: Evaluator, start: Value, objective: Function, gradient: Function | None,
    hessian: Function | None, dots: Dots, scale: Doubles, control: Value, lower: Doubles,
    upper: Doubles,
) -> Value:  # fmt: skip
    """Minimise a function of parameters that may have bounds."""
    options, n, counts = settings(control, _NLMINB_CONTROL), length(start), [0, 0]
    if number(options["trace"]):
        raise not_supported("'trace' in nlminb")
    if not n:
        raise RError("'d' must be a nonempty numeric (double) vector")
    group = Objectives(r, dots)
    value_at = on_parameters(group, objective, ("objective", ".par"), start, _number_or_infinity)
    slopes_at, curvature_at = (
        on_parameters(
            group, function, (name, ".par"), start, partial(_derivatives, name, size), size == n
        )
        for name, function, size in (("gradient", gradient, n), ("hessian", hessian, n * n))
    )

    def f(x: Array) -> float:
        counts[0] += 1
        return value_at(x)

    def slopes(x: Array) -> Array:
        counts[1] += 1
        return slopes_at(x)

    if not all(0 < each < math.inf for each in scale.tolist()):
        raise RError("'scale' must be positive and finite")
    limit = int(number(options["maxiter"] or options["iter.max"]))
    typical, flat = 1 / per_parameter(scale, n), number(options["rel.tol"])
    bounds = np.fmax(per_parameter(lower, n), -np.inf), np.fmin(per_parameter(upper, n), np.inf)
    at, code = newton.projected_minimum(
        surface_of(Callback(f), None if gradient is None else Callback(slopes), n, bounds=bounds),
        None if hessian is None else lambda x: curvature_at(x).reshape(n, n),
        as_doubles(start),
        Tuning(typical, flat=flat, shortest_step=1e-12, limit=limit),
    )
    if gradient is None:
        counts = [counts[0] - 2 * n * (at.number + 1), 2 * n * (at.number + 1)]
    return named_list({
        "par": doubles(at.x, names_of(start)), "objective": at.value, "convergence": int(code > 2),
        "iterations": at.number, "evaluations": integers(counts, ("function", "gradient")),
        "message": _NLMINB_ENDINGS[code],
    })  # fmt: skip
