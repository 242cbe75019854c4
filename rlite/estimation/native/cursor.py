"""Lends the random stream to machine code."""

from __future__ import annotations

import ctypes
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from rlite.estimation.random.engines import OPENING, TWISTER
from rlite.estimation.random.stream import RandomStream

# A cursor's words: the next number's address, the block's end, a function that renews both, the
# address that machine code has marked as the one to go back to, and that of the two openings.
NEXT, END, REFILL, MARK, OPENINGS = range(5)
# Code that sets the seed goes on in an opening with no mark: the seed, its first numbers, a gap.
OPENING_WORDS = OPENING + 2
_Refill = ctypes.PYFUNCTYPE(None)


class Cursor:
    """Lends a stream's block to machine code, which calls back for the next."""

    def __init__(self, stream: RandomStream) -> None:
        self.stream, self.block, self.start, self.end = stream, None, 0, 0
        self.marked: Any = None  # the stream's bookmark, once the mark's block has gone
        self.interruption: BaseException | None = None
        refills = self._refills()
        next(refills)
        self.callback = _Refill(refills.__next__)
        self.words = (ctypes.c_void_p * 5)(0, 0, ctypes.cast(self.callback, ctypes.c_void_p))
        self.openings = np.empty((2, OPENING_WORDS))
        self.first_opening = self.openings.ctypes.data
        self.fields = memoryview(self.words).cast("B").cast("Q")
        self.address = ctypes.addressof(self.words)

    def lend(self) -> None:
        stream: Any = self.stream
        if stream.block is not self.block:
            stream.reserve(1)
            block, start = stream.block, stream.block.ctypes.data
            self.block, self.start, self.end = block, start, start + block.nbytes
            self.fields[OPENINGS] = self.first_opening if stream.kind == TWISTER else 0
        fields = self.fields
        fields[NEXT], fields[END], fields[MARK] = self.start + 8 * stream.position, self.end, 0

    def _go_to(self, address: int) -> None:
        """Bring the stream to the number at an address."""
        if not 0 <= (word := (address - self.first_opening) >> 3) < 2 * OPENING_WORDS:
            self.stream.position = (address - self.start) >> 3
            return
        opening, place = divmod(word, OPENING_WORDS)
        self.stream.seed(int(self.openings[opening, 0]))
        self.stream.reserve(OPENING)
        self.stream.position = place - 1

    def _refills(self) -> Iterator[None]:
        """A generator, as Ctrl-C would strike a function on entry, before any `try`."""
        stream = self.stream
        while True:
            try:
                yield
                self._note_mark()
                self._go_to(self.fields[END])
                stream.reserve(1)
                self.lend()
            except (KeyboardInterrupt, MemoryError) as interruption:
                self.interruption = interruption  # it cannot cross the machine code

    def _note_mark(self) -> None:
        if mark := self.fields[MARK]:
            self._go_to(mark)
            self.marked = self.stream.bookmark()

    def pause(self) -> tuple[Any, ...]:
        """Let Python use the stream, until `resume` is called with what this gives."""
        self._note_mark()
        self._go_to(self.fields[NEXT])
        return self.block, self.fields[MARK], self.marked

    def resume(self, block: Any, mark: int, marked: Any) -> None:
        self.lend()
        self.fields[MARK], self.marked = mark if self.block is block else 0, marked

    def take_back(self, to_mark: bool = False) -> None:
        """Move the stream past the numbers that were used, or only those before the mark."""
        if self.interruption is not None:
            interruption, self.interruption = self.interruption, None
            raise interruption
        if address := self.fields[MARK if to_mark else NEXT]:
            self._go_to(address)
        else:
            self.stream.return_to(*self.marked)


def lent(stream: RandomStream) -> Cursor:
    if stream.cursor is None:
        stream.cursor = Cursor(stream)
    stream.cursor.lend()
    return stream.cursor


def drawing(entry: Callable[..., Any]) -> Callable[[tuple[Any, ...]], Any]:
    """Runs machine code on a tuple of arguments, the first of them a stream."""

    def run(args: tuple[Any, ...]) -> Any:
        if args[0].box_muller:
            return NotImplemented
        cursor = lent(args[0])
        result = entry(args, cursor.address)
        cursor.take_back()
        return result

    return run
