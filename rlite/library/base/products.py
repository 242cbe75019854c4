"""Matrix products: ordinary, cross, outer and Kronecker."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from rlite.estimation import blas
from rlite.library.api import Dots, Evaluator, RError, Value, builtin
from rlite.library.base.matrices import as_matrix, permuted_data
from rlite.library.base.shapes import extents, length_of
from rlite.runtime.arithmetic import ARITHMETIC, COMPARISON
from rlite.runtime.attributes import attr, dim_of, is_number_like, names_of, set_attr
from rlite.runtime.build import boxed, from_array, name_attrs, shape_attrs
from rlite.runtime.code import Function
from rlite.runtime.coerce import as_doubles, as_vector
from rlite.runtime.errors import check_length
from rlite.runtime.evaluator import current
from rlite.runtime.frames import is_frame
from rlite.runtime.values import Array, Atomic, Complex, Double, Integer, RList, Vector, length

_OPERATORS = ARITHMETIC | COMPARISON


def _operand(x: Value) -> Array:
    """A matrix, or the flat data of anything else."""
    if type(x) is Double or isinstance(x, Complex):
        data = x.data
        if not x.attrs:
            return data
    elif is_number_like(x):
        data = as_doubles(x)
    else:
        raise RError("requires numeric/complex matrix/vector arguments")
    dim = dim_of(x)
    return data.reshape(dim[1], dim[0]).T if dim is not None and len(dim) == 2 else data


def _conformed(a: Array, b: Array) -> tuple[Array, Array]:
    """Vectors as whichever of a row and a column makes the product possible."""
    if a.ndim == 1:
        is_row = len(a) == len(b) or (b.ndim == 1 and len(b) != 1)
        a = a[None, :] if is_row else a[:, None]
    if b.ndim == 1:
        b = b[:, None] if len(b) == a.shape[1] else b[None, :]
    if a.shape[1] != b.shape[0]:
        raise RError("non-conformable arguments")
    return a, b


def _axis_labels(x: Value, axis: int, extent: int) -> tuple[Any, str | None]:
    """The labels and the title; those of a one-way table serve whichever way it lies."""
    dimnames = attr(x, "dimnames")
    if dimnames is not None and len(dimnames) == 1 and length(x) == extent:
        axis = 0
    elif dimnames is None or len(dimnames) != 2:
        return None, None
    return dimnames.data[axis], None if dimnames.names is None else dimnames.names[axis]


def _product(a: Array, b: Array, x: Value, x_axis: int, y: Value, y_axis: int) -> Value:
    """`a @ b`, whose rows are labelled as an axis of `x` is, and its columns as one of `y`."""
    if a.ndim == 2 and b.ndim == 1 and a.shape[1] == len(b):
        cells, shape = a.dot(b), (len(a), 1)
    else:
        if a.ndim + b.ndim < 4 or a.shape[1] != len(b):
            a, b = _conformed(a, b)
        shape = len(a), b.shape[1]
        check_length(shape[0] * shape[1])
        cells = blas.for_work(a.size * shape[1], b.T.dot)(a.T).ravel()
    attrs = shape_attrs(shape)
    if attr(x, "dimnames") is not None or attr(y, "dimnames") is not None:
        rows, row_title = _axis_labels(x, x_axis, shape[0])
        columns, title = _axis_labels(y, y_axis, shape[1])
        titles = None if row_title is None and title is None else [row_title or "", title or ""]
        if rows is not None or columns is not None:
            attrs["dimnames"] = RList([rows, columns], name_attrs(titles))
    return (Complex if cells.dtype.kind == "c" else Double)(cells, attrs)


@builtin("`%*%`(x, y)", dispatch="matrixOps")
def matrix_product(x: Value, y: Value) -> Value:
    """The matrix product; a vector is a row or a column, whichever fits."""
    return _product(_operand(x), _operand(y), x, 0, y, 1)


@builtin("crossprod(x, y = NULL, ...)", dispatch="matrixOps")
def crossprod(x: Value, y: Value) -> Value:
    """`t(x) %*% y`."""
    a = _operand(x)
    return _product(a.T, a if y is None else _operand(y), x, 1, x if y is None else y, 1)


@builtin("tcrossprod(x, y = NULL, ...)", dispatch="matrixOps")
def tcrossprod(x: Value, y: Value) -> Value:
    """`x %*% t(y)`."""
    a = _operand(x)
    b = a if y is None else _operand(y)
    if a.ndim == b.ndim == 1:
        a, b = a[:, None], b[:, None]
    return _product(a, b.T, x, 0, x if y is None else y, 0)


def _outer_shape(x: Value) -> tuple[list[int], list[Any], list[str] | None]:
    """An operand's extents, their labels, and the titles of those."""
    dimnames, dim = attr(x, "dimnames"), extents(x)
    if dim is None:
        names = current().call("names", x) if isinstance(x, RList) and x.classes else names_of(x)
        return [length_of(x)], [names], None
    labels = [None] * len(dim) if dimnames is None else list(map(boxed, dimnames))
    return list(dim), labels, None if names_of(dimnames) is None else list(dimnames.names)


def _shaped(cells: Value, attrs: Any) -> Value:
    if (
        isinstance(cells, Atomic)
        and not cells.attrs
        and len(cells) == math.prod(attrs["dim"].elements())
    ):
        return cells.replace_attrs(attrs)
    return set_attr(cells, "dim", attrs["dim"]).with_attrs({"names": None, **attrs})


def _operator_table(fun: Function, x: Atomic, y: Atomic, dots: Dots) -> Value:
    """`outer` for an operator that numpy can broadcast, so that neither operand is repeated."""
    ufunc = _OPERATORS.get(getattr(fun, "name", ""))
    are_numbers = isinstance(x, Double) and isinstance(y, (Double, Integer))
    if not isinstance(ufunc, np.ufunc) or not are_numbers or len(dots) or x.has_na() or y.has_na():
        return None
    cells = ufunc(x.data, y.data[:, None])
    return from_array(cells.ravel(), shape_attrs(cells.shape[::-1]))


@builtin('outer(X, Y, FUN = "*", ...)')
def outer(r: Evaluator, x: Value, y: Value, fun: Function, dots: Dots) -> Value:
    """A vectorised function of every pair of an element of `X` and one of `Y`, as an array."""
    is_product = getattr(fun, "name", None) == "*"
    if isinstance(x, Atomic) and isinstance(y, Atomic) and not x.attrs and not y.attrs:
        if is_product:
            return _product(_operand(x)[:, None], _operand(y)[None], x, 0, y, 0)
        check_length(len(x) * len(y))
        if (table := _operator_table(fun, x, y, dots)) is not None:
            return table
        xs, ys = x.like(x.data[None].repeat(len(y), 0).ravel()), y.like(y.data.repeat(len(x)))
        return _shaped(r.call(fun, xs, ys, dots), shape_attrs((len(x), len(y))))
    (x_dim, x_labels, x_titles), (y_dim, y_labels, y_titles) = _outer_shape(x), _outer_shape(y)
    check_length(length(x) * length(y))
    if is_product:
        cells: Value = from_array(np.outer(*(_operand(v).ravel(order="F") for v in (y, x))).ravel())
    else:
        xs, ys = r.call("rep", x, times=length_of(y)), r.call("rep", y, each=length_of(x))
        cells = r.call(fun, xs, ys, dots)
    titles = None
    if x_titles or y_titles:
        titles = (x_titles or [""] * len(x_dim)) + (y_titles or [""] * len(y_dim))
    return _shaped(cells, shape_attrs(x_dim + y_dim, x_labels + y_labels, titles))


@builtin("`%o%`(X, Y)")
def outer_product(r: Evaluator, x: Value, y: Value) -> Value:
    """The product of every pair of an element of `X` and one of `Y`."""
    return outer(r, x, y, r.find_function("*"), Dots([]))


def _paired_labels(x: Vector, y: Vector, axis: int, sizes: tuple[int, int]) -> list[str] | None:
    parts = [[*(part.dimnames or [part.names]), *[None] * axis][axis] for part in (x, y)]
    if parts[0] is None and parts[1] is None:
        return None
    left, right = ([""] * n if p is None else p for p, n in zip(parts, sizes, strict=True))
    return [f"{a}:{b}" for a in left for b in right]


@builtin('kronecker(X, Y, FUN = "*", make.dimnames = FALSE, ...)')
def kronecker(
    r: Evaluator, x: Value, y: Value, fun: Function, make_dimnames: bool, dots: Dots
) -> Value:
    """The block array in which each element of `X` is combined with all of `Y`."""
    left, right = (as_matrix(v) if is_frame(v) else as_vector(v) for v in (x, y))
    dims = [part.dim or (len(part),) for part in (left, right)]
    rank = max(map(len, dims))
    a, b = ((*dim, *[1] * (rank - len(dim))) for dim in dims)
    cells = as_vector(outer(r, left, right, fun, dots))
    axes = [place for axis in range(rank) for place in (rank + axis, axis)]
    sizes = list(zip(a, b, strict=True))
    labels = (
        [_paired_labels(left, right, *item) for item in enumerate(sizes)] if make_dimnames else []
    )
    attrs = shape_attrs([m * n for m, n in sizes], labels)
    return cells.like(permuted_data(cells, a + b, axes), attrs)


@builtin("`%x%`(X, Y)")
def kronecker_product(r: Evaluator, x: Value, y: Value) -> Value:
    """The Kronecker product."""
    return kronecker(r, x, y, r.find_function("*"), False, Dots([]))
