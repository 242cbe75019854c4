"""Combinations of elements, and merging and refilling lists."""

from __future__ import annotations

import itertools
import math

import numpy as np

from rlite.interpreter.repeated import repeated_caller
from rlite.library.api import Dots, Evaluator, LazyDots, RError, Value, builtin, method
from rlite.library.base.group_statistics import statistic_of_runs
from rlite.runtime.attributes import dim_of, inherits, is_numeric, most_attrs
from rlite.runtime.build import boxed, class_attr, make_call, shape_attrs, shape_of
from rlite.runtime.coerce import as_doubles, as_vector
from rlite.runtime.combine import combine
from rlite.runtime.errors import check_length
from rlite.runtime.subset import gather, take
from rlite.runtime.values import (
    Array,
    Atomic,
    Function,
    RList,
    Symbol,
    Vector,
    integer_range,
    length,
)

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


@builtin("modifyList(x, val, keep.null = FALSE)")
def modify_list(r: Evaluator, x: RList, val: RList, keep_null: bool) -> Value:
    """Update a list with the named elements of another, at every depth; NULL removes one."""
    for name, item in val.items():
        if isinstance(item, RList) and isinstance(x[name], RList):
            item = modify_list(r, x[name], item, keep_null)
        if name and keep_null:
            x = r.call("[<-", x, name, value=RList([item]))
        elif name:
            x = r.call("[[<-", x, name, value=item)
    return x


@builtin("as.relistable(x)")
def as_relistable(x: Vector) -> Vector:
    """Mark a list so that `unlist` remembers its shape, for `relist`."""
    if inherits(x, "relistable"):
        return x
    return x.with_attrs({"class": class_attr(("relistable", *(x.classes or (x.kind,))))})


@builtin("is.relistable(x)")
def is_relistable(x: Value) -> bool:
    """Whether `as.relistable` has marked a value."""
    return inherits(x, "relistable")


@method("unlist.relistable(x, ...)")
def unlist_relistable(r: Evaluator, x: Vector, dots: Dots) -> Value:
    """The elements of a list, with the list itself as the attribute `skeleton`."""
    return boxed(r.call("unlist", x.with_attrs({"class": None}), dots)).with_attrs({"skeleton": x})


@builtin('relist(flesh, skeleton = attr(flesh, "skeleton"))')
def relist(flesh: Vector, skeleton: Value) -> Value:
    """Pour the elements of a vector into the shape of a list: the reverse of `unlist`."""
    used = 0

    def fill(part: Value) -> Value:
        nonlocal used
        if isinstance(part, RList):
            return RList(list(map(fill, part)), part.attrs)
        start, used = used, used + length(part)
        if used > len(flesh):
            raise RError("'flesh' is shorter than 'skeleton'")
        return flesh.like(flesh.data[start:used], shape_of(as_vector(part)))

    return fill(skeleton)
