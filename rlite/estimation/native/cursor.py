"""Lends the random stream to machine code."""

from __future__ import annotations

import ctypes
from typing import Any

from rlite.estimation.random.stream import RandomStream

_Refill = ctypes.PYFUNCTYPE(None)


class Cursor:
    """Lends a stream's block to machine code, which calls back for the next."""

    def __init__(self, stream: RandomStream) -> None:
        self.stream, self.block, self.start = stream, None, 0
        self.interruption: BaseException | None = None
        self.callback = _Refill(self.refill)
        self.words = (ctypes.c_void_p * 3)(0, 0, ctypes.cast(self.callback, ctypes.c_void_p))
        self.fields = memoryview(self.words).cast("B").cast("Q")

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

    def run(self, entry: Any, args: tuple[Any, ...]) -> Any:
        self.lend()
        result = entry(args, self.words)
        if self.interruption is not None:
            interruption, self.interruption = self.interruption, None
            raise interruption
        self.stream.position = (self.fields[0] - self.start) >> 3
        return result
