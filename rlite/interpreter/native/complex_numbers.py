"""Arithmetic on single complex numbers that are finite, each held as a record of doubles.

A third part says whether it is complex at all, for a variable may start out as a real number.
"""

from __future__ import annotations

from functools import reduce
from typing import TYPE_CHECKING, Any

from rlite.interpreter.native.emitter import constant, literal
from rlite.interpreter.native.operands import (
    DOUBLE,
    NO_NAMES,
    Known,
    Operand,
    Record,
    Scalar,
    UnsupportedError,
)
from rlite.interpreter.native.operations import ONE, ZERO

if TYPE_CHECKING:
    from rlite.interpreter.native.expressions import Expressions

Pair = tuple[str, str]
_LARGEST = 1e150  # of a part, so that no step on the way overflows
_POWERS = (2, 3, 4)


def made(real: Scalar, imaginary: Scalar, is_complex: str = ONE) -> Known:
    parts = tuple(Scalar(x, DOUBLE) for x in (real.number, imaginary.number, is_complex))
    return Known(Record(None, parts, is_complex=True))


def from_real(w: Expressions, x: Operand) -> Known:
    if not isinstance(x, Scalar) or x.axes != NO_NAMES:
        raise UnsupportedError
    return made(w.narrowed(x, DOUBLE), Scalar(ZERO, DOUBLE), ZERO)


def any_is_complex(w: Expressions, *values: Any) -> str:
    flags = [w.as_record(x).value.fields[2] for x in values if isinstance(x, Known)]
    return reduce(w.either, map(w.truth, flags))


def parts_of(w: Expressions, x: Any) -> Pair:
    """Of a complex number, or of a real one."""
    if not isinstance(x := w.as_record(x), Known):
        if not isinstance(x, Scalar) or x.axes != (None,):
            raise UnsupportedError
        return w.require_size(w.scalar(x).number, _LARGEST), ZERO
    if not getattr(x.value, "is_complex", False):
        raise UnsupportedError
    real, imaginary = (w.require_size(w.scalar(y).number, _LARGEST) for y in x.value.fields[:2])
    return real, imaginary


def _product(w: Expressions, x: Pair, y: Pair) -> Pair:
    (a, b), (c, d) = x, y
    return (
        w.real("fsub", w.real("fmul", a, c), w.real("fmul", b, d)),
        w.real("fadd", w.real("fmul", a, d), w.real("fmul", b, c)),
    )


def _quotient(w: Expressions, x: Pair, y: Pair) -> Pair:
    size = w.real("fadd", *[w.real("fmul", part, part) for part in y])
    w.require(w.test("ogt", size, literal(1e-290)))
    real, imaginary = _product(w, x, (y[0], w.emit(f"fneg double {y[1]}")))
    return w.real("fdiv", real, size), w.real("fdiv", imaginary, size)


def arithmetic(w: Expressions, op: str, values: list[Any]) -> Known:
    x, y = parts_of(w, values[0]), parts_of(w, values[-1])
    if len(values) == 1 and op == "-":
        parts: Any = [w.emit(f"fneg double {part}") for part in x]
    elif len(values) == 2 and op in "+-":
        parts = [w.real("fadd" if op == "+" else "fsub", *pair) for pair in zip(x, y, strict=True)]
    elif op in ("*", "/"):
        parts = (_product if op == "*" else _quotient)(w, x, y)
    elif op == "^" and y[1] == ZERO and (power := constant(y[0])) in _POWERS:
        parts = reduce(lambda a, b: _product(w, a, b), [x] * int(power or 0))
    else:
        raise UnsupportedError
    real, imaginary = (Scalar(w.require_size(part, 1e300), DOUBLE) for part in parts)
    is_complex = any_is_complex(w, *values)
    if op == "/" or (op == "^" and constant(y[0]) != 2):
        w.require(is_complex)  # real numbers would round in another way
    imaginary = Scalar(w.select(is_complex, "double", imaginary.number, ZERO), DOUBLE)
    return made(real, imaginary, w.logical(is_complex).number)
