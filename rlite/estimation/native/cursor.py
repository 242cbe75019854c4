"""Lends the random stream to machine code."""

from __future__ import annotations

import ctypes
from collections.abc import Callable, Iterator
from typing import Any

from rlite.estimation.random.stream import RandomStream

# A cursor's words: the next number's address, the block's end, a function that renews both, and
# the address that machine code has marked as the one to go back to.
NEXT, END, REFILL, MARK = range(4)
_Refill = ctypes.PYFUNCTYPE(None)


class Cursor:
    """Lends a stream's block to machine code, which calls back for the next."""

    def __init__(self, stream: RandomStream) -> None:
        self.stream, self.block, self.start = stream, None, 0
        self.marked: Any = None  # the stream's bookmark, once the mark's block has gone
        self.interruption: BaseException | None = None
        next(refills := self._refills())
        self.callback = _Refill(refills.__next__)
        self.words = (ctypes.c_void_p * 4)(0, 0, ctypes.cast(self.callback, ctypes.c_void_p), 0)
        self.fields = memoryview(self.words).cast("B").cast("Q")
        self.address = ctypes.addressof(self.words)

    def lend(self) -> None:
        stream: Any = self.stream
        if stream.block is not self.block:
            stream.reserve(1)
            block, start = stream.block, stream.block.ctypes.data
            self.block, self.start, self.fields[END] = block, start, start + block.nbytes
        self.fields[NEXT], self.fields[MARK] = self.start + 8 * stream.position, 0

    def _refills(self) -> Iterator[None]:
        """A generator, as Ctrl-C would strike a function on entry, before any `try`."""
        stream = self.stream
        while True:
            try:
                yield
                self._note_mark()
                stream.position = len(stream.block)
                stream.reserve(1)
                self.lend()
            except (KeyboardInterrupt, MemoryError) as interruption:
                self.interruption = interruption  # it cannot cross the machine code

    def _note_mark(self) -> None:
        if mark := self.fields[MARK]:
            self.stream.position = (mark - self.start) >> 3
            self.marked = self.stream.bookmark()

    def pause(self) -> tuple[Any, ...]:
        """Let Python use the stream, until `resume` is called with what this gives."""
        self._note_mark()
        self.stream.position = (self.fields[NEXT] - self.start) >> 3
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
            self.stream.position = (address - self.start) >> 3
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
