"""Nonlinear least squares."""

from __future__ import annotations

from collections.abc import Callable
from itertools import chain
from typing import Any

import numpy as np

from rlite.estimation.optimize.gauss_newton import (
    Limits,
    Solution,
    Tangent,
    bounded_marquardt,
    gauss_newton,
)
from rlite.formula.frame import data_class, data_scope, model_frame, model_weights, readings
from rlite.formula.terms import as_formula, environment_of, make_formula, remembered, sum_of
from rlite.library.api import (
    MISSING,
    Caller,
    Choice,
    Doubles,
    Environment,
    Evaluator,
    Lazy,
    MatchedCall,
    Missing,
    Quoted,
    RError,
    Value,
    builtin,
    not_supported,
    warn,
)
from rlite.library.stats.nls_model import NonlinearModel
from rlite.library.stats.scalars import number
from rlite.runtime.attributes import inherits, names_of
from rlite.runtime.build import doubles, make_call, named_list, strings, without_nulls
from rlite.runtime.code import Call, Function
from rlite.runtime.coerce import as_items, as_strings
from rlite.runtime.frames import is_frame, row_count
from rlite.runtime.values import Array, RList
from rlite.syntax.literals import quote_name


@builtin(
    "nls.control(maxiter = 50, tol = 1e-05, minFactor = 1/1024, printEval = FALSE,"
    " warnOnly = FALSE, scaleOffset = 0, nDcentral = FALSE)"
)
def nls_control(
    maxiter: float,
    tol: float,
    minfactor: float,
    warnonly: bool,
    scaleoffset: float,
    ndcentral: bool,
) -> dict[str, Any]:
    """Settings for `nls`: when to stop, and how to take derivatives."""
    limits = {"maxiter": maxiter, "tol": tol, "minFactor": minfactor, "printEval": False}
    return {**limits, "warnOnly": warnonly, "scaleOffset": scaleoffset, "nDcentral": ndcentral}


def self_starter(r: Evaluator, expr: Value, env: Environment) -> Function | None:
    """The function that a model calls, if it can find its own starting values."""
    if isinstance(expr, Call) and expr.head is not None:
        function = r.find_function(expr.head, env)
        return function if inherits(function, "selfStart") else None
    return None


def _variables(r: Evaluator, *sides: Value) -> list[str]:
    """`all.vars` of some sides of a formula."""

    def of(side: Value) -> list[str]:
        return remembered(side, "all.vars", lambda: as_strings(r.call("all.vars", side)).tolist())

    return list(dict.fromkeys(chain(*map(of, sides))))


def _is_variable(scope: Environment, name: str) -> bool:
    return scope.where(name) is not None and not isinstance(scope.lookup(name), Function)


def _parameter_names(r: Evaluator, formula: Call, scope: Environment, start: Value) -> list[str]:
    if start is not MISSING:
        if names_of(start) is None:
            raise RError("'start' must be a named list or vector")
        return list(as_strings(r.call("names", start)))
    if (starter := self_starter(r, formula.args[1], scope)) is not None:
        arguments = dict(r.call("match.call", starter, formula.args[1]).items())
        return [r.deparse(arguments.get(name)) for name in as_strings(starter.attr("pnames"))]
    names = [name for name in _variables(r, *formula.args) if scope.where(name) is None]
    if not names:
        raise RError("no starting values supplied")
    listed = ", ".join(f"‘{name}’" for name in names)
    warn(
        f"No starting values specified for some parameters.\nInitializing {listed} to '1.'.\n"
        "Consider specifying 'start' or using a selfStart model"
    )
    return names


def _observed_variables(
    r: Evaluator, formula: Call, scope: Environment, known: list[str]
) -> tuple[list[str], list[str]]:
    """The variables that have an element for each observation, and the others."""
    names = [name for name in _variables(r, *formula.args) if name not in known]
    if absent := [name for name in names if not _is_variable(scope, name)]:
        raise RError(f"parameters without starting value in 'data': {', '.join(absent)}")
    sizes = [row_count(scope.lookup(name)) for name in names]
    count = (
        max(sizes, default=0) if formula.args[0] == 0 else row_count(r.eval(formula.args[0], scope))
    )
    is_observed = dict(zip(names, (size == count for size in sizes), strict=True))
    return [name for name in names if is_observed[name]], [
        name for name in names if not is_observed[name]
    ]


def _tracer(r: Evaluator, model: NonlinearModel) -> Callable[[Tangent, float], None]:
    def report(at: Tangent, offset: float) -> None:
        digits = int(number(r.options["digits"]))
        values = " ".join(f"{value:.{digits}g}" for value in np.append(at.par, model.linear))
        r.out.line(f"{at.squares:<#{digits + 4}.{digits}g} ({offset:.2e}): par = ({values})")

    return report


def limits_of(control: RList | dict[str, Any]) -> Limits:
    names = ("maxiter", "tol", "minFactor", "scaleOffset")
    iterations, tolerance, factor, offset = (number(control[name]) for name in names)
    return Limits(int(iterations), tolerance, factor, offset)


def _solve(
    r: Evaluator, model: NonlinearModel, control: dict[str, Any], bounds: Any, trace: bool
) -> Solution:
    start = model.curve.start
    at = model(start if bounds is None else np.clip(start, *bounds))
    if at.step() is None:
        raise RError("singular gradient matrix at initial parameter estimates")
    if bounds is None:
        limits = limits_of(control)
        limits = limits._replace(offset=(len(at.residuals) - len(start)) * limits.offset**2)
        found = gauss_newton(model, at, limits, _tracer(r, model) if trace else None)
    elif trace:
        raise not_supported("'trace' with algorithm \"port\"")
    else:
        found = bounded_marquardt(model, start, bounds)
    if found.code not in (0, 4):
        message = found.message if bounds is None else f"Convergence failure: {found.message}"
        if not number(control["warnOnly"]):
            raise RError(message)
        warn(message)
    return found


def _started_model(
    r: Evaluator, formula: Call, variables: dict[str, Value], names: list[str], start: Value,
    weights: Array | None,
) -> NonlinearModel:  # fmt: skip
    if weights is not None and not (weights >= 0).all():
        raise RError("missing or negative weights not allowed")
    env = Environment(environment_of(formula), dict(variables))
    if start is MISSING:
        is_guessed = self_starter(r, formula.args[1], env) is not None
        start = (
            r.call("getInitial", formula, variables) if is_guessed else doubles([1] * len(names))
        )
    for name, value in zip(names, as_items(start), strict=True):
        env.set(name, value)
    return NonlinearModel(r, formula, env, names, weights)


def _bounds(model: NonlinearModel, algorithm: str, lower: Array, upper: Array) -> Any:
    if algorithm == "port":
        model.upper = np.resize(upper, len(model.labels))
        return np.resize(lower, len(model.labels)), model.upper
    if np.isfinite([*lower, *upper]).any():
        warn('upper and lower bounds ignored unless algorithm = "port"')
    return None


def _progress(found: Solution) -> dict[str, Any]:
    return {
        "isConv": found.code in (0, 4), "finIter": found.iterations, "finTol": found.tolerance,
        "stopCode": found.code, "stopMessage": found.message,
    }  # fmt: skip


def _completed(call: Call, additions: dict[str, Any]) -> Call:
    arguments = dict(call.items()) | dict[str | None, Value](additions.items())
    return Call(call.function, list(arguments.values()), tuple(arguments))


@builtin(
    "nls(formula, data = parent.frame(), start, control = nls.control(),"
    ' algorithm = c("default", "plinear", "port"), trace = FALSE, subset, weights, na.action,'
    " model = FALSE, lower = -Inf, upper = Inf, ...)"
)
def nls(
    r: Evaluator, caller: Caller, call: MatchedCall, formula: Value, data: Lazy | Missing,
    start: Value | Missing, control: Value, algorithm: Choice, trace: bool, subset: Quoted | None,
    weights: Quoted | None, na_action: Value | Missing, model: bool, lower: Doubles, upper: Doubles,
) -> Value:  # fmt: skip
    """Fit the parameters of a nonlinear formula by least squares, from starting values."""
    equation = as_formula(formula, caller)
    if len(equation.args) == 1:
        equation = make_formula(0.0, equation.args[0], environment_of(equation))
    values = readings(r, data)[-1]
    if values is not MISSING and not isinstance(values, (RList, Environment)):
        raise RError("'data' must be a list or an environment")
    scope = data_scope(None if values is MISSING else values, equation)
    names = _parameter_names(r, equation, scope, start)
    observed, others = _observed_variables(r, equation, scope, names)
    terms = make_formula(None, sum_of([quote_name(name) for name in observed]), scope)
    source = values if is_frame(values) else scope
    frame = model_frame(r, terms, source, subset, na_action, {"weights": weights})
    variables = {name: scope.lookup(name) for name in others} | dict(frame.items())
    options = dict(r.call("nls.control").items()) | dict(r.call("as.list", control).items())
    w = model_weights(frame)
    curve = _started_model(r, equation, variables, names, start, w)
    curve.is_partly_linear = algorithm == "plinear"
    curve.is_central = bool(number(options["nDcentral"]))
    bounds = _bounds(curve, algorithm, lower, upper)
    extra = {
        "formula": equation,
        "algorithm": algorithm,
        "control": named_list(options),
        "trace": trace,
    }
    extra |= {} if bounds is None else {"lower": doubles(lower), "upper": doubles(upper)}
    found = _solve(r, curve, options, bounds, trace)
    parts = {
        "m": curve.accessors(found.at), "convInfo": _progress(found),
        "data": dict(call.items()).get("data", make_call("parent.frame")),
        "call": _completed(call, extra), "na.action": frame.attr("na.action"),
        "dataClasses": _classes(r, frame, equation), "model": frame if model else None,
        "weights": w, "control": options,
    }  # fmt: skip
    return named_list(without_nulls(parts), "nls")


def _classes(r: Evaluator, frame: RList, formula: Call) -> Value:
    """The kinds of the predictors, to check new data against."""
    used = set(_variables(r, formula.args[1]))
    kinds = {name: data_class(column) for name, column in frame.items() if name in used}
    return strings(list(kinds.values()), list(kinds))
