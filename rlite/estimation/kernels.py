"""Numerical loops, written once in plain Python and turned into machine code when that pays.

A kernel runs as Python until it has taken about as long as compiling it would, or as taking it
from the cache would. Both ways give the same bits, so a kernel keeps to what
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
from functools import cache
from time import perf_counter
from types import FunctionType
from typing import Any, TypeVar

import numpy as np

from rlite.estimation.arrays import Floats as Floats
from rlite.estimation.arrays import Indices
from rlite.estimation.threads import in_threads

Ints = Indices
F = TypeVar("F", bound=Callable[..., Any])

# A kernel's cost is in steps: turns of a short Python loop. The rest are seconds.
_STEP, _HASTY_STEP = 2.5e-7, 2.5e-9
_LOADING, _RECALLING = 0.018, 0.001  # LLVM, and then a kernel from the cache
_COMPILING, _COMPILING_A_BYTE = 0.007, 3.5e-6  # in haste; and more for each byte of Python's code
_OPTIMISING_A_BYTE = 2.5e-6  # of hasty code
_LONG_CALL = 0.008  # in hasty code, which is then not worth making
_THREADED_STEPS = 300_000  # outlasts the start of a thread
_SHARED_STEPS = 30_000  # in one call, to outlast handing Python's lock to another thread
_CALLING_STEPS = 3  # to get to machine code and back
_HASTY, _THOROUGH = range(2)  # efforts of compiling
_ONE_AT_A_TIME = threading.Lock()


def _viewed(value: Any) -> Any:
    """Arrays as memoryviews, whose items are Python's own numbers and quicker to reach."""
    if type(value) is np.ndarray:
        return value.data
    if not isinstance(value, tuple):
        return value
    return getattr(value, "_make", tuple)(map(_viewed, value))


@cache
def _compiling_time(*functions: FunctionType) -> float:
    """From the size of these functions and all that they call."""
    found = list(functions)
    for function in found:
        named = map(function.__globals__.get, function.__code__.co_names)
        found += [each for each in named if type(each) is FunctionType and each not in found]
    return _COMPILING + _COMPILING_A_BYTE * sum([len(each.__code__.co_code) for each in found])


class Kernel:
    """Runs a function as Python, then as hasty machine code, then as optimised machine code."""

    __slots__ = (
        "cost", "effort", "entries", "final", "function", "instead", "is_sought", "patience",
        "spent",
    )  # fmt: skip

    def __init__(self, function: Any, cost: Callable[..., float], instead: Any = None) -> None:
        """`instead` is numpy code to run until the kernel is compiled; `cost` is then its cost."""
        self.function, self.cost, self.instead = function, cost, instead
        self.effort = _HASTY if instead is None else _THOROUGH
        self.spent = 0.0  # as Python, and then as hasty code
        self.patience = _LONG_CALL  # how long hasty code may run
        self.is_sought = False  # in the cache
        self.entries: list[Any] = []  # for each form of arguments met so far
        self.final: Any = None  # the latest optimised entry, whose work need not be timed

    def __call__(self, *args: Any) -> Any:
        if self.final is not None and (result := self.final(args)) is not NotImplemented:
            return result
        steps = self.cost(*args)
        if steps < _CALLING_STEPS or getattr(args[0], "box_muller", False):
            return self._interpreted(args)
        if self.entries or self._is_hot(steps, args):
            self._expect(steps)
            started = perf_counter()
            if self.entries and (result := self.entries[-1](args)) is not NotImplemented:
                self.spent += perf_counter() - started
                return result
            return self.compiled(args)
        started = perf_counter()
        result = self._interpreted(args)
        self.spent += perf_counter() - started
        return result

    def each(self, calls: Sequence[tuple[Any, ...]], rounds: int = 1) -> list[Any]:
        """The results of calls that are independent and draw nothing, on all cores if that pays.

        The caller may know that there will be several `rounds` of as much work.
        """
        steps = sum([self.cost(*args) for args in calls])
        is_long = steps >= max(_THREADED_STEPS, _SHARED_STEPS * len(calls))
        if not is_long and (
            self.entries or not calls or not self._is_hot(steps * rounds, calls[0])
        ):
            return [self(*args) for args in calls]
        self._expect(steps * rounds)
        was_ready, started = bool(self.entries), perf_counter()
        results = list((in_threads if is_long else map)(self.compiled, calls))
        self.spent += (perf_counter() - started) * was_ready
        return results

    def _interpreted(self, args: tuple[Any, ...]) -> Any:
        return self.function(*map(_viewed, args)) if self.instead is None else self.instead(*args)

    def _is_hot(self, steps: float, args: tuple[Any, ...]) -> bool:
        """Whether, with this call, Python would have taken as long as getting machine code."""
        if (seconds := self.spent + steps * _STEP) < _RECALLING:
            return False
        is_loaded = "llvmlite" in sys.modules
        if (seconds := seconds - _LOADING * (not is_loaded)) > _COMPILING:
            passed = [each for each in args if type(each) is FunctionType]
            if seconds > _compiling_time(self.function, *passed) * (1 + self.effort):
                return True
        if is_loaded and not self.is_sought:
            from rlite.estimation.native import linking

            self.is_sought, entry = True, linking.recalled(self.function, args)
            if entry is not None and entry.code.effort >= self.effort:
                self._add(entry)
        return bool(self.entries)

    def _expect(self, steps: float) -> None:
        """Give up hasty code if, with this much more work, optimising it would have paid."""
        if self.spent * bool(self.entries) + steps * _HASTY_STEP > self.patience:
            self.effort, self.entries, self.patience = _THOROUGH, [], math.inf

    def _add(self, entry: Any) -> None:
        self.entries.append(entry.run)
        if entry.code.effort == _THOROUGH:
            self.final, self.patience = entry.run, math.inf
        else:
            self.spent, self.patience = 0.0, len(entry.code.data) * _OPTIMISING_A_BYTE

    def compiled(self, args: tuple[Any, ...]) -> Any:
        """Run as machine code, which is made now if none suits these arguments."""
        while True:
            tried = self.entries.copy()
            for entry in tried:
                if (result := entry(args)) is not NotImplemented:
                    return result
            with _ONE_AT_A_TIME:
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
