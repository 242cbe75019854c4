"""Sums, means and extremes of the rows and columns of an array."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from rlite.library.api import (
    Choice,
    Evaluator,
    RError,
    Value,
    builtin,
)
from rlite.library.base.matrices import (
    as_matrix,
    permuted_dimnames,
)
from rlite.runtime.attributes import is_number_like
from rlite.runtime.build import boxed, from_array, shape_attrs
from rlite.runtime.coerce import as_doubles, as_vector
from rlite.runtime.frames import is_frame
from rlite.runtime.summation import HAS_EXTENDED, LONG, MEDIUM, in_two_parts
from rlite.runtime.values import (
    NA_INTEGER,
    Array,
    Attrs,
    Complex,
    Double,
    Integer,
    Vector,
)


def margin_attrs(x: Vector, axes: Sequence[int], as_array: bool = False) -> Attrs | None:
    """The shape and labels of what is left of `x` along these axes: names alone for one axis."""
    if len(axes) == 1 and not as_array:
        names = (dimnames := x.attr("dimnames")) and dimnames.data[axes[0]]
        return None if names is None else {"names": names}
    dim, dimnames = x.dim or (), permuted_dimnames(x, axes)
    attrs = shape_attrs([dim[axis] for axis in axes])
    if dimnames is not None and any(item is not None for item in dimnames):
        attrs["dimnames"] = dimnames
    return attrs


def axis_totals(cells: Array, axis: int, na_rm: bool = False, is_mean: bool = False) -> Array:
    """Sums or means along one axis of a matrix, in extended precision unless it is large."""
    count: Any = cells.shape[axis]
    if na_rm and np.count_nonzero(missing := np.isnan(cells)):
        cells, count = np.where(missing, 0, cells), count - missing.sum(axis=axis)
    if cells.dtype.kind == "i":
        totals = np.add.reduce(cells, axis, np.int64)
    elif cells.dtype.kind == "c" or cells.size > LONG:
        totals = np.add.reduce(cells, axis)
    elif (
        (cells.size > MEDIUM or not HAS_EXTENDED)
        and cells.size
        and (parts := in_two_parts(cells, cells.shape[axis]))
    ):
        coarse, fine = (np.add.reduce(part, axis) for part in parts)
        totals = np.add(coarse, fine, dtype=np.longdouble if is_mean else None)
    else:
        totals = np.add.reduce(cells, axis, np.longdouble)
    result = totals / count if is_mean else totals
    return result if cells.dtype.kind == "c" else result.astype(np.float64, copy=False)


def _declare_totals(name: str, doc: str, by_row: bool, is_mean: bool) -> None:
    def body(x: Value, na_rm: bool, dims: int) -> Value:
        array = as_matrix(x) if is_frame(x) else as_vector(x)
        if len(dim := array.dim or ()) < 2:
            raise RError("'x' must be an array of at least two dimensions")
        if not 1 <= dims < len(dim):
            raise RError("invalid 'dims'")
        if not isinstance(array, (Double, Complex)) and not is_number_like(array):
            raise RError("'x' must be numeric or complex")
        is_ready = isinstance(array, (Double, Complex)) or not boxed(array).has_na()
        data = array.data if is_ready else as_doubles(array)
        cells = data.reshape(math.prod(dim[dims:]), math.prod(dim[:dims]))
        kept = range(dims) if by_row else range(dims, len(dim))
        return from_array(
            axis_totals(cells, int(not by_row), na_rm, is_mean), margin_attrs(array, kept)
        )

    body.__doc__ = doc
    builtin(f"{name}(x, na.rm = FALSE, dims = 1L)")(body)


_declare_totals("rowSums", "The sum of each row.", by_row=True, is_mean=False)
_declare_totals("colSums", "The sum of each column.", by_row=False, is_mean=False)
_declare_totals("rowMeans", "The mean of each row.", by_row=True, is_mean=True)
_declare_totals("colMeans", "The mean of each column.", by_row=False, is_mean=True)


@builtin('max.col(m, ties.method = c("random", "first", "last"))')
def max_col(r: Evaluator, m: Value, ties_method: Choice) -> Value:
    """For each row, the column that holds its largest value."""
    array = as_matrix(m)
    cells = as_doubles(array).reshape(array.dim or (), order="F")
    if not cells.shape[1]:
        raise RError("'m' has no columns")
    if ties_method == "random":
        from rlite.estimation.random.sampling import fill_best_columns  # rowSums has no use for it
        from rlite.runtime.seed import random_stream

        best: Array = np.empty(len(cells), np.int32)
        fill_best_columns(random_stream(r), np.ascontiguousarray(cells.T), best)
        return Integer(best)
    is_last = ties_method == "last"
    best = cells.shape[1] - cells[:, ::-1].argmax(axis=1) if is_last else cells.argmax(axis=1) + 1
    return from_array(np.where(np.isnan(cells).any(axis=1), NA_INTEGER, best))
