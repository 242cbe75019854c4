"""What the d, p, q and r functions share: recycling, attributes, and warnings about NaN."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Annotated, Any, TypeAlias

import numpy as np

from rlite.estimation.kernels import Elementwise
from rlite.estimation.probability import ranks
from rlite.library.api import MISSING, RError, Value, warn
from rlite.runtime.arithmetic import arithmetic, recycle
from rlite.runtime.attributes import is_number_like
from rlite.runtime.build import boxed
from rlite.runtime.coerce import as_doubles, as_integers
from rlite.runtime.errors import missing_argument
from rlite.runtime.values import Array, Atomic, Double, Integer, Vector, length

_MOST_WARNINGS = 50  # all that R keeps


def _flag(value: Value, name: str) -> bool:
    """R reads these flags as integers, so a fraction is FALSE and what is no number is TRUE."""
    if value is True or value is False:
        return value
    return not isinstance(boxed(value), Atomic) or not length(value) or bool(as_integers(value)[0])


Flag: TypeAlias = Annotated[Any, _flag]


def has_nan(numbers: Array) -> bool:
    squares = numbers.dot(numbers)  # one quick pass, which only NaN can spoil
    return squares != squares


def _explained(result: Array, *columns: Array) -> Array:
    """The result, after a warning if it has NaN where no argument does."""
    if has_nan(result):
        unexplained = np.isnan(result)
        for column in columns:
            unexplained &= ~np.isnan(column)
        if unexplained.any():
            warn("NaNs produced")
    return result


def _recycled(args: tuple[Any, ...], compute: Callable[[tuple[Array, ...], int], Array]) -> Value:
    if not all(map(is_number_like, args)):
        raise RError("Non-numeric argument to mathematical function")
    columns = [as_doubles(arg) for arg in args]
    sizes = [len(column) for column in columns]
    count = max(sizes) if min(sizes) else 0
    source = args[sizes.index(count)]
    attrs = source.attrs if isinstance(source, Vector) and (count or source is args[0]) else None
    if not count:
        return Double(np.empty(0), attrs)
    columns = [column if len(column) == 1 else recycle(column, count) for column in columns]
    return Double(_explained(compute(tuple(columns), count), *columns), attrs)


def evaluate(function: Elementwise, args: tuple[Any, ...], *flags: bool) -> Value:
    """Apply a distribution's function. The first of the longest arguments lends its attributes."""
    x, rest = args[0], args[1:]
    for arg in rest:
        if (type(arg) is not float and type(arg) is not int) or arg != arg:
            break
    else:
        if (type(x) is float or type(x) is int) and x == x:
            if (result := function.at(*args, *flags)) != result:
                warn("NaNs produced")
            return result
        if isinstance(x, (Double, Integer)) and not x.attrs:
            column = as_doubles(x)
            return Double(_explained(function.along(column, (*map(float, rest), *flags)), column))
    return _recycled(args, lambda columns, count: function.across(columns, flags, count))


def evaluate_table(
    table: Callable[..., ranks.Tabulated],
    method: Callable[..., float],
    args: tuple[Any, ...],
    *flags: bool,
) -> Value:
    """As `evaluate`, for a distribution that is tabulated for each set of sample sizes."""

    def one(x: float, *sizes: float) -> float:
        if any(map(math.isnan, (x, *sizes))):
            return x + sum(sizes)
        distribution = ranks.tabulated(table, *sizes)
        return math.nan if distribution is None else method(distribution, x, *flags)

    def compute(columns: tuple[Array, ...], count: int) -> Array:
        return np.array(list(map(one, *[recycle(c, count).tolist() for c in columns])))

    return _recycled(args, compute)


def warn_of_fractions(x: Value) -> None:
    if isinstance(x, Double) or (type(x) is float and x % 1):
        numbers = as_doubles(x)
        is_off = np.abs(numbers - np.rint(numbers)) > 1e-9 * np.maximum(np.abs(numbers), 1)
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
