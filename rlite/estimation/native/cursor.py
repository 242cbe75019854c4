"""Lends the random stream to machine code."""

from __future__ import annotations

import ctypes
from collections.abc import Callable
from typing import Any

from rlite.estimation.random.stream import RandomStream

_Refill = ctypes.PYFUNCTYPE(None)


class _Cursor:
    """Lends a stream's block to machine code, which calls back for the next."""

    def __init__(self, stream: RandomStream) -> None:
        self.stream, self.block, self.start = stream, None, 0
        self.interruption: BaseException | None = None
        self.callback = _Refill(self.refill)
        self.words = (ctypes.c_void_p * 3)(0, 0, ctypes.cast(self.callback, ctypes.c_void_p))
        self.fields = memoryview(self.words).cast("B").cast("Q")
        self.address = ctypes.addressof(self.words)

    def lend(self) -> None:
        stream: Any = self.stream
        if stream.block is not self.block:
            stream.reserve(1)
            self.block, self.start = stream.block, stream.block.ctypes.data
            self.fields[1] = self.start + stream.block.nbytes
        self.fields[0] = self.start + 8 * stream.position

    def refill(self) -> None:
        try:
            self.stream.position = len(self.stream.block)
            self.stream.reserve(1)
            self.lend()
        except BaseException as interruption:  # it cannot cross the machine code
            self.interruption = interruption


def drawing(entry: Callable[..., Any]) -> Callable[[tuple[Any, ...]], Any]:
    """Runs machine code on a tuple of arguments, the first of them a stream."""

    def run(args: tuple[Any, ...]) -> Any:
        stream = args[0]
        if stream.box_muller:
            return NotImplemented
        cursor = stream.cursor
        if cursor is None:
            cursor = stream.cursor = _Cursor(stream)
        cursor.lend()
        result = entry(args, cursor.address)
        if cursor.interruption is not None:
            interruption, cursor.interruption = cursor.interruption, None
            raise interruption
        stream.position = (cursor.fields[0] - cursor.start) >> 3
        return result

    return run
