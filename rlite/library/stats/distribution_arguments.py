"""What the d, p, q and r functions share: recycling, attributes, and warnings about NaN."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Annotated, Any, TypeAlias

import numpy as np

from rlite.estimation.elementwise import Elementwise
from rlite.estimation.probability import ranks
from rlite.library.api import MISSING, RError, Value, warn
from rlite.runtime.arithmetic import arithmetic, recycle
from rlite.runtime.attributes import is_number_like
from rlite.runtime.build import boxed
from rlite.runtime.coerce import as_doubles, as_integers
from rlite.runtime.errors import missing_argument
from rlite.runtime.values import Array, Atomic, Double, Integer, Vector, length

_MOST_WARNINGS = 50  # all that R keeps
_NUMBERS = (float, int)


def _flag(value: Value, name: str) -> bool:
    """R reads these flags as integers, so a fraction is FALSE and what is no number is TRUE."""
    if value is True or value is False:
        return value
    return not isinstance(boxed(value), Atomic) or not length(value) or bool(as_integers(value)[0])


Flag: TypeAlias = Annotated[Any, _flag]


def _recycled(
    args: tuple[Any, ...], compute: Callable[[list[Array], Any, int], tuple[Array, int]], flags: Any
) -> Value:
    for arg in args:
        if type(arg) not in _NUMBERS and not is_number_like(arg):
            raise RError("Non-numeric argument to mathematical function")
    columns = list(map(as_doubles, args))
    sizes = list(map(len, columns))
    count = max(sizes) if 0 not in sizes else 0
    source = args[sizes.index(count)]
    attrs = source.attrs if isinstance(source, Vector) and (count or source is args[0]) else None
    if not count:
        return Double(np.empty(0), attrs)
    for place, size in enumerate(sizes):
        if 1 < size < count:
            columns[place] = recycle(columns[place], count)
    result, failures = compute(columns, flags, count)
    if failures:
        warn("NaNs produced")
    return Double(result, attrs)


def evaluate(function: Elementwise, args: tuple[Any, ...], *flags: bool) -> Value:
    """Apply a distribution's function. The first of the longest arguments lends its attributes."""
    x, rest = args[0], args[1:]
    for arg in rest:
        if type(arg) is not float or arg != arg:
            if type(arg) is not int:
                return _recycled(args, function.across, flags)
            rest = tuple([float(arg) if type(arg) is int else arg for arg in rest])
    if (type(x) is float or type(x) is int) and x == x:
        if (number := function.at(float(x), *rest, *flags)) != number:
            warn("NaNs produced")
        return number
    if not isinstance(x, (Double, Integer)) or (x.attrs and not is_number_like(x)):
        return _recycled(args, function.across, flags)
    result, failures = function.along(as_doubles(x), rest + flags)
    if failures:
        warn("NaNs produced")
    return Double(result, x.attrs)


def evaluate_table(
    table: Callable[..., ranks.Table],
    method: Callable[..., float],
    args: tuple[Any, ...],
    *flags: bool,
) -> Value:
    """As `evaluate`, for a distribution that is tabulated for each set of sample sizes."""

    def one(x: float, *sizes: float) -> float:
        if any(map(math.isnan, (x, *sizes))):
            return x + sum(sizes)
        distribution = ranks.tabulated(table, *sizes)
        return math.nan if distribution is None else method(x, distribution, *flags)

    def compute(columns: list[Array], flags: Any, count: int) -> tuple[Array, int]:
        columns = [recycle(column, count) for column in columns]
        result = np.array(list(map(one, *[column.tolist() for column in columns])))
        return result, int((np.isnan(result) & ~np.isnan(columns).any(axis=0)).sum())

    return _recycled(args, compute, flags)


def warn_of_fractions(x: Value) -> None:
    if isinstance(x, Double) or (type(x) is float and x % 1):
        numbers = as_doubles(x)
        if (whole := np.rint(numbers)).tobytes() == numbers.tobytes():
            return
        is_off = np.abs(numbers - whole) > 1e-9 * np.maximum(np.abs(numbers), 1)
        for number in numbers[is_off][:_MOST_WARNINGS].tolist():
            warn(f"non-integer x = {number:f}")


def reciprocal(rate: Value) -> Value:
    return 1 / rate if type(rate) is float and rate else arithmetic("/", 1.0, rate)


def gamma_scale(rate: Value, scale: Value) -> Value:
    """The scale, from whichever of it and the rate was given."""
    if scale is MISSING:
        return 1.0 if rate is MISSING else reciprocal(rate)
    if rate is not MISSING:
        if not (np.abs(as_doubles(arithmetic("*", rate, scale)) - 1) < 1e-15).all():
            raise RError("specify 'rate' or 'scale' but not both")
        warn("specify 'rate' or 'scale' but not both")
    return scale


def is_by_mean(prob: Value, mu: Value) -> bool:
    """Whether a negative binomial was given by its mean."""
    if prob is MISSING and mu is MISSING:
        raise missing_argument("prob")
    if prob is not MISSING and mu is not MISSING:
        raise RError("'prob' and 'mu' both specified")
    return prob is MISSING
