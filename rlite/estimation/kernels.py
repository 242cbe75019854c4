"""Numerical loops, written once in plain Python and turned into machine code when that pays.

A kernel runs as Python until it has done about as much work as compiling it would cost, or as
taking it from the cache would. Both ways give the same bits, so a kernel keeps to what
`rlite.estimation.native` translates:

- floats, 64-bit ints and bools; tuples, named or not; numeric constants and tuples of its module;
- C-contiguous arrays of float64, int64, int32 or bool, made by the caller, with `len`, `.shape`,
  `a[i]` and `a[i, j]`. Subscripts are not checked, and only a literal one may be negative;
- `if`, `while`, `for` over a range or an array, `abs`, `min`, `max` and most of `math`;
- calls to other top-level functions of the same sort, which may also be passed as arguments;
- `stream.uniform()` and `stream.normal()` of a `RandomStream`.

Where Python raises on a division by zero, an overflow or `log(0)`, machine code gives Inf or NaN.
"""

from __future__ import annotations

import math
import sys
import threading
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from rlite.estimation.arrays import Floats as Floats

Ints = NDArray[np.int64]
F = TypeVar("F", bound=Callable[..., Any])

# Work is counted in steps: turns of a short Python loop, of about a quarter of a microsecond.
_QUICK_STEPS = 80_000  # about the cost of compiling in haste; most of it is to load LLVM
_THOROUGH_STEPS = 3_000_000  # a first call this long is worth optimising for
_RECALLING_STEPS = 4000  # the cost of taking code from the cache, once LLVM is loaded
_STEPS_PER_BYTE = 400  # by when hasty code has taken as long as optimising it would
_THREADED_STEPS = 300_000  # outlasts the start of a thread
_CALLING_STEPS = 3  # to get to machine code and back
_HASTY, _THOROUGH = range(2)  # efforts of compiling
_COMPILING = threading.Lock()


def is_worth_compiling(steps: float) -> bool:
    return steps > _QUICK_STEPS or (steps > _QUICK_STEPS / 2 and "llvmlite" in sys.modules)


def _viewed(value: Any) -> Any:
    """Arrays as memoryviews, whose items are Python's own numbers and quicker to reach."""
    if type(value) is np.ndarray:
        return value.data
    if not isinstance(value, tuple):
        return value
    return getattr(value, "_make", tuple)(map(_viewed, value))


class Kernel:
    """Runs a function as Python, then as hasty machine code, then as optimised machine code."""

    __slots__ = (
        "cost", "effort", "entries", "final", "function", "instead", "is_sought", "steps",
        "thorough_at",
    )  # fmt: skip

    def __init__(self, function: Any, cost: Callable[..., float], instead: Any = None) -> None:
        """`instead` is numpy code to run until the kernel is compiled; `cost` is then its cost."""
        self.function, self.cost, self.instead = function, cost, instead
        self.steps, self.effort = 0.0, _HASTY if instead is None else _THOROUGH
        self.thorough_at: float = _THOROUGH_STEPS
        self.is_sought = False  # in the cache
        self.entries: list[Any] = []  # for each form of arguments met so far
        self.final: Any = None  # the latest optimised entry, whose work need not be counted

    def __call__(self, *args: Any) -> Any:
        if self.final is not None and (result := self.final(args)) is not NotImplemented:
            return result
        steps = self.cost(*args)
        self.steps += steps
        if self.entries and self.steps <= self.thorough_at:
            if (result := self.entries[-1](args)) is not NotImplemented:
                return result
        elif not self.entries and not (
            self.steps > _RECALLING_STEPS and steps >= _CALLING_STEPS and self._warms_up(args)
        ):
            return self._interpreted(args)
        return self._interpreted(args) if getattr(args[0], "box_muller", 0) else self.compiled(args)

    def each(self, calls: Sequence[tuple[Any, ...]]) -> list[Any]:
        """The results of calls that are independent and draw nothing, on all cores if that pays."""
        steps = sum([self.cost(*args) for args in calls])
        if steps < _THREADED_STEPS:
            return [self(*args) for args in calls]
        from rlite.estimation.threads import in_threads

        self.steps += steps
        return in_threads(self.compiled, calls)

    def _interpreted(self, args: tuple[Any, ...]) -> Any:
        return self.function(*map(_viewed, args)) if self.instead is None else self.instead(*args)

    def _warms_up(self, args: tuple[Any, ...]) -> bool:
        if is_worth_compiling(self.steps / (1 + self.effort)):
            return True
        if not self.is_sought and "llvmlite" in sys.modules:
            from rlite.estimation.native import linking

            self.is_sought = True
            entry = linking.recalled(self.function, args)
            if entry is not None and entry.code.effort >= self.effort:
                self._add(entry)
        return bool(self.entries)

    def _add(self, entry: Any) -> None:
        self.entries.append(entry.run)
        if entry.code.effort == _THOROUGH:
            self.final, self.thorough_at = entry.run, math.inf
        else:
            self.thorough_at = len(entry.code.data) * _STEPS_PER_BYTE

    def compiled(self, args: tuple[Any, ...]) -> Any:
        if self.steps > self.thorough_at:
            self.effort, self.entries, self.thorough_at = _THOROUGH, [], math.inf
        while True:
            tried = self.entries.copy()
            for entry in tried:
                if (result := entry(args)) is not NotImplemented:
                    return result
            with _COMPILING:
                if self.entries == tried:  # else another thread has just added to them
                    from rlite.estimation.native import linking  # LLVM is slow to load

                    self._add(entry := linking.specialised(self.function, args, self.effort))
                    break
        return entry.run(args)


def kernel(cost: Callable[..., float]) -> Callable[[F], F]:
    """Declare a kernel. `cost` takes the same arguments and estimates the steps of a call.

    The functions that it calls need no decorator. A random stream must be its first argument.
    """

    def declare(function: Any) -> Any:
        return Kernel(function, cost)

    return declare
