"""Making matrices and arrays, and rearranging them."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from rlite.library.api import (
    MISSING,
    Count,
    Missing,
    RError,
    Value,
    builtin,
    generic,
    method,
    warn,
)
from rlite.library.base.shapes import extents
from rlite.runtime.arithmetic import recycle
from rlite.runtime.attributes import (
    attr,
    dim_of,
    inherits,
    is_number_like,
    is_object,
    most_attrs,
    names_of,
    set_attr,
)
from rlite.runtime.build import boxed, filled, name_attrs, shape_attrs
from rlite.runtime.coerce import as_doubles, as_integers, as_strings, as_vector
from rlite.runtime.errors import check_length
from rlite.runtime.evaluator import current
from rlite.runtime.ordering import match_items
from rlite.runtime.subset import array_attrs, gather
from rlite.runtime.values import (
    Array,
    Atomic,
    Character,
    Double,
    RList,
    Vector,
    length,
    type_of,
)


def permuted_data(x: Vector, dim: tuple[int, ...], axes: Any) -> Any:
    """The data of an array of shape `dim`, with its axes in the zero-based order `axes`."""
    source = x.data if isinstance(x, Atomic) else np.arange(len(x))
    moved = source.reshape(dim, order="F").transpose(axes).ravel(order="F")
    return moved if isinstance(x, Atomic) else gather(x, moved)


def _transposed_data(x: Vector, rows: int, columns: int) -> Any:
    if isinstance(x, Atomic):
        return x.data.reshape(columns, rows).ravel("F")
    return permuted_data(x, (rows, columns), (1, 0))


def permuted_dimnames(x: Value, axes: Any) -> RList | None:
    if (dimnames := attr(x, "dimnames")) is None:
        return None
    titles = dimnames.names if dimnames.attrs else None
    attrs = None if titles is None else name_attrs(titles[list(axes)])
    return RList([dimnames.data[axis] for axis in axes], attrs)


def axis_numbers(x: Value, margin: Value, name: str) -> list[int]:
    """The zero-based axes that numbers, or the names of the dimnames, refer to."""
    rank = len(extents(x) or ())
    if (type(margin) is float or type(margin) is int) and 1 <= margin <= rank:
        return [int(margin) - 1]
    if isinstance(boxed(margin), Character):
        titles = names_of(attr(x, "dimnames"))
        if titles is None:
            raise RError("'X' must have named dimnames")
        axes = match_items(as_strings(margin).tolist(), titles.tolist())
        if np.any(axes < 0):
            raise RError(f"not all elements of '{name}' are names of dimensions")
        return list(axes.tolist())
    numbers = as_integers(margin).tolist()
    if numbers and all(-rank <= number < 0 for number in numbers):
        return [axis for axis in range(rank) if -axis - 1 not in numbers]
    if not all(1 <= number <= rank for number in numbers) or len(set(numbers)) < len(numbers):
        raise RError(f"'{name}' does not match dim(X)")
    return [number - 1 for number in numbers]


def plain_cells(data: Value) -> Vector:
    if isinstance(data, Vector) and not data.attrs:
        return data
    vector = boxed(current().call("as.vector", data) if is_object(data) else data)
    if not isinstance(vector, Vector):
        raise RError(f"'data' must be of a vector type, was '{type_of(data)}'")
    return vector


def filling(cells: Vector, count: float) -> Vector:
    data = cells.data
    if len(data) == 1 and isinstance(cells, Atomic):
        return cells.plain(data.repeat(check_length(count)))
    if len(data):
        return cells.plain(recycle(data, check_length(count)))
    return filled(cells.plain, count, cells.na)


def matrix_extent(value: Value, name: str) -> int:
    if (type(value) is float or type(value) is int) and 0 <= value < 2**31:
        return int(value)
    if not is_number_like(value):
        raise RError("non-numeric matrix extent")
    count = as_doubles(value)[0] if length(value) else math.nan
    if not abs(count) < 2**31:
        raise RError(f"invalid '{name}' value (too large or NA)")
    if count <= -1:
        raise RError(f"invalid '{name}' value (< 0)")
    return int(count)


def _check_fit(count: int, rows: int, columns: int) -> None:
    size = rows * columns
    if count <= 1 or count == size:
        return
    if not size:
        warn("non-empty data for zero-extent matrix")
        return
    if size % count:
        for extent, what in ((rows, "rows"), (columns, "columns")):
            if max(count, extent) % min(count, extent):
                warn(
                    f"data length [{count}] is not a sub-multiple or multiple"
                    f" of the number of {what} [{extent}]"
                )
                return
        warn(f"data length differs from size of matrix: [{count} != {rows} x {columns}]")


@builtin("matrix(data = NA, nrow = 1, ncol = 1, byrow = FALSE, dimnames = NULL)")
def make_matrix(
    data: Value, nrow: Value | Missing, ncol: Value | Missing, byrow: bool, dimnames: Value
) -> Value:
    """A matrix filled column by column, or row by row; the data are recycled."""
    cells = plain_cells(data)
    count = len(cells.data)
    columns = 1 if ncol is MISSING else matrix_extent(ncol, "ncol")
    rows = -(-count // (columns or 1)) if nrow is MISSING else matrix_extent(nrow, "nrow")
    if ncol is MISSING and nrow is not MISSING:
        columns = -(-count // (rows or 1))
    if count != rows * columns:
        if not rows * columns and MISSING in (nrow, ncol):
            raise RError(f"{'nr' if ncol is MISSING else 'nc'} = 0 for non-null data")
        _check_fit(count, rows, columns)
        cells = filling(cells, rows * columns)
    items = _transposed_data(cells, columns, rows) if byrow else cells.data
    result = cells.plain(items, shape_attrs((rows, columns)))
    return result if dimnames is None else set_attr(result, "dimnames", dimnames)


@builtin("array(data = NA, dim = length(data), dimnames = NULL)")
def make_array(data: Value, dim: Value, dimnames: Value) -> Value:
    """An array with these extents, filled with the first index moving fastest."""
    sizes = as_doubles(dim).tolist()
    if not sizes:
        raise RError("'dim' cannot be of length 0")
    if not all(0 <= size < 2**31 for size in sizes):
        raise RError("negative length vectors are not allowed")
    shape = list(map(int, sizes))
    result = filling(plain_cells(data), math.prod(shape))
    result.attrs = shape_attrs(shape)
    if names_of(dim) is not None:
        result = set_attr(result, "dim", dim)
    return set_attr(result, "dimnames", dimnames) if length(dimnames) else result


generic(__name__, "as.array(x, ...)")
generic(__name__, "t(x)", strict=True)
generic(__name__, "aperm(a, perm, ...)")


def as_matrix(x: Value) -> Vector:
    """`as.matrix(x)`, with dispatch."""
    return as_vector(x if len(dim_of(x) or ()) == 2 else current().call("as.matrix", x))


@method("as.array.default(x, ...)")
def as_array_default(x: Vector) -> Value:
    """An array as it is; a vector as an array of one dimension."""
    if inherits(x, "data.frame"):
        raise RError("invalid 'dimnames' given for data frame")
    if x.dim is not None:
        return x
    return x.with_attrs({"names": None, **shape_attrs((len(x),), (x.names,))})


@method("t.default(x)")
def transpose(x: Value) -> Value:
    """Swap rows and columns; a vector becomes one row."""
    vector = x if type(x) is Double else boxed(x)
    if not isinstance(vector, Vector) or len(dim := vector.dim or ()) > 2:
        raise RError("argument is not a matrix")
    if len(dim) == 2:
        attrs = {**vector.attrs, **shape_attrs((dim[1], dim[0]))} if vector.attrs else {}
        attrs.pop("names", None)
        if "dimnames" in attrs:
            attrs["dimnames"] = permuted_dimnames(x, (1, 0))
        return vector.plain(_transposed_data(vector, *dim), attrs)
    if not vector.attrs:
        return vector.plain(vector.data, shape_attrs((1, len(vector))))
    titles = names_of(vector.attr("dimnames"))
    shape = shape_attrs(
        (1, len(vector)),
        (None, vector.attr("names") or vector.names),
        None if titles is None else ["", *titles],
    )
    return vector.like(vector.data, shape | most_attrs(vector))


@method("aperm.default(a, perm = NULL, resize = TRUE, ...)")
def aperm_default(a: Vector, perm: Value, resize: bool) -> Vector:
    """Reorder the dimensions of an array; by default, reverse them."""
    if (dim := a.dim) is None:
        raise RError("invalid first argument, must be an array")
    if perm is not None and length(perm) != len(dim):
        raise RError(f"'perm' is of wrong length {length(perm)} (!= {len(dim)})")
    axes = list(range(len(dim)))[::-1] if perm is None else axis_numbers(a, perm, "perm")
    if len(set(axes)) != len(dim):
        raise RError("invalid 'perm' argument")
    if not resize:
        return a.like(permuted_data(a, dim, axes), shape_attrs(dim))
    result = a.like(permuted_data(a, dim, axes), shape_attrs([dim[axis] for axis in axes]))
    return result.with_attrs({"dimnames": permuted_dimnames(a, axes)})


@builtin("drop(x)")
def drop(x: Value) -> Value:
    """Remove the dimensions of extent one."""
    if not isinstance(x, Vector) or 1 not in (dim := x.dim or ()):
        return x
    if len(dim) == 2 and len(x.attrs or ()) == 1:
        return x.plain(x.data)
    shape = array_attrs(dim, x.attr("dimnames"), drop=True) or {}
    return x.replace_attrs(shape | most_attrs(x) or None)


@builtin("mat.or.vec(nr, nc)")
def matrix_or_vector(nr: Count, nc: Count) -> Array:
    """A matrix of zeros, or a vector if it would have one column."""
    check_length(nr * nc)
    return np.zeros(nr if nc == 1 else (nr, nc))
