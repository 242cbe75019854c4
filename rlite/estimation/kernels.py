"""Numerical loops, written once in plain Python and turned into machine code when that pays.

A kernel runs as Python until compiling it, or taking it from the cache, is expected to pay; short
calls go on as Python while another core compiles. Code that stays busy is then optimised there
too. All ways give the same bits, so a kernel keeps to what `rlite.estimation.native` translates:

- floats, 64-bit ints and bools; tuples, named or not; numeric constants and tuples of its module;
- C-contiguous arrays of float64, int64, int32 or bool, made by the caller, with `len`, `.shape`,
  `a[i]` and `a[i, j]`. Subscripts are not checked, and only a literal one may be negative;
- `if`, `while`, `for` over a range or an array, `abs`, `min`, `max` and most of `math`;
- the loops and sums of `rlite.estimation.abreast`;
- calls to other top-level functions of the same sort, which may also be passed as arguments;
- `stream.uniform()` and `stream.normal()` of a `RandomStream`;
- calls of a `Callback` with floats, which give a float unless they are statements. If one raises
  an exception, so does the kernel.

Where Python raises on a division by zero, an overflow or `log(0)`, machine code gives Inf or NaN.
"""

from __future__ import annotations

import sys
import threading
from collections.abc import Callable, Sequence
from functools import partial
from itertools import cycle
from time import perf_counter
from types import FunctionType
from typing import Any, TypeVar

import numpy as np

from rlite.estimation.arrays import Floats as Floats
from rlite.estimation.arrays import Indices
from rlite.estimation.foresight import Usage, change_pace
from rlite.estimation.threads import CORES, in_threads

Ints = Indices
F = TypeVar("F", bound=Callable[..., Any])

# A kernel's cost is in steps: turns of a short Python loop. The rest are seconds.
_STEP, _HASTY_STEP = 2.5e-7, 2.5e-9
LOADING = 0.012  # LLVM
_RECALLING = 0.0005  # a kernel from the cache
_COMPILING, _COMPILING_A_BYTE = 0.002, 1.8e-6  # in haste; and more for each byte of Python's code
_OPTIMISING = 4  # times as long
_OPTIMISING_ASIDE = 2.5 if CORES > 1 else _OPTIMISING  # what that costs on a thread of its own
_PATIENCE = 0.5  # of the price of code: how long Python may run while another core makes it
_BRIEF_STEPS = 5000  # so few in a call that its caller may well take as long
_THREADED_STEPS = 300_000  # outlasts the start of a thread
_SHARED_STEPS = 30_000  # in one call, to outlast handing Python's lock to another thread
_UNTIMED_STEPS, _SAMPLE = 20_000, 8  # of hasty calls that are shorter, one in so many is timed
_CALLING_STEPS = 3  # to get to machine code and back
_HASTY, _THOROUGH = range(2)  # efforts of compiling
_ONE_AT_A_TIME = threading.Lock()
_forgone = 0.0  # what kernels would have saved while LLVM was not loaded; it only affects speed


def _repays_loading(saving: float) -> bool:
    return _forgone + saving > LOADING or "llvmlite" in sys.modules


def _forgo(saving: float) -> None:
    global _forgone
    _forgone += saving


def repays_kernel(nanoseconds: float) -> bool:
    """Whether to leave numpy for a kernel that gives the same result this much sooner."""
    _forgo(nanoseconds * 1e-9 / 2)  # as much again goes on compiling
    return _repays_loading(0.0)


def _viewed(value: Any) -> Any:
    """Arrays as memoryviews, whose items are Python's own numbers and quicker to reach."""
    if type(value) is np.ndarray:
        return value.data
    if not isinstance(value, tuple):
        return value
    return getattr(value, "_make", tuple)(map(_viewed, value))


def _compiling_time(*functions: FunctionType) -> float:
    """From the size of these functions and all that they call."""
    found = list(functions)
    for function in found:
        named = map(function.__globals__.get, function.__code__.co_names)
        found += [each for each in named if type(each) is FunctionType and each not in found]
    return _COMPILING + _COMPILING_A_BYTE * sum([len(each.__code__.co_code) for each in found])


class Callback(partial[Any]):
    """Any Python function, as an argument that a kernel may call."""

    __slots__ = ()


class Kernel:
    """Runs a function as Python, then as hasty machine code, then as optimised machine code."""

    __slots__ = (
        "cost", "effort", "entries", "final", "forms", "function", "instead", "is_sought",
        "patience", "price", "python", "turns",
    )  # fmt: skip

    def __init__(self, function: Any, cost: Callable[..., float], instead: Any = None) -> None:
        """`instead` is numpy code to run until the kernel is compiled; `cost` is then its cost."""
        self.function, self.cost, self.instead = function, cost, instead
        self.effort = _HASTY if instead is None else _THOROUGH  # the least that gains anything
        self.python = Usage()
        self.price = 0.0  # of hasty code, once that is of interest
        self.is_sought = False  # in the cache
        self.patience = 0.0  # while another core compiles: up to what time Python goes on
        self.forms: list[Any] = []  # an entry for each form of arguments met so far
        self.entries: list[Any] = []  # those that have code
        self.turns = cycle(range(_SAMPLE))
        self.final: Any = None  # the latest optimised code, whose work need not be timed

    def __call__(self, *args: Any) -> Any:
        if self.final is not None and (result := self.final(args)) is not NotImplemented:
            return result
        steps = self.cost(*args)
        if steps < _CALLING_STEPS or getattr(args[0], "box_muller", False):
            return self._interpreted(args)
        if self.entries and steps < _UNTIMED_STEPS:
            entry = self.entries[-1]
            result = entry.run(args) if next(self.turns) else self._run(entry, args, _SAMPLE)
            if result is not NotImplemented:
                return result
        if self.entries or self._needs_code(steps, args):
            self._expect(steps, args)
            return self.compiled(args)
        return self._timed(args)

    def each(self, calls: Sequence[tuple[Any, ...]], rounds: int = 1) -> list[Any]:
        """The results of calls that are independent and draw nothing, on all cores if that pays.

        The caller may know that there will be several `rounds` of as much work.
        """
        if len(calls) == rounds == 1:
            return [self(*calls[0])]
        steps = sum([self.cost(*args) for args in calls])
        is_long = steps >= max(_THREADED_STEPS, _SHARED_STEPS * len(calls))
        if not (is_long or self.entries or (calls and self._is_hot(steps * rounds, calls[0]))):
            return list(map(self._timed, calls))  # to the end, as ever less would repay compiling
        if calls:
            self._expect(steps * rounds, calls[0])
        return list((in_threads if is_long else map)(self.compiled, calls))

    def prepare(self, args: tuple[Any, ...], rounds: int) -> None:
        """Get machine code now, if it pays over so many calls like this."""
        if not self.entries and self._is_hot(self.cost(*args) * rounds, args):
            self._entry(args).compile(args, self.effort)

    def repays(self, nanoseconds: float) -> bool:
        """Whether to leave numpy for this kernel, which gives the same result this much sooner."""
        self.python.spent += nanoseconds * 1e-9
        is_due = self.python.expected() > self._price(()) and repays_kernel(nanoseconds)
        return is_due or bool(self.entries)

    def _interpreted(self, args: tuple[Any, ...]) -> Any:
        return self.function(*map(_viewed, args)) if self.instead is None else self.instead(*args)

    def _timed(self, args: tuple[Any, ...]) -> Any:
        started = perf_counter()
        result = self._interpreted(args)
        seconds = self._seconds(started, args, _STEP)
        self.python.spent += seconds
        _forgo(seconds)
        return result

    def _seconds(self, started: float, args: tuple[Any, ...], pace: float) -> float:
        return perf_counter() - started

    def _price(self, args: tuple[Any, ...]) -> float:
        if not self.price:
            passed = [each for each in args if type(each) is FunctionType]
            self.price = _compiling_time(self.function, *passed)
        return self.price

    def _is_hot(self, steps: float, args: tuple[Any, ...]) -> bool:
        """Whether Python is expected to take longer than getting machine code would."""
        now = steps * _STEP
        if (seconds := now + self.python.expected()) < _RECALLING:
            return False
        price = self._price(args) * _OPTIMISING**self.effort
        # It need not repay both prices at once, as later runs take the code from the cache.
        if seconds > price and _repays_loading(seconds - self.python.spent):
            return True
        if not self.is_sought and "llvmlite" in sys.modules:
            self.is_sought = True
            self._entry(args).recall(self.effort)
        return bool(self.entries)

    def _needs_code(self, steps: float, args: tuple[Any, ...]) -> bool:
        """Whether this call is to wait for machine code. A short one may only start compiling."""
        if self.patience:
            return self.python.spent + steps * _STEP > self.patience
        if not self._is_hot(steps, args):
            return False
        if self.entries or CORES == 1 or steps > _BRIEF_STEPS:
            return True
        if (entry := self._entry(args)).recall(self.effort):
            return True
        entry.translate(args)  # here, since that needs Python's lock
        self.patience = self.python.spent + _PATIENCE * self.price * _OPTIMISING**self.effort
        in_background(entry.compile, args, self.effort)
        return False

    def _expect(self, steps: float, args: tuple[Any, ...]) -> None:
        """Optimise first, if hasty code would take longer over this work than that does."""
        if steps * _HASTY_STEP > _OPTIMISING * self._price(args):
            self._entry(args).compile(args, _THOROUGH)

    def _entry(self, args: tuple[Any, ...]) -> Any:
        """The one for this form of arguments. It joins `entries` when it has code."""
        with _ONE_AT_A_TIME:
            if not (known := [entry for entry in self.forms if entry.suits(args)]):
                from rlite.estimation.native import linking  # LLVM is slow to load

                self._price(args)
                known = [linking.Entry(self.function, args, self._adopt)]
                self.forms += known
        return known[0]

    def _adopt(self, entry: Any) -> None:
        self.entries.append(entry)
        change_pace()

    def _run(self, entry: Any, args: tuple[Any, ...], calls: int = 1) -> Any:
        """Run and time one call, which stands for so many."""
        started = perf_counter()
        if (result := entry.run(args)) is NotImplemented:
            return result
        if entry.effort == _THOROUGH:
            self.final = entry.run
            return result
        entry.hasty.spent += calls * self._seconds(started, args, _HASTY_STEP)
        if not entry.is_improving and entry.hasty.expected() > _OPTIMISING_ASIDE * self.price:
            entry.is_improving = True
            in_background(entry.compile, args, _THOROUGH)
        return result

    def compiled(self, args: tuple[Any, ...]) -> Any:
        """Run as machine code, which is made now if none suits these arguments."""
        for entry in self.entries:
            if (result := self._run(entry, args)) is not NotImplemented:
                return result
        entry = self._entry(args)
        entry.compile(args, self.effort)
        return self._run(entry, args)


class CallingKernel(Kernel):
    """One that takes callbacks. Their time is not its own, so its cost stands in for the clock."""

    __slots__ = ()

    def _seconds(self, started: float, args: tuple[Any, ...], pace: float) -> float:
        return self.cost(*args) * pace


def in_background(work: Callable[..., Any], *args: Any) -> None:
    """Start compiling some code on another core. The process waits for that before it ends."""
    threading.Thread(target=work, args=args, name="rlite-optimiser", daemon=False).start()


def kernel(cost: Callable[..., float], calls_back: bool = False) -> Callable[[F], F]:
    """Declare a kernel. `cost` takes the same arguments and estimates the steps of a call.

    The functions that it calls need no decorator. A random stream must be its first argument.
    """

    def declare(function: Any) -> Any:
        return (CallingKernel if calls_back else Kernel)(function, cost)

    return declare
