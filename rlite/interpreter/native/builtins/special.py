"""Gamma functions, counts of choices, rounding to digits, and the parts of complex numbers."""

from __future__ import annotations

from typing import Any

from rlite.estimation.probability import special
from rlite.interpreter.native import complex_numbers, routines
from rlite.interpreter.native.builtins.maths import with_first_attributes
from rlite.interpreter.native.calls import writes
from rlite.interpreter.native.closures import settled, written_as
from rlite.interpreter.native.emitter import literal
from rlite.interpreter.native.expressions import Expressions
from rlite.interpreter.native.operands import DOUBLE, Known, Operand, Scalar, UnsupportedError
from rlite.interpreter.native.operations import count, real
from rlite.interpreter.native.statements import Statements
from rlite.runtime import rounding
from rlite.runtime.code import MISSING

_BY_WAY_OF_GAMMA = {
    "beta": "gamma(a) / gamma(a + b) * gamma(b)",
    "lchoose": """
        stopifnot(b == round(b), b >= 0, b <= a)
        ifelse(b == 0 | b == a, 0, -log1p(a) - lbeta(a - b + 1, b + 1))""",
}
_OF_POSITIVE = {
    "lgamma": special.log_gamma,
    "lbeta": special.log_beta,
    "digamma": special.digamma,
    "trigamma": special.trigamma,
}


@writes("factorial choose", "x, k")
def _ways(w: Expressions, name: str, x: Any, k: Any) -> Operand:
    def one(*numbers: Scalar) -> Scalar:
        wholes = [count(w.exact(number.number)) for number in numbers]
        return Scalar(
            w.require_number(w.routine(getattr(routines, name), "double", *wholes)), DOUBLE
        )

    operands = [w.numbers(expr) for expr in ((x, k) if name == "choose" else (x,))]
    return with_first_attributes(operands[0], w.each(one, *operands))


def _positive(w: Expressions, x: Scalar, most: float) -> str:
    w.require(w.test("ogt", w.require_size(x.number, most), literal(1e-300)))
    return x.number


@writes("lgamma digamma trigamma", "x")
@writes("lbeta", "a, b")
def _of_positive(w: Expressions, name: str, *exprs: Any) -> Operand:
    def one(*numbers: Scalar) -> Scalar:
        args = [real(_positive(w, x, 1e300)) for x in numbers]
        return Scalar(w.routine(_OF_POSITIVE[name], "double", *args), DOUBLE)

    operands = [w.numbers(expr) for expr in exprs]
    return with_first_attributes(operands[0], w.each(one, *operands))


@writes("gamma", "x")
def _gamma(w: Expressions, name: str, x: Any) -> Operand:
    def one(x: Scalar) -> Scalar:
        cell = w.cell("double", w.library("tgamma", _positive(w, x, 171)))
        with w.when(w.test("oeq", w.math("floor", x.number), x.number)):
            before = count(w.count_by("sub", w.whole(x.number), "1"))
            w.store("double", w.routine(routines.factorial, "double", before), cell)
        return Scalar(w.load("double", cell), DOUBLE)

    return w.each(one, w.numbers(x))


@writes("beta", "a, b")
@writes("lchoose", "n, k")
def _by_way_of_gamma(w: Statements, name: str, *exprs: Any) -> Operand:
    a, b = (settled(w, w.numbers(expr)) for expr in exprs)
    return with_first_attributes(a, written_as(w, _BY_WAY_OF_GAMMA[name], a=a, b=b))


@writes("round", "x, digits = 0")
@writes("signif", "x, digits = 6")
def _rounded(w: Expressions, name: str, x: Any, digits: Any) -> Operand:
    numbers, places = w.numbers(x), w.count_of(digits)
    method = rounding.usual_decimals if name == "round" else rounding.usual_significant

    def one(x: Scalar) -> Scalar:
        if places == "0" and name == "round":
            return Scalar(w.math("roundeven", x.number), DOUBLE)
        return Scalar(
            w.require_number(w.routine(method, "double", real(x.number), count(places))), DOUBLE
        )

    return w.each(one, numbers)


@writes("complex", "length.out, real = 0, imaginary = 0")
def _complex(w: Expressions, name: str, length_out: Any, *parts: Any) -> Known:
    if length_out is not MISSING:
        raise UnsupportedError
    x, y = (Scalar(w.require_number(w.scalar(part).number), DOUBLE) for part in parts)
    return complex_numbers.made(x, y)


@writes("Re Im Mod Arg Conj", "z")
def _complex_part(w: Expressions, name: str, z: Any) -> Any:
    if not isinstance(value := w.value(z), Known):
        value = complex_numbers.from_real(w, value)
    x, y = complex_numbers.parts_of(w, value)
    if name == "Conj":
        w.require(complex_numbers.any_is_complex(w, value))
        return complex_numbers.made(Scalar(x, DOUBLE), Scalar(w.emit(f"fneg double {y}"), DOUBLE))
    if name in ("Re", "Im"):
        return Scalar(x if name == "Re" else y, DOUBLE)
    return Scalar(w.library("hypot", x, y) if name == "Mod" else w.library("atan2", y, x), DOUBLE)
