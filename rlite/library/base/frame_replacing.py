"""Replacing and adding the rows, columns and cells of a data frame."""

from __future__ import annotations

from typing import Any

import numpy as np

from rlite.estimation.arrays import distinct
from rlite.library.api import MISSING, Evaluator, Missing, RError, Subscripts, Value, method, warn
from rlite.library.base.factor_methods import codes_for, split_value
from rlite.library.base.frame_indexing import class_last, column_names
from rlite.printing.text import counted
from rlite.runtime.arithmetic import recycle
from rlite.runtime.attributes import attr, dim_of, is_object, label_strings
from rlite.runtime.build import SCALAR_CLASSES, boxed, filled, integers, simplest, strings
from rlite.runtime.coerce import as_strings, as_vector, data_as
from rlite.runtime.combine import combine
from rlite.runtime.errors import check_length
from rlite.runtime.factors import is_factor
from rlite.runtime.frames import (
    is_bare,
    is_frame,
    make_unique,
    row_count,
    row_names,
    take_column_rows,
)
from rlite.runtime.ordering import first_places, match, one_based
from rlite.runtime.subassign import assign_subset, assign_subset2
from rlite.runtime.subscripts import cell_positions, positions
from rlite.runtime.subset import take
from rlite.runtime.values import (
    Array,
    Atomic,
    Character,
    Integer,
    Logical,
    RList,
    Vector,
    length,
)

_NA_SUBSCRIPT = "missing values are not allowed in subscripted assignments of data frames"


def _fitted_column(value: Value, count: int) -> Any:
    """A whole new column, repeated to fill the rows."""
    if isinstance(value, Atomic) and not value.attrs and len(value) == count:
        return value
    if type(value) in SCALAR_CLASSES and count:
        return filled(SCALAR_CLASSES[type(value)], count, value)
    column, size = boxed(value), row_count(value)
    if not isinstance(column, Vector):
        raise RError(f"a {column.kind} cannot be a column of a data frame")
    if size != count:
        if size > count or not size or count % size or len(column.dim or ()) > 1:
            raise RError(f"replacement has {counted(size, 'row')}, data has {count}")
        column = take_column_rows(column, recycle(np.arange(size), count))
    if isinstance(column, Atomic) and (
        column.attr("names") is not None or column.names is not None
    ):
        is_one_way = len(column.dim or ()) == 1  # as from `tapply` or `table`
        return column.with_attrs({"dimnames" if is_one_way else "names": None})
    return column


def _place(x: RList, j: Value) -> int:
    """Where the column is that one name or number picks out, or -1."""
    if type(j) is str:
        return x.position(j) if j else -1
    return int(j) - 1 if isinstance(j, (int, float)) and j is not True and 1 <= j <= len(x) else -1


def set_column(x: RList, j: Value, value: Value) -> RList:
    """`x[[j]] <- value`."""
    column = None if value is None else _fitted_column(value, row_count(x))
    if column is not None and (place := _place(x, j)) >= 0:
        (columns := x.data.copy())[place] = column
        return class_last(RList(columns, x.attrs))
    result: RList = assign_subset2(x, (j,), column)
    if len(result) > len(x) and not column_names(result)[-1]:
        if len(result) > len(x) + 1:
            raise RError("new columns would leave holes after existing columns")
        names = make_unique([*column_names(x), f"V{len(result)}"])
        result = result.with_attrs({"names": strings(names)})
    return class_last(result)


@method("`$<-.data.frame`(x, name, value)")
def assign_column(x: RList, name: str, value: Value) -> RList:
    """Add, replace or (with NULL) remove a column."""
    return set_column(x, name, value)


@method("`[[<-.data.frame`(x, ..., value)")
def assign_element(r: Evaluator, x: RList, dots: Subscripts, value: Value | Missing) -> RList:
    """Replace one column of a data frame; with two subscripts, one cell."""
    indices, value = split_value(dots, value)
    if len(indices) == 1:
        return set_column(x, indices[0], value)
    if len(indices) != 2 or any(index is MISSING for index in indices):
        raise RError("only valid calls are x[[j]] <- value or x[[i,j]] <- value")
    i, j = indices
    if (found := positions(j, len(x), x)).end > len(x):
        raise RError(f"replacing element in non-existent column: {as_strings(j)[0]}")
    x, at = _target_rows(x, i)
    if len(at) != 1 or len(found.at) != 1:
        raise RError("only a single element should be replaced")
    return set_column(x, j, r.call("[[<-", x.data[found.at[0]], int(at[0]) + 1, value=value))


def _new_row_names(x: RList, end: int, value: Value) -> Value:
    """Added rows are numbered, unless they come from a data frame with names that `x` lacks."""
    numbers = one_based(np.arange(row_count(x), end))
    if not is_frame(value) or row_count(value) < len(numbers):
        return numbers
    given = take(boxed(attr(value, "row.names")), np.arange(len(numbers)))
    is_taken = match(given, x.attr("row.names")) >= 0
    given.data[is_taken] = data_as(numbers, given.plain)[is_taken]
    return given


def _are_within(rows: Value, count: int) -> bool:
    """Whether row names are numbers that no later row's own number can repeat."""
    return isinstance(rows, Integer) and (not count or rows.data.item(rows.data.argmax()) <= count)


def _lengthened(column: Value, count: int, end: int) -> Value:
    """With NA in the rows from `count` to `end`."""
    if not (isinstance(column, Atomic) and is_bare(column) and len(column) == count):
        return take_column_rows(column, np.append(np.arange(count), np.full(end - count, -1)), True)
    data = np.empty(end, column.dtype)
    data[:count], data[count:] = column.data, column.na
    return column.plain(data, column.attrs)


def _target_rows(x: RList, i: Value, value: Value = None) -> tuple[RList, Array]:
    """The rows to replace, and the data frame with any new ones added."""
    count = row_count(x)
    is_named = isinstance(i, (str, Character))
    found = positions(i, count, row_names(x).data if is_named else None)
    if found.has_na or None in found.new_names:
        raise RError(_NA_SUBSCRIPT)
    if found.end <= count or not len(found.at) or found.at[found.at.argmax()] < count:
        return x, found.at
    if isinstance(i, Logical):
        raise RError("non-existent rows not allowed")
    end = check_length(found.end)
    rows = x.attr("row.names")
    if is_named or is_frame(value) or not _are_within(rows, count):
        added = strings(found.new_names) if is_named else _new_row_names(x, end, value)
        rows = as_vector(combine([rows, added]))
        if len(first_places(rows)) < end:
            rows = strings(make_unique(as_strings(rows).tolist()))
    else:
        rows = Integer(np.concatenate((rows.data, np.arange(count + 1, end + 1, dtype=np.int32))))
    columns = [_lengthened(column, count, end) for column in x.data]
    return RList(columns, {**(x.attrs or {}), "row.names": rows}), found.at


def _target_columns(x: RList, j: Value, value: Value) -> tuple[list[int], list[str]]:
    """The columns to replace, and the names of all columns with the new ones."""
    if j is MISSING:
        return list(range(len(x))), column_names(x)
    if type(j) in (float, int) and j == 0:
        raise RError("attempt to select less than one element in OneIndex <real>")
    found = positions(j, len(x), x)
    if found.has_na or None in found.new_names:
        raise RError(_NA_SUBSCRIPT)
    if "" in found.new_names:
        raise RError('column name "" cannot match any column')
    at: list[int] = found.at.tolist()
    if len(set(at)) < len(at):
        raise RError("duplicate subscripts for columns")
    added = [place for place in at if place >= len(x)]
    if added and max(added) >= len(x) + len(added):
        raise RError("new columns would leave holes after existing columns")
    new = [str(name) for name in found.new_names]
    if added and not new:
        given = column_names(value) if isinstance(value, RList) and len(value) else [""]
        new = [given[at.index(place) % len(given)] or f"V{place + 1}" for place in sorted(added)]
    return at, make_unique(column_names(x) + new) if new else column_names(x)


def _list_pieces(value: RList, count: int, width: int) -> list[Any]:
    pieces = []
    for number, item in enumerate(value.data, start=1):
        if (size := 1 if type(item) in SCALAR_CLASSES else row_count(item)) == count:
            pieces.append(item)
            continue
        label = f"replacement element {number}"
        if is_frame(item) or len(dim_of(item) or ()) == 2:
            raise RError(f"{label} is a matrix/data frame of {counted(size, 'row')}, need {count}")
        if 0 < size < count and count % size:
            raise RError(f"{label} has {counted(size, 'row')}, need {count}")
        if size > count:
            warn(f"{label} has {counted(size, 'row')} to replace {count} rows")
            item = take_column_rows(item, np.arange(count))
        pieces.append(item)
    if len(pieces) > width:
        warn(f"provided {counted(len(pieces), 'variable')} to replace {width} variables")
    return recycle(pieces or [None], width)


def _pieces(value: Value, count: int, width: int) -> list[Any]:
    """What goes into each of `width` columns, in `count` rows."""
    if value is None:
        return [None] * width
    if isinstance(value, RList):
        return _list_pieces(value, count, width)
    if width == 1:
        return [value if length(value) == 1 else _fitted_column(value, count)]
    cells = Character(label_strings(value)) if is_factor(value) else as_vector(value)
    size, needed = len(cells), count * width
    if size < needed and (not size or needed % size):
        raise RError(f"replacement has {counted(size, 'item')}, need {needed}")
    if size == 1:
        return [simplest(cells.with_attrs({"names": None, "dim": None, "dimnames": None}))] * width
    if size > needed:
        warn(f"data length [{size}] is more than the {needed} cells to replace")
    data = recycle(cells.data, needed) if size < needed else cells.data
    if count == 1:
        return cells.like(data[:width]).elements()
    return [cells.like(data[k * count : (k + 1) * count]) for k in range(width)]


def _replaced_rows(r: Evaluator, column: Value, rows: Array, piece: Any) -> Value:
    if isinstance(column, Atomic) and (not column.attrs or (is_bare(column) and is_factor(column))):
        piece = codes_for(column, piece) if column.attrs else piece
        cells: Any = piece.data if type(piece) is column.plain and len(piece) == len(rows) else None
        if cells is not None or SCALAR_CLASSES.get(type(piece)) is column.plain:
            data = column.data.copy()
            data[rows] = piece if cells is None else cells
            return column.plain(data, column.attrs)
        return boxed(assign_subset(column, (one_based(rows),), piece))
    index = one_based(rows)
    has_columns = is_frame(column) or len(dim_of(column) or ()) == 2
    indices = (index, MISSING) if has_columns else (index,)
    if is_object(column):
        return r.call("[<-", column, *indices, value=piece)
    return boxed(assign_subset(column, indices, piece))


def _assign_block(r: Evaluator, x: RList, i: Value, j: Value, value: Value) -> RList:
    if (
        i is MISSING
        and isinstance(value, Atomic)
        and not value.attrs
        and row_count(x) == len(value)
        and _place(x, j) >= 0
    ):
        return set_column(x, j, value)
    at, names = _target_columns(x, j, value)
    rows = None
    if i is not MISSING and at:
        x, rows = _target_rows(x, i, value)
    count = row_count(x)
    size = count if rows is None else len(rows)
    is_removal = value is None and rows is None
    if not at or (not size and len(names) == len(x) and not is_removal):
        return x
    columns = x.data + [None] * (len(names) - len(x))
    for place, piece in zip(at, _pieces(value, size, len(at)), strict=True):
        if rows is None:
            columns[place] = None if piece is None else _fitted_column(piece, count)
            continue
        if piece is None:
            raise RError("replacement has length zero")
        if columns[place] is None:
            columns[place] = take_column_rows(piece, np.full(count, -1), True)
        columns[place] = _replaced_rows(r, columns[place], rows, piece)
    if len(columns) == len(x) and all(columns[place] is not None for place in at):
        return class_last(RList(columns, x.attrs))
    kept = [place for place, column in enumerate(columns) if column is not None]
    attrs = {**(x.attrs or {}), "names": strings([names[place] for place in kept])}
    return class_last(RList([columns[place] for place in kept], attrs))


def _assign_cells(r: Evaluator, x: RList, index: Value, value: Value) -> RList:
    """`x[index] <- value` for a logical matrix, or a matrix of row and column numbers."""
    count, shape = row_count(x), integers((row_count(x), len(x)))
    if isinstance(index, Logical) and index.dim == (count, len(x)):
        cells = np.flatnonzero(index.data == 1)
    elif found := cell_positions(Integer(np.empty(0), {"dim": shape}), index):
        cells = found.at[found.at >= 0]
    else:
        raise RError("unsupported matrix index in replacement")
    size = length(value)
    if size != 1 and len(cells) and (not size or len(cells) % size):
        raise RError("'value' is the wrong length")
    columns = list(x.data)
    places, rows = np.divmod(cells, max(count, 1))
    for place in distinct(places).tolist():
        chosen = np.flatnonzero(places == place)
        piece = value if size == 1 else take_column_rows(r.call("c", value), chosen % size)
        columns[place] = _replaced_rows(r, columns[place], rows[chosen], piece)
    return RList(columns, x.attrs)


@method("`[<-.data.frame`(x, ..., value)")
def assign_frame(r: Evaluator, x: RList, dots: Subscripts, value: Value | Missing) -> RList:
    """Replace rows, columns or cells of a data frame, adding any that are new."""
    indices, value = split_value(dots, value)
    if len(indices) > 2:
        raise RError("need 0, 1, or 2 subscripts")
    if len(indices) == 2:
        return _assign_block(r, x, indices[0], indices[1], value)
    index = indices[0] if indices else MISSING
    if len(dim_of(index) or ()) == 2:
        return _assign_cells(r, x, index, value)
    return _assign_block(r, x, MISSING, index, value)
