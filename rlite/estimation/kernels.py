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
from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from rlite.estimation.arrays import Floats as Floats

Ints = NDArray[np.int64]
F = TypeVar("F", bound=Callable[..., Any])

# Work is counted in steps: turns of a short Python loop, of about a quarter of a microsecond.
_QUICK_STEPS = 80_000  # about the cost of compiling in haste; most of it is to load LLVM
_THOROUGH_STEPS = 10_000_000  # a first call this long is worth optimising for
_RECALLING_STEPS = 4000  # the cost of taking code from the cache, once LLVM is loaded
_STEPS_PER_BYTE = 4000  # by when hasty code has taken as long as optimising it would
_CALLING_STEPS = 3  # to get to machine code and back
_IEEE_ERRORS = (ArithmeticError, ValueError)
_HASTY, _THOROUGH = 0, 2  # efforts of compiling
_COMPILING = threading.Lock()


def _is_worth_compiling(steps: float) -> bool:
    return steps > _QUICK_STEPS or (steps > _QUICK_STEPS / 3 and "llvmlite" in sys.modules)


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
        "cost",
        "effort",
        "entries",
        "final",
        "function",
        "is_sought",
        "steps",
        "thorough_at",
    )

    def __init__(self, function: Any, cost: Callable[..., float]) -> None:
        self.function, self.cost = function, cost
        self.steps, self.effort = 0.0, _HASTY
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
            return self.function(*map(_viewed, args))
        if getattr(args[0], "box_muller", False):
            return self.function(*map(_viewed, args))
        return self.compiled(args)

    def _warms_up(self, args: tuple[Any, ...]) -> bool:
        if _is_worth_compiling(self.steps):
            return True
        if not self.is_sought and "llvmlite" in sys.modules:
            from rlite.estimation.native import linking

            self.is_sought = True
            if (entry := linking.recalled(self.function, args)) is not None:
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
        for entry in self.entries:
            if (result := entry(args)) is not NotImplemented:
                return result
        from rlite.estimation.native import linking  # LLVM is slow to load

        with _COMPILING:  # so that a second thread finds the code in the cache
            self._add(entry := linking.specialised(self.function, args, self.effort))
        return entry.run(args)


def kernel(cost: Callable[..., float]) -> Callable[[F], F]:
    """Declare a kernel. `cost` takes the same arguments and estimates the steps of a call.

    The functions that it calls need no decorator. A random stream must be its first argument.
    """

    def declare(function: Any) -> Any:
        return Kernel(function, cost)

    return declare


def _apply_along(function: Any, column: Floats, rest: tuple[Any, ...], result: Floats) -> None:
    for place in range(len(result)):
        number = column[place]
        result[place] = function(number, *rest) if number == number else number


def _apply_across(function: Any, columns: Any, flags: tuple[bool, ...], result: Floats) -> None:
    for place in range(len(result)):
        numbers = [column[min(place, len(column) - 1)] for column in columns]
        if any([number != number for number in numbers]):  # noqa: C419
            result[place] = sum(numbers)  # which keeps NA apart from NaN
        else:
            result[place] = function(*numbers, *flags)


def _filled(loop: Kernel, *args: Any) -> Floats:
    try:
        loop(*args)
    except _IEEE_ERRORS:
        loop.compiled(args)
    return args[-1]


class Elementwise:
    """A function of floats and then bools, applied to floats or to arrays that broadcast.

    NaN in gives NaN out. `cost` is the steps that one value takes. The function must have no side
    effects, as a call that raises an arithmetic error is run again as machine code.
    """

    def __init__(self, function: Any, cost: float = 12) -> None:
        self.function, self.cost = function, cost
        self.names = function.__code__.co_varnames[: function.__code__.co_argcount]
        self.defaults = dict(
            zip(self.names[::-1], (function.__defaults__ or ())[::-1], strict=False)
        )
        self.arity = sum(function.__annotations__[name] == "float" for name in self.names)
        self._scalar_steps = 0.0
        self._along = Kernel(_apply_along, lambda *args: len(args[-1]) * (cost + 2))
        self._across = Kernel(_apply_across, lambda *args: len(args[-1]) * (cost + 5))
        self.at: Callable[..., float] = self._interpreted  # takes every argument, and no NaN

    def _interpreted(self, *args: Any) -> float:
        self._scalar_steps += self.cost
        if not _is_worth_compiling(self._scalar_steps):
            try:
                return float(self.function(*args))
            except _IEEE_ERRORS:
                pass
        from rlite.estimation.native import linking  # LLVM is slow to load

        forms = (float,) * self.arity + (int,) * (len(args) - self.arity)
        self.at = linking.compiled(self.function, forms, _HASTY)
        return self.at(*args)

    def along(self, column: Floats, rest: tuple[Any, ...]) -> Floats:
        """The values at a flat array of doubles, for floats that are not NaN and then the flags."""
        column = np.ascontiguousarray(column)
        return _filled(self._along, self.function, column, rest, np.empty(len(column)))

    def across(self, columns: tuple[Floats, ...], flags: tuple[bool, ...], count: int) -> Floats:
        """The values for flat arrays of doubles, each of length one or `count`."""
        columns = tuple(map(np.ascontiguousarray, columns))
        return _filled(self._across, self.function, columns, flags, np.empty(count))

    def __call__(self, *args: Any, **named: Any) -> Any:
        if len(args) < len(self.names):
            named = self.defaults | named
            args = (*args, *[named[name] for name in self.names[len(args) :]])
        numbers, flags = args[: self.arity], tuple(map(bool, args[self.arity :]))
        for number in numbers:
            if not isinstance(number, (float, int)) or number != number:
                break
        else:
            return self.at(*map(float, numbers), *flags)
        arrays = [np.asarray(number, dtype=np.float64) for number in numbers]
        shape = np.broadcast_shapes(*[array.shape for array in arrays])
        columns = [(a if a.size == 1 else np.broadcast_to(a, shape)).ravel() for a in arrays]
        result = self.across(tuple(columns), flags, math.prod(shape))
        return result.reshape(shape) if shape else result.item()
