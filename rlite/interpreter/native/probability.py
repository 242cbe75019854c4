"""Random draws and distribution functions in machine code, by the estimation layer's methods."""

from __future__ import annotations

import sys
from typing import Any

from rlite.estimation import distributions
from rlite.estimation.random import continuous, counts
from rlite.estimation.random.stream import RandomStream
from rlite.interpreter.builtin import Builtin
from rlite.interpreter.native import draws, layout
from rlite.interpreter.native.emitter import DOUBLE, Scalar, UnsupportedError
from rlite.interpreter.native.expressions import Expressions
from rlite.interpreter.native.functions import writes
from rlite.interpreter.native.items import Items, Operand
from rlite.interpreter.native.operations import ONE
from rlite.interpreter.native.variables import Arguments, taking
from rlite.runtime.values import MISSING, Value

# The R functions whose first formals are just the parameters of their method.
_SAMPLERS: dict[str, Any] = {
    "runif": continuous.uniform,
    "rnorm": continuous.normal,
    "rlnorm": continuous.log_normal,
    "rexp": continuous.exponential,
    "rgamma": continuous.gamma,
    "rbeta": continuous.beta,
    "rchisq": continuous.chi_squared,
    "rt": continuous.student,
    "rcauchy": continuous.cauchy,
    "rbinom": counts.binomial,
    "rpois": counts.poisson,
    "rgeom": counts.geometric,
}
_LAWS = ("norm", "lnorm", "unif", "t", "beta", "chisq", "cauchy", "logis")
_FORMS = {"ptr": RandomStream, "double": float, "i64": int}


def _kernel(w: Expressions, function: Any, result: str, *operands: str) -> str:
    word = w.shared.kernel(function, tuple(_FORMS[operand.split()[0]] for operand in operands))
    return w.value(f"call {result} {w.load('ptr', w.word(word))}({', '.join(operands)})")


def _draw(w: Expressions, function: Any, result: str, *operands: str) -> str:
    w.shared.draws = True
    return _kernel(
        w, function, result, f"ptr {w.load('ptr', w.word(layout.CURSOR_ADDRESS))}", *operands
    )


def _finite(w: Expressions, x: Scalar) -> str:
    w.require_size(x.number, sys.float_info.max)
    return x.number


def _leading_formals(function: Builtin, count: int) -> dict[str, Value]:
    return dict(list(function.formals.items())[:count])


@writes(*_SAMPLERS)
def _variates(w: Expressions, function: Builtin, args: Arguments) -> Operand:
    sampler = _SAMPLERS[function.name]
    formals = _leading_formals(function, sampler.__code__.co_argcount)
    n, *parameters = taking(args, **formals)

    def one(*values: Scalar) -> Scalar:
        numbers = [_finite(w, value) for value in values[-len(parameters) :]]
        if "rate" in formals:  # samplers take the scale
            numbers[-1] = w.real("fdiv", ONE, numbers[-1])
        drawn = w.require_number(_draw(w, sampler, "double", *(f"double {x}" for x in numbers)))
        return (
            w.integer(w.whole(drawn))
            if sampler.__module__ == counts.__name__
            else Scalar(drawn, DOUBLE)
        )

    if n == 1:
        return one(*map(w.branch_value, parameters))
    rounds = Items(w.count_of(n), lambda _: Scalar(ONE, DOUBLE))
    return w.stored(w.as_items(w.each(one, rounds, *map(w.operand, parameters))))


@writes("sample", "sample.int")
def _sample(w: Expressions, function: Builtin, args: Arguments) -> Operand:
    x, size, replace = taking(args, next(iter(function.formals)), size=MISSING, replace=False)
    source = w.operand(x)
    if isinstance(source, Scalar):
        top = w.whole(source.number)
        w.require(w.test("oeq", w.integer(top).number, source.number))
        source = Items(top, lambda at: w.range_item("1", "1", at), True)
    elif function.name != "sample":
        raise UnsupportedError
    population = w.stored(source)
    w.require(w.value(f"icmp sgt i64 {population.size}, 1"))

    def position(count: str) -> str:
        return _draw(w, draws.index, "i64", f"i64 {count}")

    count = population.size if size is MISSING else w.count_of(size)
    repeats = w.truth(w.branch_value(replace))
    if size == 1:
        return population.at(position(population.size))
    if replace is True:
        return w.stored(Items(count, lambda _: population.at(position(population.size))))
    # Without replacement, the last of those left takes the place of the one drawn.
    w.require(w.value(f"or i1 {repeats}, {w.value(f'icmp sle i64 {count}, {population.size}')}"))
    w.fill(urn := w.shared.scratch(), population)

    def taken(at: str) -> Scalar:
        left = w.select(
            repeats, "i64", population.size, w.value(f"sub i64 {population.size}, {at}")
        )
        item = w.read_item(urn, place := position(left))
        with w.when(w.negated(repeats)):
            w.write_item(urn, place, w.read_item(urn, w.value(f"sub i64 {left}, 1")), coerces=True)
        return item

    return w.stored(Items(count, taken))


@writes(*(kind + law for kind in "dpq" for law in _LAWS))
def _law(w: Expressions, function: Builtin, args: Arguments) -> Operand:
    """A density, distribution or quantile function."""
    method = getattr(distributions, function.name)
    flags = {"log": False} if function.name[0] == "d" else {"lower.tail": True, "log.p": False}
    given = taking(args, **_leading_formals(function, method.arity), **flags)
    numbers = [w.operand(expr) for expr in given[: method.arity]]
    choices = [f"i64 {w.whole(w.branch_value(expr).number)}" for expr in given[method.arity :]]

    def one(*values: Scalar) -> Scalar:
        operands = [f"double {_finite(w, value)}" for value in values]
        return Scalar(
            w.require_number(_kernel(w, method.function, "double", *operands, *choices)), DOUBLE
        )

    return w.each(one, *numbers)
