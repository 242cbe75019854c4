"""Arithmetic on single complex numbers that are finite, each held as a record of two doubles."""

from __future__ import annotations

from functools import reduce
from typing import TYPE_CHECKING, Any

from rlite.interpreter.native.emitter import constant, literal
from rlite.interpreter.native.operands import DOUBLE, Known, Record, Scalar, UnsupportedError
from rlite.interpreter.native.operations import ZERO

if TYPE_CHECKING:
    from rlite.interpreter.native.expressions import Expressions

Pair = tuple[str, str]
_LARGEST = 1e150  # of a part, so that no step on the way overflows
_POWERS = (2, 3, 4)


def made(real: Scalar, imaginary: Scalar) -> Known:
    parts = tuple(Scalar(x.number, DOUBLE) for x in (real, imaginary))
    return Known(Record(None, parts, is_complex=True))


def parts_of(w: Expressions, x: Any) -> Pair:
    """Of a complex number, or of a real one."""
    if not isinstance(x := w.as_record(x), Known):
        if not isinstance(x, Scalar) or x.axes != (None,):
            raise UnsupportedError
        return w.require_size(w.scalar(x).number, _LARGEST), ZERO
    if not getattr(x.value, "is_complex", False):
        raise UnsupportedError
    real, imaginary = (w.require_size(w.scalar(part).number, _LARGEST) for part in x.value.fields)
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
    return made(*[Scalar(w.require_size(part, 1e300), DOUBLE) for part in parts])
