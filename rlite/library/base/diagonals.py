"""Diagonals, triangles and the subscripts of cells."""

from __future__ import annotations

import numpy as np

from rlite.library.api import (
    MISSING,
    Evaluator,
    Missing,
    RError,
    Value,
    builtin,
)
from rlite.library.base.matrices import (
    as_array_default,
    axis_numbers,
    matrix_extent,
)
from rlite.library.base.shapes import extents
from rlite.runtime.arithmetic import recycle
from rlite.runtime.attributes import (
    attr,
    dim_of,
    inherits,
)
from rlite.runtime.build import filled, from_array, name_attrs, shape_attrs
from rlite.runtime.coerce import as_doubles, as_integers, as_vector, coerce
from rlite.runtime.subassign import assign_subset
from rlite.runtime.subset import gather
from rlite.runtime.values import (
    Array,
    Character,
    Double,
    RList,
    Vector,
    length,
)


def _index_grid(r: Evaluator, x: Value, axis: int, as_factor: bool) -> Value:
    name, dim = ("row", "col")[axis], extents(x)
    if dim is None or len(dim) != 2:
        raise RError(f"a matrix-like object is required as argument to '{name}'")
    numbers = np.arange(1, dim[axis] + 1, dtype=np.int32)
    data = numbers.repeat(dim[0]) if axis else numbers[None].repeat(dim[1], 0).ravel()
    grid = from_array(data, shape_attrs(dim))
    if not as_factor:
        return grid
    names = r.call(f"{name}names", x, do_NULL=False, prefix="")
    return r.call("factor", grid, labels=names).with_attrs(shape_attrs(dim))


@builtin("row(x, as.factor = FALSE)")
def row(r: Evaluator, x: Value, as_factor: bool) -> Value:
    """A matrix that holds each cell's row number."""
    return _index_grid(r, x, 0, as_factor)


@builtin("col(x, as.factor = FALSE)")
def col(r: Evaluator, x: Value, as_factor: bool) -> Value:
    """A matrix that holds each cell's column number."""
    return _index_grid(r, x, 1, as_factor)


def _matrix_shape(x: Value) -> tuple[int, ...]:
    dim = (int(as_integers(attr(x, "Size"))[0]),) * 2 if inherits(x, "dist") else extents(x)
    return dim if dim is not None and len(dim) == 2 else (length(x), 1)


@builtin("lower.tri(x, diag = FALSE)")
def lower_tri(x: Value, diag: bool) -> Array:
    """A logical matrix that is TRUE below the diagonal."""
    rows, columns = _matrix_shape(x)
    return (np.arange(columns)[:, None] < np.arange(diag, rows + diag)).T


@builtin("upper.tri(x, diag = FALSE)")
def upper_tri(x: Value, diag: bool) -> Array:
    """A logical matrix that is TRUE above the diagonal."""
    rows, columns = _matrix_shape(x)
    return (np.arange(diag, columns + diag)[:, None] > np.arange(rows)).T


def _diagonal_places(rows: int, columns: int) -> Array:
    return np.arange(0, min(rows, columns) * (rows + 1), rows + 1)


def _diagonal(x: Vector, dim: tuple[int, ...], keeps_names: bool) -> Vector:
    count, attrs = min(dim), None
    rows, columns = x.dimnames or (None, None)
    if keeps_names and rows is not None and columns is not None:
        is_square_named = np.array_equal(rows[:count], columns[:count])
        attrs = name_attrs(rows[:count]) if is_square_named else None
    return x.like(gather(x, _diagonal_places(*dim)), attrs)


@builtin("diag(x = 1, nrow, ncol, names = TRUE)")
def diag(x: Value, nrow: Value | Missing, ncol: Value | Missing, names: bool) -> Value:
    """The diagonal of a matrix; or a matrix with this diagonal, or the identity of this size."""
    vector = as_vector(x)
    if (dim := vector.dim) is not None and len(dim) > 1:
        if len(dim) > 2:
            raise RError("'x' is an array, but not one-dimensional.")
        if nrow is not MISSING or ncol is not MISSING:
            raise RError("'nrow' or 'ncol' cannot be specified when 'x' is a matrix")
        return _diagonal(vector, dim, names)
    if len(vector) == 1 and nrow is MISSING and ncol is MISSING:
        vector, nrow = as_vector(1.0), x
    rows = len(vector) if nrow is MISSING else matrix_extent(nrow, "nrow")
    columns = rows if ncol is MISSING else matrix_extent(ncol, "ncol")
    if not len(vector) and min(rows, columns):
        raise RError("'x' must have positive length")
    if isinstance(vector, (Character, RList)):
        vector = coerce(vector, Double)
    result = filled(vector.plain, rows * columns, 0)
    count, items = min(rows, columns), vector.data
    result.data[: count * (rows + 1) : rows + 1] = (
        items if len(items) == 1 else recycle(items, count)
    )
    return vector.plain(result.data, shape_attrs((rows, columns)))


@builtin("`diag<-`(x, value)")
def set_diag(r: Evaluator, x: Value, value: Value) -> Value:
    """Replace the diagonal of a matrix."""
    dim = extents(x)
    if dim is None or len(dim) != 2:
        raise RError("only matrix diagonals can be replaced")
    if length(value) not in (1, min(dim)):
        raise RError("replacement diagonal has wrong length")
    if dim_of(x) is None:
        return r.call("[<-", x, np.tile(np.arange(1, min(dim) + 1)[:, None], 2), value=value)
    if type(x) is Double and (type(value) is float or type(value) is Double):
        data = x.data.copy()
        data[_diagonal_places(*dim)] = as_doubles(value)
        return Double(data, x.attrs)
    return assign_subset(x, [from_array(_diagonal_places(*dim) + 1)], value)


@builtin("slice.index(x, MARGIN)")
def slice_index(x: Value, margin: Value) -> Array:
    """An array that holds the number of each cell's slice along these margins."""
    array = x if extents(x) else as_array_default(as_vector(x))
    dim, axes = extents(array) or (), axis_numbers(array, margin, "MARGIN")
    subscripts = tuple(np.indices(dim)[axes])
    return np.ravel_multi_index(subscripts, [dim[axis] for axis in axes], order="F") + 1
