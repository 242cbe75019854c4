"""The dimensions and the row names of a data frame."""

from __future__ import annotations

import numpy as np

from rlite.interpreter.parameters import to_strings
from rlite.library.api import Evaluator, Invisible, RError, Value, builtin, generic, method, warn
from rlite.printing.text import plural
from rlite.runtime import frames
from rlite.runtime.attributes import attr, dim_of, is_object, set_attr
from rlite.runtime.build import boxed, integers
from rlite.runtime.coerce import as_strings
from rlite.runtime.deferred import RowNumbers
from rlite.runtime.frames import has_automatic_rows, row_count
from rlite.runtime.ordering import group_codes
from rlite.runtime.values import Character, Integer, RList, Vector, length


@method("dim.data.frame(x)")
def frame_dim(x: RList) -> Integer:
    """The numbers of rows and of columns."""
    return integers((row_count(x), len(x)))


@method("dimnames.data.frame(x)")
def frame_dimnames(x: RList) -> RList:
    """The row names and the column names."""
    return RList([frames.row_names(x), x.attr("names")])


@method("`dimnames<-.data.frame`(x, value)")
def set_frame_dimnames(x: RList, value: Value) -> Value:
    """Set the row names and the column names."""
    if not isinstance(value, RList) or list(map(length, value.data)) != [row_count(x), len(x)]:
        raise RError("invalid 'dimnames' given for data frame")
    rows, columns = value.data
    is_same = has_automatic_rows(x) and np.array_equal(as_strings(rows), frames.row_names(x).data)
    return set_attr(x if is_same else set_row_names(x, rows), "names", columns)


generic(__name__, "row.names(x)", strict=True)
generic(__name__, "`row.names<-`(x, value)", strict=True)


@method("row.names.default(x)")
def row_names_default(r: Evaluator, x: Value) -> Value | Invisible:
    """The names of the rows of a data frame or matrix."""
    return Invisible(None) if dim_of(x) is None else r.call("rownames", x)


@method("row.names.data.frame(x)")
def frame_row_names(x: RList) -> Character:
    """The row names, as text."""
    return frames.row_names(x)


@method("`row.names<-.default`(x, value)")
def set_row_names_default(r: Evaluator, x: Value, value: Value) -> Value:
    """Name the rows of a data frame or matrix."""
    return r.call("rownames<-", x, value)


def checked_row_names(value: Value) -> Vector:
    """Row names as a data frame keeps them: distinct integers or strings."""
    given = boxed(value)
    is_integer = isinstance(given, Integer) and not is_object(given)
    rows = Integer(given.data) if is_integer else Character(to_strings(value))
    if rows.has_na():
        raise RError("missing values in 'row.names' are not allowed")
    codes, first = group_codes(rows)
    if len(first) < len(rows):
        repeats = sorted(as_strings(rows)[first[np.bincount(codes) > 1]].tolist())
        listed = ", ".join(f"‘{name}’" for name in repeats)
        warn(f"non-unique {plural('value', len(repeats))} when setting 'row.names': {listed}")
        raise RError("duplicate 'row.names' are not allowed")
    return rows


@method("`row.names<-.data.frame`(x, value)", aliases=(".rowNamesDF<-",))
def set_row_names(x: RList, value: Value) -> RList:
    """Name the rows of a data frame; NULL numbers them afresh."""
    count = row_count(x)
    if value is None:
        return x.with_attrs({"row.names": RowNumbers(count)})
    if length(value) != count and (count or len(x)) and attr(x, "row.names") is not None:
        raise RError("invalid 'row.names' length")
    return x.with_attrs({"row.names": checked_row_names(value)})


@builtin(".row_names_info(x, type = 1L)")
def row_names_info(x: Value, type: int) -> Value:
    """The number of rows; with `type = 1` it is negative if the row names are automatic."""
    count = length(attr(x, "row.names"))
    if type == 0:
        return compact_row_names(count) if has_automatic_rows(x) else attr(x, "row.names")
    return -count if type == 1 and has_automatic_rows(x) else count


@builtin(".set_row_names(n)")
def compact_row_names(n: int) -> Integer:
    """The value of the `row.names` attribute that stands for automatic row names."""
    return integers((Integer.na, -n) if n else ())
