"""The methods of `as.data.frame`."""

from __future__ import annotations

import itertools
import math
from typing import Any

from rlite.library.api import (
    Dots,
    Evaluator,
    Lazy,
    Missing,
    Promise,
    RError,
    Strings,
    Value,
    generic,
    method,
)
from rlite.library.base.frame_building import (
    Block,
    data_frame,
    is_distinct,
    syntactic_names,
    vector_block,
)
from rlite.library.base.frame_shape import set_row_names
from rlite.runtime.attributes import (
    class_of,
    only_names,
)
from rlite.runtime.build import class_attr, numbered, shape_attrs, strings
from rlite.runtime.code import Symbol
from rlite.runtime.coerce import as_vector
from rlite.runtime.factors import as_factor
from rlite.runtime.frames import (
    is_frame,
    make_frame,
    row_count,
)
from rlite.runtime.values import Atomic, Character, RList, Vector, length

_VECTOR_CLASSES = (
    "numeric", "integer", "logical", "character", "complex", "raw", "factor", "ordered", "Date",
    "POSIXct", "difftime", "noquote", "numeric_version",
)  # fmt: skip
generic(__name__, "as.data.frame(x, row.names = NULL, optional = FALSE, ...)")


def _finished(block: Block, row_names: Value = None) -> RList:
    rows = block.size if block.rows is None else block.rows
    frame = make_frame(
        zip(block.names or [""] * len(block.columns), block.columns, strict=True), rows
    )
    if block.names is None:
        frame = frame.with_attrs({"names": None})
    return frame if row_names is None else set_row_names(frame, row_names)


@method(
    "as.data.frame.vector(x, row.names = NULL, optional = FALSE, ..., nm = NULL,"
    " stringsAsFactors = FALSE)",
    aliases=tuple(f"as.data.frame.{name}" for name in _VECTOR_CLASSES),
)
def vector_as_frame(
    x: Lazy, row_names: Value, optional: bool, nm: str | None, stringsasfactors: bool
) -> RList:
    """A data frame with a vector as its one column."""
    block = vector_block(as_vector(x.force()), stringsasfactors)
    return _finished(block._replace(names=None if optional else [nm or x.text]), row_names)


@method("as.data.frame.default(x, ...)")
def as_frame_default(r: Evaluator, x: Lazy, dots: Dots) -> Value:
    """Turn a vector, matrix, list or table into a data frame."""
    value = x.force()
    if value is None:
        return make_frame([])
    if not isinstance(value, Atomic):
        classes = r.deparse(strings(class_of(value)))
        raise RError(f"cannot coerce class ‘{classes}’ to a data.frame")
    shape = {0: "vector", 2: "matrix"}.get(len(value.dim or ()), "array")
    return r.call(f"as.data.frame.{shape}", Promise.of(value, Symbol("x")), dots)


@method("as.data.frame.data.frame(x, row.names = NULL, ...)")
def frame_as_frame(x: RList, row_names: Value) -> RList:
    """A data frame without the classes that extend it."""
    classes = x.classes
    if classes[0] != "data.frame":
        x = x.with_attrs({"class": class_attr(classes[classes.index("data.frame") :])})
    return x if row_names is None else set_row_names(x, row_names)


@method(
    "as.data.frame.list(x, row.names = NULL, optional = FALSE, ..., cut.names = FALSE, new.names,"
    " col.names = names(x), fix.empty.names = TRUE, check.names = !optional,"
    " stringsAsFactors = FALSE)",
    ignore=("optional",),  # it acts through the default of check.names
)
def list_as_frame(
    r: Evaluator,
    x: RList,
    row_names: Value | Missing,
    col_names: Strings | None,
    fix_empty_names: bool,
    check_names: bool,
    stringsasfactors: bool,
) -> RList:
    """A data frame of the elements of a list."""
    dots = Dots(x.data, None if col_names is None else tuple(col_names[: len(x)]))
    return data_frame(r, dots, row_names, False, check_names, fix_empty_names, stringsasfactors)


@method(
    "as.data.frame.matrix(x, row.names = NULL, optional = FALSE, make.names = TRUE, ...,"
    " stringsAsFactors = FALSE)"
)
def matrix_as_frame(x: Vector, row_names: Value, optional: bool, stringsasfactors: bool) -> RList:
    """A data frame of the columns of a matrix."""
    if len(x.dim or ()) != 2:
        raise RError("'x' must be a matrix")
    count, width = x.dim or ()
    rows, heads = x.dimnames or (None, None)
    columns: list[Any] = [x.like(x.data[j * count : (j + 1) * count]) for j in range(width)]
    if stringsasfactors and isinstance(x, Character):
        columns = [as_factor(column) for column in columns]
    names = None
    if heads is not None or not optional:
        given = [""] * width if heads is None else heads.tolist()
        names = [f"V{j + 1}" if name == "" else name for j, name in enumerate(given)]
    if rows is not None and (not is_distinct(rows) or None in rows.tolist()):
        rows = strings(syntactic_names(rows.tolist())).data
    row_names = row_names if length(row_names) == count else None
    return _finished(
        Block(columns, names, count, None if rows is None else Character(rows)), row_names
    )


@method("as.data.frame.array(x, row.names = NULL, optional = FALSE, ...)")
def array_as_frame(r: Evaluator, x: Lazy, row_names: Value, optional: bool, dots: Dots) -> Value:
    """A data frame with a row for each place along the first dimension of an array."""
    array = x.force()
    dim, dimnames = array.dim, array.dimnames
    if len(dim) == 1:
        flat = Promise.of(only_names(array), x.expr)
        return r.call("as.data.frame.vector", flat, row_names, optional, dots)
    heads = None
    if dimnames is not None:
        parts = [
            numbered(extent) if names is None else names.tolist()
            for extent, names in zip(dim[1:], dimnames[1:], strict=True)
        ]
        heads = [".".join(reversed(cell)) for cell in itertools.product(*reversed(parts))]
    shape = shape_attrs((dim[0], math.prod(dim[1:])), (dimnames and dimnames[0], heads))
    return r.call("as.data.frame.matrix", array.replace_attrs(shape), row_names, optional, dots)


@method("as.data.frame.POSIXlt(x, row.names = NULL, optional = FALSE, ...)")
def time_list_as_frame(r: Evaluator, x: Lazy, row_names: Value, optional: bool) -> RList:
    """A data frame with times as its one column."""
    times = Promise.of(r.call("as.POSIXct", x.force()), x.expr)
    return vector_as_frame(times, row_names, optional, None, False)


@method(
    "as.data.frame.AsIs(x, row.names = NULL, optional = FALSE, ...)",
    aliases=("as.data.frame.model.matrix",),
)
def whole_as_frame(x: Lazy, row_names: Value, optional: bool) -> RList:
    """A data frame with the whole of a matrix, list or vector as one column."""
    column = as_vector(x.force())
    rows = (column.dimnames or [column.names])[0] if not is_frame(column) else None
    kept = Character(rows) if rows is not None and is_distinct(rows) else None
    names = None if optional else [x.text]
    return _finished(Block([column], names, row_count(column), kept), row_names)
