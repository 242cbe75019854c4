"""Small matrices; BLAS and LAPACK are quicker on larger ones."""

from __future__ import annotations

from functools import partial, reduce
from typing import Any

from rlite.interpreter.native import routines
from rlite.interpreter.native.calls import writes
from rlite.interpreter.native.expressions import Expressions
from rlite.interpreter.native.operands import (
    DOUBLE,
    LOGICAL,
    NO_NAMES,
    UNTRACKED,
    Items,
    Operand,
    Scalar,
    UnsupportedError,
    bare,
)
from rlite.interpreter.native.operations import ONE, ZERO, count
from rlite.runtime.values import MAX_INTEGER, MISSING, Call

_NO_DIMNAMES = (None, None)
_MOST_PRODUCTS = 200_000
_LARGEST_ORDER = 40


def _require_count(w: Expressions, number: str, most: int) -> None:
    w.check("ult", w.count_by("sub", number, "1"), str(most))


def _as_matrix(x: Items, is_row: bool = False) -> tuple[Items, Any]:
    """A matrix, of one column or one row for a vector, and its extents."""
    if x.dims is None:
        axes = (None, x.axes[0]) if is_row else (x.axes[0], None)
        x = x._replace(axes=axes, dims=("1", x.size) if is_row else (x.size, "1"))
    return x, x.dims


def _transposed(w: Expressions, x: Items) -> Items:
    x, (rows, columns) = _as_matrix(x)
    if "1" in (rows, columns):
        return x._replace(axes=x.axes[::-1], dims=(columns, rows))

    def at(position: str) -> str:
        row, column = (w.count_by(operation, position, columns) for operation in ("udiv", "urem"))
        return x.at(w.count_by("add", row, w.count_by("mul", column, rows)))

    return Items(x.size, at, x.tag, x.axes[::-1], (columns, rows), x.is_checked)


@writes("t", "x")
def _t(w: Expressions, name: str, x: Any) -> Operand:
    return _transposed(w, w.as_items(w.data(x, LOGICAL)))


@writes("matrix", "data = NA, nrow, ncol, byrow = FALSE")
def _matrix(w: Expressions, name: str, data: Any, nrow: Any, ncol: Any, byrow: Any) -> Operand:
    x = w.as_items(w.data(data, LOGICAL))
    if type(byrow) is not bool:
        raise UnsupportedError
    given = [None if expr is MISSING else w.count_of(expr) for expr in (nrow, ncol)]
    given[1] = given[1] if any(given) else "1"
    w.check("sgt", known := given[0] or given[1] or "", "0")
    rows, columns = (extent or w.count_by("udiv", x.size, known) for extent in given)
    _require_count(w, size := w.count_by("mul", rows, columns), MAX_INTEGER)
    w.require(w.either(w.holds("eq", x.size, "1"), w.holds("eq", x.size, size)))
    dims = (columns, rows) if byrow else (rows, columns)
    filled = Items(size, w.recycled(x, size), x.tag, _NO_DIMNAMES, dims, x.is_checked)
    return _transposed(w, filled) if byrow else filled


@writes("cbind rbind", "..., deparse.level")
def _bound(w: Expressions, name: str, dots: Call, deparse_level: Any) -> Operand:
    values = [w.data(expr, LOGICAL) for expr in dots.args]
    if not values or deparse_level is not MISSING or any(len(x.axes) > 1 for x in values):
        raise UnsupportedError
    size = reduce(partial(w.count_by, "smax"), [w.as_items(x).size for x in values], "1")
    parts = [Items(size, w.recycled(x, size), x.tag) for x in values]
    tag, store = w.common(*[x.tag for x in values]), w.spare("0")
    labels = tuple(label or getattr(expr, "name", "") for label, expr in dots.items())
    is_spliced = any(isinstance(expr, (Scalar, Items)) for expr in dots.args)
    axes = (
        UNTRACKED if any(x.axes != NO_NAMES for x in values) else None,
        UNTRACKED if is_spliced else labels if any(labels) else None,
    )
    columns = w.held(store, w.append(store, *parts, start="0"), tag)
    columns = columns._replace(axes=axes, dims=(size, str(len(parts))))
    return columns if name == "cbind" else _transposed(w, columns)


def _diagonal_matrix(w: Expressions, entries: Items) -> Items:
    order = entries.size
    _require_count(w, order, 10_000)

    def at(position: str) -> str:
        row, column = (w.count_by(operation, position, order) for operation in ("urem", "udiv"))
        return w.select(w.holds("eq", row, column), "double", entries.at(row), ZERO)

    size = w.count_by("mul", order, order)
    return Items(size, at, entries.tag, _NO_DIMNAMES, (order, order), is_checked=True)


@writes("diag", "x")
def _diagonal(w: Expressions, name: str, x: Any) -> Operand:
    value = w.numbers(x)
    if isinstance(value, Scalar):
        return _diagonal_matrix(w, Items(w.count_of(value), lambda _: ONE, DOUBLE))
    items = w.checked(value)
    if items.dims is None:
        w.check("sgt", items.size, "1")
        return _diagonal_matrix(w, items)
    size, stride = w.count_by("smin", *items.dims), w.count_by("add", items.dims[0], "1")
    axes = NO_NAMES if items.axes == _NO_DIMNAMES else (UNTRACKED,)
    return Items(size, lambda at: items.at(w.count_by("mul", at, stride)), items.tag, axes)


@writes("%*% crossprod", "x, y")
def _product(w: Expressions, name: str, x: Any, y: Any) -> Operand:
    left = w.lent(w.items(x))
    right = left if y is MISSING else w.items(y)
    left, right = (side if side.dims else bare(side) for side in (left, right))
    a, (rows, inner) = _as_matrix(_transposed(w, left) if name == "crossprod" else left, True)
    b, (shared, columns) = _as_matrix(right)
    w.check("eq", inner, shared)
    _require_count(w, w.count_by("mul", a.size, columns), _MOST_PRODUCTS)
    result = w.blank(w.count_by("mul", rows, columns))
    w.succeed(routines.product, w.array(a), w.array(b), w.array(result), count(rows), count(inner))
    return result._replace(axes=(a.axes[0], b.axes[1]), dims=(rows, columns))


def _square(w: Expressions, expr: Any) -> tuple[Items, str]:
    """A copy of a square matrix, and its order."""
    a = w.items(expr)
    if a.dims is None:
        raise UnsupportedError
    w.check("eq", *a.dims)
    _require_count(w, a.dims[0], _LARGEST_ORDER)
    return w.copied(a)._replace(tag=DOUBLE), a.dims[0]


@writes("solve", "a, b")
def _solve(w: Expressions, name: str, a: Any, b: Any) -> Operand:
    factors, order = _square(w, a)
    if b is MISSING:
        known = _diagonal_matrix(w, Items(order, lambda _: ONE, DOUBLE))
        known = known._replace(axes=factors.axes[::-1])
    else:
        known = w.items(b)
        w.check("eq", (known.dims or (known.size,))[0], order)
    result = w.copied(known)
    w.succeed(routines.solve, w.array(factors), w.array(result), count(order))
    return result._replace(tag=DOUBLE, axes=(factors.axes[1], *known.axes[1:]))


@writes("chol", "x")
def _cholesky(w: Expressions, name: str, x: Any) -> Operand:
    factor, order = _square(w, x)
    w.succeed(routines.cholesky, w.array(factor), count(order))
    return factor


@writes("drop", "x")
def _dropped(w: Expressions, name: str, x: Any) -> Operand:
    value = w.data(x)
    if isinstance(value, Scalar) or value.dims is None:
        return value
    w.check("eq", w.count_by("smin", *value.dims), "1")
    return bare(value)._replace(axes=NO_NAMES if value.axes == _NO_DIMNAMES else (UNTRACKED,))
