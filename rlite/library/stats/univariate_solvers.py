"""Roots, extremes and integrals of functions of one variable."""

from __future__ import annotations

import math
import sys
from collections.abc import Callable

import numpy as np

from rlite.estimation.arrays import EPSILON
from rlite.estimation.extremes import greatest, least
from rlite.estimation.optimize import quadrature
from rlite.estimation.optimize.brent import DEFAULT_TOLERANCE, find_minimum, find_root
from rlite.interpreter.repeated import Objectives
from rlite.library.api import (
    MISSING,
    Choice,
    Dots,
    Doubles,
    Evaluator,
    MatchedCall,
    Missing,
    RError,
    Value,
    builtin,
    method,
    warn,
)
from rlite.library.stats.callbacks import are_finite, finite_number, on_number, on_parameters
from rlite.library.stats.scalars import number
from rlite.runtime.attributes import is_numeric
from rlite.runtime.build import named_list
from rlite.runtime.code import Function
from rlite.runtime.coerce import as_doubles, as_strings
from rlite.runtime.errors import missing_argument
from rlite.runtime.values import NA_INT, Array, Double, RList, length

_HUGE = sys.float_info.max
_End = tuple[float, float]  # a limit of the interval, and the function's value there


def _or_default(tolerance: float | Missing, default: float = DEFAULT_TOLERANCE) -> float:
    return default if isinstance(tolerance, Missing) else tolerance


def _limits(
    interval: Array | Missing, lower: float | Missing, upper: float | Missing
) -> tuple[float, float]:
    if not isinstance(lower, Missing) and not isinstance(upper, Missing):
        return lower, upper
    if isinstance(interval, Missing):
        raise missing_argument("interval")
    if not len(interval):
        interval = np.array([math.nan])
    return (
        least(interval) if isinstance(lower, Missing) else lower,
        greatest(interval) if isinstance(upper, Missing) else upper,
    )


def widened(
    f: Callable[[float], float],
    ends: list[_End],
    rule: str,
    limit: int,
    report: Callable[[list[int]], None] | None = None,
) -> tuple[list[_End], int]:
    """Move the ends outward, in doubling steps, until the sign changes as `rule` expects."""
    steps = [way * 0.01 * max(1e-4, abs(end[0])) for way, end in zip((-1, 1), ends, strict=True)]
    sign, count = -1 if rule == "downX" else 1, 0
    while True:
        if rule == "yes":
            sides = [0, 1] if ends[0][1] * ends[1][1] > 0 else []
        else:
            sides = [0] if sign * ends[0][1] > 0 else [1] if sign * ends[1][1] < 0 else []
        if not sides:
            return ends, count
        if (count := count + 1) > limit:
            raise RError(f"no sign change found in {count - 1} iterations")
        for side in sides:
            point = ends[side][0] + steps[side]
            if math.isfinite(point) and not math.isnan(value := f(point)):
                ends[side] = (point, value)
                steps[side] *= 2
            else:
                steps[side] /= 2
        if report:
            report(sides)


def _traced_widening(
    r: Evaluator, f: Callable[[float], float], ends: list[_End], rule: str, limit: int, trace: int
) -> tuple[list[_End], int]:
    """`widened`, showing the outcome if `trace` is 1 and each step if it is more."""
    heading = f"search in [{ends[0][0]:g},{ends[1][0]:g}]"

    def report(sides: list[int]) -> None:
        nonlocal heading
        if len(sides) == 2:
            change = f"lower,upper: ({ends[0][0]:15g},{ends[1][0]:15g})"
        else:
            change = f"{('lower', 'upper')[sides[0]]}: {ends[sides[0]][0]:g}"
        if heading:
            r.out.line(heading)
            heading = ""
        r.out.line(f" .. modified {change}")

    ends, count = widened(f, ends, rule, limit, report if trace > 1 else None)
    if count and trace == 1:
        r.out.line(f"{heading} ... extended to [{ends[0][0]:g}, {ends[1][0]:g}] in {count} steps")
    return ends, count


@builtin(
    "uniroot(f, interval, ..., lower = min(interval), upper = max(interval),"
    " f.lower = f(lower, ...), f.upper = f(upper, ...),"
    ' extendInt = c("no", "yes", "downX", "upX"), check.conv = FALSE,'
    " tol = .Machine$double.eps^0.25, maxiter = 1000, trace = 0)"
)
def uniroot(
    r: Evaluator,
    f: Function,
    interval: Doubles | Missing,
    dots: Dots,
    lower: float | Missing,
    upper: float | Missing,
    f_lower: float | Missing,
    f_upper: float | Missing,
    extendint: Choice,
    check_conv: bool,
    tol: float | Missing,
    maxiter: int,
    trace: int,
) -> Value:
    """A point in an interval where a function is zero, by Brent's method."""
    if not isinstance(interval, Missing) and len(interval) != 2:
        raise RError("'interval' must be a vector of length 2")
    low, high = _limits(interval, lower, upper)
    if not low < high:
        raise RError("lower < upper  is not fulfilled")
    if not (tol := _or_default(tol)) > 0 or maxiter <= 0:
        raise RError("invalid 'tol' value" if maxiter > 0 else "'maxiter' must be positive")
    curve, ends = on_number(r, f, dots, ("f", "x")), []
    for name, limit, known in (("lower", low, f_lower), ("upper", high, f_upper)):
        value = curve(limit) if known is MISSING else known
        if length(value) > 1:
            raise RError("the condition has length > 1")
        if math.isnan(value := number(value)):
            raise RError(f"f.{name} = f({name}) is NA")
        ends.append((limit, value))
    widenings = 0
    if extendint != "no":
        ends, widenings = _traced_widening(
            r, lambda x: number(curve(x)), ends, extendint, maxiter, trace
        )
    (low, f_low), (high, f_high) = ends
    if min(f_low, f_high) > 0 or max(f_low, f_high) < 0:
        raise RError("f() values at end points not of opposite sign")
    if not math.isfinite(low) or not math.isfinite(high):
        raise RError(f"invalid '{'xmax' if math.isfinite(low) else 'xmin'}' value")
    f_low, f_high = (max(min(end, _HUGE), -_HUGE) for end in (f_low, f_high))
    root = find_root(
        lambda x: finite_number(curve(x), "zeroin", True), low, high, tol, maxiter, (f_low, f_high)
    )
    f_root = curve(root.x)
    if not root.converged:
        message = f"_NOT_ converged in {maxiter} iteration{'s' * (maxiter > 1)}"
        if check_conv:
            raise RError(message)
        warn(message)
    return named_list(
        {
            "root": root.x,
            "f.root": f_root,
            "iter": root.iterations + widenings,
            "init.it": widenings or NA_INT,
            "estim.prec": root.precision,
        }
    )


def least_point(f: Callable[[float], float], low: float, high: float, tolerance: float) -> float:
    """`find_minimum`, with R's checks of the interval."""
    for name, value in (("xmin", low), ("xmax", high), ("tol", tolerance)):
        if not math.isfinite(value):
            raise RError(f"invalid '{name}' value")
    if low >= high:
        raise RError("'xmin' not less than 'xmax'")
    return find_minimum(f, low, high, max(tolerance, 1e-300), limit=10_000)


@builtin(
    "optimize(f, interval, ..., lower = min(interval), upper = max(interval), maximum = FALSE,"
    " tol = .Machine$double.eps^0.25)",
    aliases=("optimise",),
)
def optimize(
    r: Evaluator,
    f: Function,
    interval: Doubles | Missing,
    dots: Dots,
    lower: float | Missing,
    upper: float | Missing,
    maximum: bool,
    tol: float | Missing,
) -> Value:
    """Where in an interval a function is least or greatest, by Brent's method."""
    curve = on_number(r, f, dots, ("f", "arg"))

    def objective(x: float) -> float:
        if type(value := curve(x)) is float and value - value == 0:
            return -value if maximum else value
        if maximum:
            value = r.call("-", value)
        return finite_number(value, "optimize")

    best = least_point(objective, *_limits(interval, lower, upper), _or_default(tol))
    return named_list({"maximum" if maximum else "minimum": best, "objective": curve(best)})


@builtin(
    "integrate(f, lower, upper, ..., subdivisions = 100L, rel.tol = .Machine$double.eps^0.25,"
    " abs.tol = rel.tol, stop.on.error = TRUE, keep.xy = FALSE, aux = NULL)",
    ignore=("keep.xy", "aux"),
)
def integrate(
    r: Evaluator,
    call: MatchedCall,
    f: Function,
    lower: Value,
    upper: Value,
    dots: Dots,
    subdivisions: int,
    rel_tol: float | Missing,
    abs_tol: float | Missing,
    stop_on_error: bool,
) -> Value:
    """The integral of a vectorised function between two limits, which may be infinite."""
    rel_tol = _or_default(rel_tol)
    abs_tol = _or_default(abs_tol, rel_tol)
    if subdivisions < 1 or (abs_tol <= 0 and rel_tol < 50 * EPSILON):
        raise RError("invalid parameter values")
    for name, limit in (("lower", lower), ("upper", upper)):
        if length(limit) != 1:
            raise RError(f"length({name}) == 1 is not TRUE")
    low, high = number(lower), number(upper)
    if math.isnan(low) or math.isnan(high):
        raise RError("a limit is NA or NaN")
    count = quadrature.point_count(low, high)

    def checked(value: Value) -> Array:
        if length(value) != count:
            raise RError("evaluation of function gave a result of wrong length")
        if type(value) is not Double and not is_numeric(value):
            raise RError("evaluation of function gives a result of incorrect type")
        if not are_finite(values := as_doubles(value)):
            raise RError("non-finite function value")
        return values

    integrand = on_parameters(Objectives(r, dots), f, ("f", "x"), None, checked, True)
    found = quadrature.integrate(integrand, low, high, rel_tol, abs_tol, subdivisions)
    if stop_on_error and found.outcome != quadrature.OK:
        raise RError(quadrature.MESSAGES[found.outcome])
    parts = {"value": found.value, "abs.error": found.error, "subdivisions": found.subdivisions}
    return named_list(
        {**parts, "message": quadrature.MESSAGES[found.outcome], "call": call}, "integrate"
    )


@method('print.integrate(x, digits = getOption("digits"), ...)', visible=False)
def print_integrate(r: Evaluator, x: RList, digits: int) -> Value:
    """Show an integral and the bound on its error."""
    if (message := as_strings(x["message"])[0]) == "OK":
        value = as_strings(r.call("format", x["value"], digits=digits))[0]
        error = as_strings(r.call("format", x["abs.error"], digits=2))[0]
        r.out.line(f"{value} with absolute error < {error}")
    else:
        r.out.line(f"failed with message ‘{message}’")
    return x
