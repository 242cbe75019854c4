"""Arithmetic and comparison of scalars, each with the checks that keep it R's."""

from __future__ import annotations

from functools import partial, reduce
from typing import Any, TypeVar

from rlite.estimation.random.stream import RandomStream
from rlite.interpreter.native import layout
from rlite.interpreter.native.emitter import FALSE, TRUE, Emitter, constant, literal
from rlite.interpreter.native.operands import DOUBLE, INTEGER, LOGICAL, NULL, Items, Scalar, Tag
from rlite.runtime.values import MAX_INTEGER

ZERO, ONE = literal(0), literal(1)
X = TypeVar("X", Scalar, Items, Scalar | Items)
_COMPARISONS = {"==": "oeq", "!=": "one", "<": "olt", ">": "ogt", "<=": "ole", ">=": "oge"}
_EXACT = {"+": "fadd", "-": "fsub", "*": "fmul"}
Argument = tuple[Any, str]  # for a routine: the kind that `linking` knows it by, and its operands


def real(number: str) -> Argument:
    return float, f"double {number}"


def count(whole: str) -> Argument:
    return int, f"i64 {whole}"


class Operations(Emitter):
    def __init__(self, shared: layout.Layout) -> None:
        super().__init__()
        self.shared = shared
        self._wholes: dict[str, str] = {}  # the integer that a double was made from

    def code(self, tag: Tag) -> str:
        parts = sorted(tag.registers)
        if tag.least > NULL.least or not parts:
            parts.append(str(tag.least))
        return reduce(partial(self.count_by, "smax"), parts)

    def is_within(self, tag: Tag, least: Tag, most: Tag | None = None) -> str:
        """Whether a type is `least`, or with `most` one from that to this."""
        low, high = least.least, (most or least).most
        if tag.most < low or tag.least > high:
            return FALSE
        if low <= tag.least and tag.most <= high:
            return TRUE
        return self.holds("ule", self.count_by("sub", self.code(tag), str(low)), str(high - low))

    def narrowed(self, x: X, least: Tag, most: Tag | None = None) -> X:
        """`x`, whose type must be `least`, or with `most` one from that to this."""
        self.require(self.is_within(x.tag, least, most))
        low, high = max(x.tag.least, least.least), min(x.tag.most, (most or least).most)
        return x._replace(tag=Tag(low, high, x.tag.registers if low < high else frozenset()))

    def require_number(self, number: str) -> str:
        if number not in self._wholes:
            self.require(self.test("ord", number, ZERO))
        return number

    def require_size(self, number: str, limit: float) -> str:
        if (known := constant(number)) is None:
            self.require(self.test("ole", self.math("fabs", number), literal(limit)))
        else:
            self.require(TRUE if abs(known) <= limit else FALSE)
        return number

    def truth(self, x: Scalar) -> str:
        if (known := constant(x.number)) is not None and known == known:
            return TRUE if known else FALSE
        return self.test("one", self.require_number(x.number), ZERO)

    def logical(self, test: str) -> Scalar:
        if test in (TRUE, FALSE):
            return Scalar(literal(test == TRUE), LOGICAL)
        return Scalar(self.emit(f"uitofp i1 {test} to double"), LOGICAL)

    def integer(self, whole: str) -> Scalar:
        is_register = whole[0] == "%"
        number = self.emit(f"sitofp i64 {whole} to double") if is_register else literal(int(whole))
        self._wholes[number] = whole
        return Scalar(number, INTEGER)

    def whole(self, number: str) -> str:
        """A number within the integers' range, truncated."""
        if number in self._wholes:
            return self._wholes[number]
        known = constant(self.require_size(number, MAX_INTEGER))
        return self.emit(f"fptosi double {number} to i64") if known is None else str(int(known))

    def exact(self, number: str) -> str:
        """The same for a number that must be whole."""
        whole = self.whole(number)
        self.require(self.test("oeq", self.integer(whole).number, number))
        return whole

    def position(self, index: Scalar, extent: str) -> str:
        """A subscript as a zero-based position below `extent`."""
        position = self.count_by(
            "sub", self.whole(self.narrowed(index, INTEGER, DOUBLE).number), "1"
        )
        self.check("ult", position, extent)
        return position

    def typed(self, number: str, tag: Tag) -> Scalar:
        """A result that may be an integer, which must then be in range and is never -0."""
        if (is_double := self.is_within(tag, DOUBLE)) == TRUE:
            return Scalar(number, tag)
        cell = self.cell("double", number)
        with self.when(self.negated(is_double)):
            self.require_size(number, MAX_INTEGER)
            self.store("double", self.real("fadd", number, ZERO), cell)
        return Scalar(self.load("double", cell), tag)

    def _division(self, x: str, y: str) -> tuple[str, str]:
        """The whole quotient and the remainder, which a fused product leaves exact."""
        self.require(self.both(self.test("ogt", y, ZERO), self.is_finite(y)))
        rough = self.math("floor", self.require_size(self.real("fdiv", x, y), 2**52))
        less = self.emit(f"fneg double {y}")
        is_over = self.test("olt", self.math("fma", rough, less, x), ZERO)
        quotient = self.real("fsub", rough, self.select(is_over, "double", ONE, ZERO))
        return quotient, self.math("fma", quotient, less, x)

    def _power(self, x: str, y: str) -> str:
        square = self.real("fmul", x, x)
        if constant(y) == 2:
            return square
        cell = self.cell("double", square)
        with self.when(self.test("une", y, literal(2))):
            self.require(
                self.either(self.test("ogt", x, ZERO), self.is_finite(self.real("fadd", x, y)))
            )
            self.store("double", self.require_number(self.math("pow", x, y)), cell)
        return self.load("double", cell)

    def is_finite(self, number: str) -> str:
        return self.test("olt", self.math("fabs", number), literal(float("inf")))

    def binary(self, op: str, left: Scalar, right: Scalar) -> Scalar:
        x, y = left.number, right.number
        if op in _COMPARISONS:
            self.require(self.test("ord", x, y))
            return self.logical(self.test(_COMPARISONS[op], x, y))
        if op in ("&", "|"):
            join = self.both if op == "&" else self.either
            return self.logical(join(self.truth(left), self.truth(right)))
        if op in ("/", "^"):
            return Scalar(self.real("fdiv", x, y) if op == "/" else self._power(x, y), DOUBLE)
        result = self.real(_EXACT[op], x, y) if op in _EXACT else self._division(x, y)[op == "%%"]
        return self.typed(result, left.tag | right.tag | INTEGER)

    def unary(self, op: str, x: Scalar) -> Scalar:
        if op == "!":
            return self.logical(self.negated(self.truth(x)))
        if op == "-" and (known := constant(x.number)):
            return Scalar(literal(-known), x.tag | INTEGER)
        number = self.emit(f"fneg double {x.number}") if op == "-" else x.number
        return self.typed(number, x.tag | INTEGER)

    def routine(self, function: Any, result: str, *args: Argument) -> str:
        """Call a function that the estimation layer's kernel compiler translates."""
        function = getattr(function, "function", function)
        word = self.word(self.shared.routine(function, tuple(kind for kind, _ in args)))
        listed = ", ".join(text for _, text in args)
        return self.emit(f"call {result} {self.load('ptr', word)}({listed})")

    def succeed(self, function: Any, *args: Argument) -> None:
        """Call a routine, and give up if it says so."""
        self.check("ne", self.routine(function, "i64", *args), "0")

    def stream(self) -> Argument:
        self.shared.draws = True
        self.shared.effects += 1
        return RandomStream, f"ptr {self.load('ptr', self.word(layout.CURSOR_ADDRESS))}"

    def check_interrupt(self) -> None:
        address = self.load("ptr", self.word(layout.INTERRUPT_ADDRESS))
        self.require(self.emit(f"icmp eq i32 {self.emit(f'load volatile i32, ptr {address}')}, 0"))
