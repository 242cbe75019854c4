"""Small matrices; BLAS and LAPACK are quicker on larger ones."""

from __future__ import annotations

from functools import partial, reduce
from typing import Any

from rlite.interpreter.native import routines
from rlite.interpreter.native.builtins.attributes import labelled
from rlite.interpreter.native.builtins.mapping import caller
from rlite.interpreter.native.calls import is_call_of, writes
from rlite.interpreter.native.containers import unwrapped
from rlite.interpreter.native.conversion import has_extras
from rlite.interpreter.native.emitter import literal
from rlite.interpreter.native.expressions import Expressions
from rlite.interpreter.native.operands import (
    DOUBLE,
    INTEGER,
    LOGICAL,
    NO_NAMES,
    NULL,
    TEXT,
    UNTRACKED,
    Items,
    Known,
    Names,
    Operand,
    Scalar,
    UnsupportedError,
    bare,
    rearranged,
)
from rlite.interpreter.native.operations import ONE, ZERO, count
from rlite.interpreter.native.statements import Statements
from rlite.interpreter.native.subscripts import measured
from rlite.runtime.code import MISSING, Call, Symbol
from rlite.runtime.values import MAX_INTEGER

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
        column, row = w.row_and_column(position, columns)
        return x.at(w.count_by("add", row, w.count_by("mul", column, rows)))

    return Items(x.size, at, x.tag, x.axes[::-1], (columns, rows), x.is_checked)


@writes("t", "x")
def _t(w: Expressions, name: str, x: Any) -> Operand:
    return _transposed(w, w.as_items(w.data(x, LOGICAL)))


@writes("as.matrix", "x")
def _column(w: Expressions, name: str, x: Any) -> Operand:
    return _as_matrix(w.as_items(w.data(x, LOGICAL)))[0]


@writes("matrix", "data = NA, nrow, ncol, byrow = FALSE, dimnames = NULL")
def _matrix(
    w: Expressions, name: str, data: Any, nrow: Any, ncol: Any, byrow: Any, dimnames: Any
) -> Operand:
    x = w.as_items(w.data(data, LOGICAL))
    if type(byrow) is not bool:
        raise UnsupportedError
    given = [None if expr is MISSING else w.count_of(expr) for expr in (nrow, ncol)]
    given[1] = given[1] if any(given) else "1"
    w.check("sgt", known := given[0] or given[1] or "", "0")
    rows, columns = (extent or w.count_by("udiv", x.size, known) for extent in given)
    _require_count(w, size := w.count_by("mul", rows, columns), MAX_INTEGER)
    x = x if x.size in ("1", size) else w.checked(x)
    dims = (columns, rows) if byrow else (rows, columns)
    filled = Items(size, w.recycled(x, size), x.tag, _NO_DIMNAMES, dims, x.is_checked)
    return labelled(w, _transposed(w, filled) if byrow else filled, dimnames)


def _shared_names(w: Expressions, parts: list[Items], axis: int, extent: str) -> Names:
    """The names along the axis that all the parts of `cbind` or `rbind` have in common."""
    named = [(x, names) for x in parts if (names := x.axes[axis if x.dims else 0]) is not None]
    if len({names for _, names in named}) != 1:
        return UNTRACKED if named else None
    have = [w.holds("eq", x.dims[axis] if x.dims else x.size, extent) for x, _ in named]
    w.require(reduce(w.either, have))
    return named[0][1]


def _stacked_names(dots: Call, parts: list[Items], axis: int) -> Names:
    """And those along the other."""
    labels: list[str] = []
    for (label, expr), x in zip(dots.items(), parts, strict=True):
        if isinstance(expr, (Scalar, Items)):  # from `...`, so that its label is not known
            return UNTRACKED
        if x.dims is None:
            labels.append(label or getattr(expr, "name", ""))
        elif x.axes[axis] is not None:
            return UNTRACKED
    if not any(labels):
        return None
    return tuple(labels) if len(labels) == len(parts) else UNTRACKED


@writes("cbind rbind", "..., deparse.level")
def _bound(w: Expressions, name: str, dots: Call, deparse_level: Any) -> Operand:
    if not dots.args or deparse_level is not MISSING:
        raise UnsupportedError
    along, values = int(name == "cbind"), [w.value(expr) for expr in dots.args]
    if any(isinstance(x, Known) for x in values):
        raise UnsupportedError
    parts = [w.as_items(w.narrowed(x, NULL if len(x.axes) > 1 else LOGICAL, TEXT)) for x in values]
    longest = partial(reduce, partial(w.count_by, "smax"))
    extent = longest([x.dims[1 - along] for x in parts if x.dims], "0")
    extent = w.select(
        w.holds("eq", extent, "0"),
        "i64",
        longest([x.size for x in parts if not x.dims], "0"),
        extent,
    )
    w.check("ne", extent, "0")
    counts = [x.dims[along] if x.dims else "1" for x in parts]
    total = reduce(partial(w.count_by, "add"), counts)
    store, start = w.spare(size := w.count_by("mul", total, extent)), "0"
    for x, lines in zip(parts, counts, strict=True):
        if x.dims:
            w.require(w.either(w.is_within(x.tag, NULL), w.holds("eq", x.dims[1 - along], extent)))
        read = x.at if x.dims else w.recycled(x, extent)
        if along:
            block = Items(w.count_by("mul", lines, extent), read, x.tag)
            w.write_items(store, block, w.count_by("mul", start, extent))
        else:
            with w.positions(extent) as column:
                first = w.count_by("mul", column, lines)
                piece = Items(lines, lambda at: read(w.count_by("add", first, at)), x.tag)  # noqa: B023
                w.write_items(
                    store, piece, w.count_by("add", start, w.count_by("mul", column, total))
                )
        start = w.count_by("add", start, lines)
    axes = _shared_names(w, parts, 1 - along, extent), _stacked_names(dots, parts, along)
    result = w.held(store, size, w.common(*[x.tag for x in parts]))
    return result._replace(
        axes=axes if along else axes[::-1], dims=(extent, total) if along else (total, extent)
    )


@writes("outer", 'X, Y, FUN = "*", ...')
@writes("%o%", "X, Y")
def _outer(w: Statements, name: str, x: Any, y: Any, fun: Any = "*", dots: Any = None) -> Operand:
    sides = [w.checked(w.as_items(w.data(expr, LOGICAL))) for expr in (x, y)]
    if any(side.dims for side in sides):
        raise UnsupportedError
    dims = sides[0].size, sides[1].size
    _require_count(w, size := w.count_by("mul", *dims), MAX_INTEGER)

    def spread(axis: int) -> Items:
        def at(position: str) -> str:
            return sides[axis].at(w.row_and_column(position, dims[0])[axis])

        return Items(size, at, sides[axis].tag, rearranged(sides[axis]), is_checked=True)

    call = caller(w, fun, dots or Call(None))(spread(0), spread(1))
    values = w.as_items(w.data(call, LOGICAL))
    w.check("eq", values.size, size)
    values = values._replace(tag=DOUBLE) if fun == "*" else values
    return values._replace(axes=(*sides[0].axes, *sides[1].axes), dims=dims)


@writes("row col", "x")
def _places(w: Expressions, name: str, x: Any) -> Operand:
    matrix = w.checked(w.as_items(w.data(measured(w, x))))
    if (dims := matrix.dims) is None:
        raise UnsupportedError

    def at(position: str) -> str:
        place = w.row_and_column(position, dims[0])[name == "col"]
        return w.integer(w.count_by("add", place, "1")).number

    return Items(matrix.size, at, INTEGER, _NO_DIMNAMES, dims, is_checked=True)


def _diagonal_matrix(w: Expressions, entries: Items) -> Items:
    order = entries.size
    _require_count(w, order, 10_000)

    size, stride = w.count_by("mul", order, order), w.count_by("add", order, "1")
    cells: Any = w.copied(Items(size, lambda _: ZERO, entries.tag, _NO_DIMNAMES, (order, order)))
    with w.positions(order) as at:
        w.write_item(cells.store, w.count_by("mul", at, stride), entries.at(at))
    return cells


@writes("diag", "x = 1, nrow")
def _diagonal(w: Expressions, name: str, x: Any, nrow: Any) -> Operand:
    value = w.numbers(x)
    if nrow is not MISSING:
        if value.axes != NO_NAMES:
            raise UnsupportedError
        entries, order = w.checked(w.as_items(value)), w.count_of(nrow)
        return _diagonal_matrix(w, Items(order, w.recycled(entries, order), entries.tag))
    if isinstance(value, Scalar):
        return _diagonal_matrix(w, Items(w.count_of(value), lambda _: ONE, DOUBLE))
    items = w.checked(value)
    if items.dims is None:
        w.check("sgt", items.size, "1")
        return _diagonal_matrix(w, items)
    size, stride = w.count_by("smin", *items.dims), w.count_by("add", items.dims[0], "1")
    axes = NO_NAMES if items.axes == _NO_DIMNAMES else (UNTRACKED,)
    return Items(size, lambda at: items.at(w.count_by("mul", at, stride)), items.tag, axes)


def _factor(w: Expressions, expr: Any) -> Items:
    """One side of a product, for which other attributes than the shape do not matter."""
    if is_call_of(w, expr, "t") and len(expr.args) == 1:
        inner = expr.args[0]
        if type(inner) is Symbol and has_extras(getattr(x := measured(w, inner), "value", None)):
            expr = Call(expr.function, (unwrapped(w, x, "t"),), expr.names)
    return w.items(unwrapped(w, w.value(expr), "%*%"))


@writes("%*% crossprod", "x, y")
def _product(w: Expressions, name: str, x: Any, y: Any) -> Operand:
    left = w.lent(_factor(w, x))
    right = left if y is MISSING else _factor(w, y)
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


@writes("det", "x")
def _determinant(w: Expressions, name: str, x: Any) -> Operand:
    factors, order = _square(w, x)
    product = w.routine(
        routines.factorise, "double", w.array(factors), w.array(w.blank("0")), count(order)
    )
    # R takes the logarithm, and so has no overflow on the way, and seldom gives a whole number.
    w.require(
        w.test("ogt", size := w.math("fabs", w.require_size(product, 1e200)), literal(1e-200))
    )
    return Scalar(w.math("copysign", w.math("exp", w.math("log", size)), product), DOUBLE)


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
