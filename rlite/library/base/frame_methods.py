"""Arithmetic on data frames, and their missing and repeated rows."""

from __future__ import annotations

from typing import Any

import numpy as np

from rlite.library.api import (
    MISSING,
    Dispatch,
    Dots,
    Evaluator,
    Missing,
    RError,
    Value,
    method,
)
from rlite.library.base.frame_indexing import column_names
from rlite.library.base.frame_matrices import flat_columns, frame_as_matrix
from rlite.library.base.predicates import is_na
from rlite.runtime.arithmetic import ARITHMETIC, recycle
from rlite.runtime.attributes import dim_of, inherits, is_number_like, is_object
from rlite.runtime.build import boxed, logicals
from rlite.runtime.code import Call, Symbol
from rlite.runtime.coerce import as_vector
from rlite.runtime.frames import (
    has_automatic_rows,
    is_frame,
    make_frame,
    row_count,
    take_column_rows,
)
from rlite.runtime.ordering import row_codes
from rlite.runtime.values import Array, Character, Complex, RList, length


def _operand_columns(x: Value, frame: RList) -> list[Any]:
    """What meets each column of `frame`: a vector runs down one column after another."""
    count, width = row_count(frame), len(frame)
    if isinstance(x, RList) and not inherits(x, "POSIXlt"):
        if len(x) not in (1, width):
            raise RError(f"list of length {len(x)} not meaningful")
        return recycle(x.data, width)
    if count and not length(x):
        raise RError("a data frame cannot be combined with a vector of length zero")
    if length(x) <= 1:
        return [x] * width
    vector = as_vector(x).with_attrs({"dim": None, "dimnames": None, "names": None})
    return [
        take_column_rows(vector, (np.arange(count) + k * count) % len(vector)) for k in range(width)
    ]


@method("Ops.data.frame(e1, e2 = NULL)")
def frame_operator(r: Evaluator, dispatch: Dispatch, e1: Value, e2: Value | Missing) -> Value:
    """Arithmetic, column by column, gives a data frame; a comparison gives a logical matrix."""
    name = dispatch.generic
    operands = [e1] if e2 is MISSING else [e1, e2]
    frames = [x for x in operands if isinstance(x, RList) and is_frame(x)]
    if len({(row_count(x), len(x)) for x in frames}) > 1:
        raise RError(f"‘{name}’ only defined for equally-sized data frames")
    sides = [_operand_columns(x, frames[0]) for x in operands]
    function = r.find_function(name)
    shown = Call(Symbol(name), [Symbol("left"), Symbol("right")][: len(operands)])
    columns = [r.apply(function, pair, call=shown) for pair in zip(*sides, strict=True)]
    model = next((x for x in frames if not has_automatic_rows(x)), frames[0])
    result = make_frame(zip(column_names(frames[0]), columns, strict=True), model.attr("row.names"))
    return result if name in ARITHMETIC else frame_as_matrix(r, result)


@method("Math.data.frame(x, ...)")
def frame_math(r: Evaluator, dispatch: Dispatch, x: RList, dots: Dots) -> RList:
    """Apply a mathematical function to each column."""
    others = [name for name, c in x.items() if not (is_number_like(c) or isinstance(c, Complex))]
    if others:
        raise RError(f"non-numeric-alike variable(s) in data frame: {', '.join(others)}")
    return RList([boxed(r.call(dispatch.generic, column, dots)) for column in x.data], x.attrs)


@method("Summary.data.frame(..., na.rm = FALSE)")
def frame_summary(r: Evaluator, dispatch: Dispatch, dots: Dots, na_rm: bool) -> Value:
    """The sum, product or extremes of all the cells."""
    items = [frame_as_matrix(r, item) if is_frame(item) else item for item in dots]
    if any(isinstance(item, (Character, RList)) for item in items):
        raise RError("only defined on a data frame with all numeric-alike variables")
    return r.call(dispatch.generic, Dots(items, dots.names), na_rm=na_rm)


@method("is.na.data.frame(x)")
def frame_is_na(r: Evaluator, x: RList) -> Value:
    """A logical matrix that marks the missing cells."""
    marks = [r.call("is.na", column) if is_object(column) else is_na(column) for column in x.data]
    cells = frame_as_matrix(r, RList(marks, x.attrs))
    if not any(len(dim_of(mark) or ()) == 2 for mark in marks):
        return cells
    heads = r.call("colnames", r.call("cbind", Dots(marks, tuple(column_names(x)))))
    return r.call("colnames<-", cells, heads)


def _repeated_rows(x: RList, from_last: bool) -> Array:
    columns = [column for _, column in flat_columns(x)]
    if not columns:
        return np.zeros(0, dtype=bool)
    step = -1 if from_last else 1
    repeated = np.ones(row_count(x), dtype=bool)
    columns = [column.like(column.data[::-1]) for column in columns] if from_last else columns
    repeated[row_codes(columns)[1]] = False
    return repeated[::step]


@method("duplicated.data.frame(x, incomparables = FALSE, fromLast = FALSE, ...)")
def duplicated_rows(x: RList, fromlast: bool) -> Value:
    """Which rows repeat an earlier one."""
    return logicals(_repeated_rows(x, fromlast))


@method("anyDuplicated.data.frame(x, incomparables = FALSE, fromLast = FALSE, ...)")
def first_duplicated_row(x: RList, fromlast: bool) -> int:
    """The number of the first row that repeats an earlier one, or 0."""
    places = np.flatnonzero(_repeated_rows(x, fromlast))
    return int(places[-1 if fromlast else 0]) + 1 if len(places) else 0


@method("unique.data.frame(x, incomparables = FALSE, fromLast = FALSE, ...)")
def unique_rows(r: Evaluator, x: RList, fromlast: bool) -> Value:
    """A data frame without its repeated rows."""
    return r.call("[", x, ~_repeated_rows(x, fromlast), MISSING, drop=False)
