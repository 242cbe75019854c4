"""Random numbers for machine code, with a way back to where a statement began."""

from __future__ import annotations

import ctypes

from rlite.estimation.random.stream import BLOCK, RandomStream

NEXT, END, REFILL, MARK = range(4)  # the first three are the cursor that kernels expect
_Refill = ctypes.PYFUNCTYPE(None)


class Cursor:
    """Lends a stream's block to machine code. The numbers from the mark on are kept."""

    def __init__(self) -> None:
        self._callback = _Refill(self._refill)
        self.fields = (ctypes.c_void_p * 4)()
        self.fields[REFILL] = ctypes.cast(self._callback, ctypes.c_void_p)
        self.address = ctypes.addressof(self.fields)

    def lend(self, stream: RandomStream, used: int = 0) -> None:
        stream.reserve(2 * used + (BLOCK if used else 1))
        self._stream, self._block = stream, stream.block
        self._start = stream.block.ctypes.data
        mark = self._start + 8 * stream.position
        self.fields[MARK], self.fields[NEXT] = mark, mark + 8 * used
        self.fields[END] = self._start + stream.block.nbytes

    def _refill(self) -> None:
        self.take_back(MARK)
        self.lend(self._stream, len(self._block) - self._stream.position)

    def take_back(self, field: int) -> None:
        """Move the stream on to the next number, or only to the mark."""
        self._stream.position = ((self.fields[field] or 0) - self._start) // 8
