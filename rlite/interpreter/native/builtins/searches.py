"""Roots and extremes of a function of one variable, which is itself machine code."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

from rlite.estimation.arrays import EPSILON
from rlite.estimation.optimize import brent
from rlite.interpreter.native.builtins.mapping import caller, gathered
from rlite.interpreter.native.calls import writes
from rlite.interpreter.native.emitter import TRUE, literal
from rlite.interpreter.native.operands import (
    DOUBLE,
    INTEGER,
    NO_NAMES,
    Items,
    Known,
    Record,
    Scalar,
    UnsupportedError,
)
from rlite.interpreter.native.operations import NA, ZERO, real
from rlite.interpreter.native.statements import Statements
from rlite.runtime.code import MISSING, Call

_MOST_TURNS = "1000"
Curve = Callable[[str], Scalar]


def _curve(w: Statements, f: Any, dots: Call) -> Curve:
    call = caller(w, f, dots)

    def value(number: str) -> Scalar:
        if (y := w.data(call(Scalar(number, DOUBLE)), DOUBLE, DOUBLE)).axes != NO_NAMES:
            raise UnsupportedError
        return Scalar(w.require_size(w.as_scalar(y).number, 1e300), DOUBLE)

    return value


def _settings(w: Statements, interval: Any, lower: Any, upper: Any, tol: Any) -> list[str]:
    """The two limits and the tolerance."""
    if (interval is MISSING) == (lower is MISSING) or (lower is MISSING) != (upper is MISSING):
        raise UnsupportedError
    with w.shared.without_effects():
        given = [w.items(each) for each in (interval, lower, upper) if each is not MISSING]
        tolerance = w.scalar(brent.DEFAULT_TOLERANCE if tol is MISSING else tol).number
    if any(x.axes != NO_NAMES for x in given):
        raise UnsupportedError
    for x in given:
        w.check("eq", x.size, str(3 - len(given)))
    ends = [x.at(str(place)) for x in given for place in range(3 - len(given))]
    low, high = (w.require_size(end, 1e300) for end in ends)
    if interval is not MISSING:
        low, high = w.math("minnum", low, high), w.math("maxnum", low, high)
    w.require(w.both(w.test("olt", low, high), w.test("ogt", tolerance, literal(1e-300))))
    return [low, high, w.require_size(tolerance, 1e300)]


def _search(w: Statements, curve: Curve, state: Items, step: Callable[[str], str]) -> Scalar:
    """Step until the search ends, and give the value that the function has once more there."""
    goes_on, last, end = w.cell("i1", TRUE), w.cell("double", ZERO), w.label()
    with w.positions(_MOST_TURNS):
        w.check_interrupt()
        w.store("double", value := curve(state.at(str(brent.POINT))).number, last)
        w.unless(w.load("i1", goes_on), end)
        w.store("i1", w.holds("ne", step(value), "0"), goes_on)
    w.jump(w.give_up)
    w.resume(end)
    return Scalar(w.load("double", last), DOUBLE)


def _list(parts: dict[str, Scalar]) -> Known:
    return Known(Record(tuple(parts), tuple(parts.values())))


@writes("optimize optimise", "f, interval, ..., lower, upper, maximum = FALSE, tol")
def _optimize(w: Statements, name: str, f: Any, interval: Any, dots: Call, *options: Any) -> Known:
    lower, upper, maximum, tol = options
    if type(maximum) is not bool:
        raise UnsupportedError
    settings = [*_settings(w, interval, lower, upper, tol), literal(math.sqrt(EPSILON))]
    curve, state = _curve(w, f, dots), w.lent(w.blank(str(brent.STATE_SIZE)))
    w.routine(brent.start_minimum, "i64", w.array(state), *map(real, settings))

    def step(value: str) -> str:
        signed = w.real("fmul", value, literal(-1.0 if maximum else 1.0))
        return w.routine(brent.minimum_step, "i64", w.array(state), real(signed))

    value, best = _search(w, curve, state, step), Scalar(state.at(str(brent.POINT)), DOUBLE)
    return _list({"maximum" if maximum else "minimum": best, "objective": value})


@writes(
    "uniroot",
    "f, interval, ..., lower, upper, tol, f.lower, f.upper, extendInt, check.conv, maxiter, trace",
)
def _uniroot(w: Statements, name: str, f: Any, interval: Any, dots: Call, *options: Any) -> Known:
    # An interval that needs extending is left to the evaluator.
    if any(x is not MISSING for x in options[3:5] + options[6:]) or options[5] not in (
        MISSING,
        "no",
        "yes",
    ):
        raise UnsupportedError
    low, high, tolerance = _settings(w, interval, *options[:3])
    curve, state = _curve(w, f, dots), w.lent(w.blank(str(brent.STATE_SIZE)))

    def at_end(place: str) -> Scalar:
        return curve(w.select(w.holds("eq", place, "0"), "double", low, high))

    at_low, at_high = map(gathered(w, "2", at_end, None).at, "01")
    w.require(w.test("olt", w.real("fmul", at_low, at_high), ZERO))
    w.routine(brent.start_root, "i64", w.array(state), *map(real, (low, high, at_low, tolerance)))

    def step(value: str) -> str:
        return w.routine(brent.root_step, "i64", w.array(state), real(value))

    w.check("ne", step(at_high), "0")
    value = _search(w, curve, state, step)
    root, turns, width = (state.at(str(at)) for at in (brent.POINT, brent.TURNS, brent.WIDTH))
    return _list({
        "root": Scalar(root, DOUBLE), "f.root": value, "iter": Scalar(turns, INTEGER),
        "init.it": Scalar(NA, INTEGER), "estim.prec": Scalar(width, DOUBLE),
    })  # fmt: skip
