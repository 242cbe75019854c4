"""Machine code for expressions, none of which has an effect but on the random stream."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any

from rlite.interpreter.builtin import Builtin
from rlite.interpreter.native import layout
from rlite.interpreter.native.emitter import (
    DOUBLE,
    INTEGER,
    LOGICAL,
    UNSET,
    Scalar,
    UnsupportedError,
    literal,
)
from rlite.interpreter.native.items import Items, Operand
from rlite.interpreter.native.layout import known_value
from rlite.interpreter.native.operations import ZERO
from rlite.interpreter.native.variables import Variables, matched, syntax_of, taking
from rlite.interpreter.operators import KERNELS
from rlite.runtime.values import MISSING, Call, Character, Closure, Symbol, Value

TAGS: dict[type, str] = {bool: LOGICAL, int: INTEGER, float: DOUBLE}
_TESTS = ("==", "!=", "<", ">", "<=", ">=", "&", "|", "!")
# How each builtin is written, given this writer, the builtin and its matched arguments.
BUILTINS: dict[str, Callable[[Any, Builtin, dict[str, Any]], Operand]] = {}


class Expressions(Variables):
    def scalar(self, expr: Value) -> Scalar:
        return self.as_scalar(self.operand(expr))

    def items(self, expr: Value) -> Items:
        return self.as_items(self.operand(expr))

    def operand(self, expr: Any) -> Operand:
        if type(expr) in TAGS:
            return Scalar(literal(expr), TAGS[type(expr)])
        if type(expr) is Symbol or syntax_of(expr) == "$":
            return self.variable(expr)
        if not isinstance(expr, Call):
            raise UnsupportedError
        if (op := syntax_of(expr)) is not None:
            return self.form(op, expr)
        function = self.callee(expr)
        if isinstance(function, Closure):
            return self.closure_call(expr, function)
        if function.name not in BUILTINS:
            raise UnsupportedError
        return BUILTINS[function.name](self, function, matched(function, expr))

    def closure_call(self, call: Call, function: Closure) -> Scalar:
        raise NotImplementedError

    def choice(self, test: str, yes: Callable[[], Scalar], no: Callable[[], Scalar]) -> Scalar:
        number, tag = self.local("double", ZERO), self.local("i64", UNSET)
        for condition, branch in ((test, yes), (self.negated(test), no)):
            with self.when(condition):
                result = branch()
                self.store("double", result.number, number)
                self.store("i64", result.tag, tag)
        return Scalar(self.load("double", number), self.load("i64", tag))

    def branch_value(self, expr: Value) -> Scalar:
        if isinstance(x := self.operand(expr), Items):
            raise UnsupportedError
        return x

    def conditional(self, test: Scalar, yes: Value, no: Value) -> Scalar:
        return self.choice(
            self.truth(test), partial(self.branch_value, yes), partial(self.branch_value, no)
        )

    def form(self, op: str, call: Call) -> Operand:
        args = call.args
        if op in ("(", "{") and len(args) == 1:
            return self.operand(args[0])
        if op == "if" and len(args) == 3:
            return self.conditional(self.scalar(args[0]), *args[1:])
        if op in ("&&", "||"):
            first, decisive = self.truth(self.scalar(args[0])), op == "||"
            return self.choice(
                first if decisive else self.negated(first),
                lambda: self.scalar(decisive),
                lambda: self.logical(self.truth(self.scalar(args[1]))),
            )
        if op in ("[", "[[") and call.names is None:
            return self.subset(op, args[0], args[1:])
        if op == ":":
            return self.range_items(call)
        if op in ("==", "!=") and all(map(self.is_text, args)):
            return self.binary(op, *map(self.text_code, args))
        if op in KERNELS or op == "!":
            operation = self.unary if len(args) == 1 else self.binary
            return self.each(partial(operation, op), *map(self.operand, args))
        raise UnsupportedError

    def is_text(self, expr: Any) -> bool:
        """Whether `expr` is a string, or an element of a character vector."""
        if syntax_of(expr) not in ("[", "[[") or type(expr.args[0]) is not Symbol:
            return type(expr) is str
        is_local = expr.args[0].name in self.locals
        return not is_local and isinstance(
            known_value(self.env, self.place(expr.args[0])), Character
        )

    def text_code(self, expr: Any) -> Scalar:
        """A number that is equal for equal strings."""
        if type(expr) is str:
            return self.scalar(self.shared.text_code(expr))
        vector = self.shared.vector(self.place(expr.args[0])._replace(as_codes=True))
        self.shared.named_reads.add(vector)
        self.require(self.value(f"icmp ne i64 {self.field(vector, layout.ITEM_TAG)}, {UNSET}"))
        return self.read_item(
            vector, self.offset(vector, expr.args[1:], self.field(vector, layout.LENGTH))
        )

    def offset(self, vector: int, subscripts: tuple[Value, ...], extent: str) -> str:
        """The position of one element."""
        if len(subscripts) == 2:
            return self.cell(vector, *map(self.branch_value, subscripts))
        if len(subscripts) != 1:
            raise UnsupportedError
        return self.position(self.branch_value(subscripts[0]), extent)

    def line_of(
        self, vector: int, subscripts: tuple[Value, ...]
    ) -> tuple[str, Callable[[str], str]]:
        """The length of a matrix's row or column, and where each of its elements is."""
        rows, columns = self.field(vector, layout.ROWS), self.field(vector, layout.COLUMNS)
        self.require(self.value(f"icmp sgt i64 {columns}, 0"))
        if subscripts[0] is MISSING:
            first = self.value(
                f"mul i64 {self.position(self.branch_value(subscripts[1]), columns)}, {rows}"
            )
            return rows, lambda at: self.value(f"add i64 {first}, {at}")
        row = self.position(self.branch_value(subscripts[0]), rows)
        return columns, lambda at: self.value(
            f"add i64 {row}, {self.value(f'mul i64 {at}, {rows}')}"
        )

    def subset(self, op: str, target: Value, subscripts: tuple[Any, ...]) -> Operand:
        vector = self.vector(target, keeps_names=op == "[")
        whole = self.contents(vector)
        if op == "[" and len(subscripts) == 2 and MISSING in subscripts:
            count, where = self.line_of(vector, subscripts)
            return Items(count, lambda at: whole.at(where(at)), True)
        if op == "[[" or len(subscripts) != 1:
            return whole.at(self.offset(vector, subscripts, whole.size))
        if syntax_of(subscripts[0]) == "-" and len(subscripts[0].args) == 1:
            gap = self.position(self.branch_value(subscripts[0].args[0]), whole.size)

            def skipping(at: str) -> Scalar:
                shift = self.value(f"zext i1 {self.value(f'icmp sge i64 {at}, {gap}')} to i64")
                return whole.at(self.value(f"add i64 {at}, {shift}"))

            return Items(self.value(f"sub i64 {whole.size}, 1"), skipping, True)
        index = self.operand(subscripts[0])
        if isinstance(index, Items):
            # With dimensions, a subscript of two columns would name cells.
            self.require(self.value(f"icmp eq i64 {self.field(vector, layout.ROWS)}, 0"))
            if syntax_of(subscripts[0]) in _TESTS:
                self.require(self.value(f"icmp eq i64 {index.size}, {whole.size}"))
                return self.stored(whole, keep=index)
        return self.each(lambda i: whole.at(self.position(i, whole.size)), index)

    def count_of(self, expr: Value) -> str:
        """A number of elements."""
        number = self.branch_value(expr).number
        self.require(self.test("oge", number, ZERO))
        return self.whole(number)

    def integer_range(self, expr: Any) -> tuple[str, str, str] | None:
        """The start, step and count of `a:b`, `seq_len` or `seq_along`; None for anything else."""
        if syntax_of(expr) == "(":
            return self.integer_range(expr.args[0])
        if syntax_of(expr) == ":":
            low, high = (self.branch_value(arg).number for arg in expr.args)
            start = self.whole(low)
            self.require(self.test("oeq", self.integer(start).number, low))
            self.require_size(high, 2**31 - 2)
            span = self.math("fabs", self.real("fsub", high, low))
            steps = self.whole(self.real("fadd", span, literal(1e-10)))
            step = self.select(self.test("oge", high, low), "i64", "1", "-1")
            return start, step, self.value(f"add i64 {steps}, 1")
        if (args := self.builtin_call(expr, "seq_len")) is not None:
            return "1", "1", self.count_of(*taking(args, "length.out"))
        if (args := self.builtin_call(expr, "seq_along")) is not None:
            return "1", "1", self.field(self.vector(*taking(args, "along.with")), layout.LENGTH)
        return None

    def range_item(self, start: str, step: str, position: str) -> Scalar:
        return self.integer(
            self.value(f"add i64 {start}, {self.value(f'mul i64 {step}, {position}')}")
        )

    def range_items(self, call: Call) -> Items:
        if (numbers := self.integer_range(call)) is None:
            raise UnsupportedError
        return Items(numbers[2], partial(self.range_item, *numbers[:2]), True)
