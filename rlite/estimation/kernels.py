"""Numerical loops, written once in plain Python and turned into machine code when that pays.

A kernel runs as Python until it has done about as much work as compiling it would cost. Both ways
give the same bits, so a kernel keeps to what `rlite.estimation.native` translates:

- floats, 64-bit ints and bools; tuples of them; numeric constants and tuples of its module;
- C-contiguous arrays of float64, int64, int32 or bool, made by the caller, with `len`, `.shape`,
  `a[i]` and `a[i, j]`. Subscripts are not checked, and only a literal one may be negative;
- `if`, `while`, `for` over a range or an array, `abs`, `min`, `max` and most of `math`;
- calls to other top-level functions of the same sort, which may also be passed as arguments;
- `stream.uniform()` and `stream.normal()` of a `RandomStream`.

Where Python raises on a division by zero, an overflow or `log(0)`, machine code gives Inf or NaN.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

from rlite.estimation.arrays import Floats as Floats

Ints = NDArray[np.int64]
F = TypeVar("F", bound=Callable[..., Any])

# Work is counted in steps: turns of a short Python loop, of about a quarter of a microsecond.
COMPILING_STEPS = 150_000
_CALLING_STEPS = 24  # to hand arrays to machine code
_IEEE_ERRORS = (ArithmeticError, ValueError)


def _run_compiled(function: Any, args: tuple[Any, ...]) -> Any:
    from rlite.estimation.native import linking  # LLVM is slow to load

    return linking.run(function, args)


def _viewed(value: Any) -> Any:
    """Arrays as memoryviews, whose items are Python's own numbers and quicker to reach."""
    if type(value) is np.ndarray:
        return value.data
    return tuple(map(_viewed, value)) if type(value) is tuple else value


def kernel(cost: Callable[..., float]) -> Callable[[F], F]:
    """Declare a kernel. `cost` takes the same arguments and estimates the steps of a call.

    The functions that it calls need no decorator. A random stream must be its first argument.
    """

    def declare(function: F) -> F:
        steps_so_far = 0.0

        @wraps(function)
        def call(*args: Any) -> Any:
            nonlocal steps_so_far
            if (steps := cost(*args)) > _CALLING_STEPS:
                steps_so_far += steps
                if steps_so_far > COMPILING_STEPS and not getattr(args[0], "box_muller", False):
                    return _run_compiled(function, args)
            return function(*map(_viewed, args))

        return cast(F, call)

    return declare


def _apply(function: Any, columns: Any, flags: tuple[bool, ...], result: Floats) -> None:
    for place in range(len(result)):
        numbers = [column[min(place, len(column) - 1)] for column in columns]
        if any([number != number for number in numbers]):  # noqa: C419
            result[place] = sum(numbers)  # which keeps NA apart from NaN
        else:
            result[place] = function(*numbers, *flags)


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
        self._scalar_steps = self._array_steps = 0.0
        self.at: Callable[..., float] = self._interpreted  # takes every argument, and no NaN

    def _interpreted(self, *args: Any) -> float:
        self._scalar_steps += self.cost
        if self._scalar_steps < 2 * COMPILING_STEPS:
            try:
                return float(self.function(*args))
            except _IEEE_ERRORS:
                pass
        from rlite.estimation.native import linking  # LLVM is slow to load

        forms = (float,) * self.arity + (int,) * (len(args) - self.arity)
        self.at = linking.compiled(self.function, forms)
        return self.at(*args)

    def along(self, columns: tuple[Floats, ...], flags: tuple[bool, ...], count: int) -> Floats:
        """The values for flat arrays of doubles, each of length one or `count`."""
        result = np.empty(count)
        args = self.function, tuple(map(np.ascontiguousarray, columns)), flags, result
        self._array_steps += count * (self.cost + 5)
        if self._array_steps < COMPILING_STEPS:
            try:
                _apply(*map(_viewed, args))
            except _IEEE_ERRORS:
                self._array_steps = math.inf
            else:
                return result
        _run_compiled(_apply, args)
        return result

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
        result = self.along(tuple(columns), flags, math.prod(shape))
        return result.reshape(shape) if shape else result.item()
