"""Coefficient matrices that print their zeros as dots. They are stored as ordinary matrices."""

from __future__ import annotations

import numpy as np

from rlite.library.api import (
    MISSING,
    Count,
    Dispatch,
    Dots,
    Evaluator,
    Missing,
    RError,
    Subscripts,
    Value,
    method,
    option,
)
from rlite.printing.cells import number_cells
from rlite.runtime.attributes import inherits
from rlite.runtime.build import Labels, class_attr, integers, matrix, named_list, shape_of
from rlite.runtime.coerce import as_doubles, as_strings
from rlite.runtime.frames import make_frame
from rlite.runtime.number_text import common_format
from rlite.runtime.subset import subset
from rlite.runtime.values import Array, Atomic, Double, Logical, RList, Vector

_CLASS = class_attr("dgCMatrix")
_KINDS = (("dgCMatrix",), ("lgCMatrix",), ("dgeMatrix",))
_MOST_COLUMN_NAMES = 10


def sparse_matrix(values: Array, rows: Labels, columns: Labels) -> Vector:
    return matrix(values, rows, columns).with_attrs({"class": _CLASS})


def _dotted(column: Array, digits: int) -> list[str]:
    """A zero becomes a dot, padded to stand under the others' first digit."""
    numbers = column.tolist()
    layout = common_format(numbers, int(option("digits", 7)))
    dot = ".".ljust(layout.decimals + (6 if layout.scientific else 2 if layout.decimals else 1))
    return [
        text if value else dot
        for value, text in zip(numbers, number_cells(column, digits), strict=True)
    ]


def _heading(x: Vector) -> str:
    kind = "Matrix" if inherits(x, "dgeMatrix") else "sparse Matrix"
    return f'{" x ".join(map(str, x.dim or ()))} {kind} of class "{x.classes[0]}"'


@method(
    'print.dgCMatrix(x, digits = getOption("digits"), ...)',
    visible=False,
    aliases=("print.lgCMatrix",),
)
def print_sparse(r: Evaluator, x: Atomic, digits: Count) -> Value:
    """Show a coefficient matrix, with dots for its zeros."""
    if len(x.dim or ()) != 2:  # after `drop`
        r.out.show(sparse_as_matrix(x), digits=digits)
        return x
    values = x.shaped()
    rows, heads = x.dimnames or (None, None)
    r.out.line(_heading(x))
    if heads is not None and len(heads) > _MOST_COLUMN_NAMES:
        first = ", ".join(f"‘{name}’" for name in heads[:3])
        r.message(f"  [[ suppressing {len(heads)} column names {first} ... ]]")
        heads = None
    if isinstance(x, Logical):
        texts = np.where(values.T == 1, "|", ".").astype(object)
    else:
        texts = np.array([_dotted(column, digits) for column in values.T], dtype=object)
    grid = matrix(
        texts.reshape(values.T.shape).T, rows, [""] * len(texts) if heads is None else heads
    )
    r.out.show(grid, quote=False, right=True)
    return x


@method("print.dgeMatrix(x, ...)", visible=False)
def print_dense(r: Evaluator, x: Atomic, dots: Dots) -> Value:
    """Show a matrix that was computed from coefficients."""
    if isinstance(x, Double) and len(x.dim or ()) == 2:
        r.out.line(_heading(x))
    r.out.show(sparse_as_matrix(x), dots)
    return x


@method("Ops.dgCMatrix(e1, e2)")
def sparse_operation(r: Evaluator, dispatch: Dispatch, e1: Value, e2: Value | Missing) -> Value:
    """Arithmetic and comparison of coefficients; a sum or a difference is no longer sparse."""
    operands = [x for x in (e1, e2) if x is not MISSING]
    result = r.call(dispatch.generic, *map(_plain, operands))
    fills = dispatch.generic in ("+", "-") and not all(inherits(x, "dgCMatrix") for x in operands)
    kind = "lgCMatrix" if isinstance(result, Logical) else "dgeMatrix" if fills else "dgCMatrix"
    return result.with_attrs({"class": class_attr(kind)})


@method("Math.dgCMatrix(x, ...)")
def sparse_math(r: Evaluator, dispatch: Dispatch, x: Value, dots: Dots) -> Value:
    """A function of each coefficient; the result is dense unless zero stays zero."""
    result = r.call(dispatch.generic, _plain(x), dots)
    if result.dim is None:
        return result
    is_sparse = as_doubles(r.call(dispatch.generic, 0.0, dots))[0] == 0
    return result.with_attrs({"class": _CLASS if is_sparse else class_attr("dgeMatrix")})


@method("`%*%.dgCMatrix`(x, y)")
def sparse_product(r: Evaluator, x: Value, y: Value) -> Value:
    """The matrix product with coefficients."""
    return r.call("%*%", _plain(x), _plain(y)).with_attrs({"class": class_attr("dgeMatrix")})


def _plain(x: Value) -> Value:
    return sparse_as_matrix(x) if isinstance(x, Vector) and x.classes[:1] in _KINDS else x


@method("as.matrix.dgCMatrix(x, ...)", aliases=("as.matrix.lgCMatrix", "as.matrix.dgeMatrix"))
def sparse_as_matrix(x: Vector) -> Vector:
    """The coefficients as an ordinary matrix."""
    return x.replace_attrs(shape_of(x))


@method("`[.dgCMatrix`(x, ..., drop = TRUE)", aliases=("[.dgeMatrix",))
def subset_sparse(x: Vector, dots: Subscripts, drop: bool) -> Value:
    """Part of a coefficient matrix."""
    part = subset(sparse_as_matrix(x), dots.values, drop)
    return (
        part.with_attrs({"class": x.attr("class")})
        if isinstance(part, Double) and part.dim
        else part
    )


def _declare_binder(name: str) -> None:
    @method(f"{name}.dgCMatrix(..., deparse.level = 1)", ignore=("deparse.level",))
    def bind(r: Evaluator, dots: Dots) -> Value:
        """Join coefficient matrices into one."""
        plain = list(map(_plain, dots.values))
        return r.call(name, Dots(plain, dots.names)).with_attrs({"class": _CLASS})


_declare_binder("cbind")
_declare_binder("rbind")


@method("`@.dgCMatrix`(object, name)")
def sparse_slot(object: Atomic, name: str) -> Value:
    """The compressed-column form: `x` the nonzero values, `i` their rows from 0, and `p`."""
    columns, rows = np.nonzero(object.shaped().T)
    slots = {
        "x": Double(object.data[object.data != 0]),
        "i": integers(rows),
        "p": integers(np.searchsorted(columns, np.arange(object.shaped().shape[1] + 1))),
        "Dim": object.attr("dim"),
        "Dimnames": object.attr("dimnames"),
    }
    if name not in slots:
        raise RError(f'no slot of name "{name}" for this object of class "dgCMatrix"')
    return slots[name]


@method('str.dgCMatrix(object, indent.str = " ", ...)', visible=False)
def describe_sparse(r: Evaluator, object: Atomic, indent_str: str, dots: Dots) -> None:
    """Show the slots of a coefficient matrix."""
    slots = {name: sparse_slot(object, name) for name in ("i", "p", "Dim", "Dimnames", "x")}
    r.out.line("Formal class 'dgCMatrix' [package \"Matrix\"] with 6 slots")
    looks = {"no_list": True, "comp_str": "@ ", "indent_str": f"{indent_str} .."}
    r.call(
        "str",
        named_list({**slots, "factors": RList([])}),
        dots.without("comp.str", "no.list"),
        **looks,
    )


@method("summary.dgCMatrix(object, ...)")
def summarise_sparse(object: Atomic) -> RList:
    """The row, column and value of each nonzero entry."""
    columns, rows = np.nonzero(object.shaped().T)
    table = make_frame({"i": rows + 1, "j": columns + 1, "x": object.data[object.data != 0]})
    header = f"{_heading(object)}, with {len(rows)} entries"
    return table.with_attrs(
        {"header": header, "class": class_attr(("sparseSummary", "data.frame"))}
    )


@method("print.sparseSummary(x, ...)", visible=False)
def print_entries(r: Evaluator, x: RList, dots: Dots) -> Value:
    """Show the nonzero entries of a coefficient matrix."""
    r.out.lines(as_strings(x.attr("header")))
    return r.call("print.data.frame", x, dots)
