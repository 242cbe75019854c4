"""Applying a function to each row, column or other slice of an array."""

from __future__ import annotations

import itertools
import math
from collections.abc import Callable, Iterable

import numpy as np

from rlite.interpreter.machine import Machine
from rlite.interpreter.mapping import mapped_over_margin
from rlite.interpreter.repeated import repeated_caller
from rlite.library.api import (
    LazyDots,
    RError,
    Value,
    builtin,
)
from rlite.library.base.group_statistics import statistic_of_runs
from rlite.library.base.margins import (
    margin_attrs,
)
from rlite.library.base.matrices import (
    axis_numbers,
    permuted_data,
    permuted_dimnames,
)
from rlite.library.base.shapes import extents
from rlite.runtime.attributes import is_object, label_strings, names_of
from rlite.runtime.build import make_call, name_attrs, shape_attrs
from rlite.runtime.code import MISSING, Closure, Function, Symbol
from rlite.runtime.coerce import as_vector
from rlite.runtime.combine import combine, distinct_lengths
from rlite.runtime.evaluator import current
from rlite.runtime.factors import is_factor
from rlite.runtime.values import (
    SCALAR_KINDS,
    Array,
    Atomic,
    Attrs,
    Character,
    RList,
    Vector,
    length,
)

# What `substitute` sees, and so what a test prints as its data's name.
_SLICE = make_call("[", Symbol("newX"), MISSING, Symbol("i"))
_SHAPED_SLICE = make_call("array", _SLICE, Symbol("d.call"), Symbol("dn.call"))


def _as_array(x: Value) -> Vector:
    dim = extents(x)
    if dim is None:
        raise RError("dim(X) must have a positive length")
    return as_vector(current().call("as.matrix", x) if len(dim) == 2 and is_object(x) else x)


def _lined_up(x: Vector, axes: list[int]) -> tuple[Vector, list[int], int, int]:
    """The parts of `x` along `axes`, one after another; their own axes, size and number."""
    dim = x.dim or ()
    inner = [axis for axis in range(len(dim)) if axis not in axes]
    size, count = math.prod([dim[axis] for axis in inner]), math.prod([dim[axis] for axis in axes])
    return x.plain(permuted_data(x, dim, inner + axes)), inner, size, count


def _slicer(x: Vector, size: int, attrs: Attrs | None) -> Callable[[int, int], Iterable[Value]]:
    """A function for a range of the parts that `x` holds one after another."""
    data, cls = x.data, x.plain

    def parts(start: int, stop: int) -> Iterable[Value]:
        if isinstance(x, RList) or not size:
            return [cls(data[i * size : (i + 1) * size], attrs) for i in range(start, stop)]
        if size == 1 and attrs is None:
            return x.like(data[start:stop]).elements()
        return map(cls, data.reshape(-1, size)[start:stop], itertools.repeat(attrs))

    return parts


def _common_names(results: list[Value]) -> Array | None:
    first = names_of(results[0])
    if first is None:
        return None
    wanted = first.tolist()
    agree = all(
        (names := names_of(each)) is not None and names.tolist() == wanted for each in results
    )
    return first if agree else None


def _stacked(x: Vector, axes: list[int], results: list[Value], size: int) -> Value:
    """Results that all have `size` elements, as the first dimension of an array."""
    if is_factor(results[0]):
        results = [Character(label_strings(each), name_attrs(names_of(each))) for each in results]
    if not size:
        return combine(results, None, False, False)
    cells = as_vector(combine(results, None, False, False))
    if size == 1:
        return cells.replace_attrs(margin_attrs(x, axes))
    dim, dimnames = x.dim or (), permuted_dimnames(x, axes)
    names = _common_names(results)
    labels = [names, *([None] * len(axes) if dimnames is None else dimnames.data)]
    titles = None
    if dimnames is not None and dimnames.names is not None:
        inner = permuted_dimnames(x, [axis for axis in range(len(dim)) if axis not in axes])
        title, own = inner.items()[0] if inner is not None and len(inner) else ("", None)
        titles = [title if length(own) == (0 if names is None else size) else "", *dimnames.names]
    return cells.replace_attrs(shape_attrs([size, *(dim[axis] for axis in axes)], labels, titles))


@builtin("apply(X, MARGIN, FUN, ..., simplify = TRUE)")
def apply(
    r: Machine, x: Value, margin: Value, fun: Function, dots: LazyDots, simplify: bool
) -> Value:
    """Call a function on each row (`MARGIN = 1`), column (2) or other slice of an array."""
    array = _as_array(x)
    axes = axis_numbers(array, margin, "MARGIN")
    cells, inner, size, count = _lined_up(array, axes)
    if simplify and len(inner) == 1 and type(fun) is not Closure:
        done = statistic_of_runs(fun, cells, np.array([size]).repeat(count), dots)
        if done is not None:
            return done.replace_attrs(margin_attrs(array, axes))
    call = repeated_caller(fun, [_SLICE if len(inner) < 2 else _SHAPED_SLICE], dots)
    parts = _slicer(cells, size, margin_attrs(array, inner) if inner else None)
    if len(array.dim or ()) == 2 and len(axes) == 1:
        results = mapped_over_margin(fun, call, array, dots, axes[0], parts)
    else:
        results = list(map(call, parts(0, count)))
    if not results:
        if (sample := call(r.call("vector", array.kind, size))) is None:
            return None
        shape = margin_attrs(array, axes) if len(axes) > 1 else None
        return as_vector(sample).like(as_vector(sample).data[:0], shape)
    sizes = distinct_lengths(results)
    is_atomic = type(results[0]) in SCALAR_KINDS or isinstance(results[0], Atomic)
    if simplify and len(sizes) == 1 and is_atomic:
        return _stacked(array, axes, results, sizes.pop())
    return RList(results, margin_attrs(array, axes))


@builtin("asplit(x, MARGIN, drop = FALSE)")
def asplit(x: Value, margin: Value, drop: bool) -> Value:
    """A list of the rows, columns or other slices of an array."""
    array = _as_array(x)
    axes = axis_numbers(array, margin, "MARGIN")
    cells, inner, size, count = _lined_up(array, axes)
    parts = _slicer(cells, size, margin_attrs(array, inner, not drop) if inner else None)
    return RList(list(parts(0, count)), margin_attrs(array, axes, as_array=True))
