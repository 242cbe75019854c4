"""Combinations of elements."""

from __future__ import annotations

import itertools
import math

import numpy as np

from rlite.interpreter.repeated import repeated_caller
from rlite.library.api import LazyDots, RError, Value, builtin
from rlite.library.base.group_statistics import statistic_of_runs
from rlite.runtime.attributes import dim_of, inherits, is_numeric, most_attrs
from rlite.runtime.build import make_call, shape_attrs
from rlite.runtime.code import Function, Symbol
from rlite.runtime.coerce import as_doubles, as_vector
from rlite.runtime.combine import combine
from rlite.runtime.deferred import integer_range
from rlite.runtime.errors import check_length
from rlite.runtime.subset import gather, take
from rlite.runtime.values import Array, Atomic, RList, Vector, length

_MANY_CHOICES = 200


def _choices(n: int, m: int) -> Array:
    """A row for each way of choosing `m` of `range(n)`, in dictionary order."""
    if math.comb(n, m) < _MANY_CHOICES:
        return np.array(list(itertools.combinations(range(n), m)), np.int32)
    rows = np.empty((math.comb(n, m), m), np.int32)
    last = np.array([-1])  # of each choice so far
    for column in range(m):
        room = n - m + column - last
        last = np.arange(room.sum()) - (room.cumsum() - room - last - 1).repeat(room)
        endings = np.array(
            [math.comb(n - 1 - k, m - 1 - column) for k in range(column, n - m + column + 1)]
        )
        rows[:, column] = last.repeat(endings[last - column])
    return rows


@builtin("combn(x, m, FUN = NULL, simplify = TRUE, ...)")
def combn(x: Vector, m: int, fun: Function | None, simplify: bool, dots: LazyDots) -> Value:
    """Every choice of `m` of the elements, as the columns of a matrix; or a function of each."""
    if m < 0:
        raise RError("m < 0")
    if len(x) == 1 and is_numeric(x) and (size := as_doubles(x)[0]) > 0 and size % 1 == 0:
        x = integer_range(range(1, check_length(size) + 1))
    if len(x) < m:
        raise RError("n < m")
    count = math.comb(len(x), m)
    check_length(min(count * m, 10**18))
    places = _choices(len(x), m).ravel()
    if fun is None and simplify:
        kept = most_attrs(x) if inherits(x, "factor") else {}
        return x.like(gather(x, places), shape_attrs((m, count)) | kept)
    if fun is not None and simplify and m and isinstance(x, Atomic) and not x.attrs:
        found = statistic_of_runs(fun, x.like(x.data[places]), np.full(count, m), dots)
        if found is not None:
            return found.replace_attrs(shape_attrs((count,)))
    if isinstance(x, Atomic) and not x.attrs:
        results = list(map(x.plain, x.data[places].reshape(count, m)))
    else:
        results = [take(x, choice) for choice in places.reshape(count, m)]
    if fun is not None:
        call = repeated_caller(fun, [make_call("[", Symbol("x"), Symbol("a"))], dots)
        results = list(map(call, results))
    if not simplify:
        return RList(results)
    shape = dim_of(results[0]) or (length(results[0]),)
    if set(map(length, results)) != {math.prod(shape)}:
        raise RError("number of items to replace is not a multiple of replacement length")
    cells = as_vector(combine(results, use_names=False))
    return cells.replace_attrs(shape_attrs((count,) if shape == (1,) else (*shape, count)))
