"""Functions of single numbers, applied to arrays by kernels."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from rlite.estimation.arrays import Floats
from rlite.estimation.extremes import all_finite, greatest, least
from rlite.estimation.kernels import Kernel
from rlite.estimation.threads import BLOCK, LONG, gathered, in_threads

_IEEE_ERRORS = (ArithmeticError, ValueError)
# Costs, in steps.
_CHEAP = 4  # up to here, one value takes less time in Python than a call to machine code does
_DEAR = 100  # a simulation asks again and again for the same few quantiles
_DEAREST = 1000  # beside these, a loop in Python costs nothing
_BLOCK_STEPS = 1 << 18  # of long work, which is shared out and may be optimised as it goes
_MANY = 2000  # values, among which it pays to look for repeats, or to try a formula
_FEW = 8  # values, which are not worth compiling a loop for


def _apply_along(function: Any, column: Floats, rest: tuple[Any, ...], result: Floats) -> int:
    failures = 0
    for place in range(len(result)):
        number = column[place]
        if number == number:
            number = function(number, *rest)
            failures += number != number
        result[place] = number
    return failures


def apply_across(function: Any, before: Any, columns: Any, after: Any, result: Floats) -> int:
    """Call a function on each row of `columns`, between two tuples of other arguments."""
    failures = 0
    for place in range(len(result)):
        numbers = [column[min(place, len(column) - 1)] for column in columns]
        if any([number != number for number in numbers]):  # noqa: C419
            result[place] = sum(numbers)  # which keeps NA apart from NaN
        else:
            result[place] = function(*before, *numbers, *after)
            failures += result[place] != result[place]
    return failures


def stretches(
    columns: tuple[Floats, ...], result: Floats, size: int
) -> list[tuple[tuple[Floats, ...], Floats]]:
    """Matching parts of a result, and of columns that have one number for all or one for each."""
    if len(result) <= size:
        return [(columns, result)]
    parts = [slice(start, start + size) for start in range(0, len(result), size)]
    return [
        (tuple([x if len(x) == 1 else x[part] for x in columns]), result[part]) for part in parts
    ]


def _failures(loop: Kernel, *calls: tuple[Any, ...]) -> int:
    try:
        return loop(*calls[0]) if len(calls) == 1 else sum(loop.each(calls))
    except _IEEE_ERRORS:
        return sum(map(loop.compiled, calls))


def _counts_span(x: Floats) -> int:
    """One more than the greatest value, if all are counts that must often repeat; else 0."""
    if x.item(0) % 1 != 0 or x.item(-1) % 1 != 0 or not 0 <= least(x) <= greatest(x) < len(x) / 4:
        return 0
    return int(greatest(x)) + 1 if np.array_equal(x, np.rint(x)) else 0


class Split(NamedTuple):
    """A function in two parts, so that what its first argument does not affect is done once."""

    shared: Any  # takes the other arguments
    rest: Any  # takes them all, and then what `shared` gave


class Elementwise:
    """A function of floats and then bools, applied to floats or to arrays that broadcast.

    NaN in gives NaN out. `cost` is the steps that one value takes. The function must have no side
    effects, as a call that raises an arithmetic error is run again as machine code.
    `formula` is the same for long arrays, but may give up with a result that is not finite.
    """

    def __init__(
        self, function: Any, cost: float = 12, formula: Any = None, split: Split | None = None
    ) -> None:
        self.function, self.cost, self.formula, self.split = function, cost, formula, split
        self.names = function.__code__.co_varnames[: function.__code__.co_argcount]
        self.defaults = dict(
            zip(self.names[::-1], (function.__defaults__ or ())[::-1], strict=False)
        )
        self.arity = sum(function.__annotations__[name] == "float" for name in self.names)
        self._single = Kernel(function, lambda *args: cost)
        self._along = Kernel(_apply_along, lambda f, x, rest, result: len(result) * (cost + 2))
        self._across = Kernel(apply_across, lambda *args: len(args[-1]) * (cost + 5))
        self._block = int(_BLOCK_STEPS // (cost + 2)) + 1
        at = self._in_python if cost <= _CHEAP else self._in_kernel
        # It takes every argument, as floats that are not NaN and then bools.
        self.at: Callable[..., float] = lru_cache(256)(at) if cost >= _DEAR else at

    def _in_python(self, *args: Any) -> float:
        try:
            return float(self.function(*args))
        except _IEEE_ERRORS:
            return self._single.compiled(args)

    def _in_kernel(self, *args: Any) -> float:
        try:
            return float(self._single(*args))
        except _IEEE_ERRORS:
            return self._single.compiled(args)

    def of(self, x: float, *rest: Any) -> float:
        """`at`, for numbers that may be NaN."""
        for number in (x, *rest):
            if number != number:
                return number
        return self.at(x, *rest)

    def _by_formula(self, columns: Sequence[Floats], flags: Sequence[bool], result: Floats) -> bool:
        def fill(stretch: tuple[tuple[Floats, ...], Floats]) -> bool:
            with np.errstate(all="ignore"):
                if is_sound := all_finite(values := self.formula(*stretch[0], *flags)):
                    stretch[1][:] = values
            return is_sound

        first, *others = stretches(tuple(columns), result, BLOCK // 2)
        is_long = len(result) >= LONG
        return fill(first) and all(in_threads(fill, others) if is_long else map(fill, others))

    def along(self, column: Floats, rest: tuple[Any, ...]) -> tuple[Floats, int]:
        """The values at a flat array of doubles, for floats that are not NaN and then the flags;
        and how many are NaN for a reason of their own."""
        is_few = len(column) <= _FEW and self.cost > _CHEAP
        if is_few or self.cost >= _DEAREST:
            values = [self.at(number, *rest) for number in column.tolist() if number == number]
            if len(values) == len(column):
                return np.array(values), sum(map(math.isnan, values))
        if len(column) >= _MANY and self.cost > _CHEAP and (span := _counts_span(column)):
            table, failures = self.along(np.arange(span, dtype=np.float64), rest)
            result = gathered(table, column)
            return result, failures and int(np.count_nonzero(np.isnan(result)))
        x, result = np.ascontiguousarray(column), np.empty(len(column))
        if len(x) >= _MANY and self.formula:
            numbers = np.array(rest[: self.arity - 1])[:, None]
            if self._by_formula([x, *numbers], rest[self.arity - 1 :], result):
                return result, 0
        function = self.function
        if self.split is not None:
            with suppress(*_IEEE_ERRORS):
                function, rest = self.split.rest, (*rest, self.split.shared(*rest))
        if len(x) <= self._block:
            return result, _failures(self._along, (function, x, rest, result))
        calls = [(function, *own, rest, part) for own, part in stretches((x,), result, self._block)]
        return result, _failures(self._along, *calls)

    def across(
        self, columns: list[Floats], flags: tuple[bool, ...], count: int
    ) -> tuple[Floats, int]:
        """As `along`, for flat arrays of doubles that are each of length one or `count`."""
        packed, result = tuple(map(np.ascontiguousarray, columns)), np.empty(count)
        if count >= _MANY and self.formula and self._by_formula(packed, flags, result):
            return result, 0
        calls = [
            (self.function, (), own, flags, part)
            for own, part in stretches(packed, result, self._block)
        ]
        return result, _failures(self._across, *calls)

    def __call__(self, *args: Any, **named: Any) -> Any:
        if len(args) < len(self.names):
            named = self.defaults | named
            args = (*args, *[named[name] for name in self.names[len(args) :]])
        x, numbers = args[0], args[1 : self.arity]
        flags = tuple(map(bool, args[self.arity :]))
        for number in numbers:
            if not isinstance(number, (float, int)) or number != number:
                break
        else:
            if isinstance(x, (float, int)):
                return self.at(float(x), *map(float, numbers), *flags) if x == x else x
            if type(x) is np.ndarray and x.ndim == 1 and x.dtype == np.float64:
                return self.along(x, (*map(float, numbers), *flags))[0]
        arrays = [np.asarray(number, dtype=np.float64) for number in (x, *numbers)]
        shape = np.broadcast(*arrays).shape
        count = math.prod(shape)
        columns = [(a if a.size in (1, count) else np.broadcast_to(a, shape)) for a in arrays]
        result = self.across([column.ravel() for column in columns], flags, count)[0]
        return result.reshape(shape) if shape else result.item()
