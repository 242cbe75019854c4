"""Writes the LLVM assembly of one function. What is constant is worked out here, to save time."""

from __future__ import annotations

import operator
import struct
from collections.abc import Iterator
from contextlib import contextmanager

from rlite.interpreter.native.operands import UnsupportedError

TRUE, FALSE = "true", "false"
_ON_INTEGERS = {"add": operator.add, "sub": operator.sub, "mul": operator.mul}
_COMPARISONS = {
    "eq": operator.eq, "ne": operator.ne, "slt": operator.lt, "sle": operator.le,
    "sgt": operator.gt, "sge": operator.ge,
}  # fmt: skip


def literal(number: float) -> str:
    return "0x" + struct.pack(">d", number).hex()


def constant(number: str) -> float | None:
    """The number that a `literal` stands for; None for a register."""
    return None if number[0] == "%" else struct.unpack(">d", bytes.fromhex(number[2:]))[0]


class Emitter:
    def __init__(self, declared: dict[str, None]) -> None:
        self.declared = declared  # the program's declarations
        self.entry: list[str] = []
        self.lines: list[str] = []
        self.count = 0
        self.give_up = "give_up"  # the label to go to when a check fails
        self.region = 0  # within one, earlier code has run whenever later code does
        self._addresses: dict[tuple[str, int], str] = {}

    def name(self, prefix: str = "%t") -> str:
        self.count += 1
        return f"{prefix}{self.count}"

    def do(self, instruction: str) -> None:
        self.lines.append(instruction)

    def emit(self, instruction: str) -> str:
        self.do(f"{(name := self.name())} = {instruction}")
        return name

    def at_entry(self, instruction: str) -> str:
        self.entry.append(f"{(name := self.name())} = {instruction}")
        return name

    def word(self, position: int, start: str = "%words") -> str:
        """The address of a 64-bit word; by default, of one that the whole program shares."""
        if position and (start, position) not in self._addresses:
            address = self.at_entry(f"getelementptr i64, ptr {start}, i64 {position}")
            self._addresses[start, position] = address
        return self._addresses.get((start, position), start)

    def cell(self, kind: str, initial: str | None = None) -> str:
        cell = self.at_entry(f"alloca {kind}")
        if initial is not None:
            self.store(kind, initial, cell)
        return cell

    def load(self, kind: str, cell: str) -> str:
        return self.emit(f"load {kind}, ptr {cell}")

    def store(self, kind: str, value: str, cell: str) -> None:
        self.do(f"store {kind} {value}, ptr {cell}")

    def select(self, test: str, kind: str, yes: str, no: str) -> str:
        if test in (TRUE, FALSE) or yes == no:
            return yes if test == TRUE else no
        return self.emit(f"select i1 {test}, {kind} {yes}, {kind} {no}")

    def real(self, operation: str, x: str, y: str) -> str:
        return self.emit(f"{operation} double {x}, {y}")

    def math(self, function: str, *numbers: str) -> str:
        """A function that LLVM knows."""
        return self.library(f"llvm.{function}.f64", *numbers)

    def library(self, function: str, *numbers: str) -> str:
        """A function of the C library."""
        self.declared[f"declare double @{function}({', '.join(['double'] * len(numbers))})"] = None
        return self.emit(f"call double @{function}({', '.join(f'double {x}' for x in numbers)})")

    def test(self, comparison: str, x: str, y: str) -> str:
        """A comparison of doubles."""
        return self.emit(f"fcmp {comparison} double {x}, {y}")

    def count_by(self, operation: str, x: str, y: str) -> str:
        """Arithmetic on 64-bit integers."""
        if operation in _ON_INTEGERS and "%" not in x + y:
            return str(_ON_INTEGERS[operation](int(x), int(y)))
        if operation in ("smax", "smin"):
            self.declared[f"declare i64 @llvm.{operation}.i64(i64, i64)"] = None
            return x if x == y else self.emit(f"call i64 @llvm.{operation}.i64(i64 {x}, i64 {y})")
        return self.emit(f"{operation} i64 {x}, {y}")

    def row_and_column(self, position: str, height: str) -> tuple[str, str]:
        return self.count_by("urem", position, height), self.count_by("udiv", position, height)

    def holds(self, comparison: str, x: str, y: str) -> str:
        """A comparison of 64-bit integers."""
        if comparison in _COMPARISONS and (x == y or "%" not in x + y):
            numbers = (0, 0) if x == y else (int(x), int(y))
            return TRUE if _COMPARISONS[comparison](*numbers) else FALSE
        return self.emit(f"icmp {comparison} i64 {x}, {y}")

    def negated(self, test: str) -> str:
        return {TRUE: FALSE, FALSE: TRUE}.get(test) or self.emit(f"xor i1 {test}, true")

    def flag(self, test: str) -> str:
        return self.select(test, "i64", "1", "0")

    def either(self, first: str, second: str) -> str:
        return TRUE if second == TRUE else self.select(first, "i1", TRUE, second)

    def both(self, first: str, second: str) -> str:
        return FALSE if second == FALSE else self.select(first, "i1", second, FALSE)

    def label(self) -> str:
        return self.name("b")

    def start(self, label: str) -> None:
        self.do(f"br label %{label}\n{label}:")

    def leave(self, instruction: str) -> None:
        """End the block; what is written next cannot be reached, until a label starts."""
        self.do(f"{instruction}\n{self.label()}:")

    def jump(self, label: str) -> None:
        self.leave(f"br label %{label}")

    def resume(self, label: str) -> None:
        """Go on at a label that only jumps lead to."""
        self.do(f"unreachable\n{label}:")

    def unless(self, test: str, label: str) -> None:
        if test != TRUE:
            self.do(f"br i1 {test}, label %{(passed := self.label())}, label %{label}\n{passed}:")

    def require(self, test: str) -> None:
        if test == FALSE:
            raise UnsupportedError
        self.unless(test, self.give_up)

    def check(self, comparison: str, x: str, y: str) -> None:
        self.require(self.holds(comparison, x, y))

    @contextmanager
    def region_apart(self) -> Iterator[None]:
        outer, self.region = self.region, int(self.name(""))
        try:
            yield
        finally:
            self.region = outer

    @contextmanager
    def when(self, test: str) -> Iterator[None]:
        self.unless(test, after := self.label())
        with self.region_apart():
            yield
        self.start(after)

    @contextmanager
    def positions(self, count: str) -> Iterator[str]:
        """A loop over the positions below `count`."""
        cell, top, end = self.cell("i64", "0"), self.label(), self.label()
        self.start(top)
        position = self.load("i64", cell)
        self.unless(self.holds("slt", position, count), end)
        with self.region_apart():
            yield position
        self.store("i64", self.count_by("add", position, "1"), cell)
        self.jump(top)
        self.resume(end)

    def text(self, header: str, ending: str) -> str:
        return "\n".join([f"{header} nounwind {{", *self.entry, *self.lines, ending, "}"])
