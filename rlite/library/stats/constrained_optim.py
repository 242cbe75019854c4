"""Minimisation under linear constraints."""

from __future__ import annotations

import math

import numpy as np

from rlite.estimation.optimize.problem import (
    Gradient,
    Objective,
)
from rlite.interpreter.matching import match_choice
from rlite.library.api import (
    Dots,
    Doubles,
    Evaluator,
    Missing,
    RError,
    Value,
    builtin,
)
from rlite.library.stats.optim import METHODS, Problem, callbacks, result_parts
from rlite.runtime.attributes import attr, dim_of, names_of
from rlite.runtime.build import integers, matrix, named_list
from rlite.runtime.code import Function
from rlite.runtime.coerce import as_doubles
from rlite.runtime.values import NA_INTEGER, Array, length


class _Barrier:
    """An objective with Lange's adaptive logarithmic barrier for `ui %*% x >= ci`."""

    def __init__(self, f: Objective, slopes: Gradient | None, ui: Array, ci: Array) -> None:
        self.f, self.slopes, self.ui, self.ci = f, slopes, ui, ci
        self.weight, self.anchor = 0.0, ci

    def slack(self, x: Array) -> Array:
        return self.ui @ x - self.ci

    def objective(self, x: Array) -> float:
        if ((slack := self.slack(x)) < 0).any():
            return math.nan
        barrier = math.fsum(self.anchor * np.log(slack) - self.ui @ x)
        return self.f(x) - self.weight * (barrier if math.isfinite(barrier) else -math.inf)

    def gradient(self, x: Array) -> Array:
        assert self.slopes is not None
        pull = (self.ui * self.anchor[:, None] / self.slack(x)[:, None] - self.ui).sum(axis=0)
        return self.slopes(x) - self.weight * pull


@builtin(
    "constrOptim(theta, f, grad, ui, ci, mu = 1e-04, control = list(),"
    ' method = if (is.null(grad)) "Nelder-Mead" else "BFGS", outer.iterations = 100,'
    " outer.eps = 1e-05, ..., hessian = FALSE)"
)
def constr_optim(
    r: Evaluator,
    theta: Value,
    f: Function,
    grad: Function | None,
    ui: Value,
    ci: Doubles,
    mu: float,
    control: Value,
    method: str | Missing,
    outer_iterations: int,
    outer_eps: float,
    dots: Dots,
    hessian: bool,
) -> Value:
    """Minimise a function subject to `ui %*% theta >= ci`, from a start inside that region."""
    x = as_doubles(theta)
    if (
        not len(x)
        or length(ui) % len(x)
        or (attr(ui, "dim") and (dim_of(ui) or ())[1:] != (len(x),))
    ):
        raise RError("non-conformable arguments")
    rows = as_doubles(ui).reshape(-1, len(x), order="F")
    barrier = _Barrier(*callbacks(r, theta, f, grad, dots), rows, np.resize(ci, len(rows)))
    if not (barrier.slack(x) > 0).all():
        raise RError("initial value is not in the interior of the feasible region")
    default = "Nelder-Mead" if grad is None else "BFGS"
    method = default if isinstance(method, Missing) else match_choice(method, METHODS[:-1])
    slopes = barrier.slopes if method == "SANN" or grad is None else barrier.gradient
    problem = Problem(r, barrier.objective, slopes, len(x), control)
    barrier.weight, barrier.anchor = math.copysign(mu, problem.unit), barrier.slack(x)
    value = barrier.f(x)
    penalised = barrier.objective(x)
    counts = np.zeros(2, dtype=int)
    for count in range(1, max(outer_iterations, 1) + 1):  # noqa: B007
        earlier, barrier.anchor = value, barrier.slack(x)
        found = problem.minimum(x, method)
        if abs(found.value - penalised) < (1e-3 + abs(found.value)) * outer_eps:
            break
        x, penalised, value = found.x, found.value, barrier.f(found.x)
        counts += found.evaluations, found.gradients or 0
        if problem.unit * (value - earlier) > 0:
            break
    result = result_parts(theta, found)
    if count == outer_iterations:
        message = "Barrier algorithm ran out of iterations and did not converge"
        result |= {"convergence": 7, "message": message}
    if problem.unit * (value - earlier) > 0:
        way = "increased" if problem.unit > 0 else "decreased"
        message = f"Objective function {way} at outer iteration {count}"
        result |= {"convergence": 11, "message": message}
    if hessian:
        result["hessian"] = matrix(problem.hessian(found.x), names_of(theta), names_of(theta))
    totals = [counts[0], NA_INTEGER if found.gradients is None else counts[1]]
    result |= {"value": barrier.f(found.x), "counts": integers(totals, ("function", "gradient"))}
    result |= {"outer.iterations": count, "barrier.value": found.value - result["value"]}
    return named_list(result)
