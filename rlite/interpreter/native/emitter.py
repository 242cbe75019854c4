"""Writes the LLVM assembly of one function."""

from __future__ import annotations

import struct
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

# Every scalar is a double with a tag for its R type; LLVM removes the tags that it can prove.
UNSET, LOGICAL, INTEGER, DOUBLE = "0", "1", "2", "3"


class UnsupportedError(Exception):
    """The code is outside what machine code does."""


class Scalar(NamedTuple):
    number: str
    tag: str


def literal(number: float) -> str:
    return f"0x{struct.unpack('<Q', struct.pack('<d', number))[0]:016X}"


class Emitter:
    def __init__(self) -> None:
        self.entry: list[str] = []
        self.lines: list[str] = []
        self.count = 0
        self.give_up = "give_up"  # the label to go to when a check fails

    def name(self, prefix: str = "%t") -> str:
        self.count += 1
        return f"{prefix}{self.count}"

    def do(self, instruction: str) -> None:
        self.lines.append(instruction)

    def value(self, instruction: str) -> str:
        self.do(f"{(name := self.name())} = {instruction}")
        return name

    def at_entry(self, instruction: str) -> str:
        self.entry.append(f"{(name := self.name())} = {instruction}")
        return name

    def local(self, kind: str, initial: str | None = None) -> str:
        cell = self.at_entry(f"alloca {kind}")
        if initial is not None:
            self.entry.append(f"store {kind} {initial}, ptr {cell}")
        return cell

    def load(self, kind: str, cell: str) -> str:
        return self.value(f"load {kind}, ptr {cell}")

    def store(self, kind: str, value: str, cell: str) -> None:
        self.do(f"store {kind} {value}, ptr {cell}")

    def select(self, test: str, kind: str, yes: str, no: str) -> str:
        return self.value(f"select i1 {test}, {kind} {yes}, {kind} {no}")

    def math(self, function: str, *numbers: str) -> str:
        return self.value(
            f"call double @llvm.{function}.f64({', '.join(f'double {n}' for n in numbers)})"
        )

    def label(self) -> str:
        return self.name("b")

    def start(self, label: str) -> None:
        self.do(f"br label %{label}\n{label}:")

    def leave(self, instruction: str) -> None:
        """End the block; what is written next cannot be reached, until a label starts."""
        self.do(f"{instruction}\n{self.label()}:")

    def jump(self, label: str) -> None:
        self.leave(f"br label %{label}")

    def require(self, test: str, otherwise: str | None = None) -> None:
        passed = self.label()
        self.do(f"br i1 {test}, label %{passed}, label %{otherwise or self.give_up}\n{passed}:")

    @contextmanager
    def when(self, test: str) -> Iterator[None]:
        after = self.label()
        self.require(test, after)
        yield
        self.start(after)

    def negated(self, test: str) -> str:
        return self.value(f"xor i1 {test}, true")

    def text(self, header: str, ending: str) -> str:
        return "\n".join([f"{header} {{", *self.entry, *self.lines, ending, "}"])
