"""Sweeping a statistic out of each row or column: `sweep` and `scale`."""

from __future__ import annotations

import math

import numpy as np

from rlite.library.api import (
    Dots,
    Evaluator,
    RError,
    Value,
    builtin,
    generic,
    method,
    warn,
)
from rlite.library.base.margins import axis_totals, margin_attrs
from rlite.library.base.matrices import (
    as_matrix,
    axis_numbers,
    filling,
    permuted_data,
    plain_cells,
)
from rlite.library.base.shapes import extents
from rlite.runtime.attributes import dim_of, is_number_like
from rlite.runtime.build import from_array, shape_attrs, simplest
from rlite.runtime.code import Function
from rlite.runtime.coerce import as_doubles, as_vector
from rlite.runtime.values import Array, Double, Vector, length


def _check_recycling(stats: Value, sizes: list[int]) -> None:
    count, shape = length(stats), dim_of(stats)
    if count > math.prod(sizes):
        warn("STATS is longer than the extent of 'dim(x)[MARGIN]'")
    elif shape is not None:
        if [n for n in shape if n > 1] != [n for n in sizes if n > 1]:
            warn("length(STATS) or dim(STATS) do not match dim(x)[MARGIN]")
    elif count and math.prod(sizes) % count:
        warn("STATS does not recycle exactly across MARGIN")


@builtin('sweep(x, MARGIN, STATS, FUN = "-", check.margin = TRUE, ...)')
def sweep(
    r: Evaluator,
    x: Value,
    margin: Value,
    stats: Value,
    fun: Function,
    check_margin: bool,
    dots: Dots,
) -> Value:
    """Combine each row or column with its own statistic; by default, subtract it."""
    if (dim := extents(x)) is None:
        raise RError("'dim' cannot be of length 0")
    axes = axis_numbers(x, margin, "MARGIN")
    if check_margin:
        _check_recycling(stats, [dim[axis] for axis in axes])
    axes += [axis for axis in range(len(dim)) if axis not in axes]
    turned = tuple([dim[axis] for axis in axes])
    cells = filling(plain_cells(stats), math.prod(dim))
    data = permuted_data(cells, turned, sorted(range(len(dim)), key=axes.__getitem__))
    return r.call(fun, x, cells.like(data, shape_attrs(dim)), dots)


generic(__name__, "scale(x, center = TRUE, scale = TRUE)")


def _column_values(x: Vector, given: Value, name: str) -> Vector:
    if not is_number_like(given):
        given = Double(as_doubles(given))
    if length(given) != (x.dim or ())[1]:
        raise RError(f"length of '{name}' must equal the number of columns of 'x'")
    return as_vector(given)


@method("scale.default(x, center = TRUE, scale = TRUE)")
def scale_default(x: Value, center: Value, scale: Value) -> Value:
    """Subtract each column's mean and divide by its standard deviation."""
    array, center, scale = as_matrix(x), simplest(center), simplest(scale)
    if not is_number_like(array):
        raise RError("'x' must be numeric or complex")
    if center is False and scale is False:
        return array
    cells = as_doubles(array).reshape(array.dim or (), order="F")
    names, attrs = margin_attrs(array, [1]), dict(array.attrs or {})
    if center is not False:
        if center is True:
            center = Double(axis_totals(cells, 0, _has_na(cells), is_mean=True), names)
        attrs["scaled:center"] = _column_values(array, center, "center")
        cells = cells - as_doubles(center)
    if scale is not False:
        if scale is True:
            counts = np.maximum(np.count_nonzero(~np.isnan(cells), axis=0) - 1, 1)
            squares = axis_totals(cells * cells, 0, _has_na(cells))
            scale = Double(np.sqrt(squares / counts), names)
        attrs["scaled:scale"] = _column_values(array, scale, "scale")
        cells = cells / as_doubles(scale)
    return from_array(cells, attrs)


def _has_na(cells: Array) -> bool:
    return bool(np.isnan(cells).any())
