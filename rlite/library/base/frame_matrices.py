"""Data frames as matrices."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import numpy as np

from rlite.library.api import Evaluator, Value, builtin, generic, method
from rlite.library.base.frame_indexing import column_names
from rlite.runtime import frames
from rlite.runtime.attributes import is_number_like, is_object, label_strings
from rlite.runtime.build import Labels, boxed, shape_attrs, shape_of
from rlite.runtime.coerce import as_integers, as_logicals, as_strings, as_vector
from rlite.runtime.combine import combine
from rlite.runtime.errors import RError
from rlite.runtime.factors import as_factor, is_factor
from rlite.runtime.frames import has_automatic_rows, is_frame, row_count
from rlite.runtime.values import (
    NA,
    NA_LOGICAL,
    Character,
    Complex,
    Double,
    Integer,
    Logical,
    RList,
    Vector,
    type_of,
)

_NUMBERS = (Double, Integer, Logical)
_TIME_CLASSES = ("Date", "POSIXct", "POSIXlt", "difftime")


def shown_name(name: str, column: Vector) -> str:
    """That of the only column of a matrix or data frame within a data frame, if it has one."""
    heads = column.names if is_frame(column) else (column.dimnames or [None])[-1]
    is_single = heads is not None and len(heads) == 1 and len(column.dim or ()) in (0, 2)
    return (heads[0] or name) if heads is not None and is_single else name


def flat_columns(x: RList, is_shown: bool = False) -> Iterator[tuple[str, Any]]:
    """The named columns, with those of a matrix or data frame inside it spread out.

    If that has just one, it takes the outer name, unless it has its own and `is_shown`.
    """
    for name, item in x.items():
        column = boxed(item)
        if not column.attrs:
            yield name, column
            continue
        if is_frame(column):
            parts = list(flat_columns(column, is_shown))
        elif (dim := column.dim) and len(dim) > 1:
            count, heads = dim[0], (column.dimnames or [None, None])[1]
            width = len(column) // count if count else dim[1]
            parts = [
                (str(j + 1) if heads is None or len(dim) > 2 else heads[j] or f"V{j + 1}",
                 column.like(column.data[j * count : (j + 1) * count]))
                for j in range(width)
            ]  # fmt: skip
        else:
            parts = [(name, column)]
        if len(parts) == 1:
            yield shown_name(name, column) if is_shown else name, parts[0][1]
        else:
            yield from ((f"{name}.{head}", part) for head, part in parts)


def bound_columns(columns: list[Any], count: int, rows: Labels, names: Labels) -> Vector:
    kinds = set(map(type, columns))
    if kinds == {Double} or (
        kinds == {Double, Integer} and not any(type(c) is Integer and c.has_na() for c in columns)
    ):
        joined: Vector = Double(np.concatenate([column.data for column in columns]))
    else:
        joined = as_vector(combine(columns, use_names=False))
    return joined.replace_attrs(shape_attrs((count, len(columns)), (rows, names)))


def _matrix_rows(x: RList, force: Value) -> Labels:
    truth = NA_LOGICAL if force is None or force is NA else as_logicals(force).item(0)
    return frames.row_names(x) if truth == 1 or (truth and not has_automatic_rows(x)) else None


def _column_text(r: Evaluator, column: Vector) -> Character:
    if isinstance(column, (Character, Logical)) or is_factor(column):
        return Character(label_strings(column))
    texts = as_strings(r.call("format", column)).copy()
    texts[as_logicals(r.call("is.na", column)) == 1] = None
    return Character(texts)


def _as_text(r: Evaluator, x: RList) -> RList:
    """A matrix within a data frame is formatted as a whole."""
    columns = [
        _as_text(r, c) if is_frame(c) else _column_text(r, c).replace_attrs(shape_of(c))
        for c in map(boxed, x.data)
    ]
    return RList(columns, x.attrs)


generic(__name__, "as.matrix(x, ...)", strict=True)


@method("as.matrix.default(x, ...)")
def as_matrix_default(x: Value) -> Value:
    """A matrix as it is, and a vector as a matrix of one column."""
    vector = boxed(x)
    if not isinstance(vector, Vector):
        raise RError(f"'data' must be of a vector type, was '{type_of(x)}'")
    if len(vector.dim or ()) == 2:
        return x
    data = Character(label_strings(x)) if is_factor(x) else vector
    return data.replace_attrs(
        shape_attrs((len(vector), 1), (vector.attr("names") or vector.names, None))
    )


@method("as.matrix.data.frame(x, rownames.force = NA, ...)")
def frame_as_matrix(r: Evaluator, x: RList, rownames_force: Value = NA) -> Vector:
    """The cells of a data frame as a matrix, which is of text unless all columns hold numbers."""
    count = row_count(x)
    if count and x.data and all(type(c) in _NUMBERS and not c.attrs for c in x.data):
        names = x.attr("names") or column_names(x)
        return bound_columns(x.data, count, _matrix_rows(x, rownames_force), names)
    pairs = list(flat_columns(x))
    columns = [column for _, column in pairs]
    if not count or not columns:
        columns = [Logical(np.empty(0, dtype=np.int8))] * len(columns)
    elif not any(isinstance(column, RList) and not is_object(column) for column in columns):
        if not all(map(_holds_numbers, columns)):
            columns = [column for _, column in flat_columns(_as_text(r, x))]
    else:
        columns = [Character(label_strings(c)) if is_factor(c) else c for c in columns]
    return bound_columns(columns, count, _matrix_rows(x, rownames_force), [n for n, _ in pairs])


def _holds_numbers(column: Vector) -> bool:
    if column.attrs and any(name in _TIME_CLASSES for name in column.classes):
        return False
    return is_number_like(column) or isinstance(column, Complex)


@builtin("data.matrix(frame, rownames.force = NA)")
def data_matrix(r: Evaluator, frame: Value, rownames_force: Value) -> Value:
    """A data frame as a numeric matrix; factors and text become their codes."""
    if not (isinstance(frame, RList) and is_frame(frame)):
        return r.call("as.matrix", frame)
    pairs = list(flat_columns(frame))
    columns = [
        column if type(column) is Double and not column.attrs
        else Integer(as_factor(column).data) if isinstance(column, Character)
        else Integer(as_integers(column)) if isinstance(column, (Logical, Integer))
        else r.call("as.numeric", column)
        for _, column in pairs
    ]  # fmt: skip
    rows = _matrix_rows(frame, rownames_force)
    return bound_columns(columns, row_count(frame), rows, [name for name, _ in pairs])


@method("t.data.frame(x)")
def transpose_frame(r: Evaluator, x: RList) -> Value:
    """The transpose of a data frame, as a matrix."""
    return r.call("t", frame_as_matrix(r, x))
