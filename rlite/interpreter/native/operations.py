"""Arithmetic, comparison and subscripts of scalars, each with the checks that keep it R's."""

from __future__ import annotations

from rlite.interpreter.native import layout
from rlite.interpreter.native.emitter import DOUBLE, INTEGER, LOGICAL, Emitter, Scalar, literal
from rlite.runtime.values import MAX_INTEGER, NA_INTEGER, NA_LOGICAL

ZERO, ONE = literal(0), literal(1)
COMPARISONS = {"==": "oeq", "!=": "one", "<": "olt", ">": "ogt", "<=": "ole", ">=": "oge"}
_EXACT = {"+": "fadd", "-": "fsub", "*": "fmul"}
_ITEMS = ((LOGICAL, "i8", NA_LOGICAL), (INTEGER, "i32", NA_INTEGER))


class Operations(Emitter):
    def __init__(self, shared: layout.Layout) -> None:
        super().__init__()
        self.shared = shared
        self._words: dict[int, str] = {}

    def word(self, position: int) -> str:
        """The address of one of the program's shared words."""
        if position not in self._words:
            self._words[position] = self.at_entry(f"getelementptr i64, ptr %words, i64 {position}")
        return self._words[position]

    def test(self, comparison: str, x: str, y: str) -> str:
        return self.value(f"fcmp {comparison} double {x}, {y}")

    def real(self, operation: str, x: str, y: str) -> str:
        return self.value(f"{operation} double {x}, {y}")

    def larger(self, x: str, y: str) -> str:
        return self.value(f"call i64 @llvm.smax.i64(i64 {x}, i64 {y})")

    def require_number(self, number: str) -> str:
        self.require(self.test("ord", number, ZERO))
        return number

    def require_size(self, number: str, limit: float) -> None:
        self.require(self.test("ole", self.math("fabs", number), literal(limit)))

    def truth(self, x: Scalar) -> str:
        return self.test("one", self.require_number(x.number), ZERO)

    def logical(self, test: str) -> Scalar:
        return Scalar(self.value(f"uitofp i1 {test} to double"), LOGICAL)

    def integer(self, whole: str) -> Scalar:
        return Scalar(self.value(f"sitofp i64 {whole} to double"), INTEGER)

    def whole(self, number: str) -> str:
        """A number within the integers' range, truncated."""
        self.require_size(number, MAX_INTEGER)
        return self.value(f"fptosi double {number} to i64")

    def wider(self, *tags: str) -> str:
        """The type of arithmetic on these: at least integer."""
        result = INTEGER
        for tag in tags:
            result = self.larger(result, tag)
        return result

    def typed(self, number: str, tag: str) -> Scalar:
        """A result that may be an integer, which must then be in range and is never -0."""
        is_double = self.value(f"icmp eq i64 {tag}, {DOUBLE}")
        cell = self.local("double")
        self.store("double", number, cell)
        with self.when(self.negated(is_double)):
            self.require_size(number, MAX_INTEGER)
            self.store("double", self.value(f"fadd double {number}, {ZERO}"), cell)
        return Scalar(self.load("double", cell), tag)

    def _remainder(self, x: str, y: str) -> str:
        self.require(self.test("ogt", y, ZERO))
        self.require_size(x, 1e15)
        self.require_size(y, 1e15)
        a, b = (self.value(f"fptosi double {number} to i64") for number in (x, y))
        exact = [self.test("oeq", self.integer(n).number, v) for n, v in ((a, x), (b, y))]
        are_whole, cell = self.value(f"and i1 {exact[0]}, {exact[1]}"), self.local("double")
        with self.when(are_whole):
            self.store("double", self.integer(self.value(f"srem i64 {a}, {b}")).number, cell)
        with self.when(self.negated(are_whole)):
            self.store("double", self.value(f"frem double {x}, {y}"), cell)
        rest = self.load("double", cell)
        shift = self.select(self.test("olt", rest, ZERO), "double", y, ZERO)
        return self.value(f"fadd double {rest}, {shift}")

    def binary(self, op: str, left: Scalar, right: Scalar) -> Scalar:
        x, y = left.number, right.number
        if op in COMPARISONS:
            self.require(self.test("ord", x, y))
            return self.logical(self.test(COMPARISONS[op], x, y))
        if op in ("&", "|"):
            a, b = self.truth(left), self.truth(right)
            return self.logical(self.value(f"{'and' if op == '&' else 'or'} i1 {a}, {b}"))
        if op == "/":
            return Scalar(self.value(f"fdiv double {x}, {y}"), DOUBLE)
        if op == "^":
            cell = self.local("double")
            self.store("double", self.value(f"fmul double {x}, {x}"), cell)
            with self.when(self.test("une", y, literal(2))):
                self.store("double", self.require_number(self.math("pow", x, y)), cell)
            return Scalar(self.load("double", cell), DOUBLE)
        if op in _EXACT:
            result = self.value(f"{_EXACT[op]} double {x}, {y}")
        else:
            result = self._remainder(x, y)
            if op == "%/%":
                multiple = self.value(f"fsub double {x}, {result}")
                result = self.math("round", self.value(f"fdiv double {multiple}, {y}"))
        return self.typed(result, self.wider(left.tag, right.tag))

    def unary(self, op: str, x: Scalar) -> Scalar:
        if op == "!":
            return self.logical(self.negated(self.truth(x)))
        number = self.value(f"fneg double {x.number}") if op == "-" else x.number
        return self.typed(number, self.wider(x.tag))

    def field(self, vector: int, field: int) -> str:
        return self.load("i64", self.word(vector + field))

    def position(self, index: Scalar, extent: str) -> str:
        """A subscript as a zero-based position below `extent`."""
        self.require(self.value(f"icmp ne i64 {index.tag}, {LOGICAL}"))
        position = self.value(f"sub i64 {self.whole(index.number)}, 1")
        self.require(self.value(f"icmp ult i64 {position}, {extent}"))
        return position

    def cell(self, vector: int, row: Scalar, column: Scalar) -> str:
        rows = self.field(vector, layout.ROWS)
        i, j = self.position(row, rows), self.position(column, self.field(vector, layout.COLUMNS))
        return self.value(f"add i64 {i}, {self.value(f'mul i64 {j}, {rows}')}")

    def item_address(self, vector: int, kind: str, position: str) -> str:
        start = self.load("ptr", self.word(vector + layout.ADDRESS))
        return self.value(f"getelementptr {kind}, ptr {start}, i64 {position}")

    def read_item(self, vector: int, position: str) -> Scalar:
        tag = self.field(vector, layout.ITEM_TAG)
        if vector in self.shared.scratches:
            return Scalar(self.load("double", self.item_address(vector, "double", position)), tag)
        cell = self.local("double", ZERO)
        with self.when(self.value(f"icmp eq i64 {tag}, {DOUBLE}")):
            self.store(
                "double", self.load("double", self.item_address(vector, "double", position)), cell
            )
        for item_tag, kind, na in _ITEMS:
            with self.when(self.value(f"icmp eq i64 {tag}, {item_tag}")):
                item = self.load(kind, self.item_address(vector, kind, position))
                self.require(self.value(f"icmp ne {kind} {item}, {na}"))
                self.store("double", self.value(f"sitofp {kind} {item} to double"), cell)
        return Scalar(self.load("double", cell), tag)

    def write_item(self, vector: int, position: str, x: Scalar, coerces: bool) -> None:
        tag = self.field(vector, layout.ITEM_TAG)
        self.require(self.value(f"icmp {'sle' if coerces else 'eq'} i64 {x.tag}, {tag}"))
        if vector in self.shared.scratches:
            return self.store("double", x.number, self.item_address(vector, "double", position))
        with self.when(self.value(f"icmp eq i64 {tag}, {DOUBLE}")):
            self.store("double", x.number, self.item_address(vector, "double", position))
        for item_tag, kind, _ in _ITEMS:
            with self.when(self.value(f"icmp eq i64 {tag}, {item_tag}")):
                item = self.value(f"fptosi double {x.number} to {kind}")
                self.store(kind, item, self.item_address(vector, kind, position))

    def check_interrupt(self) -> None:
        address = self.load("ptr", self.word(layout.INTERRUPT_ADDRESS))
        flag = self.value(f"load volatile i32, ptr {address}")
        self.require(self.value(f"icmp eq i32 {flag}, 0"))
