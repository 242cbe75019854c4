"""Short vectors in machine code. Element-wise steps fuse into one loop, unless they are stored."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

from rlite.interpreter.native import layout
from rlite.interpreter.native.emitter import LOGICAL, Scalar
from rlite.interpreter.native.operations import ZERO, Operations


class Items(NamedTuple):
    """A vector: `at` writes the code for the element at a zero-based position."""

    size: str
    at: Callable[[str], Scalar]
    is_stored: bool = False  # if not, each element must be asked for once, for its checks


Operand = Scalar | Items


class ItemWriter(Operations):
    @contextmanager
    def positions(self, count: str) -> Iterator[str]:
        """A loop over the positions below `count`."""
        cell, top, end = self.local("i64"), self.label(), self.label()
        self.store("i64", "0", cell)
        self.start(top)
        position = self.load("i64", cell)
        self.require(self.value(f"icmp slt i64 {position}, {count}"), end)
        yield position
        self.store("i64", self.value(f"add i64 {position}, 1"), cell)
        self.jump(top)
        self.start(end)

    def accumulator(self, kind: str, initial: str) -> str:
        self.store(kind, initial, cell := self.local(kind))
        return cell

    def widen(self, cell: str, tag: str) -> None:
        self.store("i64", self.larger(self.load("i64", cell), tag), cell)

    def as_items(self, x: Operand) -> Items:
        return x if isinstance(x, Items) else Items("1", lambda _: x, True)

    def as_scalar(self, x: Operand) -> Scalar:
        if isinstance(x, Scalar):
            return x
        self.require(self.value(f"icmp eq i64 {x.size}, 1"))
        return x.at("0")

    def contents(self, vector: int) -> Items:
        return Items(self.field(vector, layout.LENGTH), lambda at: self.read_item(vector, at), True)

    def each(self, operation: Callable[..., Scalar], *operands: Operand) -> Operand:
        """An operation on scalars, or on each element of vectors that are equally long."""
        counts = [x.size for x in operands if isinstance(x, Items)]
        if not counts:
            return operation(*operands)
        for count in counts[1:]:
            self.require(self.value(f"icmp eq i64 {count}, {counts[0]}"))
        return Items(counts[0], lambda at: operation(*(self.as_items(x).at(at) for x in operands)))

    def fill(self, vector: int, x: Items, keep: Items | None = None) -> None:
        """Make a scratch vector hold `x`, or just its elements where `keep` is true."""
        self.require(
            self.value(
                f"icmp ult i64 {self.value(f'sub i64 {x.size}, 1')}, {layout.SCRATCH_LENGTH}"
            )
        )
        tag, size = self.accumulator("i64", LOGICAL), self.accumulator("i64", "0")
        with self.positions(x.size) as position:
            item, used = x.at(position), self.load("i64", size)
            self.store("double", item.number, self.item_address(vector, "double", used))
            self.widen(tag, item.tag)
            step = (
                "1"
                if keep is None
                else self.value(f"zext i1 {self.truth(keep.at(position))} to i64")
            )
            self.store("i64", self.value(f"add i64 {used}, {step}"), size)
        self.store("i64", self.load("i64", size), self.word(vector + layout.LENGTH))
        self.store("i64", self.load("i64", tag), self.word(vector + layout.ITEM_TAG))

    def stored(self, x: Items, keep: Items | None = None) -> Items:
        if x.is_stored and keep is None:
            return x
        self.fill(vector := self.shared.scratch(), x, keep)
        return self.contents(vector)

    def exact_sum(self) -> tuple[Callable[[str], None], Callable[[], tuple[str, str]]]:
        """Functions to add a number and to read the sum and its rounding error (Knuth's TwoSum)."""
        high, low = self.accumulator("double", ZERO), self.accumulator("double", ZERO)

        def add(number: str) -> None:
            before = self.load("double", high)
            after = self.real("fadd", before, number)
            taken = self.real("fsub", after, before)
            lost = self.real("fsub", before, self.real("fsub", after, taken))
            error = self.real("fadd", lost, self.real("fsub", number, taken))
            self.store("double", after, high)
            self.store("double", self.real("fadd", self.load("double", low), error), low)

        return add, lambda: (
            self.load("double", high),
            self.require_number(self.load("double", low)),
        )
