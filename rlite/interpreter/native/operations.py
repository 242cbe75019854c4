"""Arithmetic and comparison of scalars, each with the checks that keep it R's."""

from __future__ import annotations

from functools import partial, reduce
from typing import Any, TypeVar

from rlite.estimation.random.stream import RandomStream
from rlite.interpreter.native import layout
from rlite.interpreter.native.emitter import FALSE, TRUE, Emitter, constant, literal
from rlite.interpreter.native.operands import DOUBLE, INTEGER, LOGICAL, NULL, Items, Scalar, Tag
from rlite.runtime.values import MAX_INTEGER, NA_REAL, NA_REAL_LOW_WORD

ZERO, ONE, NA = literal(0), literal(1), literal(NA_REAL)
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
        super().__init__(shared.declared)
        self.shared = shared
        self._wholes: dict[str, str] = {}  # the integer that a double was made from
        self._truths: dict[str, tuple[str, str]] = {}  # whether a logical is not NA, and is TRUE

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

    def _truth_or_na(self, x: Scalar) -> tuple[str, str]:
        if (known := constant(x.number)) is not None and known == known:
            return TRUE, TRUE if known else FALSE
        return self._truths.get(x.number) or (
            self.test("ord", x.number, ZERO),
            self.test("one", x.number, ZERO),
        )

    def truth(self, x: Scalar) -> str:
        is_known, is_true = self._truth_or_na(x)
        self.require(is_known)
        return is_true

    def logical(self, test: str, is_known: str = TRUE) -> Scalar:
        """`test` must be false where the result is NA."""
        number = (
            literal(test == TRUE)
            if test in (TRUE, FALSE)
            else self.emit(f"uitofp i1 {test} to double")
        )
        number = self.select(is_known, "double", number, NA)
        if number[0] == "%":
            self._truths[number] = is_known, test
        return Scalar(number, LOGICAL)

    def _logic(self, op: str, left: Scalar, right: Scalar) -> Scalar:
        (has_a, a), (has_b, b) = self._truth_or_na(left), self._truth_or_na(right)
        if op == "|":
            return self.logical(
                is_true := self.either(a, b), self.either(is_true, self.both(has_a, has_b))
            )
        is_false = self.either(self.both(has_a, self.negated(a)), self.both(has_b, self.negated(b)))
        return self.logical(is_true := self.both(a, b), self.either(is_true, is_false))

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
        """A result that may be an integer, which must then be in range or NA, and is never -0."""
        if (is_double := self.is_within(tag, DOUBLE)) == TRUE:
            return Scalar(number, tag)
        cell = self.cell("double", number)
        with self.when(self.negated(is_double)):
            self.require(self.test("ule", self.math("fabs", number), literal(MAX_INTEGER)))
            self.store("double", self.real("fadd", number, ZERO), cell)
        return Scalar(self.load("double", cell), tag)

    def _division(self, x: str, y: str) -> tuple[str, str]:
        """The whole quotient and the remainder, which a fused product leaves exact."""
        self.require(self.is_finite(y))
        rough = self.math("floor", self.require_size(self.real("fdiv", x, y), 2**52))
        less = self.emit(f"fneg double {y}")
        rest = self.real("fmul", self.math("fma", rough, less, x), self.math("copysign", ONE, y))
        is_over = self.test("olt", rest, ZERO)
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
            power = self.math("pow", self.real("fadd", x, ZERO), y)  # R takes -0 for 0
            self.store("double", self.require_number(power), cell)
        return self.load("double", cell)

    def is_finite(self, number: str) -> str:
        return self.test("olt", self.math("fabs", number), literal(float("inf")))

    def is_na_proper(self, number: str) -> str:
        """Whether a number is NA, as against any other NaN."""
        bits = self.emit(f"bitcast double {number} to i64")
        is_marked = self.holds(
            "eq", self.count_by("and", bits, str(2**32 - 1)), str(NA_REAL_LOW_WORD)
        )
        return self.both(self.test("uno", number, ZERO), is_marked)

    def binary(self, op: str, left: Scalar, right: Scalar) -> Scalar:
        x, y = left.number, right.number
        if op in _COMPARISONS:
            return self.logical(self.test(_COMPARISONS[op], x, y), self.test("ord", x, y))
        if op in ("&", "|"):
            return self._logic(op, left, right)
        if op in ("/", "^"):
            return Scalar(self.real("fdiv", x, y) if op == "/" else self._power(x, y), DOUBLE)
        result = self.real(_EXACT[op], x, y) if op in _EXACT else self._division(x, y)[op == "%%"]
        return self.typed(result, left.tag | right.tag | INTEGER)

    def unary(self, op: str, x: Scalar) -> Scalar:
        if op == "!":
            is_known, is_true = self._truth_or_na(x)
            return self.logical(self.both(is_known, self.negated(is_true)), is_known)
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
